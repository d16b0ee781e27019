"""Folders of files that are slow to make and safe to delete.

An entry is built aside and renamed into place, with a list of its files' checksums. One that does
not match its list is built again.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from sumbook.files import move_into_place, scratch_folder, writing_to
from sumbook.paths import cache_root

CHECKSUMS = "checksums.txt"


def cached(
    key: Mapping[str, object], build: Callable[[Path], None], on_wait: Callable[[], None]
) -> Path:
    """The folder that `build` filled for `key`, now or earlier. If several processes ask at once,
    one builds, and the others call `on_wait` and wait for it."""
    name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:32]
    entry = cache_root() / "prepared" / name
    if _is_whole(entry):
        return entry
    with writing_to(entry.parent, "SUMBOOK_CACHE"):
        entry.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(entry.with_suffix(".lock"))  # the system frees a killed process's lock
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            held = lock.acquire()
        with held:
            if not _is_whole(entry):
                _rebuild(entry, build)
    return entry


def _rebuild(entry: Path, build: Callable[[Path], None]) -> None:
    with scratch_folder(entry.parent, entry.name) as scratch:
        (built := scratch / "entry").mkdir()
        build(built)
        (built / CHECKSUMS).write_bytes(_checksums(built, entry.name))
        move_into_place(built, entry)


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / CHECKSUMS).read_bytes() == _checksums(entry, entry.name)
    except OSError:
        return False


def _checksums(folder: Path, name: str) -> bytes:
    lines = [name]
    for path in sorted(set(folder.glob("[!.]*")) - {folder / CHECKSUMS}):
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(2**18):
                checksum = zlib.crc32(block, checksum)
            lines.append(f"{path.name} {file.tell()} {checksum:08x}")
    return "\n".join(lines).encode()
