"""The public Python interface. `sumbook.__all__` lists it; every other name may change."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sumbook.choices import LONGEST_TEXT
from sumbook.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

    from sumbook.experiments.runs.model_files import Saved

Scores = dict[str, dict[str, dict[str, float]]]


class Model:
    """A trained model, ready for any number of calls. `load_model` makes one."""

    def __init__(self, saved: "Saved"):
        self._saved = saved

    def __repr__(self) -> str:
        run = self._saved.card.run
        return f"<Model {run.chapter} {run.variant}, scale {run.scale}, trained on {run.corpus}>"

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of its whole recipe, by name."""
        return dict(self._saved.recipe)

    def summarize(self, texts: Iterable[str], **decoding: Any) -> list[str]:
        """One summary for each raw text. A blank text has a blank summary. So has one in which the
        model knows under a fifth of the words, and a `UserWarning` says so.

        Keywords are decoding settings, such as `beam=5` or `max_length=12`. A text may hold up to
        1,000,000 characters. If any is longer than the model reads, a `UserWarning` says so.
        """
        return self._summarize(texts, decoding)

    def explain(self, text: str, top: int = 2) -> dict[str, Any]:
        """For a review classifier. It returns what `sumbook.explain` does."""
        from sumbook.experiments.runs.reader import Reader

        return Reader.of(self._saved).explain(text, top)

    def _summarize(self, texts: Iterable[str], decoding: Mapping[str, object]) -> list[str]:
        from sumbook.experiments.runs.writer import Writer

        writer = Writer.of(self._saved).decoding(decoding)
        texts = _checked(texts)
        sources = [writer.accept(text) for text in texts]
        cut = [index for index, source in enumerate(sources) if source and source.cut]
        _warn("The model reads only the start of", cut, len(texts))
        unread = [i for i, source in enumerate(sources) if not source and texts[i].strip()]
        _warn("The summary is blank, as the model knows almost no word, for", unread, len(texts))
        return writer.answer(sources)


def load_model(
    model: str | Path = "book:nallapati2016",
    *,
    device: str = "auto",
    variant: str | Callable[..., Any] | None = None,
) -> Model:
    """Load a chapter's committed model by the chapter's name, or a run's model by its folder.

    If a run's folder has a chapter's name, say which you mean: `./rush2015` or `book:rush2015`.

    A model of your own needs the code that builds it, and no code runs just because a file names
    it. Give `variant` as you did to `train`, or as `FILE.py:function` for the copy in the run.
    """
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.devices import pick_device

    variants.allow(variant)
    return Model(model_files.load(model_files.chosen(model), pick_device(device)))


def summarize(
    texts: Iterable[str],
    model: str | Path = "book:nallapati2016",
    *,
    device: str = "auto",
    **decoding: Any,
) -> list[str]:
    """Load a model and call `Model.summarize`, in one step.

    `model` is a chapter's name or a run's folder.
    """
    return load_model(model, device=device)._summarize(texts, decoding)


def train(
    chapter: str,
    out: str | Path,
    *,
    variant: str | Callable[..., Any] | None = None,
    scale: str = "smoke",
    corpus: str | None = None,
    seed: int = 1,
    device: str = "auto",
    overrides: Mapping[str, object] | None = None,
) -> Scores:
    """Train and score one variant in the folder `out`, as `sumbook train` does.

    `variant` is one of the chapter's, or your own `build`: the function, or `module:function`. If
    the run was interrupted, the same call goes on from its checkpoint.

    Returns `scores[split][metric]`, each with a `score` and its 95% interval, `low` to `high`.
    """
    from sumbook.experiments.runs.job import Job
    from sumbook.experiments.runs.running import run_job

    job = Job.checked(
        chapter, variant, scale, out, corpus=corpus, seed=seed, device=device, overrides=overrides
    )
    splits = run_job(job).model_dump()["splits"]
    return {split: scored["scores"] for split, scored in splits.items()}


def load_results(results: str | Path | None = None, *, curves: bool = False) -> "DataFrame":
    """The book's published scores, and those of your own records in or below `results`.

    There is one row for each score of each run. `source` is "book" or "yours". `chapter`,
    `variant`, `scale`, `corpus` and `seed` name the run, and `system` is the variant with any
    changed settings. `tested_on`, `split`, `rows` and `signature` say how it was scored. `metric`,
    `score`, `low` and `high` give the score and its 95% interval, and `record` is the record's id.

    Each setting that varies has a column too: one in which your runs differ from each other, or
    from their chapter's recipe. Without `results`, the book's runs decide.

    With `curves`, there is instead one row for each validation, with `examples_seen`, `seconds`,
    `train_loss`, `valid_loss` and whatever else the run measured, such as `bleu`.
    """
    from sumbook.experiments.records.frames import as_frame, varying
    from sumbook.experiments.records.record import load_records
    from sumbook.experiments.records.user_records import own_records
    from sumbook.paths import RESULTS

    book, yours = load_records(RESULTS), [] if results is None else own_records(results)
    return as_frame({"book": book, "yours": yours}, varying(yours or book), curves)


def _warn(what: str, indices: list[int], total: int) -> None:
    if indices:
        message = f"{what} {len(indices)} of the {total} texts. The first is texts[{indices[0]}]."
        warnings.warn(message, stacklevel=4)


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise UserError("summarize takes a list of texts. For one text, pass [text].")
    if getattr(texts, "ndim", 1) > 1 or isinstance(texts, Mapping):  # or we would read its keys
        raise UserError("summarize takes a list of texts, not a table. Pass one column.")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"summarize takes strings, but texts[{index}] is {text!r:.40}.")
        if len(text) > LONGEST_TEXT:
            raise UserError(f"texts[{index}] is longer than {LONGEST_TEXT:,} characters.")
    return texts
