"""Minimum error rate training (Och 2003): fit the extractive weights of ABS+ for ROUGE."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from sumbook.corpora.kinds import corpus_kind, is_gigaword
from sumbook.corpora.store import Split, load_split, split_file
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.progress import progress_bar
from sumbook.experiments.runs.scoring import for_protocol
from sumbook.experiments.runs.writer import Writer
from sumbook.experiments.studies import NoStudy
from sumbook.papers.rush2015 import Recipe
from sumbook.scoring.protocols import protocol_named
from sumbook.scoring.rouge import rouge_l, rouge_n
from sumbook.search.beam import Hypothesis
from sumbook.search.extractive import extractive_features

ROUNDS = 4
GRID = np.linspace(-4, 4, 81)
VALIDATION_ROWS = 624  # as many as DUC-2003 has


class Study(NoStudy):
    def after_training(
        self, job: Job, writer: Writer, valid: Split
    ) -> tuple[Writer, dict[str, Any]]:
        if not job.recipe_as(Recipe).tune_extractive:
            return writer, {}
        split = tuning_split(job, valid)
        tuned = writer.decoding({"extractive_weights": tune(writer, split)})
        return tuned, {"tuned_on": f"{split.corpus}/{split.name}"}

    def rows_of_work(self, job: Job, valid: Split) -> int:
        """Each round scores a whole beam for each row, where a test scores its best alone."""
        return 4 * ROUNDS * VALIDATION_ROWS if job.recipe_as(Recipe).tune_extractive else 0


def tuning_split(job: Job, valid: Split) -> Split:
    """DUC-2003, as in the paper, for a Gigaword model whose user has it; else validation rows."""
    like_paper = job.scale != "smoke" and is_gigaword(job.corpus)
    if like_paper and split_file("duc2003", "test"):
        return load_split("duc2003", "test")
    return Split(valid.corpus, valid.name, valid.rows[:VALIDATION_ROWS])


def tune(writer: Writer, split: Split) -> tuple[float, ...]:
    """Decode, pool the n-best lists, pick the weights that rank the pool best, and repeat.
    The weight of log p stays 1. Returns the weights whose own decoding scored highest."""
    writer, protocol = for_protocol(writer, split.corpus), corpus_kind(split.corpus).protocol
    sources = [writer.read(row["source"]) for row in split.rows]
    pairs = [writer.pair(source) for source in sources]
    pools: list[dict[str, np.ndarray]] = [{} for _ in pairs]  # text -> [ROUGE, log p, 4 features]
    tried: dict[tuple[float, ...], float] = {}  # weights -> mean ROUGE of their own decoding
    alpha = np.zeros(4)

    while len(tried) < ROUNDS and (weights := tuple(alpha.round(2).tolist())) not in tried:
        decoder = writer.decoding({"extractive_weights": weights})
        with progress_bar(f"tuning, round {len(tried) + 1}", len(pairs), " rows", delay=1) as bar:
            n_best = decoder.search(pairs, n_best=writer.recipe.beam, on_batch=bar.update)
        firsts = []
        for i, hypotheses in enumerate(n_best):
            texts = [writer.text(hypothesis, sources[i]) for hypothesis in hypotheses]
            counts = feature_counts(torch.tensor(pairs[i].source[:, 0]), hypotheses)
            for text, hypothesis, f in zip(texts, hypotheses, counts):
                quality = mean_rouge(text, split.rows[i]["targets"], protocol)
                pools[i][text] = np.array([quality, hypothesis.score - f @ weights, *f])
            firsts.append(pools[i][texts[0]][0])
        tried[weights] = float(np.mean(firsts))
        alpha = best_weights([np.stack(list(pool.values())) for pool in pools], alpha)
    return max(tried, key=tried.__getitem__)


def mean_rouge(summary: str, references: Sequence[str], protocol: str) -> float:
    """The mean of ROUGE-1, -2 and -L, from 0 to 1. ROUGE-1 alone is blind to word order, and
    weights fitted to it learn to avoid the source's bigrams."""
    rules = protocol_named(protocol)
    row = summary, references, rules
    overlaps = rouge_n(*row, 1), rouge_n(*row, 2), rouge_l(*row)
    return sum(getattr(overlap, rules.statistic) for overlap in overlaps) / 3


def feature_counts(source: torch.Tensor, hypotheses: list[Hypothesis]) -> np.ndarray:
    """[n, 4]: each hypothesis's features, summed over its steps and divided as its score is."""
    rows = [torch.tensor(hypothesis.words, dtype=torch.long) for hypothesis in hypotheses]
    words = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)  # [n, T]
    total = torch.zeros(len(words), 4)
    for t in range(words.shape[1]):
        by_position = extractive_features(source[None], words[None, :, :t])[0]  # [n, S, 4]
        total += (by_position * (source == words[:, t, None])[..., None]).amax(dim=1)
    return total.numpy() / np.array([[hypothesis.divisor] for hypothesis in hypotheses])


def best_weights(pools: list[np.ndarray], start: np.ndarray) -> np.ndarray:
    """Coordinate ascent on the mean ROUGE of each pool's top hypothesis. Reversing the source's
    order may be penalised but not rewarded, as in the authors' code."""
    table = np.zeros((len(pools), max(map(len, pools)), 6))
    table[..., 1] = -np.inf
    for row, pool in zip(table, pools):
        row[: len(pool)] = pool

    def quality(alpha: np.ndarray) -> float:
        top = (table[..., 1] + table[..., 2:] @ alpha).argmax(axis=1)
        return table[np.arange(len(table)), top, 0].mean()

    alpha = start
    for k in [0, 1, 2, 3] * 3:
        values = sorted(GRID[(GRID <= 0) | (k < 3)], key=lambda v: abs(v - alpha[k]))
        alpha = max((np.where(np.arange(4) == k, value, alpha) for value in values), key=quality)
    return alpha
