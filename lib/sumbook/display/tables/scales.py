"""What has run at each scale, and what has not."""

from sumbook.choices import SCALES
from sumbook.display.names import name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import main_models, scored, summarizer_runs
from sumbook.display.tables.scores import INTERVALS
from sumbook.display.tables.table import Cell, Cite, Table
from sumbook.experiments.campaign.planned import Published
from sumbook.experiments.campaign.wanted import wanted


def scales_table(records: Records = None) -> Table:
    """The main models at each scale."""
    records = published_unless(records)
    settings = [summarizer_runs(records, scale) for scale in SCALES[1:]]
    rows: list[dict[str, Cell]] = []
    for selector in main_models():
        row: dict[str, Cell] = {"System": name_of(selector)}
        for at in settings:
            system = scored(at, selector)
            row[at.scale] = system.score("test", "rouge1") if system else "not run"
        rows.append(row)
    corpora = "; ".join(f"{at.scale}, {at.paper.trained_on(at.corpus)}" for at in settings)
    caption = f"ROUGE-1 on the Gigaword test set. Trained on: {corpora}."
    wrap = dict.fromkeys(["System", *SCALES[1:]], 6)
    cite = Cite.of((scored(at, s) for at in settings for s in main_models()), "test")
    return Table(caption, ["System", *SCALES[1:]], rows, [INTERVALS], wrap, cite=cite)


def remaining_table(records: Records = None) -> Table:
    """What `sumbook campaign` has still to do at each scale."""
    records = published_unless(records)
    have = Published(records)
    rows: list[dict[str, Cell]] = []
    for scale in SCALES[1:]:
        plan = [planned for planned in wanted(scale) if planned.scale == scale]
        left = sum(not have.current(planned) for planned in plan)
        absent = sum(planned.name not in have.records for planned in plan)
        rows.append(
            {
                "Scale": scale,
                "Done": str(len(plan) - left),
                "Outdated": str(left - absent),
                "Not run": str(absent),
                "Command": f"sumbook campaign --scale {scale}",
            }
        )
    caption = "The records that each scale should have."
    notes = [
        "An outdated record was made with an earlier recipe. The book shows it until it is "
        "replaced. Denil's records serve every scale, and are counted under paper.",
    ]
    return Table(caption, list(rows[0]), rows, notes, {"Command": 9})
