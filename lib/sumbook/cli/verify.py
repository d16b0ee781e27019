"""Recompute every published figure, and exit 1 on a mismatch.

Scores and intervals are rebuilt from the per-row scores, which needs no corpus. Where a run's
summaries are published and its corpus is under SUMBOOK_DATA, they are scored afresh as well.
Words on a page that have a "rests on" comment, and what each claim says that we found, are checked
against the records too.

example: sumbook verify
"""

import argparse
from itertools import chain

from sumbook.paths import BOOK, OUTSIDE, RESULTS, WEIGHTS


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    from sumbook.experiments.records.verify import verify, verify_outside
    from sumbook.experiments.verdicts.guards import verify_claims, verify_prose

    checked = failed = 0
    findings = verify(RESULTS, WEIGHTS), verify_outside(OUTSIDE), verify_prose(BOOK, RESULTS)
    for finding in chain(*findings, verify_claims(BOOK, RESULTS)):
        print(f"{'FAILED' if finding.problems else 'ok':6} {finding.name}: {finding.checked}")
        for problem in finding.problems:
            print(f"       {problem}")
        checked, failed = checked + 1, failed + bool(finding.problems)
    print(f"{checked} checked, {failed} failed." if checked else "Nothing is published yet.")
    return int(failed > 0)
