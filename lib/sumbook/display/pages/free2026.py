"""Each Transformer beside the recurrent model whose recipe it has."""

from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.scores import INTERVALS, record_ids
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.records.contenders import Contender

RIVALS = {
    "gigaword-35k": ["mixture", "transformer"],
    "cnndm-ptb": ["articles", "transformer-articles"],
}


def rivals_table(records: Records = None) -> Table:
    """A row for each that has records."""
    rows: list[dict[str, Cell]] = []
    shown, records = [], published_unless(records)
    for corpus, labels in RIVALS.items():
        own = comparable_runs("free2026", records, "cpu", corpus).own
        pair = [s for label in labels for s in own if (s.label, s.tested_on) == (label, corpus)]
        shown += pair
        for system in pair:
            this, first = Contender.of(system), Contender.of(pair[0])
            rows.append(
                {
                    "System": name_of(system, "free2026"),
                    "Corpus": corpus,
                    "Seeds": str(len(system.records)),
                    "Weights": f"{system.run.parameters:,}",
                    "ROUGE-1": system.score("test", "rouge1"),
                    "Gain": None if system is pair[0] else this.less(first, "rouge1"),
                    "Records": record_ids(system),
                }
            )
    caption = "The book's runs at scale cpu, each scored on its corpus's test split."
    notes = [INTERVALS, "A gain is over the row above, and is paired by test row."]
    columns = ["System", "ROUGE-1", "Gain", "Corpus", "Seeds", "Weights"]
    return Table(caption, columns, rows, notes, {"System": 9}, cite=Cite.of(shown, "test"))
