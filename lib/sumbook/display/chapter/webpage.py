"""An executed notebook as one HTML file, which needs no server, kernel or network."""

import html
import re
from pathlib import Path
from typing import Any

import nbformat
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from sumbook.display.listings import highlighted
from sumbook.errors import UserError
from sumbook.files import write_whole

HEAD = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)
WIDGET = "application/vnd.jupyter.widget-view+json"
STYLE = """
:root { color-scheme: light dark }
body { max-width: 56rem; margin: 0 auto; padding: 1rem; font: 16px/1.55 system-ui, sans-serif }
h2 { margin-top: 1.8em }
pre { padding: .7em; overflow-x: auto; background: #8881; font-size: .85rem }
table { display: block; overflow-x: auto; border-collapse: collapse }
th, td { padding: .3em .6em; border-bottom: 1px solid #8885; text-align: left; vertical-align: top }
math[display="block"] { overflow: auto hidden; padding: .3em 0 }
mtd[columnalign="left"] { text-align: left; padding-left: 0 }
mtd[columnalign="right"] { text-align: right; text-align: -webkit-right; padding-right: 0 }
.output { margin: 1em 0 }
"""
LINK_TO_THE_BOOK = re.compile(r'<a href="(?!#|https?:)[^"]*">(.*?)</a>')


def read_executed(file: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.read(file, as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, AssertionError, nbformat.ValidationError):
        raise UserError(
            f"{file} is not a notebook. Name the .ipynb that papermill wrote."
        ) from None
    if not any(cell.get("outputs") for cell in notebook.cells):
        raise UserError(f"{file} has no outputs. Run it and save it first.")
    return notebook


def write_webpage(notebook: nbformat.NotebookNode, file: Path) -> Path:
    """Write the page beside the notebook's file, and return its path."""
    page = file.with_suffix(".html")
    if page.exists() and not page.read_bytes().startswith(HEAD.encode()):
        raise UserError(f"{page} exists, and is not a page that Sumbook made. Move it first.")
    write_whole(page.parent, {page.name: webpage(notebook, file.stem).encode()})
    return page


def webpage(notebook: nbformat.NotebookNode, title: str) -> str:
    """Cells are hidden as on the book's site. A link to another of its pages becomes plain text."""
    markdown = MarkdownIt().enable("table").use(anchors_plugin, max_level=3)
    markdown.use(dollarmath_plugin, renderer=_formula)
    parts = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "remove-cell" in tags or "injected-parameters" in tags:
            continue
        if cell.cell_type == "markdown":
            parts.append(LINK_TO_THE_BOOK.sub(r"\1", markdown.render(cell.source)))
        elif cell.cell_type == "code":
            code = "" if "remove-input" in tags else highlighted(cell.source)
            shown = "".join(f'<div class="output">{_output(each)}</div>' for each in cell.outputs)
            both = code + (_folded("Show the output", shown) if "hide-output" in tags else shown)
            parts.append(_folded("Show the solution", both) if "solution" in tags else both)
    return (
        f"{HEAD}<title>{html.escape(title)}</title><style>{STYLE}</style></head>"
        f"<body><main>{''.join(parts)}</main></body></html>\n"
    )


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>{content}</details>"


def _formula(latex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers draw themselves. The converter knows `aligned` only as `split`."""
    display = "block" if options["display_mode"] else "inline"
    return convert(latex.replace("{aligned}", "{split}"), display=display)


def _output(output: nbformat.NotebookNode) -> str:
    """Standard error is left out, as it holds progress bars, and so is a live form."""
    data = output.get("data", {})
    if WIDGET in data:
        return ""
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        alt = html.escape(data.get("text/plain", ""))
        return f'<img alt="{alt}" src="data:image/png;base64,{data["image/png"]}">'
    text = output.text if output.get("name") == "stdout" else data.get("text/plain")
    return f"<pre>{html.escape(text)}</pre>" if text else ""
