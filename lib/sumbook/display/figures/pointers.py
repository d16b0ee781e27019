"""What the additions of Nallapati et al. do to a sentence."""

from collections.abc import Sequence
from typing import Any

import torch

from sumbook.display.figures.stories import (
    MARKS,
    MODEL_WRITTEN,
    Story,
    attention,
    shown_texts,
    story,
)
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.tables.examples import sample_rows
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies.nallapati2016 import pointed_words
from sumbook.text.features import WordFeatures
from sumbook.text.tagger import tag
from sumbook.text.tokenize import tokenize

RARE_NAMES = (  # model-written
    "Typhoon Maribel killed six people in the Philippines on Friday, officials said.",
    "A strong earthquake shook the island of Sumbawa on Friday, damaging houses.",
    "Heavy rain closed the harbour of Torshavn on Monday, officials said.",
    "Farmers in Karnataka began a strike on Tuesday over the price of turmeric.",
)


def feature_table(text: str) -> Table:
    words = tokenize(text)
    sources = [tokenize(row["source"]) for row in sample_rows("train")]
    *_, tf, idf = WordFeatures.fit(sources, words)(words)
    rows: list[dict[str, Cell]] = [
        {
            "Word": word,
            "Part of speech": part,
            "Entity": entity,
            "TF bin": str(t),
            "IDF bin": str(i),
        }
        for word, (part, entity), t, i in zip(words, tag(words), tf, idf)
    ]
    return Table(f"The features of “{text}” IDF is from the sample here.", list(rows[0]), rows)


@torch.no_grad()
def switching(writer: Writer, text: str, top: int = 3) -> Story:
    """At each word of the model's summary: the switch, and the likeliest actions of each kind."""
    network, source = writer.network.eval(), writer.read(text)
    summary, batch = writer.own_summary(source)
    candidates = network.shortlist.for_each_input(batch.source, writer.recipe.frequent_words)
    generate, point = network.actions(network.read(batch), candidates)
    assert point is not None
    listed = writer.vocabulary.decode(candidates.words[0].tolist(), source.words)
    pointed, weights = pointed_words(writer, batch)[0], attention(writer, batch)

    def likeliest(log_p: torch.Tensor, words: Sequence[str]) -> list[tuple[str, float]]:
        best = log_p.exp().topk(min(top, len(words)))
        return [(words[i], p) for i, p in zip(best.indices.tolist(), rounded(best.values))]

    steps = [
        {
            "word": word,
            "pointed": bool(pointed[t]),
            "switch": rounded(point[0, t].exp().sum()),
            "attention": rounded(weights[t]),
            "generate": likeliest(generate[0, t], listed),
            "point": likeliest(point[0, t], source.words),
        }
        for t, word in enumerate(summary)
    ]
    return {**story(writer, text), "steps": steps, "opening": _clearest_copy(steps)}


def _clearest_copy(steps: Sequence[dict[str, Any]]) -> int | None:
    """The first step whose word was copied, and was also the likeliest action there."""
    for t, step in enumerate(steps):
        (word, pointing), (_, generating) = step["point"][0], step["generate"][0]
        if step["pointed"] and word == step["word"] and pointing > generating:
            return t
    return None


def switch_figure(writer: Writer) -> Interactive:
    stories = [switching(writer, text) for text in (*RARE_NAMES, *shown_texts()[:3])]
    stories.sort(key=lambda found: found["opening"] is None)
    words = ", ".join(
        f"“{step['word']}” {step['switch']:.0%}{' (copied)' * step['pointed']}"
        for step in stories[0]["steps"]
    )
    return Interactive(
        "switch",
        "Generate, or point?",
        {"stories": stories},
        f"A headline, with the switch's probability of pointing at each word: {words}.",
        "Point at a headline word, or use the slider. The panels give each branch's share and its "
        "likeliest actions. The switch was taught to point only at words outside the vocabulary, "
        "so a known word is generated even when it comes from the source. The stories with rare "
        "names come first. "
        f"{MODEL_WRITTEN} {MARKS}",
    )
