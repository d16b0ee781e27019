"""Figures that set a headline against its source."""

import torch

from sumbook.display.figures.stories import (
    MARKS,
    MODEL_WRITTEN,
    Story,
    attention,
    peaks,
    shown_texts,
    story,
)
from sumbook.display.interactive import Interactive, rounded
from sumbook.experiments.runs.writer import Writer
from sumbook.saliency.summaries import source_scores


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
    return heat_maps(title, "The model's headline", stories, caption)


def heat_maps(title: str, headline: str, stories: list[Story], caption: str) -> Interactive:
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
