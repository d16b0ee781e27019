"""A table as LaTeX that fits the page of a plain `article`, and needs only booktabs.

Cells wrap. Columns that still do not fit go below the others, and what is too tall goes on in
further floats. Each part repeats the first column and the headings. Sizes are estimated, in
points, for \\footnotesize.
"""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sumbook.display.tables.table import Table

WIDTH, HEIGHT, LINE, GAP = 342, 520, 9.5, 4  # the page's room for text, a line, between columns
WIDTHS = {  # of characters. Any other is taken to be a capital.
    **dict.fromkeys('0123456789abcdeghknopqsuvxyz–†↑↓?"“”', 4.6),
    **dict.fromkeys(" \xa0frt()-*", 3.3),
    **dict.fromkeys("ijl.,:;'’[]!", 2.5),
    **dict.fromkeys("mMW%@&#—", 8.7),
}
NAMES = 69  # the width that the first column should have
SPAN = re.compile(r"\([\d.]+–[\d.]+\)")
SMALL = re.compile(r"\([\d.]+--[\d.]+\)$|\(\S+~to~\S+\)")  # intervals, once escaped
LONGEST_WORD = 24  # in characters. A longer one may break.
NEW_LINE = "\u2028"  # in a cell
GREEK = "alpha beta gamma delta epsilon theta lambda mu pi sigma tau"
ESCAPES = str.maketrans({
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "−": "$-$", "÷": r"$\div$", "×": r"$\times$", "†": r"\dag{}", "–": "--",
    "↑": r"$\uparrow$", "↓": r"$\downarrow$", "\u200b": r"\allowbreak{}", "\xa0": "~",
    NEW_LINE: r"\newline{}", "≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$", "Δ": r"$\Delta$",
    **{c: f"$\\{name}$" for c, name in zip("αβγδεθλμπστ", GREEK.split())},
    **{c: "\\" + c for c in "&%$#_{}"},
})  # fmt: skip

Line = Sequence[str]


def as_latex(table: "Table") -> str:
    if not table.rows:
        return _escaped(table.caption) + "\n"
    lines, whole = table.lines, table.whole_caption
    room = HEIGHT - 1.6 * LINE * _count(whole, WIDTH) - LINE * _count(table.footnote, WIDTH)
    grids: list[list[str]] = []  # of each float
    left = -math.inf
    for block in _by_width(lines):
        for height, widths, piece in _by_height(block, room):
            if height > left:
                grids.append([])
                left = room
            rule_after = table.rule_after if len(piece) == len(lines) else 0
            grids[-1].append("\n".join(_tabular(widths, piece, rule_after)))
            left -= height + 3 * LINE

    floats = []
    for number, grid in enumerate(grids, 1):
        caption = whole if number == 1 else f"{whole} Continued."
        label = _label(table) if number == 1 else f"{_label(table)}-{number}"
        parts = [r"\begin{table}", rf"\caption{{{_escaped(caption)}}}", rf"\label{{{label}}}"]
        parts += [rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2}pt}}"]
        parts.append("\n\\par\\medskip\n".join(grid))
        if table.footnote and number == len(grids):
            parts.append(rf"\par\smallskip\raggedright {_escaped(table.footnote)}\par")
        floats.append("\n".join([*parts, r"\end{table}", ""]))
    return "\n".join(floats)


def _label(table: "Table") -> str:
    """It depends on what the table is about, and not on its figures."""
    about = [table.caption, *table.columns, *(line[0] for line in table.lines[1:])]
    return f"tab:sumbook-{hashlib.sha256(repr(about).encode()).hexdigest()[:6]}"


def _tabular(widths: Sequence[float], lines: Sequence[Line], rule_after: int) -> list[str]:
    def cell(text: str) -> str:
        escaped = re.sub(SMALL, r"{\\scriptsize\g<0>}", _escaped(text))
        return rf"\raggedright {escaped}" if len(_words(text)) > 1 else escaped

    # The page is 3 points wider than WIDTH, which leaves room for rounding.
    columns = "".join(rf"p{{{width / (WIDTH + 3):.3f}\linewidth}}" for width in widths)
    head, *body = (" & ".join(map(cell, line)) + r" \tabularnewline" for line in lines)
    blocks = filter(None, [[head], body[:rule_after], body[rule_after:]])
    ruled = "\n\\midrule\n".join(map("\n\\addlinespace[2pt]\n".join, blocks))
    grid = [r"\toprule", ruled, r"\bottomrule"]
    return [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", *grid, r"\end{tabular}"]


def _by_width(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Blocks of columns whose longest words fit side by side."""
    first, *others = zip(*lines)
    block = [first]
    for column in others:
        if len(block) > 1 and sum(_least(each) + GAP for each in (*block, column)) > WIDTH + GAP:
            yield list(zip(*block))
            block = [first]
        block.append(column)
    yield list(zip(*block))


def _by_height(
    lines: Sequence[Line], room: float
) -> Iterator[tuple[float, list[float], list[Line]]]:
    """As many rows as fit a page, after their height and the columns' widths."""
    widths = _widths(list(zip(*lines)))

    def height(line: Line) -> float:
        return LINE * max(map(_count, line, widths)) + 2

    piece = [lines[0]]
    for line in lines[1:]:
        if len(piece) > 1 and sum(map(height, [*piece, line])) > room:
            yield sum(map(height, piece)), widths, piece
            piece = [lines[0]]
        piece.append(line)
    yield sum(map(height, piece)), widths, piece


def _widths(columns: Sequence[Line]) -> list[float]:
    """Each column has room for its longest word. What is left goes first to the rows' names, then
    to keeping intervals on one line, and then to the longer texts."""
    widths = list(map(_least, columns))
    whole = [max(map(_width, column[1:])) + 1 for column in columns]
    names = [min(whole[0], NAMES), *widths[1:]]
    spans = [
        max(_width(part) for text in c for part in SPAN.findall(text) or [""]) for c in columns
    ]
    for goal in (names, spans, whole):
        wanted = [max(aim - width, 0) for aim, width in zip(goal, widths)]
        spare = max(WIDTH - GAP * (len(columns) - 1) - sum(widths), 0)
        share = min(spare / sum(wanted), 1) if any(wanted) else 0
        widths = [width + share * more for width, more in zip(widths, wanted)]
    return widths


def _least(column: Line) -> float:
    return max((_width(word) for text in column for word in _words(text)), default=0) + 1


def _count(text: str, width: float) -> int:
    """The number of lines that a text takes."""
    if NEW_LINE in text:
        return sum(_count(line, width) for line in text.split(NEW_LINE))
    lines, left = 0, -math.inf
    for word in _words(text):
        if _width(word) > left:
            lines, left = lines + 1, width
        left -= _width(f"{word} ")
    return lines


def _words(text: str) -> list[str]:
    """TeX may end a line at a space, or after a hyphen or a dash. ROUGE-1 is kept whole."""
    return re.split(r"[ \u200b\u2028]|(?<=[a-z\d][-–])", _breakable(text))


def _width(text: str) -> float:
    return sum(WIDTHS.get(character, 6.7) for character in text)


def _breakable(text: str) -> str:
    """With a zero-width space where a long word, such as a setting and its value, may break."""
    text = re.sub(r"[^\S\xa0\u2028]+", " ", text).strip()
    text = re.sub(r"(?<!\w)-(?=\d)", "−", text)  # a minus is twice as wide as a hyphen
    text = re.sub(r"(?<=\w{4})[_=](?=\w{3})", "\\g<0>\u200b", text)
    return re.sub(rf"[^\s\u200b]{{{LONGEST_WORD}}}(?=[^\s\u200b])", "\\g<0>\u200b", text)


def _escaped(text: str) -> str:
    return _breakable(text).translate(ESCAPES)
