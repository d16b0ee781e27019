"""What every stored format shares: a version that is checked, and files that appear whole."""

import os
from collections.abc import Mapping
from pathlib import Path

from sumbook.errors import UserError


def require_readable(file: Path, found: int, newest: int) -> None:
    """Refuse a file from a later release. `found` is its format, and `newest` this release's."""
    if found > newest:
        raise UserError(
            f"{file} has format {found}, and this release reads up to {newest}. Upgrade sumbook."
        )


def write_whole(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write each file beside its place, then rename them in order. A full disk, a kill or a power
    cut leaves each name with its old content or its new, never with a part."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = {name: folder / f"{name}.partial" for name in files}
    try:
        for name, content in files.items():
            with partial[name].open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        for name, file in partial.items():
            file.replace(folder / name)
    finally:
        for file in partial.values():
            file.unlink(missing_ok=True)
