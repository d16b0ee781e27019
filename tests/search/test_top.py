import pytest
import torch

from sumbook.search.top import top


@pytest.mark.parametrize("shape", [(3, 1, 4), (2, 5, 64), (4, 5, 517), (2, 3, 2048)], ids=str)
@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("best_are", ["anywhere", "in one block", "last", "few"])
def test_the_best_blocks_hold_what_a_full_sort_finds(shape, k, best_are):
    torch.manual_seed(0)
    scores = torch.randn(shape)
    scores[:, 0, :6] += 9 * (best_are == "in one block")
    scores[:, -1, -3:] += 9 * (best_are == "last")
    if best_are == "few":
        scores[..., :-1] = -torch.inf
    total, parent, column = top(scores, k)
    assert torch.equal(total, scores.flatten(1).sort(descending=True).values[:, :k])
    assert torch.equal(scores[torch.arange(len(scores))[:, None], parent, column], total)
    assert all(len(set(row)) == len(row) for row in (parent * shape[2] + column).tolist())
