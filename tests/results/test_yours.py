"""A reader's runs beside the book's, and a first run at a larger scale."""

import pytest
from bs4 import BeautifulSoup

from sumbook.display import yours
from sumbook.display.citing import citation
from sumbook.display.pages.comparison import leaderboard
from sumbook.display.pages.index import AllClaims
from sumbook.display.pages.primer import main_finding
from sumbook.display.tables.costs import cost_table
from sumbook.display.tables.headline import headline_table, summary_table
from sumbook.display.tables.scores import results_table
from sumbook.display.verdicts import claims_table, say
from sumbook.experiments.records.record import marked

SMALL = {"train_rows": 4400, "examples": 12_000}


def rouge(score):
    return {"rouge1": score, "rouge2": score / 2, "rougeL": score - 1}


@pytest.fixture
def book(make_record, monkeypatch):
    valid = {"valid": {"perplexity": 50}, "vocabulary": "the book's"}
    records = [make_record("abs", rouge(24 + seed), seed=seed, **valid) for seed in (1, 2, 3)]
    records.append(make_record("bow", rouge(18), **valid))
    monkeypatch.setattr(yours, "load_records", lambda: records)
    return records


def test_the_reader_s_score_comes_first_and_the_book_s_is_labelled(book, make_record):
    table = yours.your_scores("rush2015", [make_record("abs", rouge(16), overrides=SMALL)])
    mine, books = table.rows
    assert mine["System"].readable.startswith("Yours: Attention") and mine["ROUGE-1"].score == 16
    assert books["System"].readable == "The book's: Attention"
    assert books["ROUGE-1"].score == pytest.approx(26) and str(books["Paper R-1"]) == "29.55"


def test_differences_are_paired_only_on_the_same_rows(book, make_record):
    mine = [make_record("mine:build", rouge(30), scale="gpu"), make_record(corpus="tickets")]
    first = yours.your_differences("rush2015", mine).rows[0]
    assert first["Difference"].score == pytest.approx(4)
    assert "The book's: Attention, at scale cpu" in first["Comparison"].readable
    assert "nothing to pair" in yours.your_differences("rush2015", mine[1:])


def test_claims_are_judged_on_the_reader_s_runs_alone(book, make_record):
    mine = [make_record(v, rouge(s), overrides=SMALL) for v, s in [("abs", 10), ("bow", 20)]]
    table = yours.your_claims("rush2015", mine)
    (row,) = table.rows
    assert (row["Claim"][:2], str(row["Verdict"])) == ("2.", "reversed")
    assert "train_rows=4400" in table.caption
    assert sorted(row["Records"].split()) == sorted(record.id for record in mine)
    assert "judge none" in yours.your_claims("rush2015", mine[:1])
    assert "judge none" in yours.your_claims("rush2015", [mine[0], make_record("bow")])


def test_a_note_on_the_book_s_runs_does_not_pass_for_one_on_the_reader_s(book, make_record):
    runs = [
        make_record(variant, rouge(score), {"perplexity": score}, chapter="chopra2016")
        for variant, score in [("ras-elman", 20), ("ras-lstm", 25)]
    ]
    card = yours.your_claims("chopra2016", runs)._repr_html_()
    assert "Of its own runs the book says: The paper blames" in card
    assert "What we found:" not in card and 'id="claim-' not in card and "Gigaword sample" in card


def test_no_run_is_left_out(book, make_record):
    mine = [
        make_record("abs", rouge(11), overrides=SMALL),
        make_record("abs", rouge(12)),
        make_record("abs", rouge(12)),  # the same seed again
        make_record("<b>:build", rouge(13), corpus="tickets"),
        make_record("abs", rouge(14), scale="smoke"),
        make_record("abs", rouge(15), on="duc2004"),
        make_record("abs", rouge(16), protocol="headlines", overrides={"hidden": 3}),
        make_record("abs", {}, {"perplexity": 17}, overrides={"hidden": 4}),
        make_record("ras-elman", rouge(19), chapter="chopra2016", scale="gpu"),
    ]
    page = BeautifulSoup(yours.your_results(mine)._repr_html_(), "html.parser")
    rows = " ".join(row.text for row in page.select("tr") if row.text.startswith("Yours"))
    assert all(f"{score}.00" in rows for score in (11, 12, 13, 14, 15, 16, 17, 19))
    assert all(record.id in page.text for record in mine) and not page.select("b")


def test_a_reader_s_runs_add_to_a_chapter_s_table_and_change_nothing_in_it(book, make_record):
    mine = [
        make_record(
            "abs", rouge(5 * n), {"perplexity": 90}, overrides=SMALL, vocabulary="mine", seed=n
        )
        for n in (1, 3)
    ]
    for options in ({}, {"split": "valid", "metrics": ["perplexity"]}):
        before = results_table("rush2015", book, **options)
        after = results_table("rush2015", book + marked(mine), **options)
        rows = [row for part in after.parts for row in part.rows]
        assert [row for row in rows if "(yours)" not in row["System"]] == before.rows
        assert len(rows) == len(before.rows) + 1


@pytest.mark.parametrize("corpus", ["gigaword-35k", "gigaword"])
@pytest.mark.parametrize("variant", ["abs", "conv"])
def test_one_gpu_run_adds_to_the_pages_and_takes_nothing_away(book, make_record, variant, corpus):
    run = make_record(variant, rouge(37), scale="gpu", corpus=corpus)
    adding = [results_table, cost_table, citation]
    keeping = [claims_table]
    keeping.append(lambda chapter, records: say(chapter, "{claim 2} {abs.test.rouge1}", records))
    keeping += [
        lambda _, r, f=f: f(r) for f in (headline_table, leaderboard, main_finding, AllClaims)
    ]
    for show in adding + keeping:
        before, after = (str(show("rush2015", records)) for records in (book, [*book, run]))
        lost = set(before.splitlines()) - set(after.splitlines())
        if show is claims_table:  # its caption names the corpora, and a claim may now have a run
            lost = {line for line in lost if line.startswith("|") and "not tested" not in line}
        assert not lost
    assert all(run.id in show("rush2015", [*book, run])._repr_html_() for show in adding)
    kept = summary_table([*book, run]).rows
    assert all(row in kept for row in summary_table(book).rows)
