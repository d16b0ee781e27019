"""Set this checkout beside an earlier commit: training on `highlights`, and kernels in a step.

    python benchmarks/releases.py [COMMIT]

Both sides get this checkout's recipes. They train on one thread and take turns at every step, so a
busy machine slows both alike. Times are processor times.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import Path

import torch
from report import report

from sumbook.corpora.kinds import corpus_kind
from sumbook.experiments.fast.precision import matrix_format
from sumbook.papers import get_paper

ROOT, WORKER = Path(__file__).parent.parent, Path(__file__).with_name("releases_worker.py")
CORPUS, WARM_UP = "highlights", 5
TIMED = {"abs": "rush2015", "ras-elman": "chopra2016", "words-lvt2k": "nallapati2016"}
COUNTED = {
    "ras-elman": "chopra2016",
    "ras-lstm": "chopra2016",
    "words-lvt2k": "nallapati2016",
    "simple": "lopyrev2015",
}


def start(lib: Path, task: str, *arguments: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, WORKER, task, json.dumps(arguments)],
        env=os.environ | {"PYTHONPATH": str(lib), "OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def recipe(chapter: str, variant: str, scale: str, **changes: object) -> dict[str, object]:
    found = get_paper(chapter).recipe_for(variant, scale, corpus_kind(CORPUS), changes)
    return found.model_dump(mode="json")


def timed(
    libs: dict[str, Path], variant: str, precision: str, steps: int
) -> dict[str, list[float]]:
    """The seconds of each step, with the making of its batch."""
    settings = recipe(TIMED[variant], variant, "cpu", precision=precision, valid_rows=8)
    seconds: dict[str, list[float]] = {side: [] for side in libs}
    with ExitStack() as stack:
        workers = {
            side: stack.enter_context(
                start(lib, "train", TIMED[variant], variant, CORPUS, settings)
            )
            for side, lib in libs.items()
        }
        for _ in range(WARM_UP + steps):
            for side, worker in workers.items():
                assert worker.stdin and worker.stdout
                print(file=worker.stdin, flush=True)
                seconds[side].append(round(float(worker.stdout.readline()), 4))
    return {side: times[WARM_UP:] for side, times in seconds.items()}


def counted(lib: Path) -> dict[str, dict[str, float]]:
    models = [(c, variant, recipe(c, variant, "gpu")) for variant, c in COUNTED.items()]
    return json.loads(start(lib, "count", models).communicate()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commit", nargs="?", default="abae2e0")
    parser.add_argument("--steps", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.commit, "lib"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        libs = {"before": Path(folder, "lib"), "now": ROOT / "lib"}
        kernels = {side: counted(lib) for side, lib in libs.items()}
        print(json.dumps(kernels), flush=True)

        training = []
        formats = {matrix_format(torch.device("cpu"), p): p for p in ("auto", "float32")}
        for dtype, precision in formats.items():
            for variant in TIMED:
                seconds = timed(libs, variant, precision, options.steps)
                name = str(dtype).removeprefix("torch.")
                training.append({"variant": variant, "format": name, **seconds})
                ratio = sum(seconds["before"]) / sum(seconds["now"])
                print(f"{variant} in {name}: {ratio:.2f} times as fast", flush=True)
    report("releases", {"before": options.commit, "kernels": kernels, "training": training})


if __name__ == "__main__":
    main()
