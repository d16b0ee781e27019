"""A finished table, and its four forms. In each of them, text stays text."""

import csv
import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sumbook import __version__
from sumbook.display.bibliography import BOOK_KEY, bibtex
from sumbook.display.blocks import html_block
from sumbook.experiments.records.comparable import NO_RESULT
from sumbook.papers import get_paper
from sumbook.scoring.statistics import Interval


@dataclass(frozen=True)
class Folded:
    """Text with further lines, which a web page shows on request."""

    text: str
    lines: list[str]

    def __str__(self) -> str:
        return " ".join([self.text, *(f"[{line}]" for line in self.lines)]).strip()


@dataclass(frozen=True)
class Strong:
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | Interval | Folded | Strong | None

ABSENT = "–"
LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "−": "$-$", "÷": r"$\div$", "×": r"$\times$", "†": r"\dag{}", "–": "--",
    **{c: "\\" + c for c in "&%$#_{}"},
}  # fmt: skip

# Colours derive from the text's, so they suit light and dark themes alike.
RULE = "border-bottom:1px solid color-mix(in srgb,currentColor 25%,transparent)"
CELL = f"padding:.3em .6em;text-align:left;vertical-align:top;{RULE}"
UNBROKEN = r'<span style="white-space:nowrap">\g<0></span>'
QUIET = "font-size:.85em;opacity:.85"


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[str]
    rows: list[dict[str, Cell]]  # keys beyond `columns`, such as record ids, go into CSV alone
    notes: list[str] = field(default_factory=list)
    wrap: dict[str, int] = field(default_factory=dict)  # columns that wrap: least width, in ems
    anchors: list[dict[str, str]] = field(default_factory=list)
    cite: Sequence[str] = ()

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return f"| {' | '.join(map(escape_markdown, cells))} |"

        grid = [line(self.columns), "|" + " --- |" * len(self.columns), *map(line, self._texts())]
        blocks = [escape_markdown(self.caption), "\n".join(grid) if self.rows else ""]
        blocks.append(escape_markdown(" ".join(self.notes)))
        return "\n\n".join(filter(None, blocks)) + "\n"

    def latex(self) -> str:
        """Needs the booktabs package."""

        def escape(text: str) -> str:
            return " ".join(text.split()).translate(str.maketrans(LATEX))

        def line(cells: list[str]) -> str:
            return " & ".join(map(escape, cells)) + r" \\"

        if not self.rows:
            return escape(self.caption) + "\n"
        widths = (
            f"p{{{self.wrap[name]}em}}" if name in self.wrap else "l" for name in self.columns
        )
        lines = [r"\begin{table}", r"\centering\small"]
        lines += [rf"\caption{{{escape(' '.join([self.caption, *self.notes]))}}}"]
        lines += [rf"\begin{{tabular}}{{{''.join(widths)}}}", r"\toprule", line(self.columns)]
        lines += [r"\midrule", *map(line, self._texts()), r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])

    def csv(self) -> str:
        return as_csv([self])

    def _repr_html_(self) -> str:
        def body_cell(name: str, cell: Cell) -> str:
            width = f"min-width:{self.wrap[name]}em" if name in self.wrap else "white-space:nowrap"
            return f'<td style="{CELL};{width}">{_html(cell)}</td>'

        def head_cell(name: str) -> str:
            """It wraps between words, and not at the hyphen of ROUGE-1."""
            words = re.sub(r"\S*-\S*", UNBROKEN, html.escape(name))
            return f'<th scope="col" style="{CELL}">{words}</th>'

        head = "".join(map(head_cell, self.columns))
        body = "".join(
            f"<tr>{''.join(body_cell(name, row.get(name)) for name in self.columns)}</tr>"
            for row in self.rows
        )
        grid = (
            '<div style="overflow-x:auto" tabindex="0">'
            '<table style="border-collapse:collapse;table-layout:auto;margin:0;font-size:.9em;'
            f'color:inherit"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
        )
        notes = f'<p style="{QUIET};margin-top:.5em">{html.escape(" ".join(self.notes))}</p>'
        caption = f'<p style="margin-bottom:.5em">{html.escape(self.caption)}</p>'
        return html_block(caption + grid * bool(self.rows) + notes * bool(self.notes)) + cite_box(
            self, self.cite
        )

    def __repr__(self) -> str:
        return self.markdown()

    def _texts(self) -> list[list[str]]:
        return [[as_text(row.get(name)) for name in self.columns] for row in self.rows]


def as_csv(tables: Sequence[Table]) -> str:
    """One sheet. An interval takes three columns, and each row carries its table's caption."""
    rows = [
        {key: value for name, cell in row.items() for key, value in _fields(name, cell)}
        | {"Caption": " ".join([table.caption, *table.notes])}
        for table in tables
        for row in table.rows
    ]
    keys = dict.fromkeys(key for row in rows for key in row)
    shown = [name for table in tables for name in table.columns]
    spread = [name + end for name in shown for end in ("", " low", " high")]
    names = list(dict.fromkeys([*(n for n in spread if n in keys or n in shown), *keys]))
    text = io.StringIO()
    lines: list[Sequence[str | float]] = [names, *([row.get(n, "") for n in names] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return text.getvalue()


def as_text(cell: Cell) -> str:
    if isinstance(cell, Interval):
        return f"{cell.score:.2f} ({_span(cell)})"
    return ABSENT if cell is None else str(cell)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]|^[#+-]", r"\\\g<0>", " ".join(text.split()))


def _span(interval: Interval) -> str:
    return f"{interval.low:.2f}{' to ' if interval.low < 0 else '–'}{interval.high:.2f}"


def _html(cell: Cell) -> str:
    match cell:
        case Interval():
            return f'{cell.score:.2f}<br><span style="{QUIET}">{_span(cell)}</span>'
        case Strong(text):
            return f"<strong>{html.escape(text)}</strong>"
        case Folded(text, lines) if lines:
            items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
            return (
                f'{html.escape(text)}<details style="{QUIET};margin:0"><summary>Details</summary>'
                f'<ul style="padding-left:1.2em;overflow-wrap:anywhere">{items}</ul></details>'
            )
    return html.escape(as_text(cell))


def _fields(name: str, cell: Cell) -> list[tuple[str, str | float]]:
    if isinstance(cell, Interval):
        parts = {"": cell.score, " low": cell.low, " high": cell.high}
        return [(name + end, round(value, 4)) for end, value in parts.items()]
    return [(name, "" if cell is None else str(cell))]


def _inert(value: str | float) -> str | float:
    """A spreadsheet would run text that starts like a formula. It would also start a new row at a
    lone CR, which `csv` does not always quote."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"\r\n?", "\n", value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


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
