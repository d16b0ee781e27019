"""Scoring a finished model again: on another corpus, or with other decoding settings."""

import shlex
import time
from collections.abc import Mapping
from pathlib import Path

from sumbook.corpora.store import load_split
from sumbook.errors import UserError, choose
from sumbook.papers import chapters, get_paper
from sumbook.results.provenance import provenance
from sumbook.results.record import RECORD, Record, Run, read_record, write_record
from sumbook.runs import saved
from sumbook.runs.baselines import Assess, make_baseline
from sumbook.runs.job import first_rows, require_free, set_flags
from sumbook.runs.rouge import for_protocol
from sumbook.runs.summarizing import assess
from sumbook.runs.writer import Writer
from sumbook.training.devices import pick_device


def evaluate(
    model: str | Path,
    corpus: str,
    out: str | Path | None = None,
    *,
    split: str = "test",
    settings: Mapping[str, object] | None = None,
    device: str = "auto",
) -> Record:
    started, where, settings = time.perf_counter(), pick_device(device), dict(settings or {})
    choose("split", split, ("test", "valid"))
    origin = provenance(str(where))
    changes: dict[str, object] = {}

    run = _baseline_run(Path(model))
    loaded = None if run else saved.load(model, where)
    run = run or loaded.card.run  # type: ignore[union-attr]
    paper, recipe = get_paper(run.chapter), run.recipe
    rows = load_split(corpus, split, paper.task)

    score: Assess
    if settings and (loaded is None or paper.task == "labels"):
        raise UserError(f"{run.variant} does not search, so it has no decoding settings.")
    if loaded is None:
        score = _baseline(run)
    elif paper.task == "labels":
        from sumbook.runs.extracting import assessor

        score = assessor(loaded)
    else:
        usual = for_protocol(Writer.of(loaded), corpus)
        writer = for_protocol(Writer.of(loaded).decoding(settings), corpus).decoding(settings)
        recipe, before = writer.recipe.model_dump(mode="json"), usual.recipe.model_dump(mode="json")
        changes = {name: recipe[name] for name in sorted(settings) if recipe[name] != before[name]}
        score = lambda rows: assess(writer, rows)  # noqa: E731

    name = f"{run.variant}-seed{run.seed}"
    label = "-".join([name, "on", corpus, split, *(f"{k}={v}" for k, v in changes.items())])
    folder = Path(out) if out else Path("runs", run.chapter, label.replace(" ", ""))
    require_free(folder, run.scale)
    evidence, outputs = score(rows)

    command = ["sumbook", "evaluate", str(model) if model in chapters() else f"runs/{name}"]
    command += ["--corpus", corpus, *(["--split", split] if split != "test" else [])]
    update = {
        "recipe": recipe,
        "decoding": changes,
        "trained": run.provenance,
        "provenance": origin,
        "seconds": time.perf_counter() - started,
        "command": f"{run.command} && " * (model not in chapters())
        + shlex.join([*command, *set_flags(changes)]),
    }
    outputs = outputs if split == "test" else None
    return write_record(folder, run.model_copy(update=update), {split: evidence}, outputs)


def _baseline_run(folder: Path) -> Run | None:
    run = read_record(folder).run if (folder / RECORD).is_file() else None
    return run if run and run.kind == "baseline" else None


def _baseline(run: Run) -> Assess:
    """A baseline saves no model, so it is made again from its training split."""
    recipe = get_paper(run.chapter).recipe.checked(run.recipe)
    train = first_rows(load_split(run.corpus, "train"), recipe)
    if train.hash != run.data["train"].hash:
        raise UserError(f"The training split of {run.corpus} has changed since this baseline ran.")
    return make_baseline(run.variant, train, recipe)[0]  # type: ignore[arg-type]
