"""Reading packed files within limits. No member of an archive is ever written to disk."""

import bz2
import contextlib
import gzip
import lzma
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

DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError)
MARKS = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "zstd": rb"\x28\xb5\x2f\xfd",
}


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


def packing(path: Path) -> str | None:
    """How a file is packed, by its first bytes. Its name may say anything."""
    with path.open("rb") as file:
        start = file.read(10)
    return next((name for name, mark in MARKS.items() if re.match(mark, start)), None)


def is_gzipped(path: Path) -> bool:
    return packing(path) == "gzip"


def is_tar(path: Path) -> bool:
    with unpacking(path, packing(path) or "a tar archive"), _opened(path) as file:
        start = file.read(tarfile.BLOCKSIZE)
    is_empty = start == bytes(tarfile.BLOCKSIZE)
    return is_empty or start[257:265] in (tarfile.POSIX_MAGIC, tarfile.GNU_MAGIC)


def _opened(path: Path) -> Any:
    openers: dict[str | None, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
    return openers.get(packing(path), open)(path, "rb")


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
    with unpacking(path, "a tar archive"), _opened(path) as file:
        stream: Any = _Metered(file, budget)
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
        if stream.last != bytes(tarfile.BLOCKSIZE):  # `tarfile` takes a cut for the end
            raise EOFError("its end mark is missing")
        stream.read(-stream.tell() % tarfile.RECORDSIZE)  # padding, which may hold anything
        while rest := stream.read(2**20):  # a checksum comes last
            if rest.strip(b"\0"):
                raise EOFError("more follows its end mark")


def zip_members(path: Path, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    """As `tar_members`."""
    with open_zip(path) as archive:
        for member in archive.infolist():
            if match := pattern.search(member.filename.replace("\\", "/")):
                with archive.open(member) as file:
                    yield match, _Metered(file, Budget(path)).read(member.file_size)


class _Metered:
    """A tar file states the sizes of its own headers, so each read is checked before it is made."""

    def __init__(self, file: IO[bytes], budget: Budget):
        self.file, self.budget, self.tell, self.last = file, budget, file.tell, b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_READ:
            raise UserError(
                f"{self.budget.path} has a member larger than the limit of {MAX_READ >> 20} MiB."
            )
        self.budget.check(self.tell())
        self.last = self.file.read(size)
        return self.last

    def seek(self, position: int) -> int:
        self.budget.check(position)
        return self.file.seek(position)
