"""Every table of ROUGE shows the baselines that are hardest to beat."""

import pytest

from sumbook.display.tables.scores import results_table
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.systems import select
from sumbook.experiments.replication.closing_study import HARDEST


def test_another_chapter_s_baselines_are_in_view_at_the_lengths_of_the_models_in_view(make_record):
    def run(variant, words, **more):
        scores = {"rouge1": 30, "bleu": 9, "length": words}
        return make_record(variant, scores, corpus="highlights", **more)

    records = [run("abs", 11.6, recipe={"examples": 9}), run("bow", 11, recipe={"examples": 9})]
    for variant in ("lead-11", "lead-12", "lead-13", "whole-source"):
        records.append(run(variant, 12, chapter="free2026", kind="baseline", examples=0))
    table = results_table("rush2015", records, metrics=["rouge1"], show=["abs"])
    assert [row["System"] for row in table.rows] == ["abs", "lead-12", "whole-source", "bow"]
    assert table.folded == 1 and "rewards copying" in table.footnote
    assert len(results_table("rush2015", records, metrics=["bleu"]).rows) == 2


@pytest.mark.parametrize("corpus", sorted(HARDEST.keys() - {"duc2004"}))
def test_no_recorded_baseline_beats_the_hardest_on_validation_rows(corpus):
    at = comparable_runs("rush2015", load_records(), "cpu", corpus)
    fair = [s for s in at.systems if s.run.kind == "baseline" and not s.is_probe]
    scores = [s.score("valid", "rouge1").score for s in fair if s.has("valid", "rouge1")]
    assert select(at.systems, HARDEST[corpus], corpus).score("valid", "rouge1").score == max(scores)


def test_every_model_on_highlights_has_the_lead_of_its_own_length():
    at = comparable_runs("rush2015", load_records(), "cpu", "highlights")
    models = [s for s in at.systems if s.budget > 100_000 and s.tested_on == "highlights"]
    models = [model for model in models if model.has("test", "length")]
    assert len(models) > 10
    for model in models:
        lead, _ = at.to_beat("highlights", [model])
        assert abs(lead.score("test", "length").score - model.score("test", "length").score) < 1
