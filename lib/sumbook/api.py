"""The public Python interface. `sumbook.__all__` lists it; every other name may change."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sumbook.errors import UserError

Scores = dict[str, dict[str, dict[str, float]]]


def summarize(
    texts: Sequence[str],
    model: str | Path = "nallapati2016",
    *,
    device: str = "auto",
    **decoding: Any,
) -> list[str]:
    """One summary for each raw text.

    `model` is a chapter's name or a run's folder. Further keywords are decoding settings, such as
    `beam=5` or `max_length=12`.
    """
    from sumbook.runs.writer import Writer

    if isinstance(texts, str):
        raise UserError("summarize takes a list of texts. For one text, pass [text].")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"summarize takes strings, but texts[{index}] is {text!r:.40}.")
    return Writer.load(model, device).decoding(decoding).summarize(texts)


def train(
    chapter: str,
    out: str | Path,
    *,
    variant: str | None = None,
    scale: str = "smoke",
    corpus: str | None = None,
    seed: int = 1,
    device: str = "auto",
    overrides: Mapping[str, object] | None = None,
) -> Scores:
    """Train and score one variant in the folder `out`, as `sumbook train` does.

    Returns `scores[split][metric]`, each with a `score` and its 95% interval, `low` to `high`.
    """
    from sumbook.runs.job import Job
    from sumbook.runs.train import execute

    job = Job.checked(
        chapter, variant, scale, out, corpus=corpus, seed=seed, device=device, overrides=overrides
    )
    splits = execute(job).model_dump()["splits"]
    return {split: scored["scores"] for split, scored in splits.items()}
