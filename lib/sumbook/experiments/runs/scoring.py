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
from sumbook.scoring.signature import TestSet
from sumbook.scoring.summaries import measure_summaries, scored_masked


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
    protocol = corpus_kind(split.corpus).protocol
    references = [row["targets"] for row in split.rows]
    sources = [row["source"] for row in split.rows]
    measures = measure_summaries(summaries, references, sources, protocol)
    if judged_rows and split.name == "test":
        judge = partial(contradicted, device=device)
        measures |= faithfulness_measures(summaries, sources, judge, judged_rows)
    masked = scored_masked(summaries, references, protocol)
    return Evidence(TestSet.of(split), protocol, max(map(len, references)), measures, masked)
