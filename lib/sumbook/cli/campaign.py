"""Run and publish whatever the book still lacks at a scale.

The order is one seed of everything, then the further seeds, then the learning curves. A record
whose recipe is no longer the current one counts as missing, and is replaced. Stop it at any time:
the same command carries on from there. It exits 1 if a run failed.

example:
  sumbook campaign --scale cpu --chapter rush2015 --only seed1 --dry-run
"""

import argparse
import math
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from sumbook.choices import SCALES
from sumbook.cli._shared import add_device
from sumbook.errors import UserError, choose

if TYPE_CHECKING:
    from sumbook.experiments.campaign.remaining import Costs, RemainingRun
    from sumbook.experiments.campaign.running import Campaign


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scale", default="cpu", help="cpu (the default), gpu or paper")
    add("--chapter", help="only the runs that this chapter needs")
    add("--dry-run", action="store_true", help="list the runs and their cost, and start none")
    add(
        "--tune",
        action="store_true",
        help="search for rates and scales instead, on validation data",
    )
    add(
        "--only",
        metavar="PATTERN",
        action="append",
        help="only runs whose name or purpose holds this (* is a wildcard); may be repeated",
    )
    add("--minutes", type=float, metavar="N", help="only the runs expected to end in this time")
    add("--workers", type=int, metavar="N", help="runs at once (default: one a core, or 4 a GPU)")
    add("--out", metavar="DIR", default="runs/campaign", help="default: runs/campaign")
    add_device(parser)


def run(args: argparse.Namespace) -> int:
    from sumbook.papers import all_papers, get_paper

    if args.scale == "smoke":
        raise UserError("A smoke run is not a result. Choose the scale cpu, gpu or paper.")
    scale = choose("scale", args.scale, SCALES[1:])
    papers = [get_paper(args.chapter)] if args.chapter else all_papers()
    for name in ("minutes", "workers"):
        if (value := getattr(args, name)) is not None and not value > 0:
            raise UserError(f"--{name} must be more than 0.")

    from sumbook.experiments.campaign import remaining, tuning
    from sumbook.experiments.campaign.all_runs import all_runs
    from sumbook.experiments.campaign.remaining import Costs, timed_on
    from sumbook.experiments.campaign.running import Campaign, devices
    from sumbook.experiments.runs.devices import require_gpu

    where, campaign = devices(args.device, args.workers, scale), Campaign(Path(args.out))
    if not args.dry_run:
        for paper in papers:
            require_gpu(paper, scale, args.device)
    records = campaign.published.records.values()

    def searches() -> list[tuning.Search]:
        kinds = (tuning.rate_searches, tuning.grid_searches) if args.tune else ()
        return [each for kind in kinds for paper in papers for each in kind(paper.chapter, scale)]

    campaign.wanted = (
        tuning.trials(searches()) if args.tune else all_runs(scale, args.chapter, records)
    )
    if args.only:
        campaign.wanted = remaining.matching(campaign.wanted, args.only)
        if not campaign.wanted:
            raise UserError(f"No run matches {' or '.join(args.only)}. --dry-run lists the names.")

    costs, left = Costs(timed_on(where[0], records)), campaign.entries()
    todo = possible = [entry for entry in left if not entry.lacks]
    if args.minutes:
        todo = remaining.within(args.minutes, possible, costs.seconds, len(where))
        campaign.wanted = [entry.planned for entry in todo]
    _list([entry for entry in left if entry.lacks or entry in todo], costs, len(where))
    if later := len(possible) - len(todo):
        print(f"Left for later, to keep within {args.minutes:g} minutes: {later}.")
    if not left:
        print("Nothing is missing.")

    if todo and not args.dry_run:
        _carry_out(campaign, where, args.minutes or math.inf)
    for search in searches():
        if line := search.disagreement():
            print(f"To change in papers/{search.variant.chapter}.toml: {line}")
    return 1 if campaign.failed else 0


def _list(entries: "list[RemainingRun]", costs: "Costs", workers: int) -> None:
    from sumbook.experiments.durations import duration

    times = [costs.seconds(entry.planned) for entry in entries]
    for entry, seconds in zip(entries, times):
        cost = "unknown" if seconds is None else duration(seconds)
        state = "skipped" if entry.lacks else entry.state
        print(f"{state:12} {cost:>9}  {entry.planned.name}  ({entry.planned.why})")
    if todo := [seconds for entry, seconds in zip(entries, times) if not entry.lacks]:
        line, known = f"\nTo run: {len(todo)}, {workers} at a time.", list(filter(None, todo))
        if known:
            line += f" About {duration(sum(known))} for the {len(known)} with an estimate."
        print(line)
    for lacks, count in Counter(entry.lacks for entry in entries if entry.lacks).items():
        print(f"Skipped for want of {lacks}: {count}.")
    if entries:
        print(costs.method, flush=True)


def _carry_out(campaign: "Campaign", devices: list[str], minutes: float) -> None:
    from filelock import FileLock, Timeout

    from sumbook.experiments.records.provenance import checkout_state
    from sumbook.experiments.records.publish import require_writable
    from sumbook.experiments.runs.signals import stopping_gently
    from sumbook.paths import PACKAGE

    require_writable(campaign.results, own=False)
    if checkout_state(PACKAGE)[1]:
        raise UserError(
            "Only runs from committed code may be published. Work in a Git checkout, and commit "
            "your changes to lib/ and pyproject.toml first."
        )
    campaign.out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(campaign.out / "lock", timeout=0), stopping_gently():
            try:
                campaign.run(devices, minutes)
            except KeyboardInterrupt:
                print("Stopped. The same command carries on from here.", file=sys.stderr)
                raise
    except Timeout:
        raise UserError(f"Another campaign is at work in {campaign.out}.") from None
