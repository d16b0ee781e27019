"""Downloading, with a progress bar, retries and a checksum."""

import io
from pathlib import Path
from typing import Any, NamedTuple

from sumbook.errors import UserError
from sumbook.files import writing_to

RETRIES = 3
MAX_DOWNLOAD = 2**30  # bytes; Gigaword, the largest, is 578 MB


class Link(NamedTuple):
    url: str
    sha256: str | None = None  # None if none is known

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def download(link: Link, folder: Path) -> Path:
    import pooch
    import requests

    def get(url: str, path: str, cache: Any) -> None:
        with _Capped(io.FileIO(path, "w")) as file:
            pooch.HTTPDownloader(progressbar=True, chunk_size=2**16)(url, file, cache)

    files = pooch.create(
        folder,
        base_url="",
        registry={link.name: link.sha256},
        urls={link.name: link.url},
        retry_if_failed=RETRIES,
    )
    pooch.get_logger().setLevel("WARNING")  # the caller says what is downloaded
    with writing_to(folder, "SUMBOOK_CACHE"):
        try:
            return Path(files.fetch(link.name, downloader=get))
        except requests.RequestException as error:
            cause = str(error)
        except ValueError:
            cause = f"its SHA-256 is not {link.sha256}, so it is damaged or has changed"
    raise UserError(
        f"Cannot download {link.url}, after {RETRIES + 1} tries: {cause}. "
        "If you can get the file in another way, give it with --from."
    )


class _Capped(io.BufferedWriter):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MAX_DOWNLOAD:
            raise UserError(f"The download is larger than the limit of {MAX_DOWNLOAD >> 30} GiB.")
        return super().write(data)
