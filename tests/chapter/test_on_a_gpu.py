"""Each chapter through papermill at the scale gpu: its own recipe, but narrow and brief."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch
from bs4 import BeautifulSoup

from sumbook.experiments.records.record import load_records
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.folder import unfinished
from sumbook.papers import chapters, get_paper
from sumbook.paths import PACKAGE
from sumbook.text.corpus_kind import LARGE

pytestmark = pytest.mark.gpu
NARROW = {"embedding": 16, "hidden": 16, "attention": 8, "attention_units": 4}
BRIEF = {"examples": 240, "batch_size": 8, "validate_every": 80, "valid_rows": 8}
KILLED = "rush2015"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The sample under other names. Its summaries are repeated until they count as a large
    corpus, so that the papers' own models train, and not those for little data. It validates on
    training rows: most words of the sample's others are unknown, so their loss need not fall."""
    folder = tmp_path_factory.mktemp("data")
    for task in ("summaries", "labels"):
        (folder / task).mkdir()
        for split, source in {"train": "train", "valid": "train", "test": "test"}.items():
            rows = (PACKAGE / f"corpora/sample/{task}/{source}.jsonl").read_bytes().splitlines(True)
            copies = LARGE // len(rows) + 1 if (task, split) == ("summaries", "train") else 1
            kept = rows if split == "train" else rows[:10]
            (folder / task / f"{split}.jsonl").write_bytes(b"".join(kept) * copies)
    return folder


@pytest.fixture(autouse=True)
def _elsewhere(data, tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_DATA", str(data))
    monkeypatch.chdir(tmp_path)


def sumbook(*words):
    done = subprocess.run([sys.executable, "-m", "sumbook", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def run_words(chapter, **changes):
    paper = get_paper(chapter)
    overrides = BRIEF | changes
    if paper.task == "summaries":
        recipe = dict(paper.recipe_for(paper.headline, "gpu"))
        overrides |= {name: n for name, n in NARROW.items() if isinstance(recipe.get(name), int)}
        overrides |= {
            "bleu_rows": 0,
            "train_rows": 80,
            "min_count": 1,
            "shortlist": 300,
            "learning_rate": 0.02,
        }
    else:
        overrides |= {"min_count": 1, "word2vec_size": 8}
    given = {"scale": "gpu", "corpus": paper.task, "variants": paper.headline}
    given |= {"overrides": json.dumps(overrides), "output_dir": "runs"}
    return ["run", chapter, *(word for pair in given.items() for word in ("-p", *pair))]


def finished(chapter, told):
    """Checks what a run leaves, and returns its record."""
    (record,) = load_records(Path("runs"))
    run, card = record.run, torch.cuda.get_device_name()
    assert (run.scale, run.provenance.hardware) == ("gpu", card) and f"Device: {card}" in told
    if get_paper(chapter).task == "summaries":
        assert run.curve[-1].valid_loss < run.curve[0].valid_loss
        assert "float16" in run.notes["precision"] and not run.recipe["swaps"]
        assert len(record.outputs()) == 10 and re.search("Training should take", told)

    page = Path(f"runs/{chapter}-gpu.html").read_text("utf-8")
    report = page[page.index('id="your-results"') : page.index("From here on, the scores")]
    assert record.id in report and "Inside your model" in report and "From your" in report
    assert "could not be drawn" not in report
    return record


@pytest.mark.parametrize("chapter", [name for name in chapters() if name != KILLED])
def test_a_chapter_runs_to_its_record_figures_and_page(chapter):
    finished(chapter, sumbook(*run_words(chapter)))


def kill_after_a_checkpoint(words):
    """The kernel is made to save after every step."""
    startup = Path("ipython/profile_default/startup")
    startup.mkdir(parents=True)
    (startup / "saving.py").write_text(
        "from sumbook.experiments.runs import checkpoints as c\nc.PERIOD = c.WORK_PER_SAVE = 0"
    )
    environment = os.environ | {"IPYTHONDIR": str(Path("ipython").resolve())}
    with subprocess.Popen([sys.executable, "-m", "sumbook", *words], env=environment) as process:
        while not (saved := list(Path("runs").glob(f"*/{CHECKPOINT}"))):
            assert process.poll() is None
            time.sleep(0.02)
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            each.send_signal(signal.SIGKILL)
    return unfinished(saved[0].parent)


def test_a_killed_chapter_resumes_and_its_record_joins_the_book():
    words = run_words(KILLED, examples=1600, validate_every=400)
    stopped = kill_after_a_checkpoint(words)
    assert 0 < stopped.examples < 1600
    told = sumbook(*words)
    assert f"after {stopped.examples:,} examples" in told
    record = finished(KILLED, told)
    assert record.run.examples == 1600

    sumbook("publish", "runs", "--results", "results")
    sumbook("build", "--results", "results", "--out", "site", "--only", "your-results")
    page = BeautifulSoup(Path("site/book/your-results.html").read_text("utf-8"), "html.parser")
    score = record.scores["test"]["rouge1"].score
    assert any("Yours" in row.text and f"{score:.2f}" in row.text for row in page.select("tr"))
