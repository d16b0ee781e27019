"""A beam search that can be stepped through."""

from typing import Any

from sumbook.display.figures.stories import MODEL_WRITTEN, shown_texts, story
from sumbook.display.interactive import Interactive
from sumbook.experiments.runs.writer import Writer
from sumbook.search.beam import Watched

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
