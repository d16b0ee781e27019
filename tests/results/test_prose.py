import nbformat
import pytest

from sumbook.errors import UserError
from sumbook.experiments.verdicts import guards
from sumbook.experiments.verdicts.prose import Facts
from sumbook.paths import BOOK, RESULTS


def fill(chapter, template, records):
    return Facts(chapter, records).say(template)


def objection(chapter, statement, records):
    return guards.objection(Facts(chapter, records), statement)


@pytest.fixture
def records(make_record):
    return [
        make_record("abs", {"rouge1": 25}),
        make_record("abs", {"rouge1": 26}, seed=2),
        make_record("bow", {"rouge1": 18}),
        make_record("my-idea", {"rouge1": 20}),
    ]


def test_numbers_and_verdicts_are_filled_in(records):
    template = "{abs.test.rouge1}, {my_idea.test.rouge1 - abs.test.rouge1:+.1f}, {claim 3}."
    assert fill("rush2015", template, records) == "25.50, −5.5, not tested."


def test_a_sentence_about_a_missing_run_gives_the_command(records):
    text = fill("rush2015", "It scores {conv.test.rouge1}.", records)
    assert "Not run: conv" in text and "sumbook campaign --chapter rush2015" in text


def test_a_sentence_may_speak_of_another_training_corpus(make_record):
    records = [
        make_record("words-lvt2k", {"rouge1": score}, chapter="nallapati2016", corpus=corpus)
        for corpus, score in {"gigaword-35k": 29, "cnndm-25k": 21}.items()
    ]
    assert fill("nallapati2016", "{lvt.test.rouge1}", records) == "29.00"
    assert fill("nallapati2016/cnndm-25k", "{lvt.test.rouge1}", records) == "21.00"
    assert fill("nallapati2016", "{lvt.test.rouge1 @cnndm-25k:.0f}", records) == "21"
    assert objection("nallapati2016/cnndm-25k", "lvt.test.rouge1 > 25", records)
    absent = fill("nallapati2016/reuters21578", "{lvt.test.rouge1}", records)
    assert "“sumbook campaign --chapter nallapati2016”" in absent
    with pytest.raises(UserError, match="Did you mean 'cnndm-25k'"):
        fill("nallapati2016/cnndm-25", "{lvt.test.rouge1}", records)


def test_a_verdict_in_prose_is_that_of_the_corpus_that_is_named(make_record):
    def run(variant, corpus, perplexity, bleu):
        scores = {"test": {"bleu": bleu}, "valid": {"perplexity": perplexity}}
        return make_record(variant, chapter="lopyrev2015", corpus=corpus, **scores)

    records = [run("simple", "gigaword-35k", 50, 9), run("complex", "gigaword-35k", 60, 7)]
    records += [run("simple", "reuters21578", 60, 7), run("complex", "reuters21578", 50, 9)]
    assert fill("lopyrev2015", "{claim 1}", records) == "held"
    assert fill("lopyrev2015/reuters21578", "{claim 1}", records) == "reversed"
    assert objection("lopyrev2015/reuters21578", "claim 1 held", records)
    assert not objection("lopyrev2015", "claim 1 held", records)
    with pytest.raises(ValueError, match="not judged on cnndm-25k"):
        fill("nallapati2016/cnndm-25k", "{claim 1}", records)


def test_a_timing_never_mixes_hardware(make_record, make_run):
    elsewhere = make_run().provenance.model_copy(update={"hardware": "another"})
    here = [make_record("bow", train_seconds=300), make_record("abs", train_seconds=100)]
    slow = make_record("abs", seed=2, train_seconds=900, provenance=elsewhere)
    ratio = "bow.run.seconds_per_example / abs.run.seconds_per_example"
    assert fill("rush2015", f"{{{ratio}}}", [*here, slow]) == "3.00"
    assert "different hardware" in fill("rush2015", f"{{{ratio}}}", [here[0], slow])
    assert "different hardware" in objection("rush2015", f"{ratio} > 2", [here[0], slow])


def test_a_misspelt_metric_is_not_taken_for_a_missing_run(records):
    with pytest.raises(ValueError, match="no test rogue1"):
        fill("rush2015", "{abs.test.rogue1}", records)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("claim 8 illustrated", None),
        ("claim 3 held", "claim 3 is now not tested"),
        ("7 < abs.test.rouge1 - bow.test.rouge1 < 8", None),
        ("abs.test.rouge1 - bow.test.rouge1 > 8", "the figure is now 7.50"),
        ("abs.duc2004.rouge1 > 0", "abs tested on duc2004 has no record"),
    ],
)
def test_a_statement_is_checked(records, statement, expected):
    assert objection("rush2015", statement, records) == expected


def test_a_misspelt_verdict_is_refused(records):
    with pytest.raises(UserError, match="Did you mean 'held'"):
        objection("rush2015", "claim 2 hold", records)


def test_a_failed_guard_names_its_page_and_its_words(records, tmp_path):
    low, high = (f"rests on rush2015: abs.test.rouge1 > {n}" for n in (20, 30))
    cells = [
        nbformat.v4.new_markdown_cell(f"Not this.\n\nABS wins.\n\n<!-- {low} -->\n<!-- {high} -->"),
        nbformat.v4.new_code_cell(f"x = 1\n# {high}\n# {low}\nsay('It leads.')\n\ny = 2"),
        nbformat.v4.new_markdown_cell("A slip. <!-- Rests on rush2015 claim 2 held -->"),
    ]
    (tmp_path / "book").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "book/page.ipynb")
    (found,) = guards.verify_prose(tmp_path / "book", tmp_path / "runs")
    *wrong, slip = found.problems
    assert found.name == "book/page.ipynb" and slip.startswith("“A slip.”")
    assert wrong == [
        f"“{words}” {high}, but the figure is now 25.50."
        for words in ("ABS wins.", "say('It leads.')")
    ]


@pytest.mark.parametrize(
    ("bow", "elsewhere", "rests_on", "why"),
    [
        (18, False, ["held"], None),
        (18, False, [], "lacks “held @gigaword-35k”"),
        (18, True, ["held"], "lacks “held @highlights”"),
        (18, True, ["held", "reversed @highlights"], "claim 2 is now held"),
        (18, False, ["held", "abs.test.rouge1 > 30"], "the figure is now 25.00"),
        (30, False, ["reversed"], "a figure is now −5.0"),
    ],
)
def test_what_a_claim_says_that_we_found_fails_once_it_is_false(
    make_record, bow, elsewhere, rests_on, why
):
    records = [
        make_record(variant, {"rouge1": score}, corpus=corpus)
        for variant, score in [("abs", 25), ("bow", bow)]
        for corpus in ["gigaword-35k", *["highlights"] * elsewhere]
    ]
    facts, gain = Facts("rush2015", records), "abs.test.rouge1 - bow.test.rouge1"
    written = {"found": f"It leads by {{{gain}}}, not {{{gain} @paper}}.", "rests_on": rests_on}
    claim = facts.paper.claims[1].model_copy(update=written)
    found = list(guards.objections(facts, claim))
    if why:
        assert len(found) == 1 and why in found[0]
    else:
        assert not found and facts.say(claim.found, claim) == "It leads by 7.0, not 6.3."


def test_a_claim_whose_runs_are_gone_fails_and_does_not_stop_the_check(tmp_path):
    found = {f.name: f.problems for f in guards.verify_claims(BOOK, tmp_path)}
    assert len(found) == 5 and all(found.values())
    assert any(
        line.startswith("Claim 2 says “Attention is") and "abs has no record" in line
        for line in found["papers/rush2015.toml"]
    )


def test_the_published_records_give_what_the_pages_state():
    found = [*guards.verify_prose(BOOK, RESULTS), *guards.verify_claims(BOOK, RESULTS)]
    wrong = [f"{page.name}: {problem}" for page in found for problem in page.problems]
    assert found and not wrong, "Rewrite these words:\n" + "\n".join(wrong)
