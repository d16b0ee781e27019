"""Every way of scoring sentences that the Denil chapter compares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from sumbook.corpora.reviews import Review
from sumbook.experiments.runs.linear import NaiveBayes, Word2VecClassifier
from sumbook.experiments.runs.reader import Reader
from sumbook.nn.convnet import ConvNet
from sumbook.saliency import reviews as saliency

Method = Callable[[ConvNet, torch.Tensor, torch.Tensor], torch.Tensor]
Rankings = dict[str, np.ndarray]  # a score for each sentence [N], by method

OF_THE_NETWORK: dict[str, Method] = {
    "convnet": saliency.sentence_scores,
    "signed": saliency.signed_scores,
    "norm": saliency.gradient_norms,
    "deletion": saliency.leave_one_out,
}


@dataclass(frozen=True)
class Linear:
    """The classifiers that are fitted to the training reviews beside the network."""

    bayes: NaiveBayes
    word2vec: Word2VecClassifier


def network_rankings(
    reader: Reader, reviews: Sequence[Review], methods: dict[str, Method]
) -> Rankings:
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in methods}
    for batch in reader.batches(reviews):
        s = saliency.sentence_embeddings(reader.network, batch)
        for name, method in methods.items():
            parts[name].append(method(reader.network, s, batch.sizes))
    return {name: torch.cat(scores).cpu().numpy() for name, scores in parts.items()}


def blind_rankings(reviews: Sequence[Review], seed: int) -> Rankings:
    """The baselines that read no word."""
    lengths = np.concatenate([review.lengths for review in reviews])
    ends = [place in (0, len(review) - 1) for review in reviews for place in range(len(review))]
    return {
        "random": np.random.default_rng(seed).random(len(lengths)),
        "first_last": np.array(ends, dtype=float),
        "longest": lengths.astype(float),
    }
