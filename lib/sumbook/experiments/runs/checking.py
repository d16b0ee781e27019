"""Checking a model before it trains, on a few made-up rows.

A model that breaks these rules still trains, and its scores look plausible or better.
"""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from sumbook.corpora.store import load_split
from sumbook.errors import UserError
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.variants import Variant
from sumbook.nn.batch import Batch, Pair, Reviews, collate
from sumbook.nn.convnet import ConvNet
from sumbook.nn.extra_losses import takes_prediction
from sumbook.nn.interface import Memory, Readout
from sumbook.nn.summarizer import Summarizer, shifted
from sumbook.papers.recipes import Recipe, SummarizerRecipe
from sumbook.text.features import FEATURE_CLASSES
from sumbook.text.vocabulary import END, PAD, SPECIALS, UNK, Vocabulary

TOLERANCE = 1e-4  # of the largest value. Rounding in 32 bits is about a hundredth of this.

RANDOM = "Its output is random outside training. Turn dropout and other noise off in eval mode."
FUTURE = "Step t of the decoder reads later words. Mask them, as a causal mask does."
PADDING = "Padding changes its output. Use `source.mask` and `memory.mask` to leave it out."
BATCH_MATES = "A row's output depends on the other rows of its batch. Check each axis and reshape."
STEPPING = (
    "Decoding a word at a time differs from the whole pass. The state must hold all that the "
    "decoder remembers, with the batch first, and nothing may be kept on `self`."
)


def check_variant(variant: Variant, scale: str, overrides: Mapping[str, object] | None) -> None:
    """With the sample's words for a vocabulary, so that it needs no other corpus."""
    if variant.is_baseline or variant.is_pretrained:
        raise UserError(f"{variant.name} is built from none of our parts, so it has no such check.")
    recipe = variant.recipe(scale, "sample", overrides)
    rows = load_split("sample", "train", "summaries").rows
    vocabulary = Vocabulary.build(row["source"].lower().split() for row in rows)
    with torch.random.fork_rng(devices=[]):
        require_sound(make_network(variant.build, recipe, vocabulary), recipe, variant.name)


def require_sound(network: nn.Module, recipe: Recipe, name: str) -> None:
    """Refuse a network that breaks a rule, and list each that it breaks."""
    with _on_trial(network):
        if isinstance(network, ConvNet):
            broken = list(_broken_by_classifier(network))
        else:
            assert isinstance(network, Summarizer) and isinstance(recipe, SummarizerRecipe)
            broken = list(_broken_by_summarizer(network, recipe))
    if broken:
        raise UserError("\n- ".join([f"{name} would give scores that mean nothing:", *broken]))


def make_room_for_extra_loss(network: Summarizer, recipe: SummarizerRecipe) -> None:
    """An extra loss of three arguments may take logits of its own, over all V words. Nothing would
    then hold back the words that a shortlist leaves out, so the main loss must cover all V too. And
    its target must name none but those."""
    if (loss := network.extra_loss) is None or takes_prediction(loss):
        return
    calls = []
    with _on_trial(network), torch.enable_grad():
        batch = _made_up(network, recipe, [(7, 4), (5, 3)])
        memory, out = network.encode(batch.source), network.read(batch)
        with network.output.register_forward_hook(lambda _, args, logits: calls.append(logits)):
            loss(out, memory, batch.target)
    if any(logits.shape[-1] == len(network.output) for logits in calls):
        network.extra_loss_has_own_logits, network.shortlist.size = True, None


@contextmanager
def _on_trial(network: nn.Module) -> Iterator[None]:
    """Weights that start at zero could hide a fault, so for a while they are random. Afterwards the
    weights, the buffers, the mode and the random numbers are as they were."""
    device, training = next(network.parameters()).device, network.training
    zeros = [weights for weights in network.parameters() if not weights.any()]
    before = [(tensor, tensor.detach().clone()) for tensor in (*zeros, *network.buffers())]
    with torch.no_grad(), _same_draws(device):
        noise = torch.Generator().manual_seed(0)
        try:
            for weights in zeros:
                weights.copy_(0.1 * torch.randn(weights.shape, generator=noise))
            network.eval()
            yield
        finally:
            network.train(training)
            for tensor, values in before:
                tensor.copy_(values)


def _same_draws(device: torch.device) -> AbstractContextManager[None]:
    """After the block, the random numbers are where they were before it."""
    if device.type == "cpu":
        return torch.random.fork_rng([])
    return torch.random.fork_rng([device], device_type=device.type)


def _broken_by_summarizer(network: Summarizer, recipe: SummarizerRecipe) -> Iterator[str]:
    def first_row(*lengths: tuple[int, int]) -> Tensor:
        """The features of one row, the same each time, among others of these lengths."""
        batch = _made_up(network, recipe, [(7, 4), *lengths])
        return network.read(batch).features[0, batch.target[0] != PAD]

    alone = first_row()
    if not alone.isfinite().all():
        yield "Its output holds NaN or infinity before any training."
        return
    if _differ(alone, first_row()):
        yield RANDOM
        return
    batch = _made_up(network, recipe, [(11, 6), (7, 6), (9, 6)])
    memory, previous = network.encode(batch.source), shifted(batch.target)
    reads_ahead = _reads_ahead(network, previous, memory)
    if reads_ahead:
        yield FUTURE
    if _differ(alone, first_row((7, 4), (7, 4))):
        yield BATCH_MATES
    elif _differ(alone, first_row((12, 4))) or (
        not reads_ahead and _differ(alone, first_row((7, 7)))
    ):
        yield PADDING
    elif not reads_ahead and _steps_differ(network, previous, memory):
        yield STEPPING


def _reads_ahead(network: Summarizer, previous: Tensor, memory: Memory) -> bool:
    """In training too, where a decoder may take another path."""

    def decode(words: Tensor) -> Readout:
        with _same_draws(words.device):
            return network.decoder(words, memory, network.decoder.start(memory))

    found = False
    for training in (True, False):
        network.train(training)
        whole = decode(previous)
        for t in (1, previous.shape[1] - 1):
            other = decode(torch.cat([previous[:, :t], previous[:, t:].roll(1, dims=0)], dim=1))
            found |= _differ(_joined(whole)[:, :t], _joined(other)[:, :t])
    return found


def _steps_differ(network: Summarizer, previous: Tensor, memory: Memory) -> bool:
    """Between steps the rows are reordered, as a search does."""
    state = network.decoder.start(memory)
    whole = _joined(network.decoder(previous, memory, state))
    state, rows = network.decoder.start(memory), torch.arange(len(previous), device=previous.device)
    turn = rows.roll(1)
    for t in range(previous.shape[1]):
        if any(part.shape[:1] != rows.shape for part in state):
            return True
        rows, state = rows[turn], tuple(part[turn] for part in state)
        out = network.decoder(previous[rows, t : t + 1], memory.rows(rows), state)
        if _differ(whole[rows, t : t + 1], _joined(out)):
            return True
        state = out.state
    return False


def _broken_by_classifier(network: ConvNet) -> Iterator[str]:
    def first_row(*reviews: list[int]) -> Tensor:
        """The loss of one review, among others whose sentences have these lengths."""
        reviews = ([5, 3], *reviews)
        lengths = torch.tensor([n for review in reviews for n in review])
        words = torch.arange(int(lengths.sum())) % network.embedding.num_embeddings
        sizes = torch.tensor([len(review) for review in reviews])
        parts = (words, lengths, sizes, torch.zeros_like(sizes))
        return network(Reviews(*(part.to(network.output.bias.device) for part in parts)))[0][:1]

    if _differ(first_row(), first_row()):
        yield RANDOM
    elif _differ(first_row(), first_row([5, 3])):
        yield BATCH_MATES
    elif _differ(first_row(), first_row([12, 4, 9, 2])):
        yield "Padding changes its output. Use each sequence's length to leave it out."


def _made_up(
    network: Summarizer, recipe: SummarizerRecipe, lengths: list[tuple[int, int]]
) -> Batch:
    """Rows of random words, with sources and summaries of these lengths if the recipe allows."""
    random, V, pairs = np.random.default_rng(0), len(network.output), []
    for S, T in lengths:
        S, T = min(S, recipe.max_source_words), min(T, recipe.max_target_words)
        words = random.integers(len(SPECIALS) if len(SPECIALS) < V else UNK, V, S + T)
        tags = [random.integers(n, size=S) for n in FEATURE_CLASSES] if recipe.features else []
        sentence = np.minimum(np.arange(S) // 4, (recipe.sentences or S) - 1)
        pairs.append(Pair(np.array([words[:S], sentence, *tags]).T, np.append(words[S:], END)))
    return collate(pairs, network.output.bias.device)


def _joined(out: Readout) -> Tensor:
    """[B, T, *]: the features and any attention, which a pointer also reads."""
    attention = [] if out.scores is None else [out.scores.softmax(dim=-1)]
    return torch.cat([out.features, *attention], dim=-1)


def _differ(a: Tensor, b: Tensor) -> bool:
    return a.shape != b.shape or not bool((a - b).abs().max() <= TOLERANCE * a.abs().max())
