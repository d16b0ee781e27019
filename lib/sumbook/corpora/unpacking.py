"""Reading packed files within limits. No member of an archive is ever written to disk."""

import contextlib
import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from sumbook.errors import UserError

MAX_UNPACKED = 4 * 2**30  # bytes; the full Gigaword's text is about a quarter of this
MAX_RATIO = 100  # text packs about fourfold
RATIO_FROM = 64 * 2**20  # a smaller file is harmless, however well it packs
MAX_MEMBERS = 150_000  # of a tar archive; IMDB has about 100,000
MAX_READ = 16 * 2**20  # of one member that is read whole, or of one tar header

DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error)


class Budget:
    """How much a file may unpack to."""

    def __init__(self, path: Path, limit: int = MAX_UNPACKED):
        self.path, self.limit = path, limit
        self.allowed = min(limit, max(RATIO_FROM, MAX_RATIO * path.stat().st_size))

    def check(self, unpacked: int) -> None:
        if unpacked > self.allowed:
            ratio = f"{MAX_RATIO} times its own size"
            limit = f"{self.limit / 2**30:g} GiB" if unpacked > self.limit else ratio
            raise UserError(f"{self.path} unpacks to more than the limit of {limit}.")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


@contextlib.contextmanager
def unpacking(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, EOFError, RuntimeError) as error:  # the last: encrypted, or nested too deeply
        raise UserError(f"{path} is cut off, damaged or not {kind} ({error}).") from None
    except MemoryError:
        raise UserError(f"{path} is too large to unpack.") from None


def check_gzip(path: Path) -> None:
    """Unpacking is far quicker than parsing, so a file that is too large is refused first."""
    budget = Budget(path)
    with unpacking(path, "gzipped"), gzip.open(path) as file:
        while file.read(2**20):
            budget.check(file.tell())


@contextlib.contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """`zipfile` reads no more of a member than its stated size, so the sizes can be trusted."""
    with unpacking(path, "a zip archive"), zipfile.ZipFile(path) as archive:
        Budget(path).check(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UserError(f"{path} is packed by a method other than deflate.")
        yield archive


def tar_members(
    path: Path, pattern: re.Pattern[str], limit: int
) -> Iterator[tuple[re.Match[str], bytes]]:
    """The match and the bytes of each file whose name a regular expression finds."""
    budget, total = Budget(path, limit), 0
    with unpacking(path, "a tar archive"), path.open("rb") as raw:
        stream: Any = _Metered(gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw, budget)
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                if count > MAX_MEMBERS:
                    raise UserError(f"{path} has more than the limit of {MAX_MEMBERS:,} members.")
                if not (member.isfile() or member.isdir()) or member.issparse():
                    raise UserError(f"{path} is refused: {member.name!r} is not a plain file.")
                budget.check(total := total + member.size)
                if member.isfile() and (match := pattern.search(member.name)):
                    stream.seek(member.offset_data)
                    data = stream.read(member.size)
                    if len(data) < member.size:
                        raise EOFError(f"{member.name!r} stops short")
                    yield match, data
        while stream.read(2**20):  # gzip's checksum comes last
            pass


class _Metered:
    """A tar file states the sizes of its own headers, so each read is checked before it is made."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, budget: Budget):
        self.file, self.budget, self.tell = file, budget, file.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_READ:
            raise UserError(
                f"{self.budget.path} has a member larger than the limit of {MAX_READ >> 20} MiB."
            )
        self.budget.check(self.tell())
        return self.file.read(size)

    def seek(self, position: int) -> int:
        self.budget.check(position)
        return self.file.seek(position)
