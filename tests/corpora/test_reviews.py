import pytest

from sumbook.corpora.reviews import Review, collate, hold_out
from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.text.vocabulary import UNK, Vocabulary


def test_a_batch_lays_reviews_end_to_end_and_keeps_an_empty_one():
    vocabulary = Vocabulary.build([["good", "."]])
    reviews = [Review.read("Good. Very good", 1), Review.read(""), Review.read("good", 1)]
    good, stop = vocabulary.encode(["good", "."])
    found = [column.tolist() for column in collate(reviews, vocabulary)]
    assert found == [[good, stop, UNK, good, good], [2, 2, 0, 1], [2, 1, 1], [1, 0, 1]]


@pytest.mark.parametrize(("asked", "held"), [(15, 15), (2000, 20), (None, 20)])
def test_held_rows_leave_training_and_have_both_labels_of_a_sorted_file(asked, held):
    rows = [{"text": str(n), "label": n // 100} for n in range(200)]
    train, valid = hold_out(Split("mine", "train", rows), asked)
    assert len(valid.rows) == held and {row["label"] for row in valid.rows} == {0, 1}
    assert sorted(train.rows + valid.rows, key=lambda row: int(row["text"])) == rows


def test_too_few_rows_to_hold_any_out():
    with pytest.raises(UserError, match="10 or more"):
        hold_out(Split("mine", "train", [{"text": "a", "label": 0}] * 9), 5)
