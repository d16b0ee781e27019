"""The closing chapter's tables on the two arms, on length and on faithfulness."""

from collections.abc import Sequence

from sumbook.display.names import LABELS, name_of
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.across import scored, second_arm_runs, summarizer_runs
from sumbook.display.tables.scores import record_ids
from sumbook.display.tables.study import NOT_RUN, Row, gain_cell, score_cell, study_table
from sumbook.display.tables.table import Cell, Table
from sumbook.experiments.records.comparable import ComparableRuns, decoded
from sumbook.experiments.records.systems import System
from sumbook.papers import closing_study
from sumbook.papers.claims import Selector
from sumbook.papers.closing_study import JUDGED, MATCHED_LENGTH, MODELS, REFERENCE
from sumbook.scoring.faithfulness import JUDGE


def two_arms(systems: Sequence[Selector], records: Records = None) -> Table:
    """Each system's ROUGE-1 in each arm. The test rows differ, so only the orders compare."""
    records = published_unless(records)
    arms = {"On Gigaword": summarizer_runs(records), "On highlights": second_arm_runs(records)}
    rows: list[Row] = []
    used: list[System | None] = []
    for selector in systems:
        found = {heading: scored(at, selector) for heading, at in arms.items()}
        cells = {heading: score_cell(system, "rouge1") for heading, system in found.items()}
        seeds = " and ".join(str(len(s.records) if s else 0) for s in found.values())
        is_trained = any(system and system.budget for system in found.values())
        row: Row = {"System": name_of(selector), **cells, "Seeds": seeds if is_trained else None}
        rows.append(row | {"Records": record_ids(*found.values())})
        used += found.values()
    caption = "ROUGE-1 F1 at scale cpu. Each arm has its own test rows, so read down a column."
    return study_table(
        caption, ["System", *arms, "Seeds"], rows, used, dict.fromkeys(arms, "rouge1")
    )


def matched_length(records: Records = None) -> Table:
    """Each model's lead over the first, under its own search and at one length for all."""
    at = summarizer_runs(published_unless(records))
    own = [scored(at, model) for model in MODELS]
    own = [system and system.first_seed for system in own]
    matched = [decoded(at, model, closing_study.at_length(MATCHED_LENGTH)) for model in MODELS]
    headings = "Lead, own length", f"Lead, {MATCHED_LENGTH} words"
    rows: list[Row] = []
    for place, model in enumerate(MODELS):
        system = own[place]
        words = f"{system.score('test', 'length').score:.1f}" if system else NOT_RUN
        row: Row = {"System": name_of(model), "Own length": words}
        for heading, systems in zip(headings, (own, matched)):
            row[heading] = gain_cell(systems[place], systems[0]) if place else None
        rows.append(row | {"Records": record_ids(system, matched[place])})
    caption = (
        f"{first_seeds_caption(at)} A lead is in ROUGE-1 F1 on the test split, over the first row."
    )
    return study_table(caption, ["System", "Own length", *headings], rows, [*own, *matched], {})


def faithfulness(records: Records = None) -> Table:
    """The models under their own search, best ROUGE first, and then the references themselves."""
    at = summarizer_runs(published_unless(records))
    found = [(model, decoded(at, model, JUDGED)) for model in MODELS]
    found.sort(key=lambda pair: -pair[1].score("test", "rouge1").score if pair[1] else 0)
    metrics = {LABELS[metric]: metric for metric in ("rouge1", "unsupported", "contradicted")}

    def row(name: Cell, system: System | None) -> Row:
        cells = {heading: score_cell(system, metric) for heading, metric in metrics.items()}
        return {"System": name, **cells, "Records": record_ids(system)}

    rows = [row(name_of(model), system) for model, system in found]
    editors = scored(at, REFERENCE)
    rows.append(row("The editors' headlines", editors) | {LABELS["rouge1"]: None})
    caption = f"{first_seeds_caption(at)} {_judging()}"
    return study_table(
        caption, ["System", *metrics], rows, [*(s for _, s in found), editors], metrics
    )


def faithfulness_by_beam(records: Records = None) -> Table:
    """What each model's own beam changes, against greedy search."""
    at = summarizer_runs(published_unless(records))
    metrics = {LABELS[metric]: metric for metric in ("rouge1", "unsupported", "contradicted")}
    rows: list[Row] = []
    used: list[System | None] = []
    for model in MODELS:
        beam, greedy = (decoded(at, model, JUDGED | search) for search in ({}, {"beam": 1}))
        row: Row = {
            "System": name_of(model),
            "Beam": str(beam.run.recipe["beam"]) if beam else None,
        }
        for heading, metric in metrics.items():
            row[heading] = gain_cell(beam, greedy, metric)
        rows.append(row | {"Records": record_ids(beam, greedy)})
        used += [beam, greedy]
    meaning = "Each figure is the score with the beam, less that of greedy search."
    caption = f"{first_seeds_caption(at)} {meaning} {_judging()}"
    return study_table(caption, ["System", "Beam", *metrics], rows, used, metrics)


def first_seeds_caption(at: ComparableRuns) -> str:
    return (
        f"The first seed of each chapter's model, at scale {at.scale} on {at.corpus}. "
        "The two-stage model learnt from highlights first."
    )


def _judging() -> str:
    rows = JUDGED["judged_rows"]
    return f"Contradictions are model-labelled, by {JUDGE}, on {rows} of the test rows."
