"""`sumbook compare` and `sumbook cite`, and the names that they take."""

import csv
import io
import itertools
import json
import random
import re
import shutil
import subprocess
import sys

import pytest
from scipy import stats

from sumbook.cli import main
from sumbook.corpora.store import load_split
from sumbook.experiments.records.publish import publish
from sumbook.experiments.records.record import Evidence, load_records, write_record
from sumbook.scoring.summaries import rouge1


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


@pytest.fixture
def fires(tmp_path, monkeypatch, make_run):
    """A corpus of 40 rows. Returns its references, and a way to make a run of given summaries."""
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    rng, words = random.Random(0), ["fire", "flood", "kills", "hurts", "people", "town", "in"]
    references = [f"{' '.join(rng.choices(words, k=6))} {n + 10}" for n in range(40)]
    (tmp_path / "fires").mkdir()
    rows = (json.dumps({"source": f"Today {text}.", "targets": [text]}) for text in references)
    (tmp_path / "fires/test.jsonl").write_text("\n".join(rows))
    split = load_split("fires", "test")

    def record(name, summaries):
        evidence = Evidence.of(summaries, split)
        run = make_run(corpus="fires", weights=name)
        return write_record(tmp_path / "mine" / name, run, {"test": evidence}, summaries)

    return references, record


def write_rows(file, summaries, ids):
    rows = (json.dumps({"id": n, "prediction": summaries[n]}) for n in ids)
    file.write_text("\n".join(rows))
    return file


def test_the_same_summaries_do_not_differ_in_any_form(sumbook, fires, tmp_path):
    references, record = fires
    plain = [f"{text.split(maxsplit=2)[2][:-3]} 99" for text in references]
    masked = [re.sub(r"\d", "#", text) for text in plain]
    (tmp_path / "masked.txt").write_text("\n".join(masked))
    (tmp_path / "pieces.txt").write_text("\n".join(plain).replace("people", "peo ##ple"))
    run, shuffled = record("plain", plain), random.Random(0).sample(range(40), 40)
    forms = [run.folder, run.folder / "outputs.txt.gz", record("masked", masked).folder]
    forms += ["masked.txt", "pieces.txt", write_rows(tmp_path / "ids.jsonl", plain, shuffled)]
    for first, second in itertools.combinations(forms, 2):
        line = [first, second, "--tested-on", "fires", "--metrics", "rouge1", "bleu", "--json"]
        found = json.loads(sumbook("compare", *line)[1])["differences"]
        assert [(gap["score"], gap["p"]) for gap in found] == [(0, 1)] * 2, (first, second)

    (forms[2] / "outputs.txt.gz").unlink()  # its signature still says that it masks
    found = json.loads(sumbook("compare", forms[2], "ids.jsonl", "--json")[1])
    assert {gap["p"] for gap in found["differences"]} == {1}
    (run.folder / "outputs.txt.gz").unlink()
    assert "cannot be scored alike" in sumbook("compare", run.folder, "masked.txt")[2]


@pytest.mark.parametrize("seed", range(6))
def test_compare_and_score_against_agree(sumbook, fires, tmp_path, seed):
    rng = random.Random(seed)
    for name in "ab":
        texts = [" ".join(rng.sample(text.split(), 5)) for text in fires[0]]
        texts = [re.sub(r"\d", "#", text) for text in texts] if rng.random() < 0.4 else texts
        write_rows(tmp_path / name, texts, rng.sample(range(40), rng.choice([30, 40])))
    scored = sumbook("score", "b", "--against", "a", "--corpus", "fires", "--subset", "--json")
    compared = sumbook("compare", "a", "b", "--tested-on", "fires", "--subset", "--json")
    expected, found = json.loads(scored[1]), json.loads(compared[1])
    assert found["systems"][1]["signature"] == expected["signature"]
    for gap in found["differences"]:
        wanted = expected["difference"][gap["metric"]]
        assert {part: gap[part] for part in wanted} == pytest.approx(wanted, abs=1e-4)


def test_a_run_is_set_against_a_subset_on_just_those_rows(sumbook, fires, tmp_path):
    references, record = fires
    ours, theirs = ([" ".join(text.split()[n:]) + " town" for text in references] for n in (2, 4))
    ids = random.Random(1).sample(range(40), 12)
    line = ["compare", record("run", ours).folder, write_rows(tmp_path / "some", theirs, ids)]
    assert "add --subset" in sumbook(*line)[2]
    found = json.loads(sumbook(*line, "--subset", "--json")[1])
    rows = [[100 * rouge1(s[n], [references[n]], "headlines") for n in ids] for s in (theirs, ours)]
    assert found["systems"][0]["scores"]["rouge1"]["score"] == pytest.approx(sum(rows[1]) / 12)
    assert found["differences"][0]["p"] == pytest.approx(
        max(stats.ttest_rel(*rows).pvalue, 0.5**11), rel=1e-3
    )
    for form in ("text", "csv", "markdown", "latex"):
        assert "a subset, 12 of the 40 test rows" in sumbook(*line, "--subset", "--format", form)[1]


def test_names_and_one_table_for_print(sumbook):
    line = ["compare", "rush2015:bow", "rush2015:abs", "--format", "latex"]
    assert r"Rush: Attention\newline{}$-$ Rush: Bag of words" in sumbook(*line)[1]
    out = sumbook(*line, "--names", "Bag", "A&B")[1]
    assert out.count(r"\begin{table}") == 1 and r"A\&B\newline{}$-$ Bag" in out and "+5.50" in out
    assert "a different name for each" in sumbook(*line, "--names", "Bag")[2]


def test_the_output_says_whose_seeds_it_borrowed(sumbook, make_record):
    mine, own_corpus = make_record("conv"), [make_record(corpus="mine") for _ in range(2)]
    line = ["compare", "rush2015:bow", mine.folder]
    assert "with the seeds of Rush: Attention." in " ".join(sumbook(*line)[1].split())
    assert json.loads(sumbook(*line, "--json")[1])["systems"][1]["seeds_from"] == ["rush2015:abs"]
    out = sumbook("compare", *(record.folder for record in own_corpus))[1]
    assert "the luck of training is left out" in " ".join(out.split())


def test_duc_2004_is_resampled_by_topic():
    record = next(r for r in load_records() if r.tested_on == "duc2004")
    by_topic = 100 * record.measures("test")["rouge1"].rows.reshape(50, 10).mean(axis=1)
    found, stored = record.scores["test"]["rouge1"], record.splits["test"].scores["rouge1"]
    expected = stats.ttest_1samp(by_topic, 0).confidence_interval()
    assert found.score == stored.score
    assert (found.low, found.high) == pytest.approx(expected, abs=0.2)
    assert found.high - found.low > 1.3 * (stored.high - stored.low)


def test_no_run_is_dropped_in_silence(sumbook, make_record, tmp_path):
    """They differ in the reader's code, or in nothing but what came out."""
    changes = [{"notes": {"code": "a" * 64}}, {"notes": {"code": "b" * 64}}]
    changes += [{"notes": {"code": "b" * 64}, "weights": "other"}]
    runs = [make_record("idea:build", **each) for each in changes]
    untested = make_record("conv", test={}, valid={"rouge1": 20})
    for record in (*runs, untested):
        shutil.copytree(record.folder, tmp_path / "mine" / record.id)
    (tmp_path / "mine/stopped/model").mkdir(parents=True)
    _, out, err = sumbook("export", "--results", "mine", "--format", "csv")
    assert all(run.id in out for run in runs) and untested.id in err and "stopped" in err

    shutil.rmtree(tmp_path / "mine" / untested.id)
    systems = json.loads(sumbook("compare", "mine", "--json")[1])["systems"]
    assert sorted(system["records"] for system in systems) == sorted([run.id] for run in runs)
    assert len({system["name"] for system in systems}) == 3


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
        assert out.startswith("Your own model") == (record is mine)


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
