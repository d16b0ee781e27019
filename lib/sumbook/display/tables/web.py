"""A table as HTML. Its style is inline, as Jupyter and Colab do not load book.css."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from sumbook import __version__
from sumbook.display.bibliography import BOOK_KEY, bibtex
from sumbook.display.blocks import html_block, unbroken
from sumbook.display.tables.cells import Cell, Name, Strong, as_text, span
from sumbook.experiments.replication import get_replication
from sumbook.scoring.statistics import Interval

if TYPE_CHECKING:
    from sumbook.display.tables.table import Table

# Colours derive from the text's, so they suit light and dark themes alike.
RULE = "border-bottom:1px solid color-mix(in srgb,currentColor 25%,transparent)"
CELL = f"padding:.3em .6em;text-align:left;vertical-align:top;{RULE}"
TO_COPY = "white-space:pre-wrap;max-height:14em;overflow:auto"
QUIET = "font-size:.85em;opacity:.85"
LONG_NOTES = 500  # characters, beyond which a table's notes are folded


def as_html(table: "Table") -> str:
    numbers = range(len(table.rows))
    shown = len(numbers) - table.folded
    parts = [f'<p style="margin-bottom:.5em">{escape(table.whole_caption)}</p>']
    if shown:
        parts.append(_grid(table, numbers[:shown]))
    if table.folded:
        more = "One more row" if table.folded == 1 else f"{table.folded} more rows"
        parts.append(fold(more, _grid(table, numbers[shown:])))
    if table.footnote:
        notes = f'<p style="{QUIET};margin-top:.5em">{escape(table.footnote)}</p>'
        parts.append(fold("Notes", notes) if len(table.footnote) > LONG_NOTES else notes)
    return html_block("".join(parts) + (take_away(table) if table.rows else ""))


def fold(summary: str, content: str) -> str:
    return (
        f'<details style="margin:.3em 0"><summary style="{QUIET};cursor:pointer">{summary}'
        f"</summary>{content}</details>"
    )


def _grid(table: "Table", numbers: Sequence[int]) -> str:
    def style(name: str) -> str:
        return f"min-width:{table.wrap[name]}em" if name in table.wrap else "white-space:nowrap"

    head = "".join(f'<th scope="col" style="{CELL}">{unbroken(h)}</th>' for h in table.headings)
    body = ""
    for number in numbers:
        cells = [_cell(table.rows[number].get(name)) for name in table.columns]
        if table.links:
            cells[0] = f'<a href="{escape(table.links[number])}">{cells[0]}</a>'
        row = "".join(
            f'<td style="{CELL};{style(n)}">{c}</td>' for n, c in zip(table.columns, cells)
        )
        body += f"<tr>{row}</tr>"
    return (
        '<div style="overflow-x:auto" tabindex="0">'
        '<table style="border-collapse:collapse;table-layout:auto;margin:0;font-size:.9em;'
        f'color:inherit"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def _cell(cell: Cell) -> str:
    match cell:
        case Interval():
            score, ends = (text.replace("-", "−") for text in (f"{cell.score:z.2f}", span(cell)))
            return f'{score}<br><span style="{QUIET}">{ends}</span>'
        case Name() if cell.code:
            return f'{escape(cell.readable)}<br><span style="{QUIET}">{escape(cell.code)}</span>'
        case Strong(text):
            return f"<strong>{escape(text)}</strong>"
    return escape(as_text(cell))


def take_away(table: "Table") -> str:
    """On the site, book.js offers each text that has a `data-suffix` as a file too."""
    alone = replace(table, further=())
    parts = [("CSV", alone.csv(), "csv"), ("LaTeX, with booktabs", alone.latex(), "tex")]
    if cite := table.cite:
        keys = [get_replication(name).citation for name in cite.chapters]
        parts.insert(0, ("To quote", _to_quote(table), ""))
        parts.append(("BibTeX", bibtex(BOOK_KEY, *keys), "bib"))
        parts.append(("How they were scored", "\n".join(cite.signatures), ""))
        parts.append(("Records", " ".join(cite.records), ""))
    body = "".join(
        f'<p data-suffix="{suffix}">{title}</p><div class="highlight"><pre style="{TO_COPY}">'
        f"{escape(text)}</pre></div>"
        for title, text, suffix in parts
        if text
    )
    title = "Cite this, or copy it" if cite else "Copy this"
    return f'<details class="sumbook-cite"><summary>{title}</summary>{body}</details>'


def _to_quote(table: "Table") -> str:
    """Each row's scores, and then what they are."""
    lines = []
    for row in table.rows:
        named = [name for name in table.columns if isinstance(row.get(name), Interval)]
        if scores := [f"{name} {as_text(row[name])}" for name in named]:
            lines.append(f"{as_text(row.get(table.columns[0]))}: {', '.join(scores)}.")
    return "\n".join([*lines, f"Sumbook {__version__}. {table.whole_caption}"])
