import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sumbook.corpora.reviews import read_reviews
from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.experiments.studies.denil2014 import agreement, marked_sentences


def marks(rationales):
    split = Split("mine", "test", [{"text": "One. Two. Six.", "label": 0, **rationales}])
    return marked_sentences(split, read_reviews(split)).tolist()


def test_a_sentence_is_marked_if_a_rationale_overlaps_it():
    assert marks({"rationales": [[4, 10]]}) == [False, True, False]
    assert marks({"rationales": [[3, 6]]}) == [True, True, False]
    with pytest.raises(UserError, match="rationales"):
        marks({"rationales": ["Two."]})


def test_a_case_worked_by_hand():
    marked = np.array([1, 0, 0, 1, 1, 0, 0], dtype=bool)
    scores = np.array([9, 8, 1, 1, 5, 2, 3], dtype=float)
    found = agreement({"m": scores}, marked, np.array([4, 1, 2]))
    assert found["marked_chance"].rows[:, 0].tolist() == [0.5, 1, 0]
    assert found["marked_m"].rows[:, 0].tolist() == [0.5, 1, 0]
    assert found["auc_m"].value == pytest.approx(100 * roc_auc_score(marked[:4], scores[:4]))
