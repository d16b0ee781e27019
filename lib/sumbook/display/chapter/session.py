"""A chapter's first cell: its runs are planned, to be drawn as they train if a person is there."""

from collections.abc import Mapping
from typing import Any

from sumbook.display.chapter.answers import fold_answers
from sumbook.experiments.chapter.session import Session, plan
from sumbook.experiments.kernel import attended


def start(chapter: str, namespace: Mapping[str, Any]) -> Session:
    """`namespace` is the notebook's `globals()`, which holds the chapter's parameters."""
    if not attended():
        return plan(chapter, namespace)
    from sumbook.display.figures.pictures import live_curve  # Seaborn is slow to import

    fold_answers()
    return plan(chapter, namespace, [live_curve])
