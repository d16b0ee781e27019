import pytest
import torch

from sumbook.papers import get_paper
from sumbook.saliency.summaries import source_scores


@pytest.mark.parametrize("chapter", ["rush2015", "chopra2016", "nallapati2016", "lopyrev2015"])
def test_source_scores_match_finite_differences_and_padding_scores_zero(untrained, toy, chapter):
    writer = untrained(chapter, get_paper(chapter).headline)
    model = writer.network.double()
    batch = writer.collate([writer.pair(writer.read(s), summary) for s, summary in toy[:2]])
    found = source_scores(model.train(), batch, 1)
    assert model.training and all(p.grad is None for p in model.parameters())

    with torch.no_grad():
        x = model.eval().embedding(batch.source.words)
        slopes = [
            (model.log_likelihood(batch, x + step) - model.log_likelihood(batch, x - step))[:, 1]
            for step in 1e-6 * torch.eye(x.shape[1])[:, None, :, None] * x
        ]
    torch.testing.assert_close(found, torch.stack(slopes, dim=1).abs() / 2e-6, atol=1e-6, rtol=1e-5)
    mask = batch.source.mask
    assert found[mask].all() and not mask.all() and not found[~mask].any()
