"""The same saliency for a model that writes: which source words a summary word rests on."""

import torch
from torch import Tensor

from sumbook.nn.batch import Batch
from sumbook.nn.summarizer import Summarizer
from sumbook.saliency.gradients import evaluating, gradient_times_input


def source_scores(model: Summarizer, batch: Batch, t: int) -> Tensor:
    """|(dL/dx_j) · x_j| for each source word, where L = -log p of summary word t: [B, S]."""
    # cuDNN cannot back-propagate through a recurrent layer outside training.
    with evaluating(model), torch.backends.cudnn.flags(enabled=False):
        x = model.embedding(batch.source.words)
        return gradient_times_input(lambda x: -model.log_likelihood(batch, x)[:, t], x).abs()
