"""From records to a verdict on each claim, for one scale and one training corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sumbook.choices import SCALES
from sumbook.errors import choose
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, group, select
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.replication.claims import Claim, Selector
from sumbook.experiments.verdicts.outcomes import (
    Find,
    Outcome,
    Status,
    our_effect,
    outcomes,
    status_of,
)
from sumbook.scoring.effects import Effect

FIRST_SEEDS = 3  # the results of these were known when the method was chosen
ANSWERS = {"held": "yes", "partly held": "in part", "reversed": "no"}  # to a question of our own


@dataclass(frozen=True)
class Retest:
    """Those comparisons of a claim that other runs can repeat."""

    condition: str  # completes "held ...", as in "without the small-data changes"
    outcomes: tuple[Outcome, ...]
    before: tuple[Outcome, ...]  # the same comparisons, in the verdict itself
    moves: tuple[Effect, ...] = ()  # for twice the budget: how far each effect moved

    @property
    def status(self) -> Status:
        return status_of(self.outcomes)

    @property
    def differs(self) -> bool:
        return self.status != status_of(self.before)


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    status: Status
    scale: str | None  # None if no run bears on the claim
    corpus: str
    outcomes: tuple[Outcome, ...] = ()
    reason: str = ""  # where no comparison gives the status
    retests: tuple[Retest, ...] = ()
    on_new_seeds: Retest | None = None
    on_first_seeds: Status | None = None  # the status before there were new ones

    @property
    def systems(self) -> list[System]:
        return [system for outcome in self.outcomes for system in outcome.systems]

    @property
    def seeds(self) -> int | None:
        """The fewest seeds of any trained model that the verdict rests on."""
        return min((len(s.records) for s in self.systems if s.run.kind == "neural"), default=None)

    @property
    def missing(self) -> list[str]:
        return list(dict.fromkeys(run for outcome in self.outcomes for run in outcome.missing))

    @property
    def label(self) -> str:
        """The status, with any condition under which it is another."""
        words = ANSWERS if self.claim.own_question else {}
        conditions: dict[str, list[str]] = defaultdict(list)
        for retest in (*self.retests, self.on_new_seeds):
            if retest and retest.differs:
                conditions[words.get(retest.status, retest.status)].append(retest.condition)
        own = words.get(self.status, self.status)
        others = [f"{status} {' and '.join(where)}" for status, where in conditions.items()]
        return f"{own}, but {', and '.join(others)}" if others else own


def verdicts(
    paper: Replication,
    records: Iterable[Record],
    scale: str | None = None,
    corpus: str | None = None,
) -> list[Verdict]:
    """A verdict for each claim at each scale and corpus that has runs for it, or else just one.

    A corpus that the paper's file does not list, a reader's own, is judged only when named.
    """
    systems = scored_systems(records)
    scales = [choose("scale", scale, SCALES)] if scale else list(SCALES[1:])
    found = []
    for claim in paper.claims:
        corpora = paper.corpora_for(claim)
        if corpus and corpus in paper.corpora and corpus not in corpora:
            reason = f"It is judged on {' or '.join(corpora)}."
            found.append(Verdict(claim, "not tested", None, corpus, reason=reason))
            continue
        corpora = [corpus] if corpus else corpora
        judged = [judge(paper, claim, systems, at, on) for at in scales for on in corpora]
        found += [verdict for verdict in judged if verdict.scale] or judged[:1]
    return found


def scored_systems(records: Iterable[Record]) -> list[System]:
    return group(record for record in records if "test" in record.splits)


def judge(
    paper: Replication, claim: Claim, systems: Sequence[System], scale: str, corpus: str
) -> Verdict:
    """`systems` are the `scored_systems` of every scale and corpus."""
    without_runs = partial(Verdict, claim, scale=None, corpus=corpus)
    if claim.illustrated_by:
        return without_runs("illustrated", reason=f"See {claim.illustrated_by}.")
    if claim.needs:
        return without_runs("not tested", reason=f"Needs {claim.needs}.")
    if scale == "smoke" or corpus == "sample":
        reason = "A smoke run, or a run on the sample, is not a result."
        return without_runs("not tested", reason=reason)

    def trained_on(name: str) -> list[System]:
        return [s for s in systems if (s.run.scale, s.run.corpus) == (scale, name)]

    find = partial(select, trained_on(corpus))
    parts = tuple(outcomes(paper, claim, claim.comparisons, find, corpus))
    terms = [term for term in claim.terms if not term.published]
    any_runs = any(find(paper.selector(t.system), t.other_corpus or corpus) for t in terms)
    verdict = Verdict(claim, status_of(parts), scale if any_runs else None, corpus, parts)
    if claim.decided_on and corpus not in claim.decided_on and not verdict.missing:
        return replace(verdict, status="not testable here", reason=_decided_by(paper, claim))
    if verdict.status == "not tested":
        return verdict

    retest = partial(_retest, paper, verdict)
    retests = [
        retest("without the small-data changes", _without_small_data(find), corpus),
        _at_twice_the_budget(paper, verdict, trained_on(corpus)),
    ]
    for other in paper.corpora_for(claim):
        if other != corpus and other in (claim.decided_on or [other]):
            retests.append(retest(f"on {other}", partial(select, trained_on(other)), other))
    verdict = replace(verdict, retests=tuple(filter(None, retests)))
    if new := retest("on the new seeds alone", _changed(find, _new_seeds), corpus):
        first = outcomes(paper, claim, claim.comparisons, _changed(find, _first_seeds), corpus)
        return replace(verdict, on_new_seeds=new, on_first_seeds=status_of(tuple(first)))
    return verdict


def _decided_by(paper: Replication, claim: Claim) -> str:
    scale = next(s for s in SCALES[1:] if paper.corpus_for(claim, s) in claim.decided_on)
    deciding = f"The {scale} scale decides it, on {paper.corpus_for(claim, scale)}."
    also = f" Models trained on {paper.second_arm} can test it too." * paper.in_second_arm(claim)
    return f"{claim.because} {deciding}{also}"


def _retest(
    paper: Replication, verdict: Verdict, condition: str, find: Find, corpus: str
) -> Retest | None:
    again = outcomes(paper, verdict.claim, [o.check for o in verdict.outcomes], find, corpus)
    pairs = [
        (new, old)
        for new, old in zip(again, verdict.outcomes)
        if new.effect and new.systems != old.systems
    ]
    return Retest(condition, *zip(*pairs)) if pairs else None


def _changed(find: Find, change: Callable[[System], System | None]) -> Find:
    """Finds another in place of each trained system. Baselines stay."""

    def changed(selector: Selector, tested_on: str) -> System | None:
        system = find(selector, tested_on)
        return change(system) if system and system.run.kind == "neural" else system

    return changed


def _first_seeds(system: System) -> System | None:
    """The system as it stood before the new seeds, which had not yet widened its peers' spread."""
    records = tuple(record for record in system.records if record.run.seed <= FIRST_SEEDS)
    peers = tuple(filter(None, map(_first_seeds, system.peers)))
    return replace(system, records=records, peers=peers) if records else None


def _new_seeds(system: System) -> System | None:
    records = tuple(record for record in system.records if record.run.seed > FIRST_SEEDS)
    return replace(system, records=records) if records else None


def _without_small_data(find: Find) -> Find:
    def control_of(selector: Selector, tested_on: str) -> System | None:
        control = get_replication(selector.chapter).systems.get("control")
        if control and control.variant == selector.variant:
            changes = {"recipe": control.recipe | selector.recipe, "decoding": selector.decoding}
            return find(control.model_copy(update=changes), tested_on)
        return _changed(find, lambda trained: None)(selector, tested_on)

    return control_of


def _at_twice_the_budget(
    paper: Replication, verdict: Verdict, systems: Sequence[System]
) -> Retest | None:
    """Of the comparisons whose trained systems have all run at twice their budgets. To double
    one side alone would measure the budget, and not the claim."""

    def doubled(system: System) -> System | None:
        return next((other for other in systems if other.is_twice(system)), None)

    find = _changed(partial(select, systems), doubled)
    if (found := _retest(paper, verdict, "at twice the budget", find, verdict.corpus)) is None:
        return None
    return replace(found, moves=tuple(_moves(paper, found)))


def _moves(paper: Replication, retest: Retest) -> Iterator[Effect]:
    for new, old in zip(retest.outcomes, retest.before):
        assert new.chosen and old.chosen
        yield our_effect(paper, new.check.effect, new.chosen, old.chosen)
