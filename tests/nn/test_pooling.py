import torch

from sumbook.nn.pooling import k_max_pool


def pool(values, k, real=None):
    mask = torch.arange(len(values)) < (len(values) if real is None else real)
    return k_max_pool(torch.tensor([[values]], dtype=torch.float), mask[None], k)[0, 0].tolist()


def test_the_papers_example_keeps_its_order():
    assert pool([3, 1, 5, 2], 2) == [3, 5]


def test_padding_never_wins():
    assert pool([-3, -1, -5, 9, 0], 2, real=3) == [-3, -1]


def test_a_short_row_is_filled_with_zeros():
    assert pool([-2, -1], 4) == pool([-2, -1, 9, 9, 9], 4, real=2) == [-2, -1, 0, 0]


def test_it_equals_deleting_the_smallest_until_k_are_left():
    torch.manual_seed(0)
    x, lengths = torch.randn(20, 3, 9), torch.randint(4, 10, (20,))
    found = k_max_pool(x, torch.arange(9) < lengths[:, None], 4)
    for maps, length, pooled in zip(x, lengths, found):
        for row, kept in zip(maps[:, :length].tolist(), pooled.tolist()):
            while len(row) > 4:
                row.remove(min(row))
            assert kept == row
