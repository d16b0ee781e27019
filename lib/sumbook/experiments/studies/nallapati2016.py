"""How much a pointer is used, and how well."""

from collections.abc import Sequence

import numpy as np
import torch

from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies import Measures, NoStudy
from sumbook.nn.batch import Batch, Pair
from sumbook.scoring.statistics import Measure
from sumbook.search.beam import Hypothesis
from sumbook.text.vocabulary import END, PAD
from sumbook.training.batching import in_length_order


class Study(NoStudy):
    def summary_measures(
        self, writer: Writer, pairs: Sequence[Pair], written: Sequence[Hypothesis]
    ) -> Measures:
        return pointer_measures(writer, pairs, written) if writer.network.switch else {}


@torch.no_grad()
def pointed_words(writer: Writer, batch: Batch) -> torch.Tensor:
    """[B, T]: True on each target word that is more probable by pointing than by generating."""
    network, source = writer.network.eval(), batch.source
    candidates = network.shortlist.for_each_input(source, writer.recipe.frequent_words)
    generate, point = network.actions(network.read(batch), candidates)
    assert point is not None

    def best(log_p: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
        return log_p.where(words[:, None] == batch.target[..., None], -torch.inf).amax(dim=-1)

    return (best(point, source.words) > best(generate, candidates.words)) & (batch.target != PAD)


@torch.no_grad()
def pointer_measures(
    writer: Writer, pairs: Sequence[Pair], written: Sequence[Hypothesis]
) -> dict[str, Measure]:
    """`pointer_use` is the share of the model's own words that it pointed at. `pointer_accuracy`
    is how often, where a reference needs the pointer, attention is highest on the right word."""
    use, accuracy = np.zeros((2, len(pairs), 2), dtype=np.int32)
    for rows in in_length_order([len(pair) for pair in pairs], 32):
        own = [Pair(pairs[i].source, np.array([*written[i].words, END])) for i in rows]
        use[rows, 0] = pointed_words(writer, writer.collate(own)).sum(dim=1).cpu().numpy()
        use[rows, 1] = [len(written[i].words) for i in rows]

        batch = writer.collate([pairs[i] for i in rows])
        _, right = writer.network.gold(batch)
        scores = writer.network.read(batch).scores
        assert scores is not None
        hit = right.gather(-1, scores.argmax(dim=-1, keepdim=True))[..., 0]
        accuracy[rows] = torch.stack([hit, right.any(dim=-1)], dim=-1).sum(dim=1).cpu().numpy()
    measures = {"pointer_use": use, "pointer_accuracy": accuracy}
    return {name: Measure("ratio", rows) for name, rows in measures.items() if rows[:, 1].any()}
