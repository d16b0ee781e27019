import numpy as np
import pytest

from sumbook.display.pages import comparison
from sumbook.display.pages.comparison import (
    leaderboard,
    rouge_by_length,
    summarizer_runs,
)
from sumbook.display.pages.explorer import results_explorer
from sumbook.display.verdicts.scoreboard import Arms
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.experiments.replication.closing_study import JUDGED, MODELS, at_length

SEARCH = at_length(10) | {"beam": 20}  # as ABS has it


@pytest.fixture
def run(make_record):
    def make(variant, score, decoding=None, **more):
        chapter = {"abs": "rush2015", "ras-elman": "chopra2016"}.get(variant, "free2026")
        fields = {name: more.pop(name) for name in ("seed", "kind", "overrides") if name in more}
        changes = {k: v for k, v in (decoding or {}).items() if SEARCH.get(k) != v}
        scores = {"rouge1": score, "rouge2": 9, "rougeL": 9, "rouge1_recall": score + 1} | more
        recipe = SEARCH | changes | fields.get("overrides", {})
        return make_record(
            variant,
            {"length": 10} | scores,
            chapter=chapter,
            recipe=recipe,
            decoding=changes,
            **fields,
        )

    return make


def test_a_claim_holds_in_both_arms_only_if_it_does_in_each(make_record):
    def arms(**bow):
        scores = [("abs", 30, corpus) for corpus in ("gigaword-35k", "highlights")]
        scores += [("bow", score, corpus.replace("_", "-")) for corpus, score in bow.items()]
        return Arms([make_record(v, {"rouge1": n}, corpus=corpus) for v, n, corpus in scores])

    def cells(found):
        (row,) = (row for row in found.table().rows if row["Claim"].startswith("Rush 2."))
        return [str(row[arm]) for arm in ("On Gigaword", "On Highlights")]

    both = arms(gigaword_35k=20, highlights=20)
    assert cells(both) == ["held*", "held*"]
    assert [(pair.name, pair.holds_in_both) for pair in both.judged_in_both] == [("Rush 2", True)]
    flipped = arms(gigaword_35k=20, highlights=35)
    assert cells(flipped) == ["held*", "reversed*"]
    assert [pair.holds_in_both for pair in flipped.judged_in_both] == [False]
    assert cells(arms(gigaword_35k=20)) == ["held*", "not run"]


def test_a_claim_judged_on_highlights_alone_is_not_counted_in_both_arms():
    pairs = Arms().pairs
    assert {(p.first.corpus, p.second.corpus) for p in pairs} == {("gigaword-35k", "highlights")}
    assert "Rush 9" not in [pair.name for pair in pairs]


def test_a_lead_at_matched_length_is_set_beside_that_of_the_same_seed(run):
    records = [run("abs", 25), run("abs", 15, seed=2), run("ras-elman", 28)]
    records += [run("abs", 26, at_length(8)), run("ras-elman", 27, at_length(8))]
    _, second, third, *_ = comparison.matched_length(records).rows
    leads = [second[heading].score for heading in ("Lead, own length", "Lead, 8 words")]
    assert leads == pytest.approx([3, 1], abs=1e-3) and third["Lead, 8 words"] == "not run"


def test_each_line_has_its_own_lengths(run):
    records = [run("abs", 25), run("abs", 22, at_length(6)), run("abs", 24, at_length(10))]
    records += [run("oracle-6", 60, kind="baseline"), run("lead-8", 21, kind="baseline")]
    told = rouge_by_length(records).alt
    assert "F1, Rush: Attention: 22.0 at 6, 24.0 at 10." in told
    assert "recall, The oracle's source words: 61.0 at 6." in told
    assert "F1, The story's first words: 21.0 at 8." in told


def test_faithfulness_is_ranked_by_rouge_and_paired_by_beam(run):
    records = [run("abs", 25), run("ras-elman", 28)]
    records += [
        run("abs", 25, JUDGED, unsupported=50, contradicted=20),
        run("abs", 24, JUDGED | {"beam": 1}, unsupported=60, contradicted=18),
        run("ras-elman", 28, JUDGED, unsupported=70, contradicted=30),
        run("reference", 80, kind="baseline", overrides=JUDGED, unsupported=85, contradicted=12),
    ]
    table = comparison.faithfulness(records)
    shares = [getattr(row["Flagged %"], "score", None) for row in table.rows]
    passing = np.delete(np.linspace(-10, 10, 1951), paper_test_sets()["gigaword"].fail_filter)
    on_those = [n and n + passing.mean() for n in (30, 20, None, None, None, 12)]
    assert shares == pytest.approx(on_those, abs=0.05) and passing.mean() < -0.3
    assert "balanced accuracy" in table.caption
    first = comparison.faithfulness_by_beam(records).rows[0]
    changes = [first[name].score for name in ("ROUGE-1", "Unsupported %", "Flagged %")]
    assert changes == pytest.approx([1, -10, 2], abs=0.1) and first["Beam"] == "20"


def test_a_probe_is_in_no_ranking(run):
    records = [run("abs", 25), run("abs", 22, at_length(6)), run("abs", 25, JUDGED)]
    records += [run("oracle-6", 60, kind="baseline"), run("reference", 80, kind="baseline")]
    assert [row["System"] for row in leaderboard(records).rows] == ["Rush: abs"]
    assert [system.label for system in summarizer_runs(records).own] == ["abs"]
    (corpus,) = results_explorer(records).data["corpora"]
    assert [row["name"] for row in corpus["metrics"][0]["rows"]] == ["Rush: Attention"]


def test_with_no_records_everything_says_how_to_get_them():
    shown = [comparison.matched_length, comparison.faithfulness, comparison.faithfulness_by_beam]
    for show in (*shown, rouge_by_length, lambda none: comparison.two_arms(MODELS, none)):
        assert "sumbook campaign" in show([])._repr_html_()


def test_the_least_copied_third_is_chosen_by_the_whole_source_s_recall(make_record):
    """Rows get easier in order, so that third is the first: its mean is 6.7 points under all's."""
    scores, on = {"rouge1": 40, "rouge1_recall": 70, "length": 12}, {"corpus": "highlights"}
    records = [make_record("abs", scores | {"rouge1": 33}, recipe={"examples": 9}, **on)]
    for name, score in (("whole-source", 47), ("lead-12", 39)):
        copier = {"chapter": "free2026", "kind": "baseline", "examples": 0}
        records.append(make_record(name, scores | {"rouge1": score}, **copier, **on))
    (row,) = comparison.two_arms(MODELS[:1], records).rows
    assert row["Least copied third"].score == pytest.approx(33 - 6.7, abs=0.4)
    assert row["Over the lead"].score == pytest.approx(-6, abs=1e-3)
