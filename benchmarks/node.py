"""Test, time and train on a node with no network and no Git. It runs inside the pack.

The GPU tests and the benchmark come first, and then the runs go side by side. At the time limit
they save and stop, and the same command goes on from there. It leaves records.tar.gz, with the
logs, the speeds and the finished runs' records, for `sumbook publish`.

    python node.py --minutes 30 rush2015 chopra2016:ras-lstm
"""

import argparse
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path

PACK = Path(__file__).resolve().parent
PAPERS = ["rush2015", "chopra2016", "nallapati2016", "lopyrev2015", "free2026"]
KEPT = ["record.json", "rows.json.xz", "outputs.txt.gz"]
TIME_TO_SAVE = 30  # seconds


def environment() -> dict[str, str]:
    """Nothing is installed outside the pack's folder."""
    installed = PACK / "installed"
    if not installed.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
        subprocess.run([*pip, "--target", installed, *PACK.glob("wheels/*.whl")], check=True)
    path = [PACK / "packages", installed, *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, path)),
        "SUMBOOK_DATA": str(PACK / "data"),
        "SUMBOOK_CACHE": str(PACK / "cache"),
    }


def side_by_side(commands: dict[str, list[object]], deadline: float, logs: Path) -> bool:
    """Run Python with each list of arguments. Returns whether all succeeded in time."""
    threads = max((os.cpu_count() or 1) // len(commands), 1)
    settings, running = {"OMP_NUM_THREADS": str(threads)} | environment(), {}
    for name, arguments in commands.items():
        with (logs / f"{name}.log").open("a") as log:
            command = [sys.executable, *map(str, arguments)]
            running[name] = subprocess.Popen(command, stdout=log, stderr=log, env=settings)
    while time.monotonic() < deadline and any(p.poll() is None for p in running.values()):
        time.sleep(0.5)

    late = {name for name, process in running.items() if process.poll() is None}
    for name in late:
        running[name].terminate()
    last = time.monotonic() + TIME_TO_SAVE
    for name, process in running.items():
        try:
            process.wait(max(last - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
        ending = f"failed: see {logs / name}.log" if process.returncode else "done"
        print(f"{name}: {'stopped at the time limit' if name in late else ending}", flush=True)
    return not late and not any(process.returncode for process in running.values())


def archive(out: Path) -> None:
    finished = [record.parent for record in out.glob("*/record.json")]
    files = [*out.glob("*.log"), *out.glob("throughput-*.json")]
    files += [folder / name for folder in finished for name in KEPT]
    with tarfile.open(out / "records.tar.gz", "w:gz") as packed:
        for file in filter(Path.exists, files):
            packed.add(file, file.relative_to(out))
    print(f"Finished runs: {len(finished)}. Take home {out / 'records.tar.gz'}.")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("runs", nargs="*", default=PAPERS, metavar="CHAPTER[:VARIANT]", help="default: all five")
    add("--minutes", type=float, default=60, help="the time limit (60)")
    add("--scale", default="gpu")
    add("--seeds", type=int, nargs="+", default=[1])
    add("--device", default="cuda", help="cuda, or cpu to rehearse")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change every recipe")
    add("--runs-only", action="store_true", help="leave out the tests and the benchmark")
    add("--out", type=Path, default=Path("out"))
    options = parser.parse_args()
    if not options.minutes >= 1:
        parser.error("--minutes must be 1 or more.")
    seconds = 60 * options.minutes - TIME_TO_SAVE
    deadline, out = time.monotonic() + seconds, options.out
    (corpus,) = (folder.name for folder in (PACK / "data").iterdir())
    common = ["--scale", options.scale, "--corpus", corpus, "--device", options.device]

    runs: dict[str, list[object]] = {}
    for run in options.runs:
        chapter, _, variant = run.partition(":")
        for seed in options.seeds:
            name = "-".join(filter(None, [chapter, variant, options.scale, f"seed{seed}"]))
            runs[name] = ["-m", "sumbook", "train", chapter, *common, "--seed", seed]
            runs[name] += ["--out", out / name, *(["--variant", variant] if variant else [])]
            runs[name] += [part for setting in options.set for part in ("--set", setting)]

    out.mkdir(parents=True, exist_ok=True)
    tests = ["-m", "pytest", "-q", "-m", "gpu", *PACK.glob("test_*.py")]
    checks = {"tests": tests, "benchmark": [PACK / "throughput.py", *common, "--out", out]}
    succeeded = [  # each alone, for at most a quarter of the time
        side_by_side({name: command}, time.monotonic() + seconds / 4, out)
        for name, command in ({} if options.runs_only else checks).items()
    ]
    succeeded.append(side_by_side(runs, deadline, out))
    archive(out)
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
