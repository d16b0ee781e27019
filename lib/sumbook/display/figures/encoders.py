"""The encoders of Rush et al., side by side."""

from collections.abc import Sequence

import torch

from sumbook.display.colours import colour
from sumbook.display.figures.stored import Study, load_study, provenance
from sumbook.display.figures.stories import (
    MODEL_WRITTEN,
    Story,
    attention,
    forced,
    shown_rows,
    story,
)
from sumbook.display.interactive import Interactive, rounded
from sumbook.experiments.runs.writer import Writer
from sumbook.text.reading import read_target

ENCODERS = {
    "nnlm": ("No encoder", "Never sees the source."),
    "bow": ("Bag of words", "One mean of all its words, at every step."),
    "conv": ("Convolution", "One pooled vector, at every step."),
    "abs": ("Attention", "A new weighted mean at each step."),
}


@torch.no_grad()
def expectation_study(writer: Writer, top: int = 4) -> list[Story]:
    """At each step of each reference headline: the likeliest words, over the whole vocabulary,
    and the probability of the right one."""
    network, words, stories = writer.network.eval(), writer.vocabulary.words, []
    for row in shown_rows():
        source = writer.read(row["source"])
        summary = read_target(row["targets"][0], writer.recipe)
        batch = forced(writer, source, summary)
        out = network.read(batch)
        best = network.output(out.features[0, :-1]).softmax(dim=-1).topk(top)
        likely = zip(best.indices.tolist(), rounded(best.values))
        stories.append(
            {
                **story(writer, row["source"]),
                "summary": summary,
                "attention": None if out.scores is None else rounded(attention(writer, batch)),
                "likely": [[(words[i], p) for i, p in zip(*step)] for step in likely],
                "right": rounded(network.log_likelihood(batch)[0, :-1].exp(), 5),
                "own": writer.write([source])[0],
            }
        )
    return stories


def encoders_figure(studies: Sequence[Study] = ()) -> Interactive:
    """From an `expectation_study` of each of `ENCODERS`: by default, the book's."""
    studies = studies or [load_study(variant) for variant in ENCODERS]
    stories = []
    for each in zip(*(study.data for study in studies)):
        models = [
            {"name": name, "reads": reads, "colour": colour(variant)}
            | {k: found[k] for k in ("likely", "right", "own")}
            for (variant, (name, reads)), found in zip(ENCODERS.items(), each)
        ]
        shared = {k: each[-1][k] for k in ("name", "source", "unknown", "summary", "attention")}
        stories.append({**shared, "models": models})
    written = "; ".join(f"{model['name']}: “{model['own']}”" for model in stories[0]["models"])
    return Interactive(
        "encoders",
        "One decoder, four encoders",
        {"stories": stories},
        f"Bars for the words that each model expects. On the first story they write: {written}.",
        "Each model is given the reference headline up to the marked word, and the bars are its "
        "guesses at that word, orange if right. Step along, and notice whose guesses come from "
        "the story, and whose could follow those words in any headline. "
        f"{MODEL_WRITTEN} {provenance(*studies)}",
    )
