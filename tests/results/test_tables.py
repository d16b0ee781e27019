import csv
import io
import re

import pytest
from bs4 import BeautifulSoup

from sumbook.display.blocks import Sentence
from sumbook.display.citing import citation
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.headline import headline_table
from sumbook.display.tables.scores import results_table
from sumbook.display.tables.table import Strong, Table
from sumbook.errors import UserError
from sumbook.experiments.records.metrics import passes_filter
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.scoring.statistics import Interval


def row(table, name):
    (found,) = (row for row in table.rows if row["System"] == name)
    return found


def test_ours_stands_beside_the_paper_s_figure_for_the_same_statistic(make_record):
    records = [make_record(test={"rouge1": 24, "rouge1_recall": 26})]
    table = results_table("rush2015", records, metrics=["rouge1", "rouge1_recall"])
    found = row(table, "abs")
    assert found["ROUGE-1"].score == 24
    assert str(found["Paper R-1"]) == "29.55"
    assert found["Paper R-1 source"] == "Chopra et al. 2016, Table 2 (checked)"
    assert str(found["Paper R-1 recall†"]) == "30.88"
    assert "stat:recall" in found["ROUGE-1 recall signature"]
    assert row(table, "abs-plus")["Seeds"] == "not run"
    assert "a convenience sample" in table.caption


def test_seeds_are_averaged_and_overrides_kept_apart(make_record):
    records = [make_record(test={"rouge1": 22 + 2 * seed}, seed=seed) for seed in (0, 1, 2)]
    records.append(make_record(test={"rouge1": 40}, overrides={"hidden": 99}))
    table = results_table("rush2015", records + records)
    assert row(table, "abs")["Seeds"] == "3"
    assert row(table, "abs")["ROUGE-1"].score == pytest.approx(24, abs=1e-3)
    assert row(table, "abs")["ROUGE-1"].low < 22
    assert "Paper R-1" not in row(table, "abs, hidden=99")


@pytest.mark.parametrize("table", [results_table, cost_table])
@pytest.mark.parametrize("name, values", [("hidden", [2, 10, 100]), ("dropout", [0.05, 0.25, 0.3])])
def test_rows_that_differ_in_a_number_stand_in_its_order(make_record, table, name, values):
    records = [make_record(overrides={name: value}) for value in values[::-1]]
    names = [found["System"] for found in table("rush2015", records).rows]
    assert [each for each in names if name in each] == [f"abs, {name}={v}" for v in values]


@pytest.mark.parametrize("changes", [{"rows": 100}, {"protocol": "duc"}])
def test_a_column_has_one_signature(make_record, changes):
    with pytest.raises(UserError, match="different signatures"):
        results_table("rush2015", [make_record("abs"), make_record("bow", **changes)])


def test_a_validation_score_never_meets_a_paper_s_test_score(make_record):
    records = [make_record(valid={"rouge1": 35, "perplexity": 50})]
    table = results_table("rush2015", records, split="valid", metrics=["rouge1", "perplexity"])
    assert table.columns[2:] == ["ROUGE-1", "Perplexity", "Paper Perplexity†"]
    with pytest.raises(UserError, match="valid scores cannot stand beside a paper's test"):
        results_table("rush2015", records, split="valid", paper_test_set="gigaword")


def test_a_paper_s_column_has_one_test_set(make_record):
    records = [make_record("words-lvt2k", chapter="nallapati2016")]
    usual = results_table("nallapati2016", records)
    assert str(row(usual, "words-lvt2k")["Paper R-1"]) == "32.67"
    assert "35.73" not in usual.markdown()
    private = results_table("nallapati2016", records, paper_test_set="gigaword-own-sample")
    assert str(row(private, "words-lvt2k")["Paper R-1†"]) == "34.97"


@pytest.mark.parametrize("changes", [{"scale": "smoke"}, {"corpus": "sample"}, {"corpus": "mine"}])
def test_smoke_runs_and_other_corpora_are_not_set_beside_the_paper(make_record, changes):
    records = [make_record(**changes)]
    table = results_table("rush2015", records)
    assert [row["System"] for row in table.rows] == ["abs"]
    assert "Paper" not in table.markdown()
    is_no_result = changes != {"corpus": "mine"}
    assert table.caption.startswith("Not a result") == is_no_result
    assert ("Not a result" in citation("rush2015", records).sentences[0]) == is_no_result
    assert not headline_table(records).rows


def test_the_filtered_rows_stand_beside_the_standard_ones(make_record):
    record = make_record()
    table = results_table("rush2015", [record], metrics=["rouge1", "rouge1_filtered"])
    (row,) = (row for row in table.rows if row["Records"])
    failing = set(paper_test_sets()["gigaword"].fail_filter)
    rows = record.measures("test")["rouge1"].rows[:, 0]
    kept = [100 * score for number, score in enumerate(rows) if number not in failing]
    assert row["ROUGE-1, filtered"].score == pytest.approx(sum(kept) / 1570)
    assert table.columns.index("ROUGE-1") < table.columns.index("ROUGE-1, filtered")
    assert "1,570 of the 1,951" in table.markdown()


@pytest.mark.parametrize(
    ("words", "headline", "passes"),
    [
        (11, "storm hits the coast", True),
        (10, "storm hits the coast", False),
        (100, "storm hits the coast", False),
        (11, "storm hits coast", False),
        (11, "the gale is over", False),
    ],
)
def test_rush_s_filter(words, headline, passes):
    assert passes_filter("storm " + "the " * (words - 1), headline) == passes


def test_a_misspelt_metric_is_named(make_record):
    with pytest.raises(UserError, match="Did you mean 'rouge1'"):
        results_table("rush2015", [make_record()], metrics=["rogue1"])


def test_the_headline_spans_chapters_and_keeps_scales_apart(make_record):
    records = [
        make_record("abs"),
        make_record("words-lvt2k", {"rouge1": 29}, chapter="nallapati2016"),
        make_record("abs", {"rouge1": 27}, scale="gpu"),
    ]
    cpu, gpu = headline_table(records).parts
    assert [row(t, "Rush et al. 2015: abs")["ROUGE-1"].score for t in (cpu, gpu)] == [25, 27]
    assert str(row(cpu, "Nallapati et al. 2016: words-lvt2k")["Paper R-1"]) == "32.67"


def test_cost_counts_training_runs_only(make_record, make_run):
    records = [make_record(seed=n, train_seconds=60 * n) for n in (2, 4)]
    records.append(make_record(decoding={"beam": 1}, trained=make_run().provenance))
    (found,) = cost_table("rush2015", records).rows
    assert (found["Parameters"], found["Training"]) == ("1,234", "3.0 min")


def test_cost_names_one_machine_in_full_and_several_by_letter(make_record, make_run):
    def on(hardware, variant, seed):
        provenance = make_run().provenance.model_copy(update={"hardware": hardware})
        return make_record(variant, seed=seed, provenance=provenance)

    alone = cost_table("rush2015", [on("Slow chip", "abs", 1)])
    assert row(alone, "abs")["Hardware"] == "Slow chip"
    assert "(A)" not in " ".join(alone.notes)

    runs = [("Slow chip", "abs", 1), ("Fast chip", "abs", 2), ("Slow chip", "bow", 1)]
    mixed = cost_table("rush2015", [on(*run) for run in runs])
    assert [row(mixed, name)["Hardware"] for name in ("abs", "bow")] == ["A, B", "B"]
    assert "(A) Fast chip; (B) Slow chip." in mixed.notes[-1]


def test_text_stays_text_in_every_form():
    odd = "=1+1 <b>|*x*\n\\input{a} 5% & $y_1$"
    cells = {odd: odd, "b": Interval(-1, -2, 0.5), "c": Strong(odd)}
    table = Table(odd, list(cells), [cells], [odd])

    assert "<b>" not in table._repr_html_()
    assert table._repr_html_().partition("sumbook-cite")[0].count("&lt;b&gt;") == 5
    assert "<b>" not in Sentence(odd)._repr_html_()

    header, line = csv.reader(io.StringIO(table.csv()))
    assert header[:4] == [f"'{odd}", "b", "b low", "b high"]
    assert line[:4] == [f"'{odd}", "-1", "-2", "0.5"]

    grid = [line for line in table.markdown().splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in grid] == [4, 4, 4]
    assert r"\<b\>\|\*x\*" in grid[2]

    assert r"\textbackslash{}input\{a\} 5\% \& \$y\_1\$" in table.latex()
    assert r"\input" not in table.latex()


def test_a_table_says_which_way_is_better_and_folds_the_rows_not_asked_for(make_record):
    scores = {"rouge1": 25, "perplexity": 50, "copy_rate": 60}
    records = [make_record(variant, scores, corpus="mine") for variant in ("abs", "bow", "conv")]
    table = results_table("rush2015", records, metrics=list(scores), show=["conv"])
    assert table.headings[2:] == ["ROUGE-1 ↑", "Perplexity ↓", "Copied %"]
    page = BeautifulSoup(table._repr_html_(), "html.parser")
    names = [row.td.get_text("/") for row in page.select("tbody tr")]
    assert names == ["Convolutional encoder/conv", "Bag of words/bow", "Attention/abs"]
    assert len(page.select("details tbody tr")) == 2 and "Bag of words (bow)" in table.markdown()
