"""The public Python interface. `sumbook.__all__` lists it; every other name may change."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sumbook.choices import DEFAULT_MODEL, LONGEST_TEXT
from sumbook.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

    from sumbook.experiments.runs.headlines import Article, Headlines
    from sumbook.experiments.runs.model_files import LoadedModel

Scores = dict[str, dict[str, dict[str, float]]]


class Model:
    """A trained model, ready for any number of calls. `load_model` makes one."""

    def __init__(self, saved: "LoadedModel"):
        self._saved = saved

    def __repr__(self) -> str:
        run = self._saved.card.run
        return f"<Model {run.chapter} {run.variant}, scale {run.scale}, trained on {run.corpus}>"

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of its whole recipe, by name."""
        return dict(self._saved.recipe)

    def summarize(
        self, texts: Iterable[str], *, tokens: bool = False, **decoding: Any
    ) -> list[str]:
        """One readable summary for each raw text. Markup, a title, a byline and a dateline are not
        read. The summary takes its capitals and its whole numbers from the text, and keeps its
        negations. From the model `articles`, it is whole sentences of the text. With `tokens`, the
        model reads and writes as it does for a test set, with none of these rules.

        A blank text has a blank summary. So has one that is not in the model's language, and a
        `UserWarning` says so.

        Other keywords are decoding settings, such as `beam=5` or `max_length=12`. A text may hold
        up to 1,000,000 characters. If any is longer than the model reads, a `UserWarning` says so.
        """
        return self._summarize(texts, tokens, decoding)

    def n_best(
        self, text: str, n: int = 5, *, tokens: bool = False, **decoding: Any
    ) -> list[dict[str, Any]]:
        """Up to `n` summaries of one text, best first. A wider `beam` finds more.

        Each has its `text`, as `summarize` would give it, the `score` by which the search ranked
        it, and all that `force_decode` gives. With `consensus` set, the order is the vote's. If
        all drop a negation, the one summary is the text's own clause, and its score is `-inf`.
        """
        if isinstance(n, bool) or not isinstance(n, int) or not 1 <= n <= 1000:
            raise UserError(f"n must be a whole number from 1 to 1,000, not {n!r}.")
        headlines = self._headlines(tokens, decoding)
        article = _one(text, headlines)
        return [
            {"text": found.text, "score": found.score} | _forced(headlines, article, found.tokens)
            for found in headlines.n_best([article], n)[0]
        ]

    def force_decode(self, text: str, summary: str) -> dict[str, Any]:
        """What the model makes of a summary of your choice.

        `source` and `tokens` are the text and the summary as the model reads them.
        `log_probabilities` has each token's natural logarithm, over the whole vocabulary, and last
        the end symbol's. `attention[t][j]` is the weight on `source[j]` as `tokens[t]` is written,
        or `attention` is None if the model has none.
        """
        from sumbook.text.reading import read_target

        if not isinstance(summary, str):
            raise UserError(f"The summary must be a string, not a {type(summary).__name__}.")
        headlines = self._headlines(True, {})
        tokens = read_target(summary, headlines.writer.recipe, headlines.writer.any_script)
        return _forced(headlines, _one(text, headlines), tokens)

    def explain(self, text: str, top: int = 2) -> dict[str, Any]:
        """For a review classifier. It returns what `sumbook.explain` does."""
        from sumbook.experiments.runs.reader import Reader

        return Reader.of(self._saved).explain(text, top)

    def _headlines(self, tokens: bool, decoding: dict[str, Any]) -> "Headlines":
        from sumbook.experiments.runs.headlines import Headlines
        from sumbook.experiments.runs.writer import Writer

        return Headlines(Writer.of(self._saved), decoding, tokens)

    def _summarize(self, texts: Iterable[str], tokens: bool, decoding: dict[str, Any]) -> list[str]:
        """Both public functions call this, so that a warning names their caller's line."""
        from sumbook.experiments.runs.headlines import FOR_ARTICLES

        headlines, texts = self._headlines(tokens, decoding), _checked(texts)
        articles = [headlines.accept(text) for text in texts]
        cut = [index for index, article in enumerate(articles) if article and article.tokens.cut]
        advice = "" if headlines.writes_sentences else FOR_ARTICLES
        _warn("The model reads only the start of", cut, len(texts), advice)
        unread = [i for i, article in enumerate(articles) if not article and texts[i].strip()]
        _warn("The summary is blank for", unread, len(texts), headlines.refusal)
        return headlines.write(articles)


def load_model(
    model: str | Path = f"book:{DEFAULT_MODEL}",
    *,
    device: str = "auto",
    variant: str | Callable[..., Any] | None = None,
) -> Model:
    """Load a committed model by its name, a chapter's or `articles`, or a run's by its folder.

    If a run's folder has a chapter's name, say which `model` you mean: `./rush2015` or
    `book:rush2015`. `device` is as for `train`.

    A model of your own needs the code that builds it, and no code runs just because a file names
    it. Give `variant` as you did to `train`, or as `FILE.py:function` for the copy in the run.
    """
    from sumbook.experiments.runs import model_files, variants
    from sumbook.experiments.runs.devices import pick_device

    variants.allow(variant)
    return Model(model_files.load(model_files.chosen(model), pick_device(device)))


def summarize(
    texts: Iterable[str],
    model: str | Path = f"book:{DEFAULT_MODEL}",
    *,
    device: str = "auto",
    tokens: bool = False,
    **decoding: Any,
) -> list[str]:
    """Load a model and call `Model.summarize` with `texts`, `tokens` and `decoding`, in one step.

    `model` is a chapter's name, `articles` or a run's folder. `device` is as for `train`.
    """
    return load_model(model, device=device)._summarize(texts, tokens, decoding)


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

    - `chapter`, such as "rush2015", names the paper whose recipe is used.
    - `variant` is one of the chapter's, by default its main one, or your own `build`: the function,
      or `module:function`.
    - `scale` sets the sizes and the budget: "smoke", which is no result, "cpu", "gpu" or "paper".
    - `corpus` names one that you have fetched or imported. Each scale has a default.
    - `seed` fixes the first weights and the order of the rows.
    - `device` is "cpu", "cuda" or the like. "auto" takes a GPU if there is one.
    - `overrides` changes the recipe's settings, as in `{"dropout": 0.1}`.

    If the run was interrupted, the same call goes on from its checkpoint.

    Returns `scores[split][metric]`, each with a `score` and its 95% interval, `low` to `high`.
    """
    from sumbook.experiments.runs.job import Job
    from sumbook.experiments.runs.running import run_job

    job = Job.checked(
        chapter, variant, scale, out, corpus=corpus, seed=seed, device=device, overrides=overrides
    )
    splits = run_job(job).model_dump()["splits"]
    return {split: scored["scores"] for split, scored in splits.items()}


def check(
    chapter: str,
    variant: str | Callable[..., Any] | None = None,
    *,
    scale: str = "smoke",
    overrides: Mapping[str, object] | None = None,
) -> None:
    """Build a model as `train` would, and check it on a few made-up rows, as every run does first.

    No step may read a later word, padding and batch-mates must change nothing, and decoding a word
    at a time must equal the whole pass. A `UserError` says which rule is broken.

    `chapter`, `variant`, `scale` and `overrides` are as for `train`.
    """
    from sumbook.experiments.runs.checking import check_variant
    from sumbook.experiments.runs.variants import Variant

    chosen = Variant.named(chapter, variant)
    check_variant(chosen, scale, overrides)
    print(f"{chosen.name} passes every check.")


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
    from sumbook.experiments.records.record import load_records, own_records
    from sumbook.paths import RESULTS

    book, yours = load_records(RESULTS), [] if results is None else own_records(results)
    return as_frame({"book": book, "yours": yours}, varying(yours or book), curves)


def _one(text: str, headlines: "Headlines") -> "Article":
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        raise UserError(f"The text must be one string, of up to {LONGEST_TEXT:,} characters.")
    if not (article := headlines.accept(text)):
        raise UserError(headlines.refusal)
    return article


def _forced(headlines: "Headlines", article: "Article", tokens: list[str]) -> dict[str, Any]:
    forced = headlines.writer.force(article.tokens, tokens)
    return {"source": article.tokens.words, "tokens": tokens, **forced._asdict()}


def _warn(what: str, indices: list[int], total: int, more: str) -> None:
    if indices:
        message = f"{what} {len(indices)} of the {total} texts. The first is texts[{indices[0]}]."
        warnings.warn(f"{message} {more}".strip(), stacklevel=4)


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
