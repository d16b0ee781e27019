import math
import random

import pytest

from sumbook.search.beam import Hypothesis
from sumbook.search.consensus import SHARPNESS, by_consensus


def expected_f1(hypothesis, found):
    own, total = set(hypothesis.words), 0
    for other in found:
        if shared := len(own & set(other.words)):
            precision, recall = shared / len(own), shared / len(set(other.words))
            f1 = 2 * precision * recall / (precision + recall)
            total += math.exp(SHARPNESS * other.score) * f1
    return total


@pytest.mark.parametrize("seed", range(10))
def test_the_order_is_that_of_expected_f1(seed):
    draw = random.Random(seed)
    texts = [draw.choices(range(3, 12), k=draw.randrange(7)) for _ in range(1 + seed)]
    found = [Hypothesis(words, -draw.random(), 1.0) for words in texts]
    ranked = [expected_f1(hypothesis, found) for hypothesis in by_consensus(found)]
    assert ranked == pytest.approx(sorted((expected_f1(h, found) for h in found), reverse=True))


def test_a_writer_chooses_among_its_best(untrained, toy):
    plain = untrained("free2026", "mixture", beam=8, length_penalty=1)
    pairs = [plain.pair(plain.read(source)) for source, _ in toy]
    chosen = plain.decoding({"consensus": 8}).search(pairs)
    assert chosen == [by_consensus(found)[:1] for found in plain.search(pairs, n_best=8)]
    assert chosen != plain.search(pairs)
    assert chosen == [found[:1] for found in plain.decoding({"consensus": 8}).search(pairs, 50)]
