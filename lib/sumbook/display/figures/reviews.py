"""Saliency on the page. The reviews are the sample's, and so are model-written."""

import html
from typing import Any

from sumbook.corpora.store import SAMPLE, Row, load_split
from sumbook.experiments.runs.reader import LABELS


def sample_reviews() -> list[Row]:
    return load_split(SAMPLE, "test", "labels").rows


def belief(row: Row, found: dict[str, Any]) -> float:
    """The probability of a review's true label, from what `explain` returns."""
    right = found["label"] == LABELS[row["label"]]
    return found["probability"] if right else 1 - found["probability"]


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
