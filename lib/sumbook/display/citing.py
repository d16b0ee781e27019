"""The "Cite this" box under a table of results."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from sumbook import __version__
from sumbook.display.reports.cite import BOOK_KEY, bibtex
from sumbook.display.reports.formats import Table, html_block
from sumbook.display.reports.tables import NO_RESULT
from sumbook.papers import get_paper


@dataclass(frozen=True, repr=False)
class Citable(Table):
    chapters: Sequence[str] = ()

    def _repr_html_(self) -> str:
        return super()._repr_html_() + cite_box(self, self.chapters)


def citable(table: Table, *chapters: str) -> Table:
    """The same table, shown with its box. `chapters` names the papers to cite beside the book."""
    return Citable(**vars(table), chapters=chapters)


def cite_box(table: Table, chapters: Sequence[str] = ()) -> str:
    """A folded box of HTML. A table that holds no result of ours has none."""
    records = dict.fromkeys(" ".join(str(row.get("Records") or "") for row in table.rows).split())
    if not records or NO_RESULT in table.caption:
        return ""
    signatures = dict.fromkeys(
        str(cell) for row in table.rows for key, cell in row.items() if key.endswith(" signature")
    )
    keys = dict.fromkeys([BOOK_KEY, *(get_paper(chapter).citation for chapter in chapters)])
    parts = {
        "The results": f"Sumbook {__version__}. {table.caption} Records: {', '.join(records)}.",
        "How they were scored": "\n".join(signatures),
        "BibTeX": "\n\n".join(bibtex(key) for key in keys if key),
        "The table in LaTeX, with booktabs": table.latex(),
    }
    body = "".join(
        f'<p>{title}</p><div class="highlight"><pre>{html.escape(text)}</pre></div>'
        for title, text in parts.items()
        if text
    )
    return html_block(f'<details class="sumbook-cite"><summary>Cite this</summary>{body}</details>')
