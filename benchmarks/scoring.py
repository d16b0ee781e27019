"""Time `sumbook score` as a whole process, on 1,951 rows with intervals, and `sumbook --help`.

The rows are those of the Gigaword test set if $SUMBOOK_DATA has it, and otherwise made-up text of
the same size. The summaries are the first ten words of each source. Exits 1 if the median run takes
3 seconds or more, or if scoring imports torch.
"""

import json
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from report import report

from sumbook.corpora.store import Row, load_split, split_file

ROWS = 1951
RUNS = 5
LIMIT_SECONDS = 3.0


def made_up_rows() -> list[Row]:
    """Sources of 30 words and headlines of 9, which share about half of their words."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(8000)]
    rows = []
    for _ in range(ROWS):
        source = rng.choices(words, k=30)
        headline = rng.sample(source[:15], 5) + rng.choices(words, k=4)
        rows.append({"source": " ".join(source), "targets": [" ".join(headline)]})
    return rows


def help_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sumbook", "--help"], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    corpus = next((c for c in ("gigaword-35k", "gigaword") if split_file(c, "test")), None)
    rows = load_split(corpus, "test").rows if corpus else made_up_rows()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "timed").mkdir()
        (Path(folder) / "timed/test.jsonl").write_text("\n".join(map(json.dumps, rows)))
        summaries = Path(folder) / "summaries.txt"
        lines = (" ".join(row["source"].split()[:10]) + "\n" for row in rows)
        summaries.write_text("".join(lines), encoding="utf-8")

        def run(*flags: str) -> tuple[float, str]:
            command = [sys.executable, *flags, "-m", "sumbook", "score", str(summaries)]
            start = time.perf_counter()
            done = subprocess.run(
                [*command, "--corpus", "timed", "--json"],
                env=os.environ | {"SUMBOOK_DATA": folder},
                capture_output=True,
                text=True,
            )
            if done.returncode:
                sys.exit(done.stderr)
            return time.perf_counter() - start, done.stderr

        imported = {line.split("|")[-1].strip() for line in run("-X", "importtime")[1].splitlines()}
        seconds = [run()[0] for _ in range(RUNS)]

    report("commands", {"score": seconds, "help": [help_seconds() for _ in range(RUNS)]})
    median = statistics.median(seconds)
    print(
        f"sumbook score, {len(rows):,} rows of {corpus or 'made-up text'}, whole process: "
        f"{median:.2f} s (median of {RUNS}, from {min(seconds):.2f} to {max(seconds):.2f}; "
        f"limit {LIMIT_SECONDS:.0f} s). Imports torch: {'yes' if 'torch' in imported else 'no'}."
    )
    return int(median >= LIMIT_SECONDS or "torch" in imported)


if __name__ == "__main__":
    sys.exit(main())
