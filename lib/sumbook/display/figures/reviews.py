"""Saliency on the page. The reviews are the sample's, and so are model-written."""

import html
from typing import Any

from sumbook.corpora.store import SAMPLE, Row, load_split
from sumbook.display.figures.stories import name_of
from sumbook.display.interactive import Interactive
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.runs.reader import LABELS, Reader


def sample_reviews() -> list[Row]:
    return load_split(SAMPLE, "test", "labels").rows


def in_pieces(found: dict[str, Any]) -> list[list[tuple[str, float]]]:
    """Each sentence that `explain` returns, as it was typed: its words, each with its score over
    the review's best, and what lies between them."""
    sentences = found["sentences"]
    best = max(word["score"] for sentence in sentences for word in sentence["words"]) or 1
    split = []
    for sentence in sentences:
        text, done = sentence["text"], 0
        pieces: list[tuple[str, float]] = []
        for word in sentence["words"]:
            pieces += (
                (text[done : word["start"]], 0),
                (word["text"], round(word["score"] / best, 2)),
            )
            done = word["start"] + len(word["text"])
        split.append([piece for piece in [*pieces, (text[done:], 0)] if piece[0]])
    return split


def highlighted(found: dict[str, Any]) -> str:
    """What `explain` returns, as HTML: a line for each sentence, after its score."""
    sentences = found["sentences"]
    lines = [
        f"<b>{found['label'].capitalize()}</b>, with probability {found['probability']:.3f}. "
        f"Sentences kept: {sum(s['selected'] for s in sentences)} of {len(sentences)}."
    ]
    for sentence, pieces in zip(sentences, in_pieces(found)):
        words = "".join(
            f'<span style="background:rgb(30 144 230/{0.65 * heat:.2f})">{html.escape(text)}</span>'
            for text, heat in pieces
        )
        side = "for" if sentence["supports"] else "against"
        bar, weight = ("#e68c00", 700) if sentence["selected"] else ("transparent", 400)
        lines.append(
            f'<div style="display:flex;gap:.7em;margin:.2em 0;padding-left:.5em;'
            f'border-left:5px solid {bar};font-weight:{weight}">'
            f'<span style="flex:none;font-variant-numeric:tabular-nums">{sentence["score"]:.2f}'
            f'</span><span style="flex:none;width:4.4em">{side}</span><span>{words}</span></div>'
        )
    return "".join(lines)


def every_extract(reader: Reader, text: str) -> dict[str, Any]:
    """A review's scores and, for each m, its extract and the network's label for that alone."""

    def label(found: dict[str, Any]) -> dict[str, Any]:
        return {"label": found["label"], "probability": round(found["probability"], 4)}

    whole, extracts = reader.explain(text), []
    for m in range(1, len(whole["sentences"]) + 1):
        sentences = reader.explain(text, m)["sentences"]
        alone = reader.explain(" ".join(s["text"] for s in sentences if s["selected"]))
        extracts.append({"kept": [s["selected"] for s in sentences], **label(alone)})
    scored = [
        {"score": round(sentence["score"], 3), "pieces": pieces}
        for sentence, pieces in zip(whole["sentences"], in_pieces(whole))
    ]
    return {"name": name_of(text), **label(whole), "sentences": scored, "extracts": extracts}


def saliency_figure(reader: Reader, count: int = 8) -> Interactive:
    rows = sample_reviews()
    spread = rows[:: len(rows) // count][:count]
    reviews = [every_extract(reader, row["text"]) for row in spread]
    scores = " ".join(
        f"{sentence['score']:.2f}: “{''.join(text for text, _ in sentence['pieces'])}”"
        for sentence in reviews[0]["sentences"]
    )
    return Interactive(
        "saliency",
        "A review, by sentence and by word",
        {"reviews": reviews},
        f"A review, shaded by saliency. Its sentences score {scores}",
        "Orange is a sentence's saliency, and blue a word's. Raise m, and notice whether opinion "
        "enters the extract before plot does, and how soon the extract alone earns the whole "
        "review's label. The two shadings need not agree, since a sentence's score is not a sum "
        "of its words' scores. The reviews are model-written, and new to the model.",
    )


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
