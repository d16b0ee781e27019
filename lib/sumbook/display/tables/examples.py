"""Example summaries, from the model-written sample: real corpora may not be shown."""

from collections.abc import Mapping

from sumbook.corpora.store import SAMPLE, Row, load_split
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.runs.writer import Writer
from sumbook.scoring.summaries import rouge1


def sample_rows(split: str = "test") -> list[Row]:
    """The sample's rows, each cut to its lead sentence, as Gigaword's are."""
    rows = load_split(SAMPLE, split).rows
    return [{**row, "source": row["source"].partition("\n")[0]} for row in rows]


def worst_summaries(writer: Writer, count: int = 3) -> Table:
    rows = sample_rows()
    summaries = writer.summarize([row["source"] for row in rows])
    scored = [(rouge1(s, row["targets"], "gigaword"), s, row) for s, row in zip(summaries, rows)]
    worst = sorted(scored, key=lambda item: item[0])[:count]
    lines: list[dict[str, Cell]] = [
        {"Source": row["source"], "Reference": row["targets"][0], "Model": summary}
        for _, summary, row in worst
    ]
    caption = f"The {count} lowest in ROUGE-1 of the {len(rows)} model-written test stories."
    return Table(caption, list(lines[0]), lines, wrap=dict.fromkeys(lines[0], 6))


def where_settings_differ(writer: Writer, settings: Mapping[str, Mapping[str, object]]) -> Table:
    """The first story of the sample for which the settings write the most different summaries."""
    texts = [row["source"] for row in sample_rows()]
    by_search = [writer.decoding(changes).summarize(texts) for changes in settings.values()]
    kinds = [len(set(summaries)) for summaries in zip(*by_search)]
    story = kinds.index(max(kinds))
    lines: list[dict[str, Cell]] = [
        {"Search": name, "Summary": written[story]} for name, written in zip(settings, by_search)
    ]
    caption = f"Model-written source: {texts[story]}"
    note = (
        f"Chosen to show a difference: {sum(count > 1 for count in kinds)} of the sample's "
        f"{len(texts)} stories have one."
    )
    return Table(caption, ["Search", "Summary"], lines, [note], wrap={"Summary": 14})
