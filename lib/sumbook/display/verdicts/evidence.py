"""A verdict's evidence, in words and as the rows of a forest plot."""

import math
from collections import Counter
from collections.abc import Sequence

from sumbook.display.names import first_author, metric_label, readable
from sumbook.display.tables.cells import ForestRow
from sumbook.experiments.replication import Replication
from sumbook.experiments.replication.checks import Term
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.experiments.verdicts.claims import FIRST_SEEDS, Retest, Verdict
from sumbook.experiments.verdicts.outcomes import Outcome, Status
from sumbook.scoring.statistics import Interval

TELLING = ("opposite", "not found", "smaller", "larger", "inconclusive", "held")  # most first
OUT_OF_REACH = 1000  # times the present seeds or rows


def summary(paper: Replication, verdict: Verdict) -> str:
    """Why the claim has its label."""
    parts = verdict.outcomes
    sentences = [verdict.reason, *dict.fromkeys(part.obstacle for part in parts)]
    if verdict.missing:
        sentences.append(f"Needs {'; '.join(verdict.missing)}.")
    if shown := telling(verdict):
        if len(parts) > 1:
            sentences.append(_tally(parts))
        sentences += [sentence(paper, part) for part in shown]
    sentences += [_retested(paper, verdict, retest) for retest in verdict.retests]
    if verdict.on_first_seeds not in (None, verdict.status):
        sentences.append(f"On the first {FIRST_SEEDS} seeds: {verdict.on_first_seeds}.")
    if verdict.on_new_seeds:
        sentences.append(_retested(paper, verdict, verdict.on_new_seeds))
    return " ".join(filter(None, sentences))


def telling(verdict: Verdict) -> list[Outcome]:
    """The comparisons that best explain the verdict. It has none, unless they decided it."""
    parts = verdict.outcomes
    if verdict.status in ("not tested", "not testable here") or not parts:
        return []
    return [_most_telling(parts, verdict.status)]


def _most_telling(parts: Sequence[Outcome], status: Status) -> Outcome:
    open_ones = (part for part in parts if part.finding == status == "inconclusive")
    return next(open_ones, min(parts, key=lambda part: TELLING.index(part.finding)))


def plotted(paper: Replication, outcome: Outcome) -> ForestRow:
    assert outcome.effect
    check, metric = outcome.check, outcome.check.effect.terms[0].metric
    return ForestRow(
        comparison(paper, outcome),
        outcome.effect.interval,
        outcome.theirs.value if outcome.theirs else None,
        check.effect.null,
        (check.low, check.high),
        unit=f"{'points' if _is_in_points(outcome) else metric} from {check.effect.null}",
        digits=3 if metric.endswith("loss") else 2,
    )


def _is_in_points(outcome: Outcome) -> bool:
    term, system = next(iter((outcome.chosen or {}).items()))
    return system.measures(term.split, term.metric)[0].is_percentage


def sentence(paper: Replication, outcome: Outcome) -> str:
    """One comparison: our effect, the paper's, and the finding."""
    name = comparison(paper, outcome)
    text = f"{name[0].upper()}{name[1:]}: "
    text += (
        f"we find {_effect(outcome, outcome.effect.interval)}" if outcome.effect else "not measured"
    )
    if outcome.theirs:
        text += f", against the paper's {_number(outcome, outcome.theirs.value)}"
    if asked := claimed(outcome):
        text += f", where the claim needs {asked}"
    if not outcome.effect:
        return f"{text}."
    return f"{text}. {finding(outcome).capitalize()}. {to_settle(outcome)}".strip()


def finding(outcome: Outcome) -> str:
    if outcome.finding in ("smaller", "larger"):
        return f"same sign but {outcome.finding}"
    is_outside = outcome.finding == "opposite" and not outcome.sign
    return "outside the claimed range" if is_outside else outcome.finding


def comparison(paper: Replication, outcome: Outcome) -> str:
    """Such as "Attention − Bag of words, ROUGE-1". What all the terms share is said once."""
    effect = outcome.check.effect

    def words(term: Term) -> list[str]:
        system = f"published {term.system}" if term.published else _system(paper, term)
        metric = metric_label(paper, term.metric)
        metric = metric[0].lower() + metric[1:] if metric[1:2].islower() else metric
        return [system, metric, _place(term)]

    if len(effect.terms) == 4 and effect.written(lambda _: "x") == "(x − x) − (x − x)":
        a, b, c, d = map(words, effect.terms)
        if [b, c, d] == [[b[0], *a[1:]], [*a[:2], c[2]], [b[0], a[1], c[2]]]:  # one gap, two places
            return f"{a[0]} − {b[0]}, {a[1]}: the gap {a[2]} less that {c[2]}"

    shared = [len(set(each)) == 1 for each in zip(*map(words, effect.terms))]
    if len(effect.terms) == 1:
        shared[0] = False

    def named(term: Term, same: bool) -> str:
        return " ".join(w for w, is_shared in zip(words(term), shared) if w and is_shared == same)

    return f"{effect.written(lambda t: named(t, False))}, {named(effect.terms[0], True)}"


def claimed(outcome: Outcome) -> str:
    """The range that the claim asks for, unless it asks for a sign alone."""
    check = outcome.check
    limits = {"above": check.low, "below": check.high}
    limits = {side: value for side, value in limits.items() if math.isfinite(value)}
    if list(limits.values()) == [check.effect.null]:
        return ""
    return " and ".join(f"{side} {value:g}".replace("-", "−") for side, value in limits.items())


def to_settle(outcome: Outcome) -> str:
    """How many seeds or test rows would decide an inconclusive comparison."""
    if outcome.finding != "inconclusive" or not outcome.effect or not outcome.chosen:
        return ""
    if not outcome.effect.reach:  # no row differs: nothing can narrow
        return ""
    trained = [len(s.records) for s in outcome.systems if s.run.kind == "neural"]
    splits = [(s.records[0].splits, term.split) for term, s in outcome.chosen.items()]
    rows = [scored[split].test_set.rows for scored, split in splits if split in scored]
    more_seeds, more_rows = outcome.effect.needed(outcome.reach_to_settle)
    end = "would settle it" + ("." if outcome.expected else ", if our estimate stands.")
    ways = []
    if trained and 0 < more_seeds < OUT_OF_REACH:
        ways.append(f"{_about(more_seeds * min(trained))} seeds")
    if rows and more_rows < OUT_OF_REACH:
        ways.append(f"{_about(more_rows * min(rows))} rows")
    if ways:
        return f"About {' or '.join(ways)} {end}"
    reach, now = outcome.reach_to_settle, outcome.effect.reach
    if reach and (both := (now / reach) ** 2) < OUT_OF_REACH:
        return f"About {_about(both)} times both the seeds and the rows {end}"
    return "It is too close to its limit for any practical number of seeds or rows to settle."


def _system(paper: Replication, term: Term) -> str:
    """Its name, with any settings and another chapter's author in brackets."""
    selector = paper.selector(term.system)
    name, *details = readable(selector).split(", ")
    if selector.chapter != paper.chapter:
        details.insert(0, first_author(selector.chapter))
    return f"{name} ({', '.join(details)})" if details else name


def _retested(paper: Replication, verdict: Verdict, retest: Retest) -> str:
    repeated, total = len(retest.outcomes), len(verdict.outcomes)
    share = f", for {repeated} of the {total} comparisons" if repeated < total else ""
    text = f"{retest.condition[0].upper()}{retest.condition[1:]}{share}: {retest.status}"
    seeds = (len(s.records) for o in retest.outcomes for s in o.systems if s.run.kind == "neural")
    text += ", with one seed." if min(seeds, default=0) == 1 else "."
    if retest.differs:
        pairs = zip(retest.outcomes, retest.before)
        changed = [new for new, old in pairs if new.finding != old.finding]
        text += f" {sentence(paper, _most_telling(changed or retest.outcomes, retest.status))}"
    if retest.moves:
        move, outcome = min(zip(retest.moves, retest.outcomes), key=lambda pair: pair[0].p())
        verb = "moves" if move.p() < 0.05 else "does not clearly move"
        name = comparison(paper, outcome)
        text += f" The difference {verb}: {name} by {_effect(outcome, move.interval)}."
    return text


def _tally(parts: Sequence[Outcome]) -> str:
    ordered = sorted(parts, key=lambda part: -TELLING.index(part.finding))
    counts = Counter(map(finding, ordered))
    if len(counts) == 1:
        every = "Both" if len(parts) == 2 else f"All {len(parts)}"
        return f"{every} comparisons: {finding(parts[0])}."
    return f"Of {len(parts)} comparisons: {', '.join(f'{n} {name}' for name, n in counts.items())}."


def _place(term: Term) -> str:
    if term.other_corpus:
        known = paper_test_sets().get(term.other_corpus)
        return f"on {known.label if known else term.other_corpus}"
    return {"valid": "on the validation rows", "test": "on the test rows", "run": ""}[term.where]


def _effect(outcome: Outcome, found: Interval) -> str:
    score, low, high = (_number(outcome, x) for x in (found.score, found.low, found.high))
    return f"{score} ({low} to {high})"


def _number(outcome: Outcome, value: float) -> str:
    in_nats = outcome.check.effect.terms[0].metric.endswith("loss")
    return f"{value:.{3 if in_nats else 2}f}".replace("-", "−")


def _about(count: float) -> str:
    """Rounded up to two digits."""
    unit = 10 ** max(math.floor(math.log10(max(count, 1))) - 1, 0)
    return f"{math.ceil(count / unit) * unit:,}"
