"""Our changes for little data: shortlist correction, word swaps and the copying start."""

import pytest
import torch

from sumbook.experiments.small_data import COMMON, CalibratedShortlist, swap_words
from sumbook.nn.batch import Batch
from sumbook.nn.shortlists import Shortlist
from sumbook.text.vocabulary import END, PAD


def test_the_correction_is_minus_the_log_of_how_often_a_word_was_listed(source_of):
    shortlist = CalibratedShortlist(10, 10, size=4, expand=False)
    for words in ([0, 1, 2, 5], [0, 1, 2, 6], [0, 1, 2, 7]):
        shortlist.correction(source_of([[2]]), torch.tensor(words))
    found = shortlist.correction(source_of([[5, 11], [8]]), torch.tensor([0, 1, 5, 8]))
    torch.testing.assert_close(found.exp(), torch.tensor([[1.0, 1, 1, 4], [1, 1, 2, 1]]))


@pytest.mark.parametrize("calibrate", [True, False])
def test_only_a_corrected_shortlist_learns_the_true_frequencies(calibrate, source_of):
    torch.manual_seed(0)
    truth = torch.tensor([0.2] * 4 + [0.005] * 40)
    shortlist = (CalibratedShortlist if calibrate else Shortlist)(44, 44, size=12, expand=False)
    bias = torch.zeros(44, requires_grad=True)
    optimizer, source = torch.optim.SGD([bias], lr=0.5), source_of([[1]])
    for _ in range(500):
        gold = torch.multinomial(truth, 16, replacement=True)
        words = shortlist.for_batch(source, gold)
        logits = bias[words] + (shortlist.correction(source, words)[0] if calibrate else 0)
        optimizer.zero_grad()
        (-logits.log_softmax(0)[torch.searchsorted(words, gold)].mean()).backward()
        optimizer.step()
    rare = bias.detach().softmax(0)[4:].sum().item()
    assert (abs(rare - 0.2) < 0.06) == calibrate


def test_a_swap_changes_a_word_everywhere_in_its_row_and_nothing_else(source_of):
    torch.manual_seed(0)
    size, changed, eligible = COMMON + 12, 0, 0
    for _ in range(30):
        rows = [torch.randint(COMMON - 4, size + 3, (n,)).tolist() for n in (12, 7, 9)]
        target = torch.cat([torch.randint(COMMON - 4, size, (3, 5)), torch.full((3, 1), END)], 1)
        batch = Batch(source_of(rows), target)
        new = swap_words(batch, 0.3, size)
        for b, row in enumerate(batch.source.words.tolist()):
            pairs = set(zip(row, new.source.words[b].tolist()))
            becomes = dict(pairs)
            assert len(pairs) == len(becomes) and becomes.get(PAD, PAD) == PAD
            assert new.target[b].tolist() == [becomes.get(w, w) for w in target[b].tolist()]
            for old, word in pairs:
                assert COMMON <= word < size if COMMON <= old < size else word == old
                changed, eligible = changed + (old != word), eligible + (COMMON <= old < size)
    assert 0.2 < changed / eligible < 0.35


@pytest.mark.parametrize(
    ("chapter", "variant"),
    [
        ("rush2015", "abs"),
        ("chopra2016", "ras-lstm"),
        ("chopra2016", "luong-nmt"),
        ("nallapati2016", "words-lvt2k"),
        ("lopyrev2015", "simple"),
    ],
)
def test_with_a_copying_start_an_untrained_model_writes_the_source_s_word(
    untrained, chapter, variant
):
    sizes = {"embedding": 64} | ({} if chapter == "chopra2016" else {"hidden": 80})
    writer = untrained(
        chapter, variant, shared_embeddings=True, copy_start=8, embedding_scale=0.3, **sizes
    ).decoding({"min_length": 1, "max_length": 1})
    words = ["cat", "dog", "mat", "barked", "purred"]
    assert writer.summarize([f"{word} {word} {word}" for word in words]) == words
