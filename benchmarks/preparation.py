"""Time the preparation of a large corpus, and the start of training on it once it is prepared.

    python benchmarks/preparation.py 380000 3800000

The pairs are made up, in the form and with the lengths of Gigaword's. Each figure is that of a
whole process on one thread, imports included; only the cost of a pair leaves them out. Training is
`sumbook train` with Rush's `cpu` recipe, stopped after its first update. The corpus and the cache
are temporary: 3.8 million pairs need about 1.3 GB. Exits 1 if a limit is passed. Not for Windows.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from report import report

CORPUS = "gigaword-made-up"
WORDS = 125_000  # the papers count about 120,000 in the sources
SOURCE_WORDS, HEADLINE_WORDS = 31.4, 8.3  # on average
ODD_WORDS = ", 's ## UNK `` '' u.s. #,### #.# -lrb- -rrb- -- n't corp. ##-year-old no."
FULL_SIZE, PREPARE_SECONDS, PREPARE_MIB, START_SECONDS = 3_800_000, 300, 2048, 10

PREPARE = f"""
import time
from sumbook.papers import get_paper
from sumbook.experiments.runs.progress import training_split
started = time.process_time()
training_split("{CORPUS}", get_paper("rush2015").recipe_for("abs", "cpu"))
print(time.process_time() - started)
"""
START = f"""
import os
from torch.optim.optimizer import register_optimizer_step_post_hook
from sumbook.cli import main
register_optimizer_step_post_hook(lambda *_: os._exit(0))
main("train rush2015 --scale cpu --corpus {CORPUS} --device cpu --out run".split())
raise SystemExit("Training made no update.")
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    mib: float
    output: str

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, {self.mib:,.0f} MiB at most"


def write_split(file: Path, pairs: int, seed: int) -> None:
    """Word r is drawn in proportion to 1 / r, Zipf's law, and rarer words are longer."""
    random = np.random.default_rng(0)
    letters = (random.integers(97, 123, (WORDS, 12), dtype=np.uint8)).view("S12").ravel().tolist()
    sizes = (2.5 + 0.5 * np.log(np.arange(1, WORDS + 1)) + random.uniform(-1, 2, WORDS)).astype(int)
    words = np.array([word[:size].decode() for word, size in zip(letters, sizes)], dtype=object)
    words[[3 + n * n for n in range(len(ODD_WORDS.split()))]] = ODD_WORDS.split()
    random = np.random.default_rng(seed)

    def texts(count: int, mean: float) -> list[str]:
        ends = np.cumsum(1 + random.poisson(mean - 1, count)).tolist()
        drawn = words[((WORDS + 1) ** random.random(ends[-1])).astype(int) - 1].tolist()
        return [" ".join(drawn[start:end]) for start, end in zip([0, *ends], ends)]

    with gzip.open(file, "wt", compresslevel=1) as out:
        for start in range(0, pairs, 10_000):
            count = min(10_000, pairs - start)
            rows = zip(texts(count, SOURCE_WORDS - 1), texts(count, HEADLINE_WORDS))
            out.write(
                "".join(json.dumps({"source": f"{s} .", "targets": [t]}) + "\n" for s, t in rows)
            )


def measure(program: str, folder: Path) -> Cost:
    own = {"SUMBOOK_DATA": str(folder), "SUMBOOK_CACHE": str(folder), "OMP_NUM_THREADS": "1"}
    started = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-c", program], cwd=folder, env=os.environ | own, stdout=subprocess.PIPE
    )
    output = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The measured process failed.")
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, mib, output)


def costs(pairs: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / CORPUS).mkdir()
        sizes = {"train": pairs, "valid": max(pairs // 20, 2000), "test": 1951}
        for seed, (split, size) in enumerate(sizes.items(), 1):
            write_split(folder / CORPUS / f"{split}.jsonl.gz", size, seed)
        cold, warm = measure(PREPARE, folder), measure(START, folder)
        stored = sum(file.stat().st_size for file in folder.glob("prepared/*/*"))
    print(file=sys.stderr)  # the training bar was cut off
    print(
        f"{pairs:,} pairs, {stored / 2**20:,.0f} MiB in the cache, load {os.getloadavg()[0]:.1f}\n"
        f"  preparing: {cold}; {float(cold.output) / pairs * 1e6:.0f} µs of CPU a pair\n"
        f"  starting to train: {warm}",
        flush=True,
    )
    return {"pairs": pairs, "prepare": cold.wall, "mib": cold.mib, "start": warm.wall}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pairs", type=int, nargs="+", help="the size of each corpus to try")
    sizes = [costs(pairs) for pairs in parser.parse_args().pairs]
    report("preparation", {"sizes": sizes})
    met = [
        c["prepare"] < PREPARE_SECONDS and c["mib"] < PREPARE_MIB and c["start"] < START_SECONDS
        for c in sizes
        if c["pairs"] <= FULL_SIZE
    ]
    print(
        f"Limits, up to {FULL_SIZE:,} pairs: {PREPARE_SECONDS} s and {PREPARE_MIB:,} MiB to "
        f"prepare, {START_SECONDS} s to start. {'Met' if all(met) else 'NOT met'} at these sizes."
    )
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
