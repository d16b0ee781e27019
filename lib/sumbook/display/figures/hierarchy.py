"""Attention over words and over sentences."""

import torch

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.figures.stored import Study, load_study, provenance
from sumbook.display.figures.stories import MODEL_WRITTEN, Story, attention, peaks, story
from sumbook.display.interactive import Interactive, rounded
from sumbook.experiments.runs.writer import Writer
from sumbook.nn.attention import HierarchicalScore

VARIANT = "words-lvt2k-hieratt"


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
    study = study or load_study(VARIANT)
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
