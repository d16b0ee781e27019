"""The feed-forward language model: a decoder that sees only its last C words."""

import torch
from torch import Tensor, nn

from sumbook.nn.attention import Attend, DotScore
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.interface import Decoder, Memory, Readout, State
from sumbook.text.vocabulary import END


class WindowDecoder(Decoder):
    """With a table G, the window also steers attention over the source. Without one, the
    encoder's single vector is the context at every step."""

    def __init__(
        self, E: WordEmbedding, window: int, hidden: int, context: int, G: WordEmbedding | None
    ):
        super().__init__()
        self.E, self.G, self.C = E, G, window
        self.U = nn.Linear(window * E.embedding_dim, hidden)
        if G:
            self.score = DotScore(P=nn.Linear(window * G.embedding_dim, context, bias=False))
            self.attend = Attend()
        self.width = hidden + context

    def start(self, memory: Memory) -> State:
        return (torch.full((len(memory.mask), self.C - 1), END, device=memory.mask.device),)

    def forward(self, previous: Tensor, memory: Memory, state: State) -> Readout:
        T = previous.shape[1]
        words = torch.cat([state[0], previous], dim=1)  # [B, C-1+T]

        def windows(table: WordEmbedding) -> Tensor:
            y = table(words)
            return torch.cat([y[:, i : i + T] for i in range(self.C)], dim=-1)  # [B, T, C·D]

        h = self.U(windows(self.E)).tanh()  # h = tanh(U ỹ)
        if self.G:
            g = windows(self.G)
            enc, scores = self.attend(self.score(g, memory), memory)  # p ∝ exp(x̃ P g)
        else:
            enc, scores = memory.values.expand(-1, T, -1), None
        return Readout(torch.cat([h, enc], dim=-1), scores, (words[:, T:],))  # V h + W enc
