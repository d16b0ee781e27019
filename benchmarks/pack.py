"""Pack the committed code, some wheels and a corpus, for a GPU node with no network and no Git.

The node must be Linux on x86-64, with pip, torch, numpy, pandas, scipy, scikit-learn, sacrebleu,
safetensors and pytest. The pack brings the rest. `node.py`, inside it, does the work there.

    python benchmarks/pack.py --corpus highlights
"""

import argparse
import gzip
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from sumbook.corpora.identity import MANIFEST
from sumbook.corpora.rows import SPLITS
from sumbook.corpora.store import require
from sumbook.errors import UserError
from sumbook.experiments.records.provenance import checkout_state

ROOT = Path(__file__).resolve().parent.parent
WHEELS = """pydantic pydantic_core annotated-types typing-inspection typing_extensions platformdirs
pyyaml nltk click defusedxml textblob bm25s tqdm"""
FILES = """benchmarks/node.py benchmarks/throughput.py benchmarks/report.py tests/conftest.py
tests/nn/test_devices.py tests/training/test_step.py tests/training/test_loss_scale.py"""


def pip(*arguments: object) -> None:
    command = [sys.executable, "-m", "pip", *map(str, arguments), "--quiet", "--no-deps"]
    subprocess.run(command, check=True)


def add_code(pack: Path, commit: str) -> None:
    """pip notes the commit of what it installs from Git, and each record takes it from there."""
    pip("install", "--no-compile", "--target", pack / "packages", f"git+{ROOT.as_uri()}@{commit}")
    book = pack / "packages/sumbook/book"
    shutil.rmtree(book)  # training needs none of it
    book.mkdir()
    for name in FILES.split():
        shutil.copy(ROOT / name, pack)
    (pack / "pytest.ini").write_text("[pytest]\nmarkers = gpu: needs a CUDA device\n")


def add_wheels(folder: Path, python: str, more: list[str]) -> None:
    pins = "--constraint", ROOT / "constraints.txt"
    node = ["--python-version", python, "--only-binary", ":all:"]
    node += ["--platform", "manylinux_2_28_x86_64", "--platform", "manylinux2014_x86_64"]
    pip("download", *pins, *node, "--dest", folder, *WHEELS.split(), *more)


def add_corpus(folder: Path, files: list[Path]) -> None:
    """Without gzip, since the pack's own bzip2 makes text a quarter smaller."""
    folder.mkdir(parents=True)
    for file in [*files, *files[0].parent.glob(MANIFEST)]:
        opened = gzip.open if file.suffix == ".gz" else open
        with opened(file, "rb") as rows, (folder / file.name.removesuffix(".gz")).open("wb") as out:
            shutil.copyfileobj(rows, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("--corpus", default="highlights", help="a corpus of summaries (highlights)")
    add("--python", default="3.12", help="the node's version of Python (3.12)")
    add("--wheels", nargs="+", default=[], metavar="NAME", help="more packages that it lacks")
    add("--out", type=Path, default=ROOT / "_build/sumbook-pack.tar.bz2")
    options = parser.parse_args()
    files = [require(options.corpus, split) for split in SPLITS]
    commit, uncommitted = checkout_state(ROOT / "lib/sumbook")
    if uncommitted or not commit:
        raise UserError("The pack takes its code from Git. Commit your changes to lib/ first.")

    with tempfile.TemporaryDirectory() as scratch:
        pack = Path(scratch)
        add_code(pack, commit)
        add_wheels(pack / "wheels", options.python, options.wheels)
        add_corpus(pack / "data" / options.corpus, files)
        options.out.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(options.out, "w:bz2") as archive:
            archive.add(pack, "sumbook-pack")
    print(f"{options.out} ({options.out.stat().st_size / 2**20:.1f} MiB)")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
