"""Pieces of a page. They carry their own style, as Jupyter and Colab do not load book.css."""

import html
import re
from dataclasses import replace
from typing import Any


def html_block(content: str) -> str:
    """The classes stop MathJax from reading a dollar sign in the text as a formula."""
    return f'<div class="sumbook-results tex2jax_ignore mathjax_ignore">{content}</div>'


def unbroken(text: str) -> str:
    """The text as HTML that wraps, but not at the hyphen of ROUGE-1 or before an arrow."""
    whole = r'<span style="white-space:nowrap">\g<0></span>'
    return re.sub(r"\S+ [↑↓]|\b[A-Z]+-\w+", whole, html.escape(text))


class Sentence(str):
    """A string that a notebook shows as a paragraph."""

    def _repr_html_(self) -> str:
        return html_block(f"<p>{html.escape(self)}</p>")


class Heading(str):
    def _repr_html_(self) -> str:
        return html_block(f"<h3>{html.escape(self)}</h3>")


class Blocks(list[Any]):
    """Tables, figures and sentences, which a notebook shows one under another."""

    def _repr_html_(self) -> str:
        return "".join(block._repr_html_() for block in self)

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self))


def labelled(label: str, block: Any) -> Any:
    """The same table or figure, with `label` at the start of its caption."""
    return replace(block, caption=f"{label} {block.caption}")


def from_the_book(block: Any) -> Any:
    """Says that a figure is of the book's models, since a reader's own may be on the same page."""
    return labelled("From the book's runs.", block)
