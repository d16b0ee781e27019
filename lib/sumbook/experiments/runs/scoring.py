"""Scoring summaries by the protocol that goes with a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import Split
from sumbook.experiments.records.record import Evidence
from sumbook.experiments.runs.hub import contradicted
from sumbook.experiments.runs.writer import Writer
from sumbook.scoring.faithfulness import faithfulness_measures


def for_protocol(
    writer: Writer, corpus: str, settings: Mapping[str, object] | None = None
) -> Writer:
    """DUC scores the recall of 75 bytes, so there a model writes a fixed, longer summary. The
    user's decoding `settings` outrank that. They may also ask for `judged_rows`."""
    settings = dict(settings or {})
    if "judged_rows" in settings:
        judging = {"judged_rows": settings.pop("judged_rows")}
        writer = replace(writer, recipe=writer.recipe.changed(judging))
    if corpus_kind(corpus).protocol == "duc":
        asked = settings.get("duc_length", writer.recipe.duc_length)
        length = writer.decoding({"duc_length": asked}).recipe.duc_length
        settings = {"min_length": length, "max_length": length} | settings
    return writer.decoding(settings)


def summary_evidence(
    summaries: Sequence[str],
    split: Split,
    judged_rows: int | None = None,
    device: torch.device | str = "cpu",
) -> Evidence:
    """With `judged_rows`, a test split is measured for faithfulness too."""
    found = Evidence.of(summaries, split)
    if not judged_rows or split.name != "test":
        return found
    sources, judge = [row["source"] for row in split.rows], partial(contradicted, device=device)
    judged = faithfulness_measures(summaries, sources, judge, judged_rows)
    return replace(found, measures={**found.measures, **judged})
