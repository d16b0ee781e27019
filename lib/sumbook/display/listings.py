"""The library's source code as a cell's output, so that it shows wherever the notebook goes."""

import html
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

Part = Callable[..., Any]  # a class, a function or a method

# For a page with no highlighting of its own. Mixing each colour with the text's suits light and
# dark themes alike, and `:where` lets a page's own rules win.
STYLE = """
:where(.sumbook-source) pre { padding: .7em; overflow-x: auto; background: #8881; color: inherit }
:where(.sumbook-source) :is(.k, .kc, .ow) { color: color-mix(in srgb, #a3e 65%, currentColor) }
:where(.sumbook-source) :is(.nc, .nf, .fm) { color: color-mix(in srgb, #18e 65%, currentColor) }
:where(.sumbook-source) :is(.s2, .sd) { color: color-mix(in srgb, #194 65%, currentColor) }
:where(.sumbook-source) .c1 { color: color-mix(in srgb, #c60 65%, currentColor) }
"""


@dataclass(frozen=True)
class Listing:
    parts: tuple[Part, ...]
    fold: str

    def __repr__(self) -> str:
        return "\n\n".join(map(_source, self.parts))

    def _repr_html_(self) -> str:
        body = "".join(_name(part) + highlighted(_source(part)) for part in self.parts)
        if self.fold:
            return f"<details><summary>{html.escape(self.fold)}</summary>{body}</details>"
        return body


def show_source(*parts: Part, fold: str = "") -> Listing:
    """Each part's highlighted source. With `fold`, it is folded away under that title."""
    return Listing(parts, fold)


def highlighted(code: str) -> str:
    """Python as HTML."""
    return (
        f'<div class="sumbook-source tex2jax_ignore mathjax_ignore"><style>{STYLE}</style>'
        f"{highlight(code, PythonLexer(), HtmlFormatter())}</div>"
    )


def _source(part: Part) -> str:
    return textwrap.dedent(inspect.getsource(part))


def _name(part: Part) -> str:
    name = html.escape(f"{part.__module__}.{part.__qualname__}")
    return f'<div style="margin:.6em 0 .2em;font-size:.8em;overflow-wrap:anywhere">{name}</div>'
