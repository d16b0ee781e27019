import pytest

from sumbook.results.checks import Term, parse
from sumbook.results.paper import Claim, chapters, load_paper, parse_paper
from sumbook.results.verdicts import judge, still_improving, verdicts

RUSH = load_paper("rush2015")


def verdict(records, *checks, paper=RUSH, corpus="gigaword-35k"):
    return judge(paper, Claim(number=1, text="", checks=checks), records, "cpu", corpus)


def test_arithmetic_follows_the_text():
    (check,) = parse("-1 < (a.test.x - b.test['y-1']) / a.test.x * 2 < 1")
    values = {Term("a", "test", "x"): 8, Term("b", "test", "y-1"): 6}
    assert [side.evaluate(values) for side in check.sides] == [-1, 0.5, 1]
    assert check.terms == list(values)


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
        "a.test.x - a.duc2004.x > 0",
        "a.test.x > b.test.x",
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
        ("abs.test.rouge1 - bow.test.rouge1 > 2", "reversed"),
        ("abs.test.rouge1 - bow.test.rouge1 < 0", "reversed"),
        ("-1 < abs.test.rouge1 - bow.test.rouge1 < 1", "held"),
        ("-1 < abs.test.rouge1 - bow.test.rouge1 < 0.1", "reversed"),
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


def test_every_part_of_a_claim_must_hold(make_record):
    records = [make_record()]
    held, unsure, wrong = (f"abs.test.rouge1 > {n}" for n in (20, 25, 30))
    missing = "abs_greedy.duc2004.rouge1 > 0"
    assert verdict(records, held, held).status == "held"
    assert verdict(records, held, unsure).status == "inconclusive"
    assert verdict(records, held, unsure, missing, wrong).status == "reversed"
    partial = verdict(records, held, missing)
    assert partial.status == "not tested"
    assert "1 held" in partial.reason and "abs, beam=1 tested on duc2004" in partial.reason


def test_a_curve_that_still_falls_makes_it_inconclusive(make_record, make_run, curve):
    falling = curve(5, 4.6, 4.3, 4.1, 4.0)
    records = [make_record("abs", {"rouge1": 30}), make_record("bow", curve=falling)]
    found = verdict(records, "abs.test.rouge1 - bow.test.rouge1 > 0")
    assert (found.status, found.reason) == (
        "inconclusive",
        "Still improving when training ended: bow.",
    )
    assert not still_improving(make_run(curve=curve(5, 4.1, 4.05, 4.01, 4.0)))
    assert not still_improving(make_run(curve=curve(5, 4.0, 4.5, 4.6, 4.2)))
    assert not still_improving(make_run(kind="baseline", curve=[]))
    assert still_improving(make_run(curve=curve(4)))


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
    assert found.outcomes[0].found[0].score == pytest.approx(1, abs=1e-3)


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
    (found,) = (v for v in verdicts(load_paper("nallapati2016"), records) if v.claim.number == 4)
    assert (found.status, found.corpus) == ("held", "reuters21578")
    assert [round(outcome.found[0].score) for outcome in found.outcomes] == [3, 2]


def test_perplexities_need_one_vocabulary(make_record):
    check = "nnlm.valid.perplexity - abs.valid.perplexity > 0"
    nnlm = make_record("nnlm", valid={"perplexity": 140}, protocol="perplexity", vocabulary="a")
    same, other = (make_record(valid={"perplexity": 30}, vocabulary=name) for name in "ab")
    assert verdict([nnlm, same], check).status == "held"
    assert "different vocabularies" in verdict([nnlm, other], check).reason


def test_a_published_figure_counts_only_on_its_own_rows(make_record):
    check = "abs.duc2004.rouge1 > paper['TOPIARY'].duc2004.rouge1"  # 25.12
    for score, rows, status in [(27, None, "held"), (23, None, "reversed"), (27, 50, "not tested")]:
        record = make_record(test={"rouge1": score}, on="duc2004", rows=rows)
        assert verdict([record], check).status == status


def test_gains_on_two_test_sets_compare_by_their_intervals(make_record):
    check = "abs.duc2004.rouge1 - bow.duc2004.rouge1 < abs.test.rouge1 - bow.test.rouge1"
    records = [
        make_record("bow"),
        make_record("bow", on="duc2004"),
        make_record(test={"rouge1": 29}),
    ]
    for score, status in [(26, "held"), (29, "inconclusive"), (32, "reversed")]:
        duc = make_record(test={"rouge1": score}, on="duc2004")
        assert verdict([*records, duc], check).status == status


def test_a_timing_needs_seeds_and_one_machine(make_record, make_run):
    check = "bow.run.seconds_per_example / abs.run.seconds_per_example > 2.5"
    times = [("bow", 1, 300), ("abs", 1, 100), ("bow", 2, 301), ("abs", 2, 101)]
    records = [make_record(name, rows=5, seed=n, train_seconds=time) for name, n, time in times]
    assert verdict(records[:2], check).status == "inconclusive"
    assert verdict(records, check).status == "held"
    elsewhere = make_run().provenance.model_copy(update={"hardware": "another"})
    slow = make_record(rows=5, seed=3, train_seconds=900, provenance=elsewhere)
    assert "different hardware" in verdict([records[0], records[2], slow], check).reason
    found = verdict([*records, slow], check)
    assert (found.status, found.seeds) == ("held", 2)


def test_a_timing_uses_the_machine_with_most_seeds_of_both(make_record, make_run):
    check = "bow.run.seconds_per_example / abs.run.seconds_per_example > 2.5"
    times = [("bow", 1, 100, "a"), ("bow", 2, 600, "b"), ("bow", 3, 600, "b")]
    times += [("abs", 1, 100, "a"), ("abs", 2, 200, "b"), ("abs", 3, 200, "b")]
    on = {name: make_run().provenance.model_copy(update={"hardware": name}) for name in "ab"}
    records = [
        make_record(name, rows=5, seed=seed, train_seconds=time, provenance=on[machine])
        for name, seed, time, machine in times
    ]
    (outcome,) = verdict(records, check).outcomes
    assert outcome.found[0].score == pytest.approx(3)


def test_each_scale_has_its_own_verdict_and_smoke_has_none(make_record):
    scores = {"smoke": 30, "cpu": 20, "gpu": 30}
    records = [make_record("abs", {"rouge1": n}, scale=scale) for scale, n in scores.items()]
    records += [make_record("bow", scale=scale) for scale in scores]
    second = [(v.scale, v.status) for v in verdicts(RUSH, records) if v.claim.number == 2]
    assert second == [("cpu", "reversed"), ("gpu", "held")]
    assert {v.status for v in verdicts(RUSH, records, "smoke")} == {"not tested", "illustrated"}


@pytest.mark.parametrize("chapter", chapters())
def test_with_no_records_every_claim_says_what_it_needs(chapter):
    found = verdicts(load_paper(chapter), [])
    assert [v.claim.number for v in found] == list(range(1, len(load_paper(chapter).claims) + 1))
    assert all(v.reason.startswith("See " if v.claim.illustrated_by else "Needs ") for v in found)


def test_rush_s_claims_hold_on_rush_s_own_figures(make_record):
    def rouge(*scores):
        return dict(zip(["rouge1", "rouge2", "rougeL", "copy_rate"], scores))

    perplexities = {"kneser-ney": 183.2, "nnlm": 145.9, "conv": 35.9}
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
    assert [v.status for v in verdicts(RUSH, records)] == ["held"] * 7 + ["illustrated"]


def test_a_slip_in_a_paper_s_file_is_caught_on_loading():
    text = """
        name = "A"
        citation = "a"
        headline = { systems = ["a"], metrics = ["x"] }
        judged_on = ["c"]
        corpora = {}
        systems = { a = { variant = "a" } }
        claims = [{ number = 1, text = "", checks = ["a.test.x > 0"] }]
    """
    assert parse_paper("a", text).systems["a"].chapter == "a"
    with pytest.raises(ValueError, match="not among the systems"):
        parse_paper("a", text.replace("a.test", "b.test"))
