"""Offering to download the corpus that a chapter lacks."""

from functools import partial

from sumbook.corpora.fetching.corpus import fetch
from sumbook.corpora.fetching.sources import DOWNLOADS
from sumbook.corpora.store import UNVERIFIED, folder_of
from sumbook.errors import UserError
from sumbook.experiments.chapter.parameters import Parameters
from sumbook.experiments.records.provenance import describe_hardware
from sumbook.experiments.runs.devices import pick_devices, require_gpu
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.variants import Variant
from sumbook.papers.paper import Paper


def fetch_if_wanted(paper: Paper, given: Parameters, may_ask: bool) -> None:
    """Nothing is downloaded without `fetch` or a person's yes, or for a run with a bad setting."""
    names = given.variants or paper.run_by_default
    variants = [Variant.named(paper.chapter, name) for name in names]
    device, *_ = pick_devices(given.device, given.processes)
    if not all(variant.is_baseline for variant in variants):
        require_gpu(paper, given.scale, given.device)
    corpus = given.corpus or paper.default_corpus(given.scale)
    if corpus not in DOWNLOADS or folder_of(corpus) or folder_of(corpus + UNVERIFIED):
        return
    for variant in variants:
        variant.recipe(given.scale, corpus, given.overrides)

    say, download = partial(print, file=terminal()), DOWNLOADS[corpus]
    missing = f"The corpus {corpus!r} is not on this machine."
    if given.fetch or may_ask:
        say(f"Device: {describe_hardware(str(device))}. {missing}")
    if not given.fetch and may_ask:
        say(f"It is {download.describe()}. {download.terms}")
    if not (given.fetch or (may_ask and _agreed("Download it now?"))):
        raise UserError(
            f"{missing} To download it, add `-p fetch true`, or run `sumbook data fetch {corpus}`. "
            "If you have it elsewhere, set SUMBOOK_DATA to the folder that holds "
            f"{corpus}/."
        )
    for note in fetch(corpus, [], False, say).notes:
        say(note)


def _agreed(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
