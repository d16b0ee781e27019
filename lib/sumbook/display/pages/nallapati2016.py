"""The figures of the chapter on Nallapati et al."""

from collections.abc import Sequence
from typing import Any

import torch

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.figures.stories import (
    MARKS,
    MODEL_WRITTEN,
    Story,
    Study,
    attention,
    load_study,
    peaks,
    provenance,
    shown_texts,
    story,
)
from sumbook.display.figures.yours import Figures, Runs, first_that, from_run
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.tables.examples import sample_rows
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies.nallapati2016 import pointed_words
from sumbook.nn.attention import HierarchicalScore
from sumbook.text.features import WordFeatures
from sumbook.text.tagger import tag
from sumbook.text.tokenize import tokenize

# How many headline words the large-vocabulary trick's lists hold


SHORTLISTED = "words-lvt2k"
PAPER_SIZE, PAPER_BATCH = 2000, 50


def coverage_figure() -> Interactive:
    study = load_study(SHORTLISTED)
    data = study.data
    size = data["sizes"].index(PAPER_SIZE)
    batch = [found["rows"] for found in data["batches"]].index(PAPER_BATCH)
    return Interactive(
        "coverage",
        "The share of headline words that a batch's vocabulary holds",
        {**data, "size": size, "batch": batch},
        f"Coverage against size. At {PAPER_SIZE:,} words, the list for a batch of {PAPER_BATCH} "
        f"holds {data['batches'][batch]['listed'][size]:.1%} of headline words, frequent words "
        f"alone {data['frequent'][size]:.1%}, and the whole vocabulary {data['known']:.1%}.",
        "The figure opens at the paper's sizes. The gap between the curves is what source words "
        "add, and the gap up to the dotted line is what the trick loses. A batch of one is the "
        "case in decoding. Words above the dotted line are outside the vocabulary, where only a "
        f"pointer can reach. Counted on {data['rows']:,} validation pairs, batched in file order, "
        f"before any gold word is added. {provenance(study)}",
    )


# What the additions of Nallapati et al. do to a sentence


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


# Attention over words and over sentences


HIERARCHICAL = "words-lvt2k-hieratt"


def sentence_study(writer: Writer, count: int = 6) -> list[Story]:
    """On the sample's first stories of two sentences."""
    rows = load_split(SAMPLE, "test").rows
    texts = [row["source"].replace("\n", " ") for row in rows if row["source"].count("\n") == 1]
    return [_levels(writer, text) for text in texts[:count]]


def _levels(writer: Writer, text: str) -> Story:
    source = writer.read(text)
    summary, batch = writer.own_summary(source)
    (score,) = (part for part in writer.network.modules() if isinstance(part, HierarchicalScore))
    scores: dict[torch.nn.Module, list[torch.Tensor]] = {score.words: [], score.sentences: []}
    hooks = [part.register_forward_hook(lambda m, _, s: scores[m].append(s[0])) for part in scores]
    try:
        weights = attention(writer, batch)
    finally:
        for hook in hooks:
            hook.remove()

    levels = {"attention": weights}
    for name, steps in zip(("by_word", "by_sentence"), scores.values()):
        levels[name] = torch.cat(steps)[:-1].softmax(dim=-1)
    shown = {name: rounded(level) for name, level in levels.items()}
    return {**story(writer, text), "sentence": source.sentence, "summary": summary, **shown}


def hierarchy_figure(study: Study | None = None) -> Interactive:
    """From a `sentence_study`: by default, the book's."""
    study = study or load_study(HIERARCHICAL)
    first = study.data[0]
    second = torch.tensor(first["sentence"]) == 1
    off, on = (
        torch.tensor(first[key])[:, second].sum(1).mean() for key in ("by_word", "attention")
    )
    caption = (
        "The bars are the attention on each sentence, and the shading is that on each word. "
        "Turn the rescaling off and on: a word keeps its weight only if its sentence has some "
        "too. Over the first story's headline, rescaling takes the second sentence's mean share "
        f"from {off:.0%} to {on:.0%}. {provenance(study)} {MODEL_WRITTEN}"
    )
    found = peaks(first["summary"], first["source"], first["attention"])
    alt = f"Two sentences, each with a bar and shaded words. Attention is highest for {found}."
    title = "Attention over words and over sentences"
    return Interactive("hierarchy", title, {"stories": study.data}, alt, caption)


# The same figures, from a reader's own runs


def your_switch(runs: Runs) -> Figures:
    for run, writer in first_that(runs, lambda writer: writer.network.switch is not None):
        yield from_run(run, switch_figure(writer))


def your_sentences(runs: Runs) -> Figures:
    """A model that reads one sentence has none to choose between."""

    def chooses(writer: Writer) -> bool:
        two_levels = any(isinstance(part, HierarchicalScore) for part in writer.network.modules())
        return two_levels and writer.recipe.sentences != 1

    for run, writer in first_that(runs, chooses):
        study = Study.of(run, sentence_study(writer))
        yield from_run(run, hierarchy_figure(study))
