"""Systems side by side on the same test rows, and their differences, paired row by row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sumbook.display.names import better_ways, metric_label, name_of
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.latex import NEW_LINE
from sumbook.display.tables.scores import BY_TOPIC
from sumbook.display.tables.table import Cite, Table, together
from sumbook.experiments.records.contenders import Contender
from sumbook.experiments.records.systems import System
from sumbook.experiments.replication import Replication
from sumbook.experiments.replication.checks import ROUGE
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.signature import parse_signature
from sumbook.scoring.statistics import Difference

NAMED_LENDERS = 4  # more are named by their chapters


@dataclass(frozen=True)
class Comparison:
    """Systems that are each set against the first."""

    paper: Replication
    contenders: Sequence[Contender]
    metrics: Sequence[str]
    subset_of: int | None = None  # the test set's size, if only some of its rows were scored

    def table(self) -> Table:
        """Each one's scores, and then each of the later ones less the first."""
        first, *others = self.contenders
        pairs = [(Name(f"{other.name} − {first.name}"), other, first) for other in others]
        scores = _scores(self)
        for each in self.contenders:
            if each.system and each.system.run.variant not in each.name:
                scores.notes.append(f"{each.name} is {each.system.selector.label}.")
        return together([scores, differences_table(self.paper, pairs, self.metrics)])

    def for_print(self) -> Table:
        """The same in one table, with a column for each score."""
        (first, *others), table = self.contenders, _scores(self)
        rows = list(table.rows)
        for other in others:
            gaps = {label: _in_lines(other.less(first, m)) for label, m in self.columns.items()}
            rows.append({"System": f"{other.name}{NEW_LINE}− {first.name}", "Seeds": "", **gaps})
        caption = f"{table.caption} Differences are paired row by row."
        notes = [*table.notes, *_how_tested(self.contenders, self.metrics)]
        return replace(table, caption=caption, rows=rows, notes=notes, rule_after=len(table.rows))

    @property
    def columns(self) -> dict[str, str]:
        return {metric_label(self.paper, metric): metric for metric in self.metrics}


def differences_table(
    paper: Replication, pairs: Sequence[tuple[Name, Contender, Contender]], metrics: Sequence[str]
) -> Table:
    """For each named pair, the first's scores less the second's. All share their test rows."""
    rows: list[dict[str, Cell]] = []
    for name, first, second in pairs:
        for number, metric in enumerate(metrics):
            found = first.less(second, metric)
            rows.append(
                {
                    "Comparison": Name(name, " ") if number else name,
                    "Score": metric_label(paper, metric),
                    "Difference": found,
                    "p": f"{found.p:.3f}" if found.p >= 0.001 else "< 0.001",
                    "p, unrounded": repr(float(found.p)),
                    "Records": " ".join([*first.record_ids, *second.record_ids]),
                }
            )
    everyone = [each for _, *pair in pairs for each in pair]
    on, labels = everyone[0].test_set, [metric_label(paper, metric) for metric in metrics]
    return Table(
        f"Differences on the {on.split} rows of {on.corpus}, paired row by row, with 95% intervals "
        "over rows and over any seeds.",
        ["Comparison", "Score", "Difference", "p"],
        rows,
        _how_tested(everyone, metrics),
        wrap={"Comparison": 9} | ({"Score": 6} if any(" " in label for label in labels) else {}),
        cite=Cite.of((each.system for each in everyone), on.split.removesuffix("-subset")),
    )


def _scores(compared: Comparison) -> Table:
    contenders, columns, subset_of = compared.contenders, compared.columns, compared.subset_of
    rows: list[dict[str, Cell]] = [
        {
            "System": each.name,
            "Seeds": str(each.seed_count) if each.seed_count else None,
            **{label: each.score(metric) for label, metric in columns.items()},
            "Records": " ".join(each.record_ids),
            "Signature": each.signature,
        }
        for each in contenders
    ]
    on = contenders[0].test_set
    count = f"a subset, {on.rows:,} of the {subset_of:,}" if subset_of else f"the {on.rows:,}"
    split = on.split.removesuffix("-subset")
    caption = f"Scores on {count} {split} rows of {on.corpus}, with 95% intervals."
    rules = PROTOCOLS.get(parse_signature(contenders[0].signature)["protocol"])
    notes = [str(rules)] if rules and set(compared.metrics) & set(ROUGE) else []
    origins: dict[str, list[str]] = {}
    for each in (each for each in contenders if each.system):
        origins.setdefault(each.origin, []).append(each.name)
    notes += [f"{' and '.join(names)}: {origin}." for origin, names in origins.items()]
    seeds = ["Seeds"] if any(each.seed_count for each in contenders) else []
    cite, better = Cite.of((each.system for each in contenders), split), better_ways(columns)
    return Table(caption, ["System", *seeds, *columns], rows, notes, better=better, cite=cite)


def _how_tested(contenders: Sequence[Contender], metrics: Sequence[str]) -> list[str]:
    """What a p-value and an interval mean here, and whose seeds they borrowed."""
    notes = ["Each p is two-sided, and not corrected for the number of comparisons."]
    if (run := contenders[0].seeds(metrics[0]).runs[0]).topics is not None:
        notes.append(BY_TOPIC.format(run.draws))
    borrowers = [each for each in contenders if each.lenders(metrics)]
    lenders = {system.models: system for each in borrowers for system in each.lenders(metrics)}
    if borrowers:
        whose = _listed([*lenders.values()])
        notes.append(f"For {_names(borrowers)}, a seed's luck is judged with the seeds of {whose}.")
    if alone := [each for each in contenders if each.seed_count == 1 and each not in borrowers]:
        notes.append(f"For {_names(alone)}, with one seed, the luck of training is left out.")
    return notes


def _names(contenders: Sequence[Contender]) -> str:
    return " and ".join(dict.fromkeys(each.name for each in contenders))


def _listed(lenders: Sequence[System]) -> str:
    if len(lenders) <= NAMED_LENDERS:
        return "; ".join(name_of(system).readable for system in lenders)
    chapters = sorted({"yours" if system.yours else system.run.chapter for system in lenders})
    return f"{len(lenders)} systems of the same corpus and scale ({', '.join(chapters)})"


def _in_lines(found: Difference) -> str:
    p = f"p = {found.p:.3f}" if found.p >= 0.001 else "p < 0.001"
    lines = [f"{found.score:+.2f}", f"({found.low:.2f} to {found.high:.2f})", p]
    return NEW_LINE.join(lines).replace(" ", "\xa0")
