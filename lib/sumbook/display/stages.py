"""What a model learnt from besides its training corpus: an earlier stage, pretraining or tuning."""

from collections.abc import Callable, Iterator
from statistics import fmean

from sumbook.experiments.durations import duration
from sumbook.experiments.records.record import Run, load_records
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import get_replication

PRETRAINING = {"google-t5/t5-small": "web text (C4) and many tasks, CNN/Daily Mail among them"}


def stages(run: Run) -> list[Run]:
    """The book's runs from whose weights this one started, earliest first, and then itself."""
    if start := run.notes.get("started_from"):
        for record in load_records():
            if record.run.weights == start["weights"] and not record.run.trained:
                return [*stages(record.run), run]
    return [run]


def by_stage(
    system: System, figure: Callable[[Run], float], shown: Callable[[float], str] = duration
) -> str:
    """A cost's mean over seeds, such as "17.9 min + 4.7 min" for two stages."""
    each = zip(*(stages(record.run) for record in system.records))
    return " + ".join(shown(fmean(map(figure, runs))) for runs in each)


def also_trained_on(run: Run) -> Iterator[str]:
    """Sentences for a caption or a citation."""
    paper = get_replication(run.chapter)
    name = paper.names.get(run.variant, run.variant)
    starts = [start for stage in stages(run) if (start := stage.notes.get("started_from"))]
    earlier = [f"{s['examples']:,} examples of {paper.trained_on(s['corpus'])}" for s in starts]
    if earlier:
        yield f"“{name}” was first trained on {', and then on '.join(earlier)}."
    if model := run.notes.get("pretrained"):
        yield f"“{name}” starts from {model}, pretrained on {PRETRAINING[model]}."
    if (tuned := run.notes.get("tuned_on")) and tuned != f"{run.corpus}/valid":
        yield f"The search of “{name}” was tuned on {tuned.partition('/')[0]}."
