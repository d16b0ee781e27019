"""Two tables by which to size a gain in ROUGE: what else moves it, and what a test set can show."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import median

import numpy as np

from sumbook.corpora.store import load_split
from sumbook.display.names import LABELS, name_of
from sumbook.display.pages.comparison import summarizer_runs, summarizers
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.scores import command_note, record_ids
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.records.comparable import decoded
from sumbook.experiments.records.systems import System, group
from sumbook.experiments.replication.checks import ROUGE
from sumbook.experiments.replication.claims import Figure, paper_test_sets
from sumbook.experiments.replication.closing_study import MODELS, at_length
from sumbook.paths import BOOK
from sumbook.scoring.effects import Seeds, difference
from sumbook.scoring.statistics import Difference, Measure
from sumbook.scoring.summaries import measure_summaries
from sumbook.settings import Values

MODEL = MODELS[2]  # Nallapati's, which has been decoded in every way
ON_GIGAWORD = BOOK / "guide/benchmarks/rouge_package.json"  # by benchmarks/rouge_package.py
PACKAGE = {"Score with rouge-score's defaults": False, "Score with rouge-score's stemmer on": True}
COLUMNS = [LABELS[metric] for metric in ROUGE]

Gain = tuple[str, str, str]  # one of test_sets.toml, and the papers' names for better and worse


def package_less_script(
    summaries: Sequence[str], references: Sequence[str]
) -> dict[str, list[Difference]]:
    """What the package rouge-score gives, less what the Perl script does with `-m`."""
    from rouge_score.rouge_scorer import RougeScorer  # slow to import

    script = measure_summaries(summaries, [[each] for each in references], None, "gigaword")
    found = {}
    for way, stem in PACKAGE.items():
        rows = list(map(RougeScorer(ROUGE, use_stemmer=stem).score, references, summaries))
        package = {m: Measure("mean", np.array([row[m].fmeasure for row in rows])) for m in ROUGE}
        found[way] = [_less(package[metric], script[metric]) for metric in ROUGE]
    return found


def what_moves_rouge(gains: Mapping[str, Gain], records: Records = None) -> Table:
    """One network's score under each change, and then the papers' `gains`."""
    at = summarizer_runs(published_unless(records))
    searches: dict[str, Values] = {
        "usual": {},
        "unknown": {"no_unknown": False},
        "greedy": {"beam": 1},
    }
    searches |= {f"{words} words": at_length(words) for words in (6, 10, 14)}
    runs = {name: s.first_seed for name, how in searches.items() if (s := decoded(at, MODEL, how))}
    if runs.keys() != searches.keys():
        return Table(f"{MODEL.label} lacks a decoding. {command_note('cpu')}", [], [])

    def measures(search: str, suffix: str = "") -> list[Measure]:
        return [runs[search].measures("test", metric + suffix)[0] for metric in ROUGE]

    usual, used = measures("usual"), list(runs.values())
    passes = np.ones_like(usual[0].rows)
    passes[paper_test_sets()["gigaword"].fail_filter] = 0
    filtered = [Measure("ratio", np.c_[each.rows * passes, passes]) for each in usual]
    changes = {
        "Allow the unknown word": (measures("unknown"), usual),
        "Search with a beam, not greedily": (usual, measures("greedy")),
        "Write 10 words, not 6": (measures("10 words"), measures("6 words")),
        "Keep only the rows that pass Rush's filter": (filtered, usual),
        "Report recall, not F1": (measures("usual", "_recall"), usual),
        "Report recall, and write 14 words": (measures("14 words", "_recall"), usual),
    }
    moves = {change: list(map(_less, *pair)) for change, pair in changes.items()}
    for way, stored in json.loads(ON_GIGAWORD.read_bytes())["moves"].items():
        moves[way] = [Difference(**each) for each in stored]
    rows = _rows(moves)
    for name, gain in gains.items():
        cells = {LABELS[metric]: _published(gain, metric)[0] for metric in ROUGE}
        rows.append({"Change": f"Published: {name}", **cells})

    sources = dict.fromkeys(source for gain in gains.values() for source in _published(gain)[1])
    return Table(
        f"Points gained on the Gigaword test set by one network, {name_of(MODEL).readable}, with "
        "its weights fixed. Below them, the gains between published systems.",
        ["Change", *COLUMNS],
        [row | {"Records": record_ids(*used)} for row in rows[: len(moves)]] + rows[len(moves) :],
        [
            "Ours have 95% intervals, paired by row. The score before each change is F1, with the "
            f"Perl script's stemming. Published figures: {'; '.join(sources)}."
        ],
        wrap={"Change": 12},
        cite=Cite.of(used, "test"),
        rule_after=len(moves),
    )


def package_live() -> Table:
    """It needs no corpus, so every build runs it."""
    rows = load_split("sample", "train").rows
    written = [" ".join(row["source"].split()[:12]) for row in rows]
    moves = package_less_script(written, [row["targets"][0] for row in rows])
    caption = (
        "Not a result: the two scorers, run as this page was built, on the first 12 words of "
        f"{len(rows)} model-written stories."
    )
    return Table(caption, ["Change", *COLUMNS], _rows(moves), wrap={"Change": 12})


def smallest_differences(
    test_sets: Mapping[str, str], *gains: Mapping[str, Gain], records: Records = None
) -> Table:
    """`test_sets` gives a title to each corpus, and each has its published `gains`."""
    plain = [r for r in published_unless(records) if not (r.run.overrides or r.run.decoding)]
    networks = [s.first_seed for s in group(plain) if s.budget and s.run.corpus in test_sets]
    rows: list[dict[str, Cell]] = []
    used, sources = [], []
    for (corpus, title), claimed in zip(test_sets.items(), gains, strict=True):
        systems = [s for s in networks if s.tested_on == corpus and s.has("test", "rouge1")]
        if len(systems) < 2:
            rows.append({"Test set": f"{title}: not run"})
            continue
        least = {LABELS[metric]: _typical_reach(systems, metric) for metric in ROUGE}
        sides: dict[str, list[str]] = {"Gains below it": [], "Gains above it": []}
        for name, gain in claimed.items():
            points, tables = _published(gain)
            side = "below" if float(points) < least["ROUGE-1"] else "above"
            sides[f"Gains {side} it"].append(f"{name}, {points}")
            sources += tables
        size = f"{title}: {systems[0].records[0].splits['test'].test_set.rows:,} rows"
        row: dict[str, Cell] = {"Test set": f"{size}, {len(systems)} networks"}
        row |= {label: f"{reach:.2f}" for label, reach in least.items()}
        row |= {side: "; ".join(found) or None for side, found in sides.items()}
        rows.append(row | {"Records": record_ids(*systems)})
        used += systems
    return Table(
        "The smallest difference that each test set can show, and published gains in ROUGE-1.",
        ["Test set", *COLUMNS, "Gains below it", "Gains above it"],
        rows,
        [
            "Each figure is half the width of the paired 95% interval between two networks: the "
            "median over all pairs of ours. It is over rows, or on DUC-2004 over topics, and the "
            "luck of a seed comes on top. † On the authors' own sample of 2,000 pairs, or their "
            f"anonymised text. Published figures: {'; '.join(dict.fromkeys(sources))}."
        ],
        wrap={"Test set": 6, "Gains below it": 10, "Gains above it": 9},
        cite=Cite.of(used, "test"),
    )


def _typical_reach(systems: Sequence[System], metric: str) -> float:
    measures = [system.measures("test", metric)[0] for system in systems]
    gaps = (_less(*pair) for pair in combinations(measures, 2))
    return median((gap.high - gap.low) / 2 for gap in gaps)


def _less(after: Measure, before: Measure) -> Difference:
    return difference(Seeds([after]), Seeds([before]))


def _rows(moves: Mapping[str, Sequence[Difference]]) -> list[dict[str, Cell]]:
    return [{"Change": change, **dict(zip(COLUMNS, found))} for change, found in moves.items()]


def _published(gain: Gain, metric: str = "rouge1") -> tuple[str, list[str]]:
    """The gain, and its tables. Where two papers give the worse figure, the winner's counts."""
    test_set, better, worse = gain

    def figures(name: str) -> list[Figure]:
        every = (figure for paper in summarizers() for figure in paper.figures)
        return [f for f in every if (f.name, f.test_set, f.metric) == (name, test_set, metric)]

    high = figures(better)[0]
    low = max(figures(worse), key=lambda figure: figure.paper == high.paper)
    return str(high.value - low.value), [f"{f.paper}, {f.source}" for f in (high, low)]
