"""A score for each word, or each sentence, of a batch of reviews. True labels are never read."""

import torch
from torch import Tensor, nn

from sumbook.nn.batch import Reviews
from sumbook.nn.convnet import ConvNet
from sumbook.saliency.gradients import evaluating, gradient, gradient_times_input

SENTENCES_AT_ONCE = 100_000  # leaving each sentence out takes a copy of its review


def inverted_loss(logits: Tensor) -> Tensor:
    """Each review's loss against the label that the model did not predict: [B]."""
    return nn.functional.cross_entropy(logits, 1 - logits.argmax(dim=-1), reduction="none")


@torch.no_grad()
def sentence_embeddings(model: ConvNet, batch: Reviews) -> Tensor:
    with evaluating(model):
        return model.embed_sentences(model.embedding(batch.words), batch.lengths)


def word_scores(model: ConvNet, batch: Reviews) -> Tensor:
    """|(dL/de_j) · e_j| for each word: [W]."""

    def loss(e: Tensor) -> Tensor:
        return inverted_loss(model.classify(model.embed_sentences(e, batch.lengths), batch.sizes))

    with evaluating(model):
        return gradient_times_input(loss, model.embedding(batch.words)).abs()


def signed_scores(model: ConvNet, s: Tensor, sizes: Tensor) -> Tensor:
    """(dL/ds_i) · s_i for each sentence: [N]. It is positive if s_i supports the prediction."""
    return gradient_times_input(lambda s: inverted_loss(model.classify(s, sizes)), s)


def sentence_scores(model: ConvNet, s: Tensor, sizes: Tensor) -> Tensor:
    """The paper's saliency, |(dL/ds_i) · s_i|, from the sentence embeddings s: [N]."""
    return signed_scores(model, s, sizes).abs()


def gradient_norms(model: ConvNet, s: Tensor, sizes: Tensor) -> Tensor:
    """For comparison, ‖dL/ds_i‖: [N]."""
    return gradient(lambda s: inverted_loss(model.classify(s, sizes)), s).norm(dim=-1)


@torch.no_grad()
def leave_one_out(model: ConvNet, s: Tensor, sizes: Tensor) -> Tensor:
    """For comparison, how far the log-odds move when each sentence is deleted: [N]."""
    log_odds = model.classify(s, sizes).diff()[:, 0].repeat_interleave(sizes)
    first = (sizes.cumsum(0) - sizes).repeat_interleave(sizes)  # of each sentence's review
    others = (sizes - 1).repeat_interleave(sizes)
    without = []
    sentences = torch.arange(len(s), device=s.device)
    for gone in sentences.split(max(SENTENCES_AT_ONCE // int(sizes.max()), 1)):
        place = torch.arange(int(others[gone].max()), device=s.device)
        index = first[gone, None] + place
        index += index >= gone[:, None]  # step over the deleted sentence
        without.append(model.classify(s[index[place < others[gone, None]]], others[gone]))
    return (log_odds - torch.cat(without).diff()[:, 0]).abs()
