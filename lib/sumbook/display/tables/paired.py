"""Systems side by side on the same test rows, and their differences, paired row by row."""

from collections.abc import Sequence

from sumbook.display.names import better_ways, metric_label
from sumbook.display.tables.cells import Cell, Name
from sumbook.display.tables.scores import ONE_SEED
from sumbook.display.tables.table import Cite, Table, together
from sumbook.experiments.records.contenders import Contender, difference
from sumbook.experiments.replication import Replication


def comparison_table(
    paper: Replication, contenders: Sequence[Contender], metrics: Sequence[str]
) -> Table:
    """Each one's scores, and then each of the later ones less the first."""
    first, *others = contenders
    columns = {metric_label(paper, metric): metric for metric in metrics}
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
    on = first.test_set
    caption = f"Scores on the {on.rows:,} {on.split} rows of {on.corpus}, with 95% intervals."
    origins: dict[str, list[str]] = {}
    for each in contenders:
        origins.setdefault(each.origin, []).append(each.name)
    notes = [f"{' and '.join(names)}: {origin}." for origin, names in origins.items()]
    scores = Table(caption, ["System", "Seeds", *columns], rows, notes, better=better_ways(columns))
    pairs = [(Name(f"{other.name} − {first.name}"), other, first) for other in others]
    return together([scores, differences_table(paper, pairs, metrics)])


def differences_table(
    paper: Replication, pairs: Sequence[tuple[Name, Contender, Contender]], metrics: Sequence[str]
) -> Table:
    """For each named pair, the first's scores less the second's. All share their test rows."""
    rows: list[dict[str, Cell]] = []
    for name, first, second in pairs:
        for number, metric in enumerate(metrics):
            found = difference(first, second, metric)
            rows.append(
                {
                    "Comparison": Name(name, " ") if number else name,
                    "Score": metric_label(paper, metric),
                    "Difference": found.interval,
                    "p": _p_value(found.p()),
                    "Records": " ".join([*first.record_ids, *second.record_ids]),
                }
            )
    everyone = [each for _, *pair in pairs for each in pair]
    notes = ["Each p is two-sided, and not corrected for the number of rows in this table."]
    if any(each.seed_count == 1 for each in everyone):
        notes.append(ONE_SEED)
    on, labels = everyone[0].test_set, [metric_label(paper, metric) for metric in metrics]
    return Table(
        f"Differences on the {on.split} rows of {on.corpus}, paired row by row, with 95% intervals "
        "over rows and over any seeds.",
        ["Comparison", "Score", "Difference", "p"],
        rows,
        notes,
        wrap={"Comparison": 9} | ({"Score": 6} if any(" " in label for label in labels) else {}),
        cite=Cite.of((each.system for each in everyone), on.split),
    )


def _p_value(p: float) -> str:
    if p < 1e-99:  # it may be too small for a float
        return "under 1e-99"
    return f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"
