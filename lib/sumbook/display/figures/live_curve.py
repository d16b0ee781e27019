"""The training curve, drawn in a notebook's cell while the model trains."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import seaborn as sns
from IPython.display import DisplayHandle
from matplotlib import ticker

from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.pictures import CURVES
from sumbook.experiments.runs.progress import OnStep
from sumbook.training.state import History

LOSSES = ["train_loss", "valid_loss"]


@contextmanager
def live_curve(label: str, budget: int, history: History) -> Iterator[OnStep]:
    """A follower of training. It shows one figure, and draws it again at each validation."""
    handle = DisplayHandle()
    show = handle.display

    def redraw(validated: bool) -> None:
        nonlocal show
        if validated:
            show(_picture(label, budget, history))
            show = handle.update

    yield redraw


def _picture(label: str, budget: int, history: History) -> Picture:
    losses = pd.DataFrame(history.curve).set_index("examples")[LOSSES].rename(columns=CURVES)
    with canvas(6, 2.8) as figure:
        axes = sns.lineplot(losses, markers=True, ax=figure.subplots())
        axes.set(title=label, xlabel="Training examples seen", ylabel="Loss (nats)")
        axes.set_xlim(0, 1.02 * budget)
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    return Picture(figure, f"Training and validation loss of {label}, against examples seen.")
