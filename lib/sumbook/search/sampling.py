"""Sampling in place of search, with a temperature and a nucleus (Holtzman et al. 2020)."""

import zlib
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from sumbook.search.beam import Beams, BeamSearch
from sumbook.text.vocabulary import PAD


class Sampling(BeamSearch):
    """Each of an input's `n_best` hypotheses draws its own words, under the search's rules."""

    def best_extensions(self, scores: Tensor, beams: Beams) -> tuple[Tensor, Tensor, Tensor]:
        (B, parents, _), K, t = scores.shape, self.n_best, beams.history.shape[-1]
        scores, column = scores.expand(B, K, -1).sort(descending=True, stable=True)  # [B, K, C]
        p = (scores / (self.settings.temperature or 1)).softmax(dim=-1).nan_to_num()
        if self.settings.top_p:
            p = p * (p.cumsum(dim=-1) - p < self.settings.top_p)  # the fewest words that reach it
        below = p.cumsum(dim=-1)
        draw = self.draws[beams.inputs, :, t, None] * below[..., -1:]
        place = (below < draw).sum(dim=-1, keepdim=True)
        parent = torch.arange(K, device=scores.device).expand(B, K) % parents
        return scores.gather(-1, place)[..., 0], parent, column.gather(-1, place)[..., 0]

    @cached_property
    def draws(self) -> Tensor:
        """[B, K, steps], uniform in [0, 1). Each input has a stream of its own, from the seed and
        from its words, so the rest of its batch changes nothing."""
        assert self.source is not None
        rows = []
        for words in self.source.cpu().numpy():
            seed = [self.settings.sampling_seed, zlib.crc32(words[words != PAD].tobytes())]
            rows.append(np.random.default_rng(seed).random((self.n_best, self.last_step)))
        return torch.from_numpy(np.array(rows, dtype=np.float32)).to(self.words.device)
