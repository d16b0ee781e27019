"""The tables of what moves ROUGE, of what a test set can show, and of the judge."""

import gzip
import json

import numpy as np
import pytest
from benchmarks import judge
from scipy import stats

from sumbook.display.judge import agreement_table
from sumbook.display.pages import yardsticks
from sumbook.display.pages.comparison import summarizer_runs
from sumbook.display.tables.scores import results_table
from sumbook.errors import UserError
from sumbook.experiments.records.comparable import decoded
from sumbook.experiments.records.record import load_records

TUNING = {"Tuning": ("gigaword", "ABS+", "ABS")}


def test_each_move_is_the_difference_of_two_recorded_scores():
    system = decoded(summarizer_runs(load_records()), yardsticks.MODEL, {}).first_seed
    found = {row["Change"]: row["ROUGE-1"] for row in yardsticks.what_moves_rouge(TUNING).rows}
    f1, filtered, recall = (
        system.score("test", f"rouge1{kind}").score for kind in ("", "_filtered", "_recall")
    )
    moved = found["Keep only the rows that pass Rush's filter"], found["Report recall, not F1"]
    assert [each.score for each in moved] == pytest.approx([filtered - f1, recall - f1], abs=1e-3)
    assert found["Published: Tuning"] == "0.21"  # 29.76 less 29.55, in Chopra et al.'s Table 2
    stored = json.loads(yardsticks.ON_GIGAWORD.read_bytes())
    assert stored["record"] == system.records[0].id, "run `python -m benchmarks.rouge_package`"


def test_with_no_records_the_tables_say_so():
    assert "sumbook campaign" in yardsticks.what_moves_rouge(TUNING, []).caption
    assert "G: not run" in str(yardsticks.smallest_differences({"duc2004": "G"}, {}, records=[]))


def test_rouge_score_misses_an_inflected_word_unless_it_stems():
    found = yardsticks.package_less_script(["storms close port"] * 3, ["storm close port"] * 3)
    assert [way[0].score for way in found.values()] == pytest.approx([-100 / 3, 0], abs=1e-3)


def test_the_smallest_difference_of_two_networks_is_that_of_a_paired_t_test(make_record):
    records = [make_record(variant, dict.fromkeys(yardsticks.ROUGE, 25), recipe={"examples": 9})
               for variant in ("abs", "bow")]  # fmt: skip
    one, other = (100 * record.measures("test")["rouge1"].rows[:, 0] for record in records)
    low, high = stats.ttest_rel(one, other).confidence_interval()
    gains = TUNING | {"None": ("gigaword", "RAS-Elman, k = 1", "Luong-NMT")}
    (row,) = yardsticks.smallest_differences({"gigaword-35k": "G"}, gains, records=records).rows
    assert row["ROUGE-1"] == f"{(high - low) / 2:.2f}"
    assert (row["Gains below it"], row["Gains above it"]) == ("None, 0.00", "Tuning, 0.21")


@pytest.fixture
def labels(tmp_path):
    """A third are unfaithful. Half of those say "lost", and so do a tenth of the others."""
    rows = [
        {
            "source": "It rained all day. The home side won the cup.",
            "summary": f"It rained. The side {'lost' if n % 6 == 0 or n % 15 == 1 else 'won'}.",
            "system": str(n % 3),
            "hash": f"{n // 3:012}",
            "faithful": n % 3 > 0,
        }
        for n in range(300)
    ]
    file = tmp_path / "labels.jsonl.gz"
    file.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return file


def test_a_later_run_judges_the_rest_and_the_table_counts_them(labels, tmp_path, monkeypatch):
    def flags(sources, summaries):
        assert all(("side" in a) == ("side" in b) for a, b in zip(sources, summaries))
        return ["lost" in summary for summary in summaries]

    monkeypatch.setattr(judge, "contradicted", flags)
    stored = tmp_path / "judge.json"
    judge.extend("falke2019", labels, 120, tmp_path)
    assert agreement_table(stored).rows[0]["Judged"] == "120 of 300"
    judge.extend("falke2019", labels, None, tmp_path)
    *_, judged, caught, alarms, both = agreement_table(stored).rows[0].values()
    assert judged == "300 of 300" and "rained" not in stored.read_text()
    assert np.allclose([caught.score, alarms.score, both.score], [50, 10, 70])
    assert both.low < 70 < both.high


def test_a_wrong_file_of_labels_is_told_where_they_come_from(labels, tmp_path):
    for name, file in (("frank", labels), ("falke2019", tmp_path / "absent")):
        with pytest.raises(UserError, match="artidoro/frank"):
            judge.extend(name, file, None, tmp_path)
    assert not (tmp_path / "judge.json").exists()


def test_a_table_of_flags_gives_the_judge_s_agreement(make_record):
    table = results_table(
        "rush2015", [make_record("abs", {"contradicted": 20})], metrics=["contradicted"]
    )
    assert "Flagged %" in table.columns and "balanced accuracy" in table.footnote
