"""`sumbook compare` and `sumbook cite`, and the names that they take."""

import csv
import io
import json
import subprocess
import sys

import pytest
from scipy import stats

from sumbook.cli import main
from sumbook.corpora.store import load_split
from sumbook.experiments.records.publish import publish


@pytest.fixture
def book(make_record, tmp_path, monkeypatch):
    records = {
        "abs": make_record("abs", {"rouge1": 25}),
        "abs again": make_record("abs", {"rouge1": 26}, seed=2),
        "greedy": make_record("abs", {"rouge1": 24}, decoding={"beam": 1}),
        "duc": make_record("abs", {"rouge1": 21}, on="duc2004"),
        "gpu": make_record("abs", {"rouge1": 33}, scale="gpu"),
        "bow": make_record("bow", {"rouge1": 20}),
    }
    publish([record.folder for record in records.values()], root=tmp_path / "book")
    monkeypatch.setattr("sumbook.paths.RESULTS", tmp_path / "book")
    monkeypatch.chdir(tmp_path)
    return records


@pytest.fixture
def sumbook(book, capsys):
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_two_single_runs_get_a_paired_t_test(sumbook, make_record):
    first, second = (make_record(test={"rouge1": s}, corpus="mine") for s in (25, 25.2))
    (found,) = json.loads(sumbook("compare", first.folder, second.folder, "--json")[1])[
        "differences"
    ]
    rows = [100 * record.measures("test")["rouge1"].rows[:, 0] for record in (second, first)]
    expected = stats.ttest_rel(*rows)
    assert found["p"] == pytest.approx(expected.pvalue, rel=1e-3)
    assert [found["low"], found["high"]] == pytest.approx(expected.confidence_interval(), abs=1e-4)


def test_each_kind_of_name_finds_its_runs(sumbook, book, make_record):
    mine = make_record("mine:build", {"rouge1": 30})
    words = ["rush2015:bow", "rush2015:abs", "rush2015:abs,beam=1", book["abs"].id, mine.id]
    found = json.loads(sumbook("compare", *words, "--results", mine.folder, "--json")[1])
    assert [len(system["records"]) for system in found["systems"]] == [1, 2, 1, 1, 1]
    gaps = [each["score"] for each in found["differences"]]
    assert gaps == pytest.approx([5.5, 4, 5, 10], abs=1e-3)


@pytest.mark.parametrize(("changes", "gap"), [({"on": "duc2004"}, 9), ({"scale": "gpu"}, -3)])
def test_a_variant_means_the_book_s_runs_most_like_the_reader_s(sumbook, make_record, changes, gap):
    mine = make_record("abs", {"rouge1": 30}, **changes)
    out = sumbook("compare", "rush2015:abs", mine.folder, "--format", "csv")[1]
    assert float(list(csv.DictReader(io.StringIO(out)))[-1]["Difference"]) == pytest.approx(gap)


def test_files_are_scored_as_sumbook_score_scores_them(sumbook, tmp_path):
    sources = [row["source"].split() for row in load_split("sample", "test").rows]
    for words in (5, 9):
        (tmp_path / f"{words}.txt").write_text("\n".join(" ".join(s[:words]) for s in sources))
    found = json.loads(sumbook("compare", "5.txt", "9.txt", "--tested-on", "sample", "--json")[1])
    line = ["score", "9.txt", "--against", "5.txt", "--corpus", "sample", "--json"]
    expected = json.loads(sumbook(*line)[1])
    assert found["systems"][1]["signature"] == expected["signature"]
    gap = expected["difference"]["rouge1"]["score"]
    assert found["differences"][0]["score"] == pytest.approx(gap, abs=1e-4)
    assert "with --tested-on" in sumbook("compare", "5.txt", "9.txt")[2]


def test_other_test_rows_are_refused_by_name(sumbook, book):
    status, out, err = sumbook("compare", "rush2015:bow", book["duc"].id)
    assert (status, out) == (2, "")
    assert "rush2015:bow on 1,951 test rows of gigaword-35k" in err
    assert f"{book['duc'].id} on 500 test rows of duc2004" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare rush2015:abs", "at least two"),
        ("compare rush2015:abs rush2015:bwo", "Did you mean 'bow'"),
        ("compare rush2015:abs rush2015:abs,beam=7", "Did you mean 'abs,beam=1'"),
        ("compare rush2015:abs rush2015:conv", "It has: none"),
        ("compare rush2015:abs rush2015:bow --scale gpu", "It has: scale cpu on gigaword-35k"),
        ("compare rush2015:abs rush2015:bow --metrics rogue1", "Did you mean 'rouge1'"),
        ("compare rush2015:abs rush2015:bow --split valid", "no scores on the valid split"),
        ("compare rush2015:abs absent.txt", "absent.txt is not a folder, a file"),
        ("cite 0123456789ab", "No record has the id"),
        ("cite --scale gpu", "Name what to cite"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(sumbook, words, message):
    status, out, err = sumbook(*words.split())
    assert (status, out) == (2, "") and message in err


def test_any_variant_scale_or_record_can_be_cited(sumbook, book, make_record):
    mine = make_record("mine:build", {"rouge1": 30})
    asked = {
        ("rush2015:bow",): book["bow"],
        ("rush2015:abs,beam=1",): book["greedy"],
        ("rush2015", "--scale", "gpu"): book["gpu"],
        ("rush2015:abs", "--tested-on", "duc2004"): book["duc"],
        (book["abs again"].id[:8],): book["abs again"],
        (mine.folder,): mine,
    }
    for words, record in asked.items():
        out = sumbook("cite", *words)[1]
        assert out.count(" scores ") == 1 and f"record {record.id}]" in out
        assert f"scores {record.scores['test']['rouge1'].score:.2f}" in out
        assert ("replicated in Sumbook" in out) == (record is not mine)


def test_the_commands_that_read_records_import_nothing_heavy():
    program = """
import sys
from sumbook.cli import main
for line in ["export", "export rush2015 --table claims --format latex", "cite rush2015",
             "compare chopra2016:ras-elman chopra2016:ras-lstm"]:
    assert main(line.split()) == 0
import sumbook.experiments.records.verify
heavy = {"torch", "IPython", "matplotlib", "pandas"} & set(sys.modules)
assert not heavy, heavy
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
