import numpy as np
import pytest

from sumbook.display import stored
from sumbook.display.hierarchy import VARIANT, hierarchy_figure, sentence_study


def test_the_two_levels_multiply_to_the_model_s_attention(untrained):
    (story,) = sentence_study(untrained("nallapati2016", VARIANT, min_length=3), count=1)
    product = np.array(story["by_word"]) * np.array(story["by_sentence"])[:, story["sentence"]]
    assert product.shape == (len(story["summary"]), len(story["source"]))
    assert set(story["sentence"]) == {0, 1} and story["by_word"] != story["attention"]
    rescaled = product / product.sum(axis=1, keepdims=True)
    assert rescaled == pytest.approx(np.array(story["attention"]), abs=0.002)


def test_a_flat_model_stands_in_only_without_a_study_and_says_so(untrained, tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "FOLDER", tmp_path)
    flat = untrained("nallapati2016", "words", min_length=3)
    figure = hierarchy_figure(flat)
    story = figure.data["stories"][0]
    first = sum(w for w, n in zip(story["attention"][0], story["sentence"]) if n == 0)
    assert story["by_sentence"][0][0] == pytest.approx(first, abs=0.02)
    assert "not hierarchical" in figure.caption and "by_word" not in story

    data = sentence_study(untrained("nallapati2016", VARIANT, min_length=3), count=1)
    stored.save_study(stored.Study(record="f00d", variant=VARIANT, scale="", corpus="", data=data))
    figure = hierarchy_figure(flat)
    assert figure.data["stories"] == data and "f00d" in figure.caption
