"""Offering to download the corpus that a chapter lacks."""

from functools import partial

from sumbook.corpora.fetching.corpus import fetch
from sumbook.corpora.fetching.sources import DOWNLOADS
from sumbook.corpora.store import UNVERIFIED, folder_of
from sumbook.display.chapter.parameters import Parameters
from sumbook.errors import UserError
from sumbook.experiments.runs.devices import pick_devices
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.variants import Variant
from sumbook.papers.paper import Paper


def fetch_if_wanted(paper: Paper, given: Parameters, may_ask: bool) -> None:
    """Nothing is downloaded without `fetch` or a person's yes, or for a run with a bad setting."""
    corpus = given.corpus or paper.default_corpus(given.scale)
    if corpus not in DOWNLOADS or folder_of(corpus) or folder_of(corpus + UNVERIFIED):
        return
    pick_devices(given.device, given.processes)
    for name in given.variants or paper.run_by_default:
        Variant.named(paper.chapter, name).recipe(given.scale, corpus, given.overrides)

    say, missing = partial(print, file=terminal()), f"The corpus {corpus!r} is not on this machine."
    if not given.fetch and may_ask:
        say(f"{missing} {DOWNLOADS[corpus].terms}")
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
