"""Widgets. All but `live` are worked out in advance, and so respond on a page with no kernel."""

import html
from collections.abc import Mapping, Sequence

import ipywidgets as widgets

from sumbook.display.examples import sample_rows
from sumbook.errors import UserError
from sumbook.results.formats import html_block
from sumbook.runs.writer import Alignment, Writer
from sumbook.text.vocabulary import Vocabulary

WIDE = {"width": "100%", "max_width": "40em"}


def panel(content: str) -> widgets.HTML:
    style = "line-height:1.7;font-size:1.1em"
    return widgets.HTML(html_block(f'<div style="{style}">{content}</div>'))


def gallery(label: str, pages: Mapping[str, widgets.Widget]) -> widgets.VBox:
    """A menu that shows one of `pages`."""
    menu = widgets.Dropdown(options=list(pages), description=label, layout=WIDE)
    stack = widgets.Stack(list(pages.values()), selected_index=0)
    widgets.jslink((menu, "index"), (stack, "selected_index"))
    return widgets.VBox([menu, stack])


def stepper(label: str, pages: Sequence[widgets.Widget]) -> widgets.VBox:
    """A slider that shows one of `pages`."""
    slider = widgets.IntSlider(max=len(pages) - 1, description=label, readout=False, layout=WIDE)
    stack = widgets.Stack(pages, selected_index=0)
    widgets.jslink((slider, "value"), (stack, "selected_index"))
    return widgets.VBox([slider, stack])


def shaded(words: Sequence[str], weights: Sequence[float], known: Vocabulary | None = None) -> str:
    """Words on a blue ground for weights up to 1, orange down to -1. A word that the vocabulary
    lacks is underlined."""
    spans = []
    for word, weight in zip(words, weights):
        colour = "86,180,233" if weight >= 0 else "230,159,0"
        style = f"background:rgba({colour},{0.8 * abs(weight):.2f});padding:0.1em;border-radius:3px"
        if known and word not in known.ids:
            style += ";text-decoration:underline dotted"
        spans.append(f'<span style="{style}">{html.escape(word)}</span>')
    return " ".join(spans)


def written(alignment: Alignment, step: int, vocabulary: Vocabulary) -> str:
    """The summary with one word marked, over the source as shaded by attention at that word."""
    marks = [-float(i == step) for i in range(len(alignment.summary))]
    weights = alignment.weights[step]
    source = shaded(alignment.source, (weights / weights.max()).tolist(), vocabulary)
    return f"<b>Summary</b><br>{shaded(alignment.summary, marks)}<br><b>Source</b><br>{source}"


def try_it(writer: Writer, count: int = 6) -> widgets.VBox:
    """The first rows of the sample's test split, with a slider that walks through each summary."""
    pages = {}
    for row in sample_rows()[:count]:
        alignment = writer.align(row["source"])
        steps = range(len(alignment.summary))
        walk = stepper("Word", [panel(written(alignment, t, writer.vocabulary)) for t in steps])
        pages[" ".join(row["source"].split()[:6]) + " …"] = walk
    return gallery("Story", pages)


def live(writer: Writer) -> widgets.VBox:
    """Summarizes what the reader types. Needs a running kernel."""
    text = widgets.Textarea(sample_rows()[0]["source"], description="Text", rows=4, layout=WIDE)
    beam = widgets.IntSlider(writer.recipe.beam, min=1, max=50, description="Beam")
    lengths = writer.recipe.min_length, writer.recipe.max_length
    words = widgets.IntRangeSlider(value=lengths, min=1, max=max(30, *lengths), description="Words")
    answer = widgets.HTML()

    def update(change: object = None) -> None:
        settings = {"beam": beam.value, "min_length": words.lower, "max_length": words.upper}
        try:
            (summary,) = writer.decoding(settings).summarize([text.value])
        except UserError as error:
            summary = str(error)
        answer.value = html_block(f"<b>{html.escape(summary)}</b>")

    for control in (text, beam, words):
        control.observe(update, "value")
    update()
    return widgets.VBox([text, beam, words, answer])
