"""Progress that reaches the person who is waiting."""

import io
import sys
from typing import Any, TextIO

from tqdm import tqdm

from sumbook.experiments.kernel import under_papermill
from sumbook.experiments.runs.data_parallel import is_main_process


def terminal() -> TextIO:
    """Standard error. Under papermill that is the process's own, since a cell's is not shown."""
    if not is_main_process():
        return io.StringIO()
    return (under_papermill() and sys.__stderr__) or sys.stderr


def progress_bar(label: str, total: int, unit: str, **options: Any) -> tqdm:
    stream = terminal()
    pause = 0.2 if stream.isatty() else 5  # a log file keeps every update
    return tqdm(desc=label, total=total, unit=unit, file=stream, mininterval=pause, **options)
