"""The figures of the chapter on Rush et al."""

from collections.abc import Sequence
from typing import Any

import torch

from sumbook.display.blocks import labelled
from sumbook.display.colours import colour
from sumbook.display.figures.stories import (
    MODEL_WRITTEN,
    Story,
    Study,
    attention,
    forced,
    load_study,
    provenance,
    shown_rows,
    shown_texts,
    story,
)
from sumbook.display.figures.yours import Figures, Runs, first_that, from_run, studies_of
from sumbook.display.interactive import Interactive, rounded
from sumbook.experiments.runs.writer import Writer
from sumbook.search.beam import Watched
from sumbook.text.reading import read_target

# The encoders of Rush et al., side by side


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


# A beam search that can be stepped through


BEAMS = (1, 3, 6)
PRUNED_SHOWN = 2


def trace(writer: Writer, text: str) -> dict[str, Any]:
    """Run the search, and list each step's extensions, best first, down to a few pruned ones."""
    source = writer.read(text)
    pair, window = writer.pair(source), writer.recipe.recombine
    steps: list[list[dict[str, Any]]] = []
    places: dict[tuple[int, ...], int] = {}  # of each kept path, in its step's list

    def watch(seen: Watched) -> None:
        scores, history = seen.scores[0], seen.history[0].tolist()
        chosen = set(zip(seen.parent[0].tolist(), seen.column[0].tolist()))
        best = scores.flatten().topk(min(len(chosen) ** 2 + PRUNED_SHOWN, scores.numel()))
        step: list[dict[str, Any]] = []
        tails: dict[tuple[int, ...], int] = {}
        for score, index in zip(best.values.tolist(), best.indices.tolist()):
            if score == -float("inf"):
                break
            parent, column = divmod(index, scores.shape[1])
            path = (*history[parent], column)
            (word,) = writer.vocabulary.decode([int(seen.words[0, column])], source.words)
            entry = {"word": word, "score": round(score, 2), "parent": places.get(path[:-1])}
            full = sum(other["fate"] == "kept" for other in step) == len(chosen)
            if (parent, column) in chosen:
                places[path] = tails[path[-window:]] = len(step)
                step.append({**entry, "fate": "kept"})
            elif window and path[-window:] in tails and not full:
                step.append({**entry, "fate": "recombined", "twin": tails[path[-window:]]})
            elif sum(other["fate"] == "pruned" for other in step) < PRUNED_SHOWN:
                step.append({**entry, "fate": "pruned"})
        steps.append(step)

    ((best,),) = writer.search([pair], watch=watch)
    return {"steps": steps, "summary": writer.text(best, source)}


def beam_figure(writer: Writer, count: int = 4) -> Interactive:
    window = writer.recipe.recombine
    writers = [
        [writer.decoding({"beam": k, "recombine": n, "consensus": 0}) for n in (0, window)]
        for k in BEAMS
    ]
    stories = [
        {**story(writer, text), "searches": [[trace(w, text) for w in pair] for pair in writers]}
        for text in shown_texts()[:count]
    ]
    # Open at the first step that recombines, in the narrowest beam that has one.
    merges = (
        {"story": number, "beam": beam, "step": t}
        for beam in range(len(BEAMS))
        for number, found in enumerate(stories)
        for t, step in enumerate(found["searches"][beam][1]["steps"])
        if any(entry["fate"] == "recombined" for entry in step)
    )
    first = next(merges, {"story": 0, "beam": 1, "step": 0})
    ends = "; ".join(
        f"{beam}, “{searches[1]['summary']}”"
        for beam, searches in zip(BEAMS, stories[0]["searches"])
    )
    return Interactive(
        "beam",
        "The beam search, step by step",
        {"stories": stories, "beams": BEAMS, "window": window, "first": first},
        f"A tree of beginnings that grows by a word at each step. By beam, it ends in: {ends}.",
        "Each column is a step, best first. Blue words are kept, and the thick line is the best "
        "path so far. Struck-out words are the best of the many that are pruned. An orange word "
        f"is recombined: a better path ends in the same {window} words. Notice that the lead can "
        "change hands, which greedy search (a beam of 1) does not allow, and that recombining "
        f"frees a place for a different ending. {MODEL_WRITTEN}",
    )


# The same figures, from a reader's own runs


def your_beam(runs: Runs) -> Figures:
    writing = [run for run in runs if run.outputs()]
    for run, writer in first_that(writing, lambda writer: writer.recipe.recombine > 0):
        yield from_run(run, beam_figure(writer))


def your_four_encoders(runs: Runs) -> Figures:
    if studies := studies_of(runs, list(ENCODERS), expectation_study):
        yield labelled("From your runs.", encoders_figure(studies))
