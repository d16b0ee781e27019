"""Saliency on the page. The reviews are the sample's, and so are model-written."""

import html
from typing import Any

import ipywidgets as widgets

from sumbook.corpora.pairs import encode
from sumbook.corpora.store import SAMPLE, Row, load_split
from sumbook.display.figures import Picture, canvas, draw_alignment
from sumbook.display.widgets import WIDE, gallery, panel, shaded, stepper
from sumbook.errors import UserError
from sumbook.results.formats import Cell, Table
from sumbook.runs.reader import LABELS, Reader
from sumbook.runs.writer import Writer
from sumbook.saliency.summaries import source_scores


def sample_reviews() -> list[Row]:
    return load_split(SAMPLE, "test", "labels").rows


def highlighted(found: dict[str, Any]) -> str:
    """What `explain` returns, as HTML: a line for each sentence, after its score."""
    sentences = found["sentences"]
    best = max(word["score"] for sentence in sentences for word in sentence["words"]) or 1
    lines = [
        f"<b>{found['label'].capitalize()}</b>, with probability {found['probability']:.3f}. "
        f"Sentences kept: {sum(s['selected'] for s in sentences)} of {len(sentences)}."
    ]
    for sentence in sentences:
        text, done = sentence["text"], 0
        parts: list[str] = []
        for word in sentence["words"]:
            parts += html.escape(text[done : word["start"]]), _word(word, best)
            done = word["start"] + len(word["text"])
        bar, weight = ("#e69f00", 700) if sentence["selected"] else ("transparent", 400)
        lines.append(
            f'<div style="display:flex;gap:.7em;margin:.2em 0;padding-left:.5em;'
            f'border-left:5px solid {bar};font-weight:{weight}">'
            f'<span style="flex:none;font-variant-numeric:tabular-nums">{sentence["score"]:.2f}'
            f"</span><span>{''.join(parts)}{html.escape(text[done:])}</span></div>"
        )
    return "".join(lines)


def _word(word: dict[str, Any], best: float) -> str:
    return shaded([word["text"]], [word["score"] / best]).replace("padding:0.1em;", "", 1)


def try_it(reader: Reader, count: int = 6) -> widgets.VBox:
    """The sample's first test reviews, with a slider for the extract's size."""
    pages = {}
    for row in sample_reviews()[:count]:
        extracts = [panel(highlighted(reader.explain(row["text"], m))) for m in (1, 2, 3, 4)]
        pages[" ".join(row["text"].split()[:6]) + " …"] = stepper("Sentences", extracts)
    return gallery("Review", pages)


def live(reader: Reader) -> widgets.VBox:
    """Explains what the reader types. Needs a running kernel."""
    text = widgets.Textarea(sample_reviews()[0]["text"], description="Review", rows=5, layout=WIDE)
    top, answer = widgets.IntSlider(2, min=1, max=10, description="Sentences"), panel("")

    def update(change: object = None) -> None:
        try:
            content = highlighted(reader.explain(text.value, top.value))
        except UserError as error:
            content = html.escape(str(error))
        answer.value = panel(content).value

    for control in (text, top):
        control.observe(update, "value")
    update()
    return widgets.VBox([text, top, answer])


def worst_reviews(reader: Reader, count: int = 3) -> Table:
    def belief(row: Row, found: dict[str, Any]) -> float:
        right = found["label"] == LABELS[row["label"]]
        return found["probability"] if right else 1 - found["probability"]

    explained = [(row, reader.explain(row["text"])) for row in sample_reviews()]
    lines: list[dict[str, Cell]] = [
        {
            "Review": row["text"],
            "Label": LABELS[row["label"]],
            "Its probability": f"{belief(row, found):.2f}",
            "Extract": " ".join(s["text"] for s in found["sentences"] if s["selected"]),
        }
        for row, found in sorted(explained, key=lambda pair: belief(*pair))[:count]
    ]
    caption = (
        f"Of the {len(explained)} model-written test reviews, the {count} whose true label the "
        "network finds least probable."
    )
    return Table(caption, list(lines[0]), lines, wrap={"Review": 16, "Extract": 12})


def beside_attention(writer: Writer, text: str, caption: str = "") -> Picture:
    """A summarizer's attention, above the saliency of the same source words."""
    attention = writer.align(text)
    pair = encode(writer.read(text), attention.summary, writer.vocabulary, writer.features)
    batch, saliency = writer.collate([pair]), attention._replace(weights=attention.weights.clone())
    for t, row in enumerate(saliency.weights):
        scores = source_scores(writer.network, batch, t)[0]
        row.copy_(scores / scores.sum())

    maps = {"Attention": attention, "Share of saliency": saliency}
    with canvas(7.5, 2 + 0.5 * len(attention.summary)) as figure:
        for axes, (label, alignment) in zip(figure.subplots(2, sharex=True), maps.items()):
            draw_alignment(axes, alignment, label)
            axes.label_outer()
    peaks = "; ".join(
        f"for “{word}”, “{attention.source[a.argmax()]}” and “{attention.source[s.argmax()]}”"
        for word, a, s in zip(attention.summary, attention.weights, saliency.weights)
    )
    alt = f"Heat maps of attention and of saliency. Their strongest source words are: {peaks}."
    return Picture(figure, alt, caption)
