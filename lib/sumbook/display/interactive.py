"""Figures that respond with no kernel: Python works out the data, and a small script draws it.

The scripts are ES modules in `book/_static/figures`. A figure's output holds its own script, style
and data, so it works wherever the notebook goes.
"""

import html
import json
import re
from dataclasses import dataclass
from typing import Any

from sumbook.display.blocks import html_block
from sumbook.paths import BOOK

SCRIPTS = BOOK / "_static" / "figures"
IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+)\.js";\n', re.MULTILINE)


@dataclass(frozen=True)
class Interactive:
    script: str  # NAME.js draws it, and NAME.css, if there is one, styles it
    title: str
    data: Any  # anything that JSON can hold
    alt: str  # for a screen reader, and for a page whose scripts do not run
    caption: str  # what to notice

    def __repr__(self) -> str:
        return f"{self.title}. {self.alt}"

    def _repr_html_(self) -> str:
        names = modules(self.script)
        sheets = (SCRIPTS / f"{name}.css" for name in names)
        style = "".join(sheet.read_text("utf-8") for sheet in sheets if sheet.exists())
        code = re.sub(r"(?m)^export ", "", "".join(IMPORT.sub("", _source(n)) for n in names))
        data = json.dumps(self.data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
        title, alt, caption = map(html.escape, (self.title, self.alt, self.caption))
        return html_block(
            f'<div class="sb-figure" role="figure" aria-label="{title}" data-figure="{self.script}"'
            f"><style>{style}</style>"
            f'<div class="sb-title">{title}</div><p class="sb-alt">{alt}</p>'
            f'<div class="sb-stage"></div><div class="sb-caption">{caption}</div>'
            f'<script type="application/json">{data}</script>'
            f"<script>(() => {{\n{code}}})();</script></div>"
        )


def modules(name: str) -> list[str]:
    """A script, after all that it imports."""
    imported = [module for other in IMPORT.findall(_source(name)) for module in modules(other)]
    return list(dict.fromkeys([*imported, name]))


def rounded(values: Any, digits: int = 3) -> Any:
    """A tensor or an array as lists of short numbers."""
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, list):
        return [rounded(value, digits) for value in values]
    return round(values, digits)


def _source(name: str) -> str:
    return (SCRIPTS / f"{name}.js").read_text("utf-8")
