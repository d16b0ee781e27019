"""Other people's JavaScript: fetched with npm at the versions in book/vendor.toml, and checked."""

import base64
import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path, PurePosixPath

from sumbook.errors import UserError
from sumbook.paths import cache_root

LICENCE_FILES = ("LICENSE", "ThirdPartyNotices.txt")


@dataclass(frozen=True)
class Pin:
    package: str  # name@version
    integrity: str  # of the package's archive, as npm writes it
    files: Sequence[str]  # patterns, from the package's root
    licence_from: str | None = None


def install(manifest: Path, folder: Path) -> None:
    """Put each package's files, with its licence, into a folder of its own under `folder`."""
    pins = {name: Pin(**pin) for name, pin in tomllib.loads(manifest.read_text("utf-8")).items()}
    for name, pin in pins.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        unpack(pin, folder / name)
        if pin.licence_from:
            for file in metadata.files(pin.licence_from) or []:
                if file.name in LICENCE_FILES:
                    shutil.copy(str(file.locate()), folder / name)


def unpack(pin: Pin, folder: Path) -> None:
    """Only a file's own name is kept, so nothing can land outside `folder`."""
    unmatched = set(pin.files)
    with tarfile.open(fetch(pin), "r|gz") as archive:
        for member in archive:
            path = PurePosixPath(member.name.partition("/")[2])
            matched = {pattern for pattern in pin.files if fnmatch(str(path), pattern)}
            if matched and (content := archive.extractfile(member)):
                (folder / path.name).write_bytes(content.read())
                unmatched -= matched
    if unmatched:
        raise UserError(f"{pin.package} has no {', '.join(sorted(unmatched))}.")


def fetch(pin: Pin) -> Path:
    """The package's archive. A copy in the cache is checked too, and replaced if it is damaged."""
    archive = cache_root() / "javascript" / f"{pin.package.replace('/', '-')}.tgz"
    if archive.is_file() and integrity(archive) == pin.integrity:
        return archive
    if not (npm := shutil.which("npm")):
        raise UserError(
            f"Building the book needs npm, to fetch {pin.package}, and npm is not on the PATH. "
            "Install Node.js, which includes it. Later builds use the copy in the cache."
        )
    print(f"fetching {pin.package}", file=sys.stderr)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", pin.package]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise UserError(f"npm could not fetch {pin.package}:\n{done.stderr.strip()}")
        (fetched,) = Path(folder).glob("*.tgz")
        if (found := integrity(fetched)) != pin.integrity:
            raise UserError(
                f"{pin.package} is not the pinned package, and was not used. "
                f"Its checksum is {found}, and vendor.toml has {pin.integrity}."
            )
        fetched.replace(archive)
    return archive


def integrity(file: Path) -> str:
    return "sha512-" + base64.b64encode(hashlib.sha512(file.read_bytes()).digest()).decode()
