import math

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy import stats

from sumbook.display.verdicts.cards import Card
from sumbook.display.verdicts.claims import comparisons_table
from sumbook.experiments.records.systems import group
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.replication.checks import Term, parse
from sumbook.experiments.replication.claims import Claim
from sumbook.experiments.verdicts.claims import judge, scored_systems, verdicts
from sumbook.papers import chapters
from sumbook.scoring.signature import TestSet

RUSH = get_replication("rush2015")
GAIN = "abs.test.rouge1 - bow.test.rouge1"
AS_IN_PAPER = {"abs": "abs_plus", "test": "duc2003"}  # by which GAIN is 6.33 in the paper


def verdict(records, *checks, paper=RUSH, corpus="gigaword-35k", **fields):
    claim = Claim(number=1, text="", checks=checks, **fields)
    return judge(paper, claim, scored_systems(records), "cpu", corpus)


def told(found):
    """All the words of its card."""
    return BeautifulSoup(Card(RUSH, [found]).html(), "html.parser").text


def test_arithmetic_follows_the_text():
    (check,) = parse("-1 < (a.test.x - b.test['y-1']) / a.test.x * 2 < 1")
    values = {Term("a", "test", "x"): 8, Term("b", "test", "y-1"): 6}
    assert (check.low, check.effect.evaluate(values), check.high) == (-1, 0.5, 1)
    assert check.effect.terms == list(values)
    (check,) = parse("b.test['y-1'] < a.test.x")
    assert (check.low, check.effect.evaluate(values), check.high) == (0, 2, math.inf)


@pytest.mark.parametrize(
    "text",
    [
        "a.test.x",
        "a.test.x >",
        "a.test.x >= 1",
        "0 < a.test.x > 1",
        "a.x > 1",
        "print(1) > 0",
        "2 > 1",
        "a.valid.x > paper['ABS'].duc2004.x",
    ],
)
def test_a_malformed_or_unsound_check_is_refused(text):
    with pytest.raises(ValueError):
        parse(text)


@pytest.mark.parametrize(
    ("check", "status"),
    [
        ("abs.test.rouge1 - bow.test.rouge1 > 0", "held"),
        ("abs.test.rouge1 - bow.test.rouge1 > 0.29", "inconclusive"),
        ("abs.test.rouge1 - bow.test.rouge1 > 2", "partly held"),
        ("abs.test.rouge1 - bow.test.rouge1 < 0", "reversed"),
        ("-1 < abs.test.rouge1 - bow.test.rouge1 < 1", "held"),
        ("-1 < abs.test.rouge1 - bow.test.rouge1 < 0.1", "reversed"),
        ("0 < abs.test.rouge1 - bow.test.rouge1 < 0.1", "partly held"),
        ("abs.test.rouge1 / abs.test.rouge2 > 2", "held"),
        (
            "(abs.test.rouge1 - bow.test.rouge1) - (abs.test.rouge2 - bow.test.rouge2) > 0",
            "reversed",
        ),
        ("abs.test.rouge1 - conv.test.rouge1 > 0", "not tested"),
        ("abs.test.bleu > 0", "not tested"),
    ],
)
def test_the_interval_decides(make_record, check, status):
    ours = make_record("abs", {"rouge1": 25.3, "rouge2": 11})
    theirs = make_record("bow", {"rouge1": 25, "rouge2": 10})
    assert ours.scores["test"]["rouge1"].low < theirs.scores["test"]["rouge1"].high  # unpaired
    assert verdict([ours, theirs], check).status == status


@pytest.mark.parametrize(
    ("gain", "status"),
    [(6, "held"), (3.5, "held"), (2.5, "partly held"), (0, "not found"), (-1, "reversed")],
)
def test_our_effect_is_set_beside_the_paper_s(make_record, gain, status):
    records = [make_record("abs", {"rouge1": 25 + gain}), make_record("bow")]
    found = verdict(records, f"{GAIN} > 0", in_paper=AS_IN_PAPER)
    assert found.status == status and "The paper: 6.33" in told(found)
    assert found.outcomes[0].theirs.sources == ("Rush et al. 2015, Table 3",)


def test_an_interval_that_holds_both_says_what_would_settle_it(make_record):
    scores = {"abs": [20, 26, 32], "bow": [19, 25, 31]}
    records = [
        make_record(name, {"rouge1": score}, seed=seed)
        for name, each in scores.items()
        for seed, score in enumerate(each, 1)
    ]
    found = verdict(records, f"{GAIN} > 0", in_paper=AS_IN_PAPER)
    # ± 2.78 × 6 × √(2/3) = 13.6 must become 6.33 / 2, and 2.00 × 6 × √(2/30) = 3.1 is within it.
    assert found.status == "inconclusive" and "About 30 seeds would settle it" in told(found)


def test_the_parts_of_a_claim_add_up_to_its_label(make_record):
    scores = {"rouge1": 26, "rouge2": 9, "rougeL": 20.01}
    records = [
        make_record("abs", scores),
        make_record("bow", {"rouge1": 25, "rouge2": 10, "rougeL": 20}),
    ]
    held, wrong, leaning = (f"abs.test.{m} - bow.test.{m} > 0" for m in scores)
    against = "bow.test.rougeL - abs.test.rougeL > 0"
    labels = {
        (held, held): "held",
        (held, leaning): "partly held",
        (held, wrong): "partly held",
        (wrong, against): "reversed",
        (wrong, leaning): "inconclusive",
    }
    assert {checks: verdict(records, *checks).status for checks in labels} == labels
    partial = verdict(records, held, "abs_greedy.duc2004.rouge1 > 0")
    assert partial.status == "not tested" and "abs, beam=1 tested on duc2004" in told(partial)


def test_a_reversal_must_survive_the_number_of_comparisons(make_record):
    records = [make_record("abs"), make_record("bow")]
    interval = verdict(records, f"{GAIN} > 0").outcomes[0].effect.interval
    barely = f"{GAIN} - {1.1 * interval.high} > 0"
    assert verdict(records, barely).status == "reversed"
    assert verdict(records, barely, *[f"{GAIN} - 0.001 > 0"] * 4).status == "inconclusive"


def test_a_curve_that_still_falls_vetoes_nothing(make_record, curve):
    falling = curve(5, 4.6, 4.3, 4.1, 4.0)
    records = [make_record("abs", {"rouge1": 30}), make_record("bow", curve=falling)]
    assert verdict(records, f"{GAIN} > 0").label == "held"


def test_a_claim_about_size_says_why_a_small_corpus_cannot_test_it(make_record):
    size = {"decided_on": ["gigaword"], "because": "It is about size."}
    for corpus, status in {"gigaword-35k": "not testable here", "gigaword": "reversed"}.items():
        records = [make_record(corpus=corpus), make_record("bow", {"rouge1": 27}, corpus=corpus)]
        found = verdict(records, f"{GAIN} > 0", corpus=corpus, **size)
        assert found.status == status and found.outcomes[0].effect.score == pytest.approx(-2, 1e-3)
        assert ("It is about size." in told(found)) == (corpus == "gigaword-35k")


def test_a_claim_with_checks_cannot_be_excused_from_their_verdict(make_record):
    with pytest.raises(ValueError, match="takes one of checks, needs and illustrated_by"):
        verdict([make_record("abs")], f"{GAIN} > 0", needs="a wider model")


def retested(found):
    return {each.condition: each.status for each in found.retests}


@pytest.mark.parametrize(("control", "status"), [(26, "held"), (20, "reversed")])
def test_a_retest_has_its_own_verdict_and_leaves_the_label_alone(make_record, control, status):
    settings = RUSH.systems["control"].recipe
    plain = {name: None if value == "none" else value for name, value in settings.items()}
    records = [make_record("abs", {"rouge1": 27}), make_record("prefix", kind="baseline")]
    records.append(make_record("abs", {"rouge1": control}, overrides=plain))
    found = verdict(records, "abs.test.rouge1 - prefix.test.rouge1 > 0")
    assert found.label == "held" and retested(found) == {"without the small-data changes": status}


def test_twice_the_budget_needs_both_sides_doubled(make_record):
    once, twice = ({"recipe": {"examples": count}} for count in (100, 200))
    records = [make_record("abs", {"rouge1": 27}, **once), make_record("bow", **once)]
    twice["overrides"] = {"examples": 200}
    records.append(make_record("abs", {"rouge1": 27}, **twice))
    assert not verdict(records, f"{GAIN} > 0").retests
    records.append(make_record("bow", **twice))
    assert retested(verdict(records, f"{GAIN} > 0")) == {"at twice the budget": "held"}


def test_a_second_pass_is_twice_the_budget(make_record):
    def trained(variant, score, epochs):
        data = {"train": TestSet("highlights", "train", 50, "cd" * 32)}
        changes = {
            "recipe": {"epochs": epochs},
            "overrides": {"epochs": epochs} if epochs > 1 else {},
        }
        return make_record(variant, {"rouge1": score}, corpus="highlights", data=data, **changes)

    records = [trained("abs", 27, 1), trained("bow", 25, 1)]
    records += [trained("abs", 28, 2), trained("bow", 35, 3)]
    assert verdict(records, f"{GAIN} > 0", corpus="highlights").retests == ()
    found = verdict([*records, trained("bow", 30, 2)], f"{GAIN} > 0", corpus="highlights")
    assert retested(found) == {"at twice the budget": "reversed"}
    assert "Highlights, at twice the budget: −2.00" in told(found)  # 28 against 30
    records += [trained("bow", 25, 2), trained("conv", 20, 1)]
    checks = f"{GAIN} > 0", "abs.test.rouge1 > conv.test.rouge1"
    found = verdict(records, *checks, corpus="highlights")
    assert "at twice the budget: held, from 1 of 2 comparisons" in told(found)


def test_both_arms_answer_to_the_paper_s_effect(make_record):
    for corpus in "gigaword-35k", "highlights":
        scores = {"abs": 25, "abs-plus": 25}
        records = [make_record(v, {"rouge1": n}, corpus=corpus) for v, n in scores.items()]
        records.append(
            make_record("ras-elman", {"rouge1": 26}, corpus=corpus, chapter="chopra2016")
        )
        check = "elman.test.rouge1 - abs.test.rouge1 > 0"
        found = verdict(records, check, paper=get_replication("chopra2016"), corpus=corpus)
        assert found.outcomes[0].theirs.value == pytest.approx(33.78 - 29.55)
        assert found.status == "partly held"


@pytest.mark.parametrize(("same_models", "status"), [(True, "held"), (False, "inconclusive")])
def test_seeds_are_paired_only_within_a_trained_model(make_record, same_models, status):
    records = []
    for seed, score in enumerate([22, 25, 28]):
        weights = str(seed) if same_models else None
        records.append(make_record(test={"rouge1": score + 1}, seed=seed, weights=weights))
        records.append(
            make_record(test={"rouge1": score}, seed=seed, weights=weights, decoding={"beam": 1})
        )
    found = verdict(records, "abs.test.rouge1 - abs_greedy.test.rouge1 > 0")
    assert (found.status, found.seeds) == (status, 3)
    assert found.outcomes[0].effect.score == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("score_end", "seeds"), [(False, 2), (True, 1)])
def test_a_seed_that_is_older_than_a_setting_has_its_default(make_record, score_end, seeds):
    records = [make_record(recipe={}), make_record(seed=2, recipe={"score_end": score_end})]
    assert verdict(records, "abs.test.rouge1 > 0").seeds == seeds


def test_a_doubled_run_may_be_newer_than_a_setting(make_record):
    newer = {"recipe": {"examples": 200, "score_end": False}, "overrides": {"examples": 200}}
    once, twice = group([make_record(recipe={"examples": 100}), make_record(**newer)])
    assert twice.is_twice(once)


def test_seeds_stay_together_when_each_fits_its_own_weights(make_record):
    records = [make_record(seed=n, recipe={"extractive_weights": [n, 0, 0, 0]}) for n in (1, 2)]
    assert verdict(records, "abs.test.rouge1 > 0").seeds == 2


@pytest.mark.parametrize(
    "changes",
    [
        {"overrides": {"hidden": 9}},
        {"decoding": {"beam": 3}},
        {"scale": "gpu"},
        {"corpus": "gigaword"},
        {"chapter": "chopra2016"},
        {"rows": 100},
        {"protocol": "duc"},
    ],
)
def test_a_run_that_differs_never_stands_in(make_record, changes):
    records = [make_record("abs", {"rouge1": 30}, **changes), make_record("bow")]
    assert verdict(records, "abs.test.rouge1 - bow.test.rouge1 > 0").status == "not tested"


def test_systems_are_selected_by_recipe(make_record):
    shared = {"chapter": "nallapati2016", "corpus": "reuters21578"}
    records = [
        make_record("words-lvt2k", {"rouge1": 20}, recipe={"sentences": 1}, **shared),
        make_record("words-lvt2k", {"rouge1": 23}, overrides={"sentences": 2}, **shared),
        make_record("words-lvt2k", {"rouge1": 21}, overrides={"sentences": 5}, **shared),
    ]
    (found,) = (
        v for v in verdicts(get_replication("nallapati2016"), records) if v.claim.number == 4
    )
    assert (found.status, found.corpus) == ("held", "reuters21578")
    assert [round(outcome.effect.score) for outcome in found.outcomes] == [3, 2]


def test_perplexities_need_one_vocabulary(make_record):
    check = "nnlm.valid.loss - abs.valid.loss > 0"
    nnlm = make_record("nnlm", valid={"perplexity": 140}, protocol="perplexity", vocabulary="a")
    same, other = (make_record(valid={"perplexity": 30}, vocabulary=name) for name in "ab")
    (outcome,) = verdict([nnlm, same], check).outcomes
    assert outcome.effect.score == pytest.approx(math.log(140 / 30), abs=1e-4)
    assert outcome.theirs.value == pytest.approx(math.log(145.9 / 27.1))
    assert "different vocabularies" in told(verdict([nnlm, other], check))


def test_a_published_figure_counts_only_on_its_own_rows(make_record):
    check = "abs.duc2004.rouge1 > paper['TOPIARY'].duc2004.rouge1"  # 25.12
    for score, rows, status in [(27, None, "held"), (23, None, "reversed"), (27, 50, "not tested")]:
        record = make_record(test={"rouge1": score}, on="duc2004", rows=rows)
        assert verdict([record], check).status == status


def test_gains_on_two_test_sets_are_subtracted(make_record):
    check = "abs.duc2004.rouge1 - bow.duc2004.rouge1 < abs.test.rouge1 - bow.test.rouge1"
    records = [
        make_record("bow"),
        make_record("bow", on="duc2004"),
        make_record(test={"rouge1": 29}),
    ]
    for score, status in [(26, "held"), (29, "inconclusive"), (32, "reversed")]:
        duc = make_record(test={"rouge1": score}, on="duc2004")
        assert verdict([*records, duc], check).status == status


def test_timings_are_paired_by_seed_and_machine(make_record, make_run):
    check = "bow.run.seconds_per_example / abs.run.seconds_per_example > 2.5"
    times = [("bow", 1, 300, "a"), ("abs", 1, 100, "a"), ("bow", 2, 901, "b"), ("abs", 2, 300, "b")]
    times += [("bow", 3, 100, "a"), ("abs", 3, 900, "b")]
    on = {name: make_run().provenance.model_copy(update={"hardware": name}) for name in "ab"}
    records = [
        make_record(name, rows=5, seed=seed, train_seconds=time, provenance=on[machine])
        for name, seed, time, machine in times
    ]
    found = verdict(records, check)
    assert (found.status, found.seeds) == ("held", 2)
    assert found.outcomes[0].effect.score == pytest.approx(3, abs=0.01)
    assert "second seed" in told(verdict(records[:2], check))
    assert "different hardware" in told(verdict(records[4:], check))


@pytest.mark.parametrize("ratios", [(3.1, 5.9), (3.9, 4.0, 4.2, 3.8)])
def test_a_ratio_has_the_interval_of_a_t_test_on_its_logarithm(make_record, ratios):
    records = [
        make_record(name, rows=5, seed=seed, train_seconds=time)
        for seed, ratio in enumerate(ratios, 1)
        for name, time in [("bow", 100 * ratio), ("abs", 100)]
    ]
    slower, faster = "bow.run.seconds_per_example", "abs.run.seconds_per_example"
    found = verdict(records, f"{slower} / {faster} > 2.5").outcomes[0].effect
    inverse = verdict(records, f"{faster} / {slower} < 0.4").outcomes[0].effect
    by_t_test = stats.ttest_1samp(np.log(ratios), 0).confidence_interval()
    ends = np.log([found.interval.low, found.interval.high])
    assert ends == pytest.approx(list(by_t_test), rel=0.1)  # ours is right to first order
    assert inverse.interval.low == pytest.approx(1 / found.interval.high)
    assert found.p(found.interval.low) == pytest.approx(0.05)


def test_each_scale_has_its_own_verdict_and_smoke_has_none(make_record):
    scores = {"smoke": 30, "cpu": 20, "gpu": 30}
    records = [make_record("abs", {"rouge1": n}, scale=scale) for scale, n in scores.items()]
    records += [make_record("bow", scale=scale) for scale in scores]
    second = [(v.scale, v.status) for v in verdicts(RUSH, records) if v.claim.number == 2]
    assert second == [("cpu", "reversed"), ("gpu", "held")]
    assert {v.status for v in verdicts(RUSH, records, "smoke")} == {"not tested", "illustrated"}


@pytest.mark.parametrize("chapter", chapters())
def test_with_no_records_every_claim_says_what_it_needs(chapter):
    found = verdicts(get_replication(chapter), [])
    assert [v.claim.number for v in found] == list(
        range(1, len(get_replication(chapter).claims) + 1)
    )
    assert all(v.claim.illustrated_by or v.reason.startswith("It needs ") for v in found)


def test_rush_s_claims_hold_on_rush_s_own_figures(make_record):
    def rouge(*scores):
        return dict(zip(["rouge1", "rouge2", "rougeL", "copy_rate"], scores))

    perplexities = {"kneser-ney": 183.2, "nnlm": 145.9}
    records = [make_record(name, valid={"perplexity": p}) for name, p in perplexities.items()]
    records += [
        make_record("bow", rouge(24.55), {"perplexity": 43.6}),
        make_record("abs", rouge(30.88, 12.22, 27.77, 85.4), {"perplexity": 27.1}),
        make_record("abs", rouge(30.88 - 1.81, 12.22 - 2.19), decoding={"beam": 1}),
        make_record("abs", rouge(30.88 - 0.59, 12.22 - 1.35), decoding={"source_only": True}),
        make_record("abs-plus", rouge(31.00, 12.65, 28.34, 91.5)),
        make_record("prefix", rouge(23.14, 8.25, 21.73)),
        make_record("ir", rouge(16.91, 5.55, 15.58)),
        make_record("abs", rouge(26.55, 7.06, 22.05), on="duc2004"),
        make_record("abs-plus", rouge(28.18, 8.49, 23.81), on="duc2004"),
        make_record("prefix", rouge(22.43, 6.49, 19.65), on="duc2004"),
        make_record("ir", rouge(11.06, 1.67, 9.67), on="duc2004"),
    ]
    labels = [v.status for v in verdicts(RUSH, records)]
    assert labels == ["held"] * 6 + ["not testable here", "illustrated", "not tested"]
    rows = comparisons_table("rush2015", records).rows
    encoders = {"bow": 43.6, "conv-wide": 35.9}  # claim 9 is judged on another corpus
    ninth = [
        make_record(v, valid={"perplexity": p}, corpus="gigaword") for v, p in encoders.items()
    ]
    rows += comparisons_table("rush2015", ninth).rows
    assert len(rows) == 33 and rows[-1]["Claim"] == "9"
    assert {row["Finding"] for row in rows} == {"held"}
    assert [row["Ours"].score for row in rows] == pytest.approx(
        [float(row["Paper"]) for row in rows], abs=0.006
    )


def test_a_slip_in_a_paper_s_file_is_caught_on_loading():
    text = """
        name = "A"
        citation = "a"
        headline = "a"
        scales = {}
        variants = { a = {} }
        default_corpora = {}
        main_systems = ["a"]
        main_metrics = ["x"]
        judged_on = ["c"]
        corpora = {}
        systems = { a = { variant = "a" } }
        claims = [{ number = 1, text = "", checks = ["a.test.x > 0"] }]
    """
    assert Replication.parse("a", text).systems["a"].chapter == "a"
    with pytest.raises(ValueError, match="not among the systems"):
        Replication.parse("a", text.replace("a.test", "b.test"))


@pytest.mark.parametrize(("examples", "status"), [(500, "inconclusive"), (10, "held")])
def test_one_seed_borrows_the_luck_of_whole_runs_and_not_of_brief_trials(
    make_record, examples, status
):
    def run(variant, score, examples=500, seed=1):
        return make_record(variant, {"rouge1": score}, recipe={"examples": examples}, seed=seed)

    erratic = [run("conv", 5, examples), run("conv", 15, examples, seed=2)]
    assert verdict([run("abs", 26), run("bow", 20), *erratic], f"{GAIN} > 0").status == status
