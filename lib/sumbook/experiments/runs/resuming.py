"""Whether a run may go on from the checkpoint in its folder, and what its record then says."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sumbook.errors import UserError
from sumbook.experiments.records.record import Run
from sumbook.experiments.runs.checkpoint_file import CHECKPOINT, damaged, read_notes
from sumbook.papers import get_paper
from sumbook.search.settings import SearchSettings

# No weight depends on these.
AFTER_TRAINING = {*SearchSettings.model_fields, "tune_extractive", "judged_rows"}
RESUMABLE_FIELDS = {  # these may change from the checkpoint on, and the record says that they did
    *("learning_rate", "clip", "precision", "batch_size"),
    *("epochs", "examples", "patience", "validate_every"),
}
AFRESH = "Give the earlier values to go on. To start afresh, delete it or use another folder."


def unfinished(folder: Path) -> Run | None:
    """The run that left a checkpoint in `folder`, as far as it came."""
    if not (file := folder / CHECKPOINT).exists():
        return None
    try:
        notes = read_notes(file)
        return Run.model_validate(notes["run"] | notes["history"])
    except (ValidationError, KeyError, TypeError):
        raise damaged(file) from None


def code_changed(earlier: Run, now: Run) -> bool:
    """For a reader's own variant. A run from before code was hashed cannot tell."""
    return earlier.code not in (None, now.code)


def changes(earlier: Run, now: Run, folder: Path) -> dict[str, list[Any]]:
    """The settings that differ, each as [was, is]. One that cannot be applied is refused."""
    names = ["chapter", "variant", "scale", "corpus", "seed"]
    found = {name: [getattr(earlier, name), getattr(now, name)] for name in names}
    found = {name: pair for name, pair in found.items() if pair[0] != pair[1]}
    if not found and code_changed(earlier, now):
        raise UserError(
            f"{folder} holds an unfinished run of {now.variant}, whose code has changed since. Put "
            "it back to go on. To start afresh, delete the run or use another folder."
        )
    if not found:
        usual = get_paper(now.chapter).recipe.model_construct().model_dump(mode="json")
        was = usual | earlier.recipe  # a setting that is newer than the checkpoint had its default
        names = [name for name in was | now.recipe if was.get(name) != now.recipe.get(name)]
        found = {name: [was.get(name), now.recipe.get(name)] for name in names}
    allowed = {*AFTER_TRAINING, "test_rows", *RESUMABLE_FIELDS}
    if refused := {name: pair for name, pair in found.items() if name not in allowed}:
        raise UserError(
            f"{folder} holds an unfinished run, in which {listed(refused)}. That cannot change "
            f"midway. {AFRESH}"
        )
    return found


def require_same_data(earlier: Run, now: Run, folder: Path, budget: int) -> None:
    """The checks that must wait until the corpus has been read."""
    for name, rows in earlier.data.items():
        if rows.hash != now.data[name].hash:
            raise UserError(
                f"The {name} split of {now.corpus} has changed since the checkpoint in {folder} "
                "was saved. Put it back, or delete that folder to start afresh."
            )
    if earlier.vocabulary != now.vocabulary:
        raise UserError(
            f"The checkpoint in {folder} has another vocabulary than this release builds. Go on "
            "with the release that saved it, or delete that folder to start afresh."
        )
    validated = bool(earlier.curve) and earlier.curve[-1].examples == earlier.examples
    if budget < earlier.examples + (not validated):
        raise UserError(
            f"{folder} holds an unfinished run that has seen {earlier.examples:,} examples, so "
            f"`examples` or `epochs` must allow more than that, not {budget:,}. {AFRESH}"
        )


def resume_history(earlier: Run, now: Run, folder: Path) -> list[dict[str, Any]]:
    """List what changed at each resume, for `notes.resumed`: settings, code or hardware."""
    entry: dict[str, Any] = {}
    if changed := {n: p for n, p in changes(earlier, now, folder).items() if n in RESUMABLE_FIELDS}:
        entry["changed"] = changed
    if (processes := earlier.notes.get("processes", 1)) != now.notes.get("processes", 1):
        entry["processes"] = processes
    for name in ("commit", "uncommitted", "versions", "hardware"):
        if (value := getattr(earlier.provenance, name)) != getattr(now.provenance, name):
            entry[name] = value
    before = earlier.notes.get("resumed", [])
    return [*before, {"until": earlier.examples, **entry}] if entry else before


def describe_reused_run(trained: Run, now: Run) -> Run:
    """The account of a run that scores a trained network, its own or one that it shares. It names
    the code that scored. If other code trained, that becomes an earlier attempt."""
    attempts, code = trained.notes.get("resumed", []), {"commit", "uncommitted", "versions"}
    was, new = (run.provenance.model_dump(include=code) for run in (trained, now))
    if other := {name: value for name, value in was.items() if value != new[name]}:
        attempts = [*attempts, {"until": trained.examples, **other}]
    mine = now.model_dump(include={"variant", "recipe", "overrides", "command", "notes"})
    of_training = {"resumed": attempts, "precision": trained.notes.get("precision")}
    mine["notes"] |= {name: note for name, note in of_training.items() if note}
    return trained.model_copy(
        update=mine | {"provenance": trained.provenance.model_copy(update=new)}
    )


def listed(changed: dict[str, list[Any]]) -> str:
    return ", and ".join(f"{name} was {was} (now {now})" for name, (was, now) in changed.items())
