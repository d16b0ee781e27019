"""Attention over words and over sentences."""

import torch

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.stored import has_study, load_study, provenance
from sumbook.display.stories import MODEL_WRITTEN, Story, attention, peaks, story
from sumbook.nn.attention import HierarchicalScore
from sumbook.runs.writer import Writer

VARIANT = "words-lvt2k-hieratt"


def sentence_study(writer: Writer, count: int = 6) -> list[Story]:
    """On the sample's first stories of two sentences. A flat model has no attention over
    sentences, so its `by_sentence` only sums the attention on each sentence's words."""
    rows = load_split(SAMPLE, "test").rows
    texts = [row["source"].replace("\n", " ") for row in rows if row["source"].count("\n") == 1]
    return [_levels(writer, text) for text in texts[:count]]


def _levels(writer: Writer, text: str) -> Story:
    source = writer.read(text)
    summary, batch = writer.own_summary(source)
    scores: dict[torch.nn.Module, list[torch.Tensor]] = {}
    for module in writer.network.modules():
        if isinstance(module, HierarchicalScore):
            scores = {module.words: [], module.sentences: []}
    hooks = [part.register_forward_hook(lambda m, _, s: scores[m].append(s[0])) for part in scores]
    try:
        weights = attention(writer, batch)
    finally:
        for hook in hooks:
            hook.remove()

    levels = {"attention": weights}
    for name, steps in zip(("by_word", "by_sentence"), scores.values()):
        levels[name] = torch.cat(steps)[:-1].softmax(dim=-1)
    if not scores:
        members = torch.nn.functional.one_hot(torch.tensor(source.sentence))
        levels["by_sentence"] = weights @ members.to(weights)
    shown = {name: rounded(level) for name, level in levels.items()}
    return {**story(writer, text), "sentence": source.sentence, "summary": summary, **shown}


def hierarchy_figure(flat: Writer) -> Interactive:
    """From the hierarchical run's stored data. Without any, it shows the flat model and says so."""
    if has_study(VARIANT):
        study = load_study(VARIANT)
        stories, title = study.data, "Attention over words and over sentences"
        caption = (
            "The bars are the attention on each sentence, and the shading is that on each word. "
            "Turn the rescaling off and on: a word keeps its weight only if its sentence has some "
            f"too. Notice whether the second sentence ever gets a say. {provenance(study)}"
        )
    else:
        stories, title = sentence_study(flat), "Flat attention, summed by sentence"
        caption = (
            f"This is not hierarchical attention: the book holds no data from a trained {VARIANT}. "
            "It is the committed flat model, which was trained on single sentences, and each bar "
            "only sums the attention on that sentence's words. Notice how much strays to the "
            "second sentence. A hierarchical model has a second attention with which to stop that."
        )
    first = stories[0]
    found = peaks(first["summary"], first["source"], first["attention"])
    alt = f"Two sentences, each with a bar and shaded words. Attention is highest for {found}."
    return Interactive("hierarchy", title, {"stories": stories}, alt, f"{caption} {MODEL_WRITTEN}")
