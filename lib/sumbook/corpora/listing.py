"""The corpora on this machine, and those that could be."""

from collections.abc import Iterator

from sumbook.corpora.fetching.sources import DOWNLOADS
from sumbook.corpora.identity import KNOWN, content_of
from sumbook.corpora.install import writable_folder
from sumbook.corpora.rows import SPLITS, read_rows
from sumbook.corpora.store import SAMPLE, UNVERIFIED, available, folder_of, intact_file, is_as_named
from sumbook.errors import UserError


def listing() -> Iterator[str]:
    here = available()
    rows = [["corpus", "holds", *SPLITS, "where"], [SAMPLE, "both", "", "", "", "built in"]]
    rows += [[name, *_present(name)] for name in here if name != SAMPLE]
    for name, known in KNOWN.items():
        if name not in here:
            sizes = [f"{known.splits[s].rows:,}" if s in known.splits else "-" for s in SPLITS]
            how = f"sumbook data fetch {name}" + ("" if name in DOWNLOADS else " says why")
            rows.append([name, known.task, *sizes, f"not here: {how}"])
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>", widths))
        yield "  ".join([*cells, row[-1]])
    yield f"\nNew corpora go to {writable_folder()}."


def _present(name: str) -> list[str]:
    """One damaged corpus does not hide the others."""
    folder = folder_of(name)
    assert folder
    try:
        files = {split: file for split in SPLITS if (file := intact_file(folder, split))}
        sizes = [f"{content_of(files[s]).rows:,}" if s in files else "-" for s in SPLITS]
        first = next(read_rows(next(iter(files.values())), None))
    except UserError as error:
        return ["?", "?", "?", "?", str(error)]
    where = str(folder)
    if not all(is_as_named(name, split, file) for split, file in files.items()):
        where += f" has other rows than {name}: rename it, to {name}{UNVERIFIED} say"
    return ["summaries" if "targets" in first else "labels", *sizes, where]
