"""One side of releases.py. It imports whichever Sumbook is on PYTHONPATH."""

import importlib
import json
import sys
import tempfile
import time

from kernels import count_step
from torch.optim.optimizer import register_optimizer_step_post_hook

import sumbook


def known_settings(chapter: str, settings: dict) -> dict:
    fields = importlib.import_module(f"sumbook.papers.{chapter}").Recipe.model_fields
    return {name: value for name, value in settings.items() if name in fields}


def train(chapter: str, variant: str, corpus: str, settings: dict) -> None:
    """Take a step for each line of input, and print its time."""
    answers, sys.stdout, started = sys.stdout, sys.stderr, 0.0

    def wait() -> None:
        nonlocal started
        if not sys.stdin.readline():
            sys.exit()
        started = time.process_time()

    def answer(*_: object) -> None:
        print(time.process_time() - started, file=answers, flush=True)
        wait()

    register_optimizer_step_post_hook(answer)
    wait()
    with tempfile.TemporaryDirectory() as out:
        options = {"variant": variant, "scale": "cpu", "corpus": corpus, "device": "cpu"}
        sumbook.train(chapter, out, overrides=known_settings(chapter, settings), **options)


def count(models: list[tuple[str, str, dict]]) -> None:
    found = {}
    for chapter, variant, settings in models:
        module = importlib.import_module(f"sumbook.papers.{chapter}")
        found[variant] = count_step(
            module.build, module.Recipe(**known_settings(chapter, settings))
        )
    print(json.dumps(found))


if __name__ == "__main__":
    globals()[sys.argv[1]](*json.loads(sys.argv[2]))
