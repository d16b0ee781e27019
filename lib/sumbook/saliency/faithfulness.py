"""Does the prediction really rest on the extract? The two tests of DeYoung et al. (2020)."""

import torch
from torch import Tensor

from sumbook.nn.convnet import ConvNet


@torch.no_grad()
def faithfulness(model: ConvNet, s: Tensor, sizes: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """The probability that each review's predicted label loses when the `chosen` [N] sentences
    are deleted (comprehensiveness: more is better), and when only they are kept (sufficiency:
    less is better). Each is [B]."""
    whole, predicted = model.classify(s, sizes).softmax(dim=-1).max(dim=-1, keepdim=True)
    review = torch.repeat_interleave(sizes)

    def lost(kept: Tensor) -> Tensor:
        logits = model.classify(s[kept], review[kept].bincount(minlength=len(sizes)))
        return (whole - logits.softmax(dim=-1).gather(1, predicted))[:, 0]

    return lost(~chosen), lost(chosen)
