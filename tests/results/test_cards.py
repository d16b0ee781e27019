"""A claim's card, read as a stranger reads it: with its fold shut."""

import math
import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from sumbook.display.verdicts import claims_table
from sumbook.display.verdicts.forest import axis
from sumbook.display.verdicts.words import corpus_name
from sumbook.experiments.replication import all_replications
from sumbook.paths import BOOK

AGREES = {  # with a verdict, given the words beside its rows in the plot
    "held": lambda rows: rows == {"held"},
    "partly held": lambda rows: (
        rows != {"held"} and rows & {"held", "clearly smaller", "clearly larger"}
    ),
    "not found": lambda rows: rows == {"not found"},
    "reversed": lambda rows: "held" not in rows and rows & {"reversed", "against the claim"},
    "inconclusive": lambda rows: "inconclusive" in rows and "held" not in rows,
}


def shut(html):
    page = BeautifulSoup(html, "html.parser")
    for fold in page.select("details"):
        fold.decompose()
    return page


def rows_of(page, corpus):
    found = page.select(".sumbook-plot b")
    return [word.text for word in found if word.parent.text.startswith(f"{corpus}:")]


@pytest.fixture(
    scope="module", params=[p for p in all_replications() if p.claims], ids=lambda p: p.chapter
)
def published(request):
    table = claims_table(request.param.chapter)
    return request.param, table, shut(table._repr_html_())


def test_each_claim_has_one_card_with_its_address_and_its_sentence(published):
    paper, _, page = published
    cards = page.select(".sumbook-claim")
    assert [card["id"] for card in cards] == [f"claim-{claim.number}" for claim in paper.claims]
    for card, claim in zip(cards, paper.claims):
        assert claim.text in card.text and "What we found:" in card.text
        assert "Not run" not in card.text and "{" not in card.text


def test_no_setting_formula_or_record_stands_outside_a_fold(published):
    paper, _, page = published
    text = page.get_text(" ")
    assert not re.findall(r"\w+[_=]\w+|\.test\.|\b[0-9a-f]{12}\b", text)
    assert not [name for name in (*paper.corpora, *paper.variants) if "-" in name and name in text]


def test_each_published_label_agrees_with_its_plot(published):
    paper, table, page = published
    for card, shown in zip(table.cards, page.select(".sumbook-claim")):
        for verdict in card.verdicts:
            rows = set(rows_of(shown, corpus_name(paper, verdict)))
            assert AGREES[verdict.status](rows) if verdict.is_measured else not rows


def test_a_plot_gives_its_limit_and_names_a_papers_figure_that_is_in_another_measure():
    def shown(chapter, number):
        return shut(claims_table(chapter, numbers=[number])._repr_html_()).get_text(" ")

    assert "Our test of the claim: below 1.5" in shown("denil2014", 1)
    assert "Our test of the claim: above −1" in shown("chopra2016", 8)
    assert re.search(r"The paper, in ROUGE-1 recall\S*: 7.74", shown("rush2015", 5))


def test_an_illustrated_claim_links_to_a_section_of_its_chapter(published):
    paper, _, page = published
    cells = nbformat.read(BOOK / "chapters" / f"{paper.chapter}.ipynb", 4).cells
    headings = re.findall(r"^#+ (.+)", "\n".join(cell.source for cell in cells), re.MULTILINE)
    for claim in (claim for claim in paper.claims if claim.illustrated_by):
        link = page.select_one(f"#claim-{claim.number} a")
        assert link.text in headings and link["href"].startswith("#")


def test_other_runs_get_a_card_without_the_book_s_sentence(make_record):
    records = [make_record("abs", {"rouge1": 30}), make_record("bow")]
    table = claims_table("rush2015", records, numbers=[2, 3])
    judged, waiting = (c.text for c in shut(table._repr_html_()).select(".sumbook-claim"))
    assert "What we found" not in judged + waiting and "a convenience sample" in table.caption
    for part in ("Gigaword sample", "one run of each", "Held", "5.00 (4.", "The paper: 6.33"):
        assert part in judged
    assert "Not tested" in waiting and "needs runs" in waiting and "beam=1" not in waiting
    assert "beam=1" in table._repr_html_()


def test_a_verdict_that_flips_on_another_corpus_shows_the_comparison_that_flipped(make_record):
    scores = [("abs", 30, 20, "gigaword-35k"), ("greedy", 25, 15, "gigaword-35k")]
    scores += [("abs", 30, 15, "highlights"), ("greedy", 30.01, 20, "highlights")]
    records = [
        make_record(
            "abs", {"rouge1": a, "rouge2": b}, corpus=on, decoding={"beam": 1} if v != "abs" else {}
        )
        for v, a, b, on in scores
    ]
    page = shut(claims_table("rush2015", records, numbers=[3])._repr_html_())
    assert len(page.select(".sumbook-claim")) == 1
    assert rows_of(page, "Gigaword sample") == ["held", "held"]
    assert rows_of(page, "Highlights") == ["not found", "reversed"]
    assert "ROUGE-2" in page.select(".sumbook-plot")[1].text
    alone = shut(claims_table("rush2015", records[:2], numbers=[3])._repr_html_())
    assert len(alone.select(".sumbook-plot")) == 1


def test_a_plot_places_ours_the_paper_s_and_the_claim_on_one_axis(make_record):
    records = [make_record("abs", {"rouge1": 30}), make_record("bow")]
    plot = shut(claims_table("rush2015", records, numbers=[2])._repr_html_())
    marks = plot.line["x1"], plot.rect["x"], plot.circle["cx"], plot.svg.svg["x"]
    zero, *others = (float(mark[:-1]) for mark in marks)
    unit = (others[0] - zero) / 2
    assert [(place - zero) / unit for place in others] == pytest.approx([2, 5, 6.33], abs=0.05)
    for tick in plot.select("text"):
        assert float(tick["x"][:-1]) == pytest.approx(zero + unit * float(tick.text), abs=0.5)


def test_a_ratio_s_axis_is_logarithmic():
    place, ticks = axis([0.09, 1, 2.5, 231], logarithmic=True)
    assert ticks == [0.1, 1, 10, 100]
    assert place(1) - place(0.1) == pytest.approx(place(100) - place(10), abs=0.2)
    assert (place(-math.inf), place(math.inf)) == (0, 100)
    page = shut(claims_table("nallapati2016", numbers=[10])._repr_html_())
    assert {"1", "10"} <= {tick.text for tick in page.select("text")}
