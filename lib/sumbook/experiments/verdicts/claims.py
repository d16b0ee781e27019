"""From records to a verdict on each claim, for one scale and one training corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sumbook.choices import SCALES
from sumbook.errors import choose
from sumbook.experiments.records.record import Record
from sumbook.experiments.records.systems import System, group, select
from sumbook.experiments.replication import Replication, get_replication
from sumbook.experiments.replication.claims import Claim, Selector
from sumbook.experiments.verdicts.outcomes import Find, Outcome, Status, outcomes, status_of

ANSWERS = {"held": "yes", "partly held": "in part", "reversed": "no"}  # to a question of our own


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    status: Status
    scale: str | None  # None if no run bears on the claim
    corpus: str
    outcomes: tuple[Outcome, ...] = ()
    reason: str = ""  # where no comparison gives the status
    retests: tuple["Verdict", ...] = ()  # of those comparisons that other runs can repeat
    condition: str = ""  # how a retest's runs differ, as in "at twice the budget"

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
    def is_measured(self) -> bool:
        """Whether its comparisons gave it its status."""
        return self.status not in ("not testable here", "illustrated", "not tested")

    @property
    def label(self) -> str:
        return ANSWERS.get(self.status, self.status) if self.claim.own_question else self.status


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
        return without_runs("illustrated", reason="It is about examples, and no number decides it.")
    if not claim.checks:
        return without_runs("not tested", reason=f"It needs {claim.needs}.")
    if scale == "smoke" or corpus == "sample":
        reason = "A smoke run, or a run on the sample, is not a result."
        return without_runs("not tested", reason=reason)

    systems = [s for s in systems if (s.run.scale, s.run.corpus) == (scale, corpus)]
    find = partial(select, systems)
    parts = tuple(outcomes(paper, claim, claim.comparisons, find, corpus))
    terms = [term for term in claim.terms if not term.published]
    any_runs = any(find(paper.selector(t.system), t.other_corpus or corpus) for t in terms)
    verdict = Verdict(claim, status_of(parts), scale if any_runs else None, corpus, parts)
    if verdict.missing:
        return replace(verdict, reason="It needs runs that have not been made.")
    if claim.decided_on and corpus not in claim.decided_on:
        return replace(verdict, status="not testable here", reason=claim.because)
    if verdict.status == "not tested":
        return replace(verdict, reason=" ".join({p.obstacle: 0 for p in parts if p.obstacle}))

    def doubled(system: System) -> System | None:
        return next((other for other in systems if other.is_twice(system)), None)

    retests = [
        _retest(paper, verdict, "without the small-data changes", _without_small_data(find)),
        # Every trained system is doubled: to double one side alone would measure the budget.
        _retest(paper, verdict, "at twice the budget", _changed(find, doubled)),
    ]
    return replace(verdict, retests=tuple(filter(None, retests)))


def _retest(paper: Replication, verdict: Verdict, condition: str, find: Find) -> Verdict | None:
    checks = [outcome.check for outcome in verdict.outcomes]
    pairs = zip(outcomes(paper, verdict.claim, checks, find, verdict.corpus), verdict.outcomes)
    if parts := tuple(new for new, old in pairs if new.effect and new.systems != old.systems):
        return replace(verdict, status=status_of(parts), outcomes=parts, condition=condition)
    return None


def _changed(find: Find, change: Callable[[System], System | None]) -> Find:
    """Finds another in place of each trained system. Baselines stay."""

    def changed(selector: Selector, tested_on: str) -> System | None:
        system = find(selector, tested_on)
        return change(system) if system and system.run.kind == "neural" else system

    return changed


def _without_small_data(find: Find) -> Find:
    def control_of(selector: Selector, tested_on: str) -> System | None:
        control = get_replication(selector.chapter).systems.get("control")
        if control and control.variant == selector.variant:
            changes = {"recipe": control.recipe | selector.recipe, "decoding": selector.decoding}
            return find(control.model_copy(update=changes), tested_on)
        return _changed(find, lambda trained: None)(selector, tested_on)

    return control_of
