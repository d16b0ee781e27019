"""Train and score one variant, with no notebook.

The folder gets the model, the record and the test summaries. If the run is stopped or killed, the
same command goes on from its checkpoint. Started by torchrun, as in
`torchrun --standalone --nproc-per-node 4 -m sumbook train ...`, the processes share each batch.
It exits 3 if training diverges.

examples:
  sumbook train rush2015 --variant abs --scale cpu --out runs/abs --set dropout=0.3
  sumbook train rush2015 --variant mine:build --scale cpu --out runs/mine --results results
"""

import argparse
import math
from pathlib import Path
from time import perf_counter

from sumbook.cli._shared import add_device, add_results, add_settings, check_results, report
from sumbook.errors import UserError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", metavar="CHAPTER", help="for example rush2015")
    parser.add_argument(
        "--variant",
        help="one of the chapter's (default: its headline), or [VARIANT+]MODULE:FUNCTION",
    )
    parser.add_argument("--scale", default="smoke", help="smoke (the default), cpu, gpu or paper")
    parser.add_argument("--out", metavar="DIR", required=True, help="the run's folder")
    parser.add_argument("--corpus", help="default: the scale's own")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=float, help="cut the budget so that the run ends in this time"
    )
    add_settings(parser, "a field of the recipe")
    add_device(parser)
    add_results(parser, "also copy the record into this folder of your own results")
    parser.add_argument(
        "--no-test", action="store_true", help="score the validation split alone, for tuning"
    )
    budget.add_argument(
        "--reuse",
        metavar="DIR",
        type=Path,
        help="train nothing, and score the network of this run, which differs only in its decoding",
    )


def run(args: argparse.Namespace) -> None:
    started = perf_counter()
    if args.minutes is not None and not 0 < args.minutes < math.inf:
        raise UserError("--minutes must be more than 0.")

    from sumbook.experiments.chapter.parameters import parse_settings
    from sumbook.experiments.runs.data_parallel import joined, processes
    from sumbook.experiments.runs.devices import own_device
    from sumbook.experiments.runs.job import Job
    from sumbook.experiments.runs.running import reusing, run_job, run_under_torchrun
    from sumbook.experiments.runs.time_limit import Limit, announce, with_earlier_budget
    from sumbook.experiments.runs.variants import Variant

    with joined():
        check_results(args.results)
        job = Job.planned(
            Variant.named(args.chapter, args.variant),
            args.scale,
            args.out,
            corpus=args.corpus,
            seed=args.seed,
            device=str(own_device(args.device)) if processes() > 1 else args.device,
            overrides=parse_settings(args.settings),
            test=not args.no_test,
            processes=processes(),
        )
        (job,) = with_earlier_budget([job]) if args.minutes else [job]
        job = job.claimable()
        if args.reuse:
            record = run_job(reusing(job, args.reuse), args.reuse)
        elif processes() > 1:
            record = run_under_torchrun(job)
        else:
            (job,) = announce([job], Limit(args.minutes, started) if args.minutes else None)
            record = run_job(job)
        report(record, args.results)
