"""Figures that set a headline against its source."""

from collections.abc import Sequence

import torch

from sumbook.display.figures.stored import Study, load_study, provenance
from sumbook.display.figures.stories import (
    MARKS,
    MODEL_WRITTEN,
    Story,
    attention,
    forced,
    peaks,
    shown_rows,
    shown_texts,
    story,
)
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.tables.examples import sample_rows
from sumbook.experiments.runs.writer import Writer
from sumbook.saliency.summaries import source_scores
from sumbook.text.reading import Tokens, read_target

POSITIONS = {"ras-elman": "With positions", "ras-elman-nopos": "Without positions"}
EARLY = 10  # words


def alignment_figure(writer: Writer, caption: str, saliency: bool = False) -> Interactive:
    """The model's own headlines and its attention. `saliency` adds each source word's share of
    gradient times input."""
    stories = []
    for text in shown_texts():
        summary, batch = writer.own_summary(writer.read(text))
        maps = {"Attention": attention(writer, batch)}
        if saliency:
            steps = range(len(summary))
            scores = torch.cat([source_scores(writer.network, batch, t) for t in steps])
            maps["Saliency"] = scores / scores.sum(dim=1, keepdim=True)
        named = [{"name": name, "weights": rounded(weights)} for name, weights in maps.items()]
        stories.append({**story(writer, text), "summary": summary, "maps": named})
    title = "Attention and saliency" if saliency else "Where the model looks"
    return _figure(title, "The model's headline", stories, caption)


def attention_study(writer: Writer) -> dict[str, object]:
    """Attention along each reference headline, on the source as it is and with its halves swapped.
    `early` is the mean share that falls on the first words, over the sample's test split."""

    def along(text: str, source: Tokens, headline: str) -> Story:
        summary = read_target(headline, writer.recipe)
        weights = attention(writer, forced(writer, source, summary))
        return {**story(writer, text, source), "summary": summary, "weights": rounded(weights)}

    def both(row: dict) -> list[Story]:
        source = writer.read(row["source"])
        half = len(source.words) // 2
        swapped = source._replace(words=source.words[half:] + source.words[:half])
        return [along(row["source"], words, row["targets"][0]) for words in (source, swapped)]

    def early(stories: tuple[Story, ...]) -> float:
        shares = [sum(row[:EARLY]) for found in stories for row in found["weights"]]
        return round(sum(shares) / len(shares), 3)

    every = [both(row) for row in sample_rows()]
    shown = [both(row) for row in shown_rows()]
    return {"stories": shown, "early": [early(side) for side in zip(*every)], "rows": len(every)}


def positions_figure(studies: Sequence[Study] = ()) -> Interactive:
    """From an `attention_study` of each of `POSITIONS`: by default, the book's."""
    studies = studies or [load_study(variant) for variant in POSITIONS]

    def joined(number: int, side: int) -> Story:
        maps = []
        for study, name in zip(studies, POSITIONS.values()):
            found = dict(study.data["stories"][number][side])
            note = (
                f"Over {study.data['rows']} stories{' with swapped halves' * side}, the first "
                f"{EARLY} words get {study.data['early'][side]:.0%} of this model's attention."
            )
            maps.append({"name": name, "weights": found.pop("weights"), "note": note})
        return {**found, "maps": maps}

    numbers = range(len(studies[0].data["stories"]))
    return _figure(
        "Attention with and without positions",
        "Reference headline, which both models are made to follow",
        [{**joined(number, 0), "swapped": joined(number, 1)} for number in numbers],
        "Swap the source's halves, and watch the strong cells. With no positions, a key depends on "
        "five words and nothing else, so attention must travel with the words. With positions, it "
        f"is free to stay near the start, where news puts its point. {provenance(*studies)}",
    )


def _figure(title: str, headline: str, stories: list[Story], caption: str) -> Interactive:
    first = stories[0]
    alt = " ".join(
        f"{each['name']}: highest for {peaks(first['summary'], first['source'], each['weights'])}."
        for each in first["maps"]
    )
    return Interactive(
        "alignment",
        title,
        {"stories": stories, "headline": headline},
        f"Heat maps, with a row for each headline word and a column for each source word. {alt}",
        f"Point at any word or cell, or use the slider. Each row sums to one. {caption} "
        f"{MODEL_WRITTEN} {MARKS}",
    )
