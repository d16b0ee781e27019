"""Comparing with other people's systems, on either form of CNN/Daily Mail."""

import json
import random
import shutil

import pytest
from scipy import stats

from sumbook.cli import main
from sumbook.corpora import stories
from sumbook.corpora.identity import KNOWN, Content, Manifest
from sumbook.corpora.store import Split
from sumbook.display.pages.articles import articles_table, cost_plot
from sumbook.errors import UserError
from sumbook.experiments.records import outside
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.verify import verify_outside
from sumbook.paths import OUTSIDE
from sumbook.scoring.summaries import rouge1
from sumbook.text.tokenize import tokenize

WORDS = ["mill", "ferry", "storm", "bank", "town", "mayor", "road", "school", "river", "market"]
draw = random.Random(0)


def words(count):
    return " ".join(draw.choices(WORDS, k=count))


def tokenized(text):
    return " ".join(tokenize(text, "ptb"))


OFFICIAL = [
    {"source": f"(CNN) It wasn't the {words(9)}. AT&T said so.", "targets": [f"The {words(6)} ."]}
    for _ in range(40)
]
OFFICIAL[1]["targets"] = OFFICIAL[0]["targets"]  # as a few real stories do
ORDER = draw.sample(range(40), 40)
TOKENIZED = [
    {"source": tokenized(row["source"]), "targets": [tokenized(row["targets"][0])]}
    for row in map(OFFICIAL.__getitem__, ORDER)
]
THEIRS, MINE = ([words(5) for _ in OFFICIAL] for _ in range(2))  # both in the official order


@pytest.fixture
def sumbook(tmp_path, monkeypatch, capsys):
    """A machine that has the official download alone, and a book with one outside system."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    monkeypatch.setattr("sumbook.paths.RESULTS", tmp_path / "results")
    monkeypatch.setattr(stories, "STORIES", tmp_path / "stories.bin")
    stories.STORIES.write_bytes(b"".join(map(stories.key, TOKENIZED)))
    monkeypatch.setitem(KNOWN, "cnndm", Manifest(task="summaries", splits={"test": Content(40)}))
    (tmp_path / "cnndm").mkdir()
    (tmp_path / "cnndm/test.jsonl").write_text("".join(json.dumps(r) + "\n" for r in OFFICIAL))
    (tmp_path / "mine.txt").write_text("\n".join(MINE))
    split, root = Split("cnndm-ptb", "test", TOKENIZED), tmp_path / "outside"
    outside.write_outside("theirs", "Theirs", "a paper", [THEIRS[i] for i in ORDER], split, root)
    systems = outside.outside_systems(root)
    monkeypatch.setattr(outside, "outside_systems", lambda: systems)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_a_file_on_the_official_download_is_paired_story_by_story(sumbook):
    _, out, _ = sumbook("compare", "theirs", "mine.txt", "--tested-on", "cnndm", "--json")
    found = json.loads(out)["differences"][0]
    mine, theirs = (
        [100 * rouge1(text, row["targets"], "cnndm") for text, row in zip(texts, OFFICIAL)]
        for texts in (MINE, THEIRS)
    )
    expected = stats.ttest_rel(mine, theirs)
    assert [found["low"], found["high"]] == pytest.approx(expected.confidence_interval(), abs=1e-3)


def test_a_run_on_the_official_download_is_paired_too(sumbook, tmp_path):
    run = outside.write_outside("run", "", "", THEIRS, Split("cnndm", "test", OFFICIAL), tmp_path)
    status, out, _ = sumbook("compare", run.folder, "theirs")
    assert status == 0 and "0.00 (0.00–0.00)" in out and "paired by story" in " ".join(out.split())

    other = Split("cnndm", "test", OFFICIAL[::-1])
    run = outside.write_outside("other", "", "", THEIRS, other, tmp_path)
    assert "other rows than cnndm has here" in sumbook("compare", run.folder, "theirs")[2]


def test_the_order_of_a_file_is_not_guessed(sumbook):
    assert "with --tested-on" in sumbook("compare", "theirs", "mine.txt")[2]
    assert "Did you mean 'theirs'" in sumbook("compare", "thiers", "mine.txt")[2]


def test_other_stories_are_refused(sumbook):
    assert stories.tokenized_order(Split("cnndm", "test", OFFICIAL)) == ORDER
    for rows in OFFICIAL[1:], [*OFFICIAL[1:], {"source": "New.", "targets": ["New ."]}]:
        with pytest.raises(UserError, match="cannot be paired"):
            stories.tokenized_order(Split("cnndm", "test", rows))


def test_the_committed_list_has_every_test_story():
    rows = KNOWN["cnndm-ptb"].splits["test"].rows
    assert stories.STORIES.stat().st_size == rows * stories.KEY_BYTES


def test_see_et_als_outputs_score_as_rouge_1_5_5_scores_them():
    """The Perl script's figures are from the repository ecly/see_et_al_2017_rouge. Our copy's
    tokens were brought to the training split's form, which moves a score by up to 0.03."""
    perl = {"see2017-pointer": [36.16, 15.61, 33.21], "see2017-coverage": [39.24, 17.22, 36.15]}
    for name, figures in perl.items():
        system = outside.outside_systems()[name]
        ours = [system.score("test", metric).score for metric in ("rouge1", "rouge2", "rougeL")]
        assert ours == pytest.approx(figures, abs=0.035)
    assert {file.name for file in OUTSIDE.glob("*/*")} == {"record.json", "rows.json.xz"}


def test_a_damaged_outside_record_fails_verification(tmp_path):
    shutil.copytree(OUTSIDE / "see2017-pointer", tmp_path / "copy")
    assert [finding.problems for finding in verify_outside(tmp_path)] == [[]]
    shutil.copy(OUTSIDE / "simcls2021/rows.json.xz", tmp_path / "copy")
    assert "hash differs" in next(verify_outside(tmp_path)).problems[0]


def test_the_table_has_ours_at_any_scale_beside_the_lead_and_the_outside_systems():
    records = load_records()
    lead = next(r for r in records if r.tested_on == "cnndm-ptb" and r.run.kind == "baseline")
    changes = {"variant": "words-lvt2k", "kind": "neural", "scale": "gpu"}
    ours = lead.model_copy(update={"run": lead.run.model_copy(update=changes)})
    smoke = ours.model_copy(update={"run": ours.run.model_copy(update={"scale": "smoke"})})
    others = [record for record in records if record.tested_on == "reuters21578"]
    table = articles_table([lead, ours, smoke, *others])
    names = [row["System"].readable for row in table.rows]
    assert len(names) == 6 and "SimCLS" in names[0]
    assert "Nallapati: Attentive GRU, scale gpu" in names
    row = table.rows[names.index("Lead-3")]
    assert (row["New trigrams %"], row["From lead %"]) == ("0.0", "100.0")
    assert "Cite this" in table._repr_html_()


def test_the_plot_of_cost_has_a_mark_for_each_trained_system_at_its_own_hours():
    records = [record for record in load_records() if record.tested_on == "cnndm-ptb"]
    marks = {tuple(line.get_xydata()[0]) for line in cost_plot(records).figure.axes[0].lines}
    ours = [record for record in records if record.run.kind == "neural"]
    assert ours and all(record.run.train_seconds for record in ours)
    assert {(r.run.train_seconds / 3600, r.scores["test"]["rouge1"].score) for r in ours} < marks
    assert len(marks) == len(ours) + 3 + 1  # See et al.'s, and the lead
