"""Starting torchrun on this machine, for a chapter."""

import codecs
import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

from sumbook.errors import UserError
from sumbook.experiments.records.record import Record, read_record
from sumbook.experiments.runs.data_parallel import MISTAKE_FILE
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.progress import terminal
from sumbook.experiments.runs.signals import held_back

ON_THIS_MACHINE = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


def launch_job(job: Job) -> Record:
    """Have `sumbook train` run the job in its several processes."""
    with job.variant.for_another_process() as variant:
        arguments = job.arguments(variant, job.start.given if job.start else None)
        launch(job.processes, [*arguments, f"--device={job.device.type}", f"--out={job.folder}"])
    return read_record(job.folder)


def launch(processes: int, arguments: Sequence[str]) -> None:
    """Run `sumbook ARGUMENTS` in that many processes. A `UserError` there is raised again here."""
    command = [sys.executable, "-m", __name__, *ON_THIS_MACHINE, f"--nproc-per-node={processes}"]
    with tempfile.TemporaryDirectory() as folder:
        mistake = Path(folder, "mistake")
        environment = os.environ | {
            MISTAKE_FILE: str(mistake),
            "PYTHONPATH": os.pathsep.join(sys.path),  # where the reader's modules are
            "OMP_NUM_THREADS": str(max(torch.get_num_threads() // processes, 1)),
            "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        }
        status = _relay([*command, "-m", "sumbook", *arguments], environment)
        if mistake.exists():
            raise UserError(mistake.read_text(encoding="utf-8"))
    if status:
        raise RuntimeError("A training process failed. What it printed is above.")


def _relay(command: list[str], environment: dict[str, str]) -> int:
    """Run a command, and pass its progress on: a notebook does not show a child's own stream."""
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0
    ) as child:
        stream = child.stderr
        assert stream
        try:
            with held_back(lambda number: child.terminate()):  # its processes save before they go
                chunks = iter(lambda: stream.read(4096), b"")
                for text in codecs.iterdecode(chunks, "utf-8", "replace"):
                    print(text, end="", file=terminal(), flush=True)
                child.wait()
        finally:
            child.terminate()
    return child.returncode


def _torchrun() -> int:
    """torchrun, without the page of its own traceback that would bury a process's message."""
    from torch.distributed import run
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    logging.disable(logging.ERROR)
    try:
        run.run(run.parse_args(sys.argv[1:]))
    except ChildFailedError as error:
        if not Path(os.environ[MISTAKE_FILE]).exists():
            for rank, failure in error.failures.items():
                code = failure.exitcode
                how = failure.signal_name() if code < 0 else f"status {code}"
                print(f"\nProcess {rank} ended with {how}.", file=sys.stderr)
        return 1
    except SignalException:
        return 130
    finally:  # Jupyter goes on signalling, and torchrun's handler would raise during the exit
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return 0


if __name__ == "__main__":
    sys.exit(_torchrun())
