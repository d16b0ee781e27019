import json
import subprocess
import sys

import pytest

from sumbook.cli import main
from sumbook.scoring.summaries import score

SUMMARIES = ["rain closes port", "", "mayor opens the new bridge"]
FIRST = ["rain closes the port", "strike ends", "mayor opens bridge"]
SECOND = ["port shut by rain", "drivers return", "new bridge opens"]
SOURCES = ["rain shut the port", "the strike ended", "the mayor opened a bridge"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    for name, lines in {"mine": SUMMARIES, "first": FIRST, "second": SECOND}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")
    (tmp_path / "short.txt").write_text("a\nb\n")
    rows = [json.dumps({"source": s, "targets": t}) for s, *t in zip(SOURCES, FIRST, SECOND)]
    (tmp_path / "duc-tiny").mkdir()
    (tmp_path / "duc-tiny/test.jsonl").write_text("\n".join(rows))
    (tmp_path / "duc-tiny/valid.jsonl").write_text("\n".join(reversed(rows)))


@pytest.fixture
def run(capsys):
    def run(arguments, status=0):
        assert main(["score", *arguments.split()]) == status
        return capsys.readouterr()

    return run


def test_a_corpus_gives_references_sources_and_a_name(run):
    result = json.loads(run("mine.txt --corpus duc-tiny --protocol duc --json").out)
    assert result["rouge1"]["score"] == pytest.approx(100 * (5 / 8 + 0 + 6 / 6) / 3, abs=1e-4)
    assert result["copy_rate"]["score"] == 100 * 5 / 8
    assert result["rows"] == 3
    assert "|refs:2|corpus:duc-tiny|split:test|rows:3|" in result["signature"]
    assert "|split:valid|" in run("mine.txt --corpus duc-tiny --split valid").out


@pytest.mark.filterwarnings("ignore:summaries")
@pytest.mark.parametrize(
    "references", ["first.txt second.txt", "second.txt --references first.txt"]
)
def test_json_is_what_the_library_returns(run, references):
    printed = run(f"mine.txt --references {references} --against first.txt --json").out
    assert json.loads(printed) == score(SUMMARIES, list(zip(FIRST, SECOND)), against=FIRST)


def test_the_table_shows_every_measure_then_the_signature(run):
    command = "first.txt --references first.txt --against mine.txt"
    _, *lines, _, signature = run(command).out.splitlines()
    result = json.loads(run(command + " --json").out)
    assert " ".join(lines[0].split()[:8]) == "ROUGE-1 F1 100.00 100.00 to 100.00 53.57 +46.43"
    assert len(lines) == len(result["difference"])
    assert signature == result["signature"]


@pytest.mark.parametrize("file", ["mine.txt", "first.txt"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.removesuffix(b"\n"),
        lambda data: data + b"\n \n",
    ],
    ids=["windows", "byte-order mark", "no final newline", "blank lines at the end"],
)
def test_how_a_file_was_saved_changes_nothing(run, tmp_path, file, resave):
    command = "mine.txt --references first.txt --protocol duc --json"
    clean = run(command)
    (tmp_path / file).write_bytes(resave((tmp_path / file).read_bytes()))
    assert run(command) == clean


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("short.txt --references first.txt", "short.txt has 2 lines, but first.txt has 3 lines"),
        ("mine.txt --references first.txt short.txt", "short.txt has 2 lines, but first.txt has 3"),
        ("mine.txt --references first.txt --against short.txt", "short.txt has 2 lines"),
        ("short.txt --corpus duc-tiny", "2 lines, but the test split of duc-tiny has 3 rows"),
        ("absent.txt --references first.txt", "Cannot read absent.txt"),
        ("mine.txt --corpus duc-tin", "Did you mean 'duc-tiny'"),
        ("mine.txt --corpus duc-tiny --protocol cnn", "Did you mean 'cnndm'"),
        ("mine.txt --corpus duc-tiny --split validation", "Did you mean 'valid'"),
        ("mine.txt --references first.txt --split valid", "Leave it out"),
    ],
)
def test_a_mistake_is_named_and_no_score_is_printed(run, arguments, message):
    printed = run(arguments, status=2)
    assert message in printed.err
    assert not printed.out


def test_a_blank_last_line_is_a_row_only_if_some_file_has_text_there(run, tmp_path):
    (tmp_path / "blank.txt").write_text("rain\nstrike\n\n")
    for references, rows in [("first.txt", 3), ("blank.txt", 2), ("blank.txt first.txt", 3)]:
        assert json.loads(run(f"blank.txt --references {references} --json").out)["rows"] == rows


def test_notices(run):
    printed = run("mine.txt --corpus duc-tiny")
    assert "protocol:gigaword" in printed.out
    assert "papers score duc-tiny with --protocol duc" in printed.err
    assert "mine.txt: 1 of 3 texts empty" in printed.err
    assert "under 30 rows" in printed.err
    assert "--protocol" not in run("mine.txt --corpus duc-tiny --protocol duc").err
    assert "add --protocol duc" in run("mine.txt --references first.txt second.txt").err


def test_scoring_standard_input_imports_nothing_slow():
    command = "-X importtime -m sumbook score - --references first.txt --json"
    done = subprocess.run(
        [sys.executable, *command.split()],
        input="\n".join(FIRST),
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout)["rouge1"]["score"] == 100
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "nltk", "scipy", "pandas"}
