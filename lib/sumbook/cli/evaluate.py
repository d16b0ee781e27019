"""Decode a trained model on a corpus and score it, into a new record.

MODEL is a chapter's name, for its committed model, or a run's folder. The corpus decides the
protocol. On DUC a model writes `duc_length` words.

example:
  sumbook evaluate rush2015 --corpus duc2004 --set beam=1
"""

import argparse

from sumbook.cli._shared import (
    add_device,
    add_own_variant,
    add_results,
    add_settings,
    check_results,
    report,
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a chapter, or a run's folder")
    parser.add_argument("--corpus", required=True, help="the corpus to score on")
    parser.add_argument("--split", default="test", help="test (the default), or valid for tuning")
    parser.add_argument("--out", metavar="DIR", help="default: a new folder in runs/CHAPTER")
    add_settings(parser, "a decoding setting")
    parser.add_argument(
        "--search", metavar="MODULE:CLASS", help="decode with your own subclass of BeamSearch"
    )
    add_device(parser)
    add_own_variant(parser)
    add_results(parser, "also copy the record into this folder of your own results")


def run(args: argparse.Namespace) -> None:
    from sumbook.experiments.chapter.parameters import parse_settings
    from sumbook.experiments.runs import variants
    from sumbook.experiments.runs.evaluate import evaluate

    settings = parse_settings(args.settings)
    check_results(args.results)
    variants.allow(args.variant)
    options = {"split": args.split, "device": args.device, "search": args.search}
    record = evaluate(args.model, args.corpus, args.out, settings=settings, **options)
    report(record, args.results)
