import math
import random

import pytest

from sumbook.experiments.baselines.kneser_ney import START, KneserNey, discounts
from sumbook.text.vocabulary import END


def test_a_bigram_model_worked_by_hand():
    """From "a b", "a b" and "b", with the discount 0.75 and five words.

    The words a, b and END follow 1, 2 and 1 different words, so the unigram level frees
    3 × 0.75 of 4. The context a is seen twice, both times before b.
    """
    a, b = 3, 4
    model = KneserNey([[a, b], [a, b], [b]], words=5, order=2)
    p_a = p_end = (0.25 + 2.25 / 5) / 4
    p_b = (1.25 + 2.25 / 5) / 4
    assert model.probability((a, b)) == pytest.approx((1.25 + 0.75 * p_b) / 2)
    assert model.probability((a, a)) == pytest.approx(0.75 * p_a / 2)
    assert model.probability((1, b)) == pytest.approx(p_b)  # an unseen context
    sentence = (0.25 + 1.5 * p_b) / 3 * (2.25 + 0.75 * p_end) / 3
    assert model.loss([b]) == pytest.approx((-math.log(sentence), 2))


def test_the_discounts_of_chen_and_goodman():
    counts = [1] * 8 + [2] * 4 + [3] * 2 + [4, 9]  # Y = 8 / (8 + 2 × 4)
    assert discounts(counts) == pytest.approx([0.5, 1.25, 2])


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_every_context_sums_to_one(order):
    draw = random.Random(order)
    sentences = [draw.choices(range(3, 9), k=draw.randrange(8)) for _ in range(200)]
    model = KneserNey(sentences, words=10, order=order)
    for sentence in [*sentences[:20], [9, 9, END, 9]]:
        words = (START, *sentence)
        context = words[max(len(words) - order + 1, 0) :]
        p = [model.probability((*context, word)) for word in range(10)]
        assert sum(p) == pytest.approx(1) and min(p) > 0
