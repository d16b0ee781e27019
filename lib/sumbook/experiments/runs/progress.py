"""Progress that reaches the person who is waiting."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from sumbook.corpora.prepared import Prepared, prepare
from sumbook.errors import UserError
from sumbook.experiments.kernel import attended, under_papermill
from sumbook.experiments.runs.data_parallel import is_main_process
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.training.state import History

BAR = "{l_bar}{bar}| [{elapsed}<{remaining}]"
OnStep = Callable[[bool], None]  # told whether the step ended with a validation
# A follower shows how training is going. It is entered with the run's label, its budget in
# examples and its history, which grows as training goes. It gives what to call after each step.
Follower = Callable[[str, int, History], AbstractContextManager[OnStep]]


def terminal() -> TextIO:
    """Standard error. Under papermill that is the process's own, since a cell's is not shown."""
    if not is_main_process():
        return io.StringIO()
    return (under_papermill() and sys.__stderr__) or sys.stderr


def tell(text: str) -> None:
    print(text, file=terminal(), flush=True)


def progress_bar(label: str, total: int, unit: str, **options: Any) -> tqdm:
    stream = terminal()
    pause = 0.2 if stream.isatty() or attended() else 5  # a log file keeps every update
    return tqdm(desc=label, total=total, unit=unit, file=stream, mininterval=pause, **options)


def training_split(corpus: str, recipe: SummarizerRecipe) -> Prepared:
    """A summarizer's, tokenized. No bar appears if it is small, or is already in the cache."""
    with progress_bar(f"preparing {corpus}", 1000, "", bar_format=BAR, delay=1) as bar:

        def advance(share: float) -> None:
            bar.update(int(share * bar.total) - bar.n)

        def wait() -> None:
            tell(f"Waiting for another process to prepare {corpus}.")

        return prepare(corpus, recipe, recipe.train_rows, on_progress=advance, on_wait=wait)


def usual_followers(folder: Path) -> list[Follower]:
    """The progress bar and, if SUMBOOK_TENSORBOARD is set, a writer into the run's `folder`."""
    if os.environ.get("SUMBOOK_TENSORBOARD", "") in ("", "0"):
        return [_bar]
    if not find_spec("tensorboard"):
        raise UserError("SUMBOOK_TENSORBOARD needs TensorBoard: pip install tensorboard")
    return [_bar, partial(_tensorboard, folder / "tensorboard")]


@contextmanager
def _bar(label: str, budget: int, history: History) -> Iterator[OnStep]:
    def advance(validated: bool) -> None:
        bar.update(history.examples - bar.n)
        if validated:
            point = history.curve[-1]
            bar.set_postfix({k: v for k, v in point.items() if k not in ("examples", "seconds")})

    with progress_bar(label, budget, " examples", initial=history.examples) as bar:
        yield advance


@contextmanager
def _tensorboard(folder: Path, label: str, budget: int, history: History) -> Iterator[OnStep]:
    from torch.utils.tensorboard import SummaryWriter

    def write(points: list[dict[str, float]]) -> None:
        for point in points:
            for name in point.keys() - {"examples", "seconds"}:
                writer.add_scalar(name, point[name], point["examples"])
        writer.flush()

    # A resumed run writes its curve again, and TensorBoard drops what was there.
    with SummaryWriter(folder, purge_step=0) as writer:
        write(history.curve)
        yield lambda validated: write(history.curve[-1:]) if validated else None
