"""The one answer to "is this the same run?"

A run is what decides its weights and its scores: the variant and its code, the library, the data,
the seed and every setting. The machine, the date and the release are no part of it.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

from sumbook.experiments.records.record import Run, sha256
from sumbook.papers import get_paper
from sumbook.search.settings import SearchSettings

Differences = dict[str, list[Any]]  # [was, is], by name
PLACE = ("chapter", "variant", "scale", "corpus", "seed")
TRAIN_ROWS, VALID_ROWS = "train split", "valid split"
# Settings on which no weight depends, and those of them that a run fits for itself.
AFTER_TRAINING = {*SearchSettings.model_fields, "tune_extractive", "judged_rows"}
FITTED = {"extractive_weights"}


def identity(run: Run, ignoring: Collection[str] = ()) -> dict[str, Any]:
    """All that makes a run this one, by name. A warm start is among the settings, by the hash of
    its weights."""
    libraries = (made.library for made in (run.trained, run.provenance) if made)
    found = run.model_dump(include=set(PLACE)) | {
        "code": run.code,
        "library": " ".join(dict.fromkeys(each.hash for each in libraries if each.is_own)) or None,
        "processes": run.notes.get("processes", 1),
        **{f"{name} split": rows.hash for name, rows in run.data.items()},
    }
    found |= {f"the setting {k}" if k in found else k: v for k, v in run.settings.items()}
    return {name: value for name, value in found.items() if name not in ignoring}


def differences(was: Run, now: Run, ignoring: Collection[str] = ()) -> Differences:
    """Where two runs differ. What one of them cannot tell is no difference: a split that it has not
    read yet, or code from before records had its hash."""
    unknown = {f"{name} split" for name in was.data.keys() ^ now.data.keys()}
    if was.code in (None, now.notes.get("code_nearby")):
        unknown.add("code")
    both = (identity(run, {*ignoring, *unknown, "library"}) for run in (was, now))
    found = setting_differences(now.chapter, *both)
    if "library" not in ignoring and now.provenance.is_an_edit_of(was.provenance):
        found["library"] = [was.provenance.library.hash, now.provenance.library.hash]
    return found


def setting_differences(
    chapter: str, was: Mapping[str, Any], now: Mapping[str, Any], ignoring: Collection[str] = ()
) -> Differences:
    """Between two recipes, as they are stored. One that lacks a setting has its default."""
    if was.keys() != now.keys():  # the chapter's own defaults cannot be read without PyTorch
        usual = json.loads(json.dumps(dict(get_paper(chapter).recipe.model_construct())))
        usual = {name: value for name, value in usual.items() if name not in ignoring}
        was, now = usual | dict(was), usual | dict(now)
    pairs = {name: [was.get(name), now.get(name)] for name in {**was, **now}}
    return {
        name: pair for name, pair in pairs.items() if pair[0] != pair[1] and name not in ignoring
    }


def code_version(run: Run) -> str | None:
    """A short name for the code that is not the book's: a reader's modules, or their library."""
    own = [code for name, code in identity(run).items() if name in ("code", "library") and code]
    return (own[0] if len(own) == 1 else fingerprint(*own))[:6] if own else None


def fingerprint(*values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode())[:8]


def in_words(found: Differences) -> str:
    """Hashes mean nothing to a reader, so they are left out."""
    hashed = {"code": "its code", "library": "the library's code"}
    hashed |= {TRAIN_ROWS: "the training split", VALID_ROWS: "the validation split"}
    return ", and ".join(
        f"{hashed[name]} has changed" if name in hashed else f"{name} was {was} (now {now})"
        for name, (was, now) in found.items()
    )
