"""Scoring a finished model again: on another corpus, or with other decoding settings."""

import json
import shlex
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import torch

from sumbook.corpora.store import load_split
from sumbook.errors import UserError, choose
from sumbook.experiments.baselines.summaries import Assess, make_baseline
from sumbook.experiments.fast.precision import tensor_float
from sumbook.experiments.records.provenance import provenance
from sumbook.experiments.records.record import RECORD, Record, Run, read_record, write_record
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.classifying import assessor, training_reviews
from sumbook.experiments.runs.devices import pick_device
from sumbook.experiments.runs.folder import claimed, in_a_path, require_free, with_advice
from sumbook.experiments.runs.job import set_flags
from sumbook.experiments.runs.progress import training_split
from sumbook.experiments.runs.scoring import for_protocol
from sumbook.experiments.runs.summarizing import assess
from sumbook.experiments.runs.variants import KEPT, is_own, read_code
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies import study_of
from sumbook.papers import get_paper
from sumbook.papers.recipes import SummarizerRecipe


def evaluate(
    model: str | Path,
    corpus: str,
    out: str | Path | None = None,
    *,
    split: str = "test",
    settings: Mapping[str, object] | None = None,
    device: str = "auto",
    search: str | None = None,
) -> Record:
    """Score a chapter's committed model or a finished run, into a new record in `out`. `search`
    names a reader's own, as MODULE:CLASS."""
    started, where = time.perf_counter(), pick_device(device)
    choose("split", split, ("test", "valid"))
    origin = provenance(str(where))
    model = model_files.chosen(model)
    code = read_code(search)[1] if search else None
    kind = code.function() if code else None
    run, score = _open(model, corpus, split, settings or {}, where, kind)
    if code:
        own = {"search": f"{code.module}:{code.name}@{code.hash:.6}"}
        run = run.model_copy(update={"decoding": run.decoding | own})
    run = run.model_copy(update={"trained": run.provenance, "provenance": origin})
    rows = load_split(corpus, split, get_paper(run.chapter).task)

    name = f"{in_a_path(run.variant)}-seed{run.seed}"
    label = "-".join([name, "on", corpus, split, *(f"{k}={v}" for k, v in run.decoding.items())])
    label = in_a_path(label.replace(" ", ""))
    folder = Path(out).expanduser() if out else Path("runs", run.chapter, label)
    if folder.resolve() == Path(model).resolve():
        raise UserError(f"{folder} holds the run that is being scored. Use another folder.")

    committed = model in model_files.names()
    source = str(model) if committed else shlex.split(run.command)[-1]
    words = evaluate_arguments(source, corpus, run.decoding, split, run.variant)
    rerun = shlex.join(["sumbook", *words])
    run = run.model_copy(update={"command": rerun if committed else f"{run.command} && {rerun}"})
    require_free(folder, run)
    with with_advice(folder), claimed(folder), tensor_float(allowed=False):
        require_free(folder, run)  # another may have ended since the check
        evidence, outputs = score(rows)
        if code:
            code.save(folder / KEPT)
        run = run.model_copy(update={"seconds": time.perf_counter() - started})
        return write_record(folder, run, {split: evidence}, outputs if split == "test" else None)


def evaluate_arguments(
    model: str, corpus: str, decoding: Mapping[str, object], split: str = "test", variant: str = ""
) -> list[str]:
    words = ["evaluate", model, "--corpus", corpus]
    words += ["--split", split] if split != "test" else []
    words += ["--variant", variant] if is_own(variant) else []
    settings = dict(decoding)
    if search := settings.pop("search", None):
        words += ["--search", str(search).partition("@")[0]]
    return [*words, *set_flags(settings)]


def _open(
    model: str | Path,
    corpus: str,
    split: str,
    settings: Mapping[str, object],
    device: torch.device,
    search: type | None,
) -> tuple[Run, Assess]:
    """The run behind `model`, and the function that scores it on a split of `corpus`."""
    score: Assess
    finished = model not in model_files.names() and (Path(model) / RECORD).is_file()
    if finished and (run := read_record(Path(model)).run).kind == "baseline":
        _refuse_settings(run, settings or search)
        return run, _baseline(run)
    loaded = model_files.load(model, device)
    if split == "test":
        loaded.card.require_finished(model)
    if loaded.variant.paper.task == "labels":
        _refuse_settings(loaded.card.run, settings or search)
        run, score = loaded.card.run, assessor(loaded, training_reviews(loaded))
    else:
        network = Writer.of(loaded).network
        network.search = search or network.search
        run, score = _summarizer(loaded, corpus, settings)
    notes = run.notes | ({} if loaded.card.is_finished else {"unfinished": True})
    if (code := loaded.variant.code) and run.code not in (code.hash, code.nearby):  # edited since
        notes |= {"code": code.hash, "trained_with_code": run.code}
    return run.model_copy(update={"notes": notes}), score


def _summarizer(
    model: model_files.LoadedModel, corpus: str, settings: Mapping[str, object]
) -> tuple[Run, Assess]:
    """The user's settings outrank the protocol's. The run lists those that change something."""
    writer = Writer.of(model)
    usual = dict(for_protocol(writer, corpus).recipe)
    writer = for_protocol(writer, corpus, settings)
    recipe = writer.recipe.model_dump(mode="json")
    now = dict(writer.recipe)  # the dump leaves out a newer setting that is at its default
    changed = {name: now[name] for name in sorted(settings) if now[name] != usual[name]}
    changes = json.loads(json.dumps(changed))  # as a record reads them back
    run = model.card.run.model_copy(update={"recipe": recipe, "decoding": changes})
    return run, partial(assess, writer, study=study_of(run.chapter))


def _baseline(run: Run) -> Assess:
    """A baseline saves no model, so it is made again from its training split."""
    recipe = get_paper(run.chapter).recipe.checked(run.recipe)
    assert isinstance(recipe, SummarizerRecipe)
    train = training_split(run.corpus, recipe)
    if train.hash != run.data["train"].hash:
        raise UserError(f"The training split of {run.corpus} has changed since this baseline ran.")
    return make_baseline(run.variant, train, recipe)[0]


def _refuse_settings(run: Run, settings: object) -> None:
    if settings:
        raise UserError(f"{run.variant} does not search, so it has no decoding settings.")
