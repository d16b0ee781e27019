"""Our changes for little data. None of the papers needs or uses them.

They are applied to a model after its `build`: a start as a copier, word swaps, and a correction for
the shortlist. The other two, tied tables and the frequency bias, are options of `papers.Tables`.
"""

import torch
from torch import Tensor, nn

from sumbook.nn.attentive_decoders import InputFeedingDecoder
from sumbook.nn.batch import Batch, Source
from sumbook.nn.recurrent_encoders import BiGRUEncoder, StackedLSTMEncoder
from sumbook.nn.shortlists import Shortlist
from sumbook.nn.summarizer import Summarizer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.text.vocabulary import PAD

COMMON = 50  # the most frequent summary words are mostly grammar, and are never swapped


def apply_changes(model: Summarizer, recipe: SummarizerRecipe) -> None:
    """Make those changes that the recipe asks for."""
    words = model.embedding.num_embeddings
    if recipe.copy_start:
        start_as_copier(model, recipe.copy_start)
    if recipe.calibrate_shortlist:
        V, size = model.shortlist.V, model.shortlist.size
        model.shortlist = CalibratedShortlist(words, V, size, model.shortlist.neighbour is not None)

    def swap_in_training(model: nn.Module, inputs: tuple[Batch]) -> tuple[Batch]:
        return (swap_words(*inputs, recipe.swaps, words),) if model.training else inputs

    # Not in `collate`, which may run ahead on a thread: a resumed run would draw other swaps.
    if recipe.swaps:
        model.register_forward_pre_hook(swap_in_training)


@torch.no_grad()
def start_as_copier(model: Summarizer, strength: float) -> None:
    """Initialise the model so that attending to a source word raises that word's score.

    The word's embedding must reach the output layer, so recurrent parts start by passing it
    through. Training is free to change all this, and no random number is drawn.
    """
    D = model.embedding.embedding_dim
    if model.output.table is model.embedding:
        (W,) = model.output.project.parameters()
        W[:, -D:].diagonal().add_(strength)  # a decoder puts its context last
    for part in model.modules():
        if isinstance(part, StackedLSTMEncoder):
            _pass_through_lstm(part.lstm)
        elif isinstance(part, BiGRUEncoder):
            _pass_through_gru(part.gru.backwards, D)
        elif isinstance(part, InputFeedingDecoder):
            part.W_c.weight.diagonal().add_(1)


def _pass_through_lstm(lstm: nn.LSTM) -> None:
    """In each layer's last D units: input and output gates open, forget gate shut."""
    H = lstm.hidden_size
    D = min(lstm.input_size, H)
    for layer in range(lstm.num_layers):
        weight = getattr(lstm, f"weight_ih_l{layer}").view(4, H, -1)  # the gates are i, f, g, o
        bias = getattr(lstm, f"bias_ih_l{layer}").view(4, H)
        weight[2, -D:, -D:].diagonal().add_(1.5)
        bias[:, -D:] += bias.new_tensor([[2.0], [-2.0], [0.0], [2.0]])


def _pass_through_gru(gru: nn.GRU, D: int) -> None:
    """In the last D units: the update gate mostly open."""
    H = gru.hidden_size
    D = min(D, H)
    weight, _, bias, _ = gru.parameters()  # the gates are r, z, n
    weight.view(3, H, -1)[2, -D:, :D].diagonal().add_(1.5)
    bias.view(3, H)[1, -D:] -= 2


def swap_words(batch: Batch, rate: float, vocabulary: int) -> Batch:
    """Replace each source word, with probability `rate`, by another from the batch's sources, and
    do the same to it in the summary. A model can then no longer recall a headline from its topic:
    it has to read the words off the source."""
    words, target = batch.source.words, batch.target
    eligible = (words >= COMMON) & (words < vocabulary)
    donors = words[eligible]
    if not len(donors):
        return batch
    first = (words[:, :, None] == words[:, None]).byte().argmax(dim=-1)  # one draw for each type
    swapped = eligible & (torch.rand(words.shape, device=words.device) < rate).gather(1, first)
    drawn = donors[torch.randint_like(words, len(donors))].gather(1, first)
    new = torch.where(swapped, drawn, words)
    copied, place = (target[..., None] == words[:, None]).max(dim=-1)
    target = torch.where(copied, new.gather(1, place), target)
    return Batch(batch.source._replace(words=new), target)


class CalibratedShortlist(Shortlist):
    """A shortlist that makes up for the words it leaves out, as sampled softmax does.

    A rare word is listed mostly when it is the answer, so a model learns to overrate it, and its
    perplexity over the whole vocabulary suffers. Dividing each word's weight by its chance q of
    being listed anyway removes that bias (Bengio and Senécal 2008).
    """

    listed: Tensor  # in how many batches each word has been

    def __init__(self, vocabulary: int, target_vocabulary: int, size: int | None, expand: bool):
        super().__init__(vocabulary, target_vocabulary, size, expand)
        self.register_buffer("listed", torch.zeros(self.V), persistent=False)

    def correction(self, source: Source, words: Tensor) -> Tensor:
        """-log q [B, len(words)]. A row's source words are always listed, so their q is 1."""
        ids = self.source_words(source)
        in_source = torch.zeros(len(ids), self.V, dtype=torch.bool, device=ids.device)
        in_source.scatter_(1, ids.where(ids < self.V, PAD), True)
        return torch.where(in_source.index_select(1, words), 0.0, self.count(words))

    def count(self, words: Tensor) -> Tensor:
        """Note that these words have been listed once more, and give their -log q."""
        self.listed[words] += 1
        return -(self.listed[words] / self.listed.max()).log()
