"""Writing a run's training curve for TensorBoard, if SUMBOOK_TENSORBOARD is set."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from sumbook.errors import UserError
from sumbook.experiments.runs.training import Follower, OnStep
from sumbook.training.state import History


def tensorboard_followers(folder: Path) -> list[Follower]:
    """One that writes into a run's `folder`, or none."""
    if os.environ.get("SUMBOOK_TENSORBOARD", "") in ("", "0"):
        return []
    if not find_spec("tensorboard"):
        raise UserError("SUMBOOK_TENSORBOARD needs TensorBoard: pip install tensorboard")
    return [partial(_writing, folder / "tensorboard")]


@contextmanager
def _writing(folder: Path, label: str, budget: int, history: History) -> Iterator[OnStep]:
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
