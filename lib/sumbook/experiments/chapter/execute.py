"""Executing a chapter through papermill."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

import papermill
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from sumbook.errors import UserError
from sumbook.experiments.runs.signals import stopping_gently
from sumbook.usertext.controls import without_controls

TIME_TO_SAVE = 600  # seconds that an interrupted kernel has before it is killed


class ChapterFailed(Exception):
    """A cell failed for a reason other than a user's mistake. The message has its traceback."""


def kernel_manager(signals: list[int]) -> type[AsyncKernelManager]:
    """Waits long only after a signal, since a kernel that has finished sometimes fails to exit."""

    class Manager(AsyncKernelManager):
        async def shutdown_kernel(  # type: ignore[override]
            self, now: bool = False, restart: bool = False
        ) -> None:
            if signals:
                self.shutdown_wait_time = TIME_TO_SAVE
            await super().shutdown_kernel(now, restart)

    return Manager


def execute(notebook: Path, executed: Path, parameters: Mapping[str, object]) -> None:
    """Run `notebook` and save it, with its outputs, as `executed`, whether or not it finishes.
    Only a notebook that finishes replaces an earlier one: until then it is `*.unfinished.ipynb`.

    A `UserError` in a cell is raised again here. The kernel shares this process's standard error.
    Ctrl-C and SIGTERM interrupt the kernel, and wait for it to save.
    """
    executed.parent.mkdir(parents=True, exist_ok=True)
    draft = executed.with_suffix(".unfinished.ipynb") if executed.exists() else executed
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or an older kernel warns of its debugger
    try:
        with stopping_gently() as signals:
            papermill.execute_notebook(
                _literal(notebook),
                _literal(draft),
                dict(parameters),
                progress_bar=False,  # it would overwrite the chapter's own bars
                extra_arguments=[
                    "--IPKernelApp.capture_fd_output=False",  # keeps them out of the notebook
                    "--IPKernelApp.log_level=CRITICAL",  # or Ctrl-C prints the kernel's traceback
                ],
                kernel_manager_class=kernel_manager(signals),
                config=Config(KernelManager={"transport_encryption": "auto"}),
            )
    except papermill.PapermillExecutionError as error:
        if error.ename == UserError.__name__:
            raise UserError(error.evalue) from None
        plain = without_controls(str(error))  # the kernel colours its tracebacks
        raise ChapterFailed(f"{plain}\nThe notebook up to this cell is in {draft}.") from None
    except KeyboardInterrupt:  # the kernel has saved and gone
        logging.getLogger("asyncio").disabled = True  # or it reports the abandoned cell at length
        raise
    except DeadKernelError:
        raise ChapterFailed(
            "The kernel died, perhaps for lack of memory. "
            f"The notebook up to that point is in {draft}."
        ) from None
    draft.replace(executed)


def _literal(path: Path) -> str:
    """papermill reads a path as a URL if it can, and as a format string."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")
