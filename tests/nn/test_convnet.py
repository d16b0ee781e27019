import pytest
import torch

from sumbook.nn.batch import Reviews
from sumbook.nn.convnet import ConvLevel, ConvNet
from sumbook.papers.denil2014 import PAPER, build
from sumbook.text.vocabulary import Vocabulary


def by_the_equations(level, x):
    """One sequence [S, D], a filter position at a time."""
    out, width = [], level.conv.kernel_size[0]
    for weights, bias in zip(level.conv.weight, level.conv.bias):
        row = [
            bias
            + sum(weights[:, width - 1 - r] @ x[t - r] for r in range(width) if 0 <= t - r < len(x))
            for t in range(len(x) + width - 1)
        ]
        best = sorted(sorted(range(len(row)), key=lambda t: -row[t])[: level.k])
        out += [row[t].tanh() for t in best] + [torch.tensor(0.0)] * (level.k - len(best))
    return torch.stack(out)


@pytest.mark.parametrize(("width", "k"), [(5, 4), (2, 4), (1, 1)])
@torch.no_grad()
def test_a_level_follows_the_equations_whatever_its_neighbours(width, k):
    torch.manual_seed(0)
    level, lengths = ConvLevel(3, 2, width, k), [1, 40, 0, 16, 17, 3]
    x = torch.randn(sum(lengths), 3)
    expected = torch.stack([by_the_equations(level, part) for part in x.split(lengths)])
    torch.testing.assert_close(
        ConvNet.each_sequence(None, level, x, torch.tensor(lengths)), expected
    )


def test_padding_changes_nothing_and_gets_no_gradient():
    torch.manual_seed(0)
    level, x = ConvLevel(3, 2, 5, 4), torch.randn(1, 9, 3)
    x[:, 2:] *= 100
    padded = level(x.requires_grad_(), torch.tensor([2]))
    torch.testing.assert_close(padded, level(x[:, :2], torch.tensor([2])))
    (gradient,) = torch.autograd.grad(padded.sum(), x)
    assert gradient[:, :2].all() and not gradient[:, 2:].any()


@torch.no_grad()
def test_the_whole_network_has_the_papers_sizes_and_equations():
    torch.manual_seed(0)
    vocabulary = Vocabulary.build([list("abcdefg")])
    model = build(PAPER.recipe_for("convnet", "paper"), vocabulary).eval()
    weights = [tuple(p.shape) for name, p in model.named_parameters() if "weight" in name]
    assert weights == [(len(vocabulary), 10), (6, 10, 5), (15, 24, 5), (2, 30)]

    words, lengths = torch.randint(len(vocabulary), (12,)), [3, 1, 8]
    s = [by_the_equations(model.sentence, e) for e in model.embedding(words).split(lengths)]
    v = [by_the_equations(model.document, torch.stack(part)) for part in (s[:2], s[2:])]
    p = model.output(torch.stack(v)).softmax(dim=-1)
    losses, _ = model(Reviews(words, *map(torch.tensor, (lengths, [2, 1], [1, 0]))))
    torch.testing.assert_close(losses, -torch.stack([p[0, 1], p[1, 0]]).log())
