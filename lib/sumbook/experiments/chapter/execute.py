"""Executing a chapter through papermill."""

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import papermill
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from sumbook.errors import UserError
from sumbook.experiments.chapter.parameters import RUNS_FILE, check_parameters
from sumbook.experiments.records.identity import fingerprint
from sumbook.experiments.runs.signals import stopping_gently
from sumbook.usertext.controls import without_controls

TIME_TO_SAVE = 600  # seconds that an interrupted kernel has before it is killed
# Now and then a new kernel never answers. No cell has run, so it is safe to try again.
NEVER_STARTED = re.compile(r"^RuntimeError: Kernel (didn't respond|died before replying)", re.M)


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


def execute(notebook: Path, executed: Path, parameters: Mapping[str, object]) -> Path:
    """Run `notebook`, and return the file that holds it with its outputs. That is `executed`,
    unless a notebook about other runs has the name. Until then it is `*.unfinished.ipynb`."""
    asked = check_parameters(parameters).model_dump(exclude={"fetch", "device", "output_dir"})
    executed.parent.mkdir(parents=True, exist_ok=True)
    draft = executed.with_suffix(f".{fingerprint(asked)}.unfinished.ipynb")
    with TemporaryDirectory() as folder:
        (shown := Path(folder, "runs")).touch()
        os.environ[RUNS_FILE] = str(shown)
        try:
            _execute(notebook, draft, parameters)
        except RuntimeError as error:
            if not NEVER_STARTED.search(f"RuntimeError: {error}"):
                raise
            _execute(notebook, draft, parameters)
        finally:
            del os.environ[RUNS_FILE]
        runs = shown.read_text() or fingerprint(asked)

    finished = nbformat.read(draft, as_version=4)
    finished.metadata["sumbook_runs"] = runs
    nbformat.write(finished, draft)
    return draft.replace(_place(executed, runs))


def _place(usual: Path, runs: str) -> Path:
    """The first of NAME, NAME-2 and so on that is free, or is about the very same runs."""
    number, file = 1, usual
    while True:
        with suppress(OSError, ValueError, KeyError):
            if json.loads(file.read_bytes())["metadata"]["sumbook_runs"] == runs:
                return file
        with suppress(FileExistsError):
            if not file.with_suffix(".html").exists():
                file.touch(exist_ok=False)  # another command may be finishing too
                return file
        number += 1
        file = usual.with_stem(f"{usual.stem}-{number}")


def _execute(notebook: Path, draft: Path, parameters: Mapping[str, object]) -> None:
    """A `UserError` in a cell is raised again here. The kernel shares this process's standard
    error. Ctrl-C and SIGTERM interrupt the kernel, and wait for it to save."""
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


def _literal(path: Path) -> str:
    """papermill reads a path as a URL if it can, and as a format string."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")
