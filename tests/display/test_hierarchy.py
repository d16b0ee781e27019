import numpy as np
import pytest

from sumbook.display.figures import stories
from sumbook.display.pages.nallapati2016 import HIERARCHICAL, hierarchy_figure, sentence_study


def test_the_two_levels_multiply_to_the_model_s_attention(untrained):
    (story,) = sentence_study(untrained("nallapati2016", HIERARCHICAL, min_length=3), count=1)
    product = np.array(story["by_word"]) * np.array(story["by_sentence"])[:, story["sentence"]]
    assert product.shape == (len(story["summary"]), len(story["source"]))
    assert set(story["sentence"]) == {0, 1} and story["by_word"] != story["attention"]
    rescaled = product / product.sum(axis=1, keepdims=True)
    assert rescaled == pytest.approx(np.array(story["attention"]), abs=0.002)


def test_the_figure_shows_the_stored_study_and_names_its_corpus(untrained, tmp_path, monkeypatch):
    monkeypatch.setattr(stories, "FOLDER", tmp_path)
    data = sentence_study(untrained("nallapati2016", HIERARCHICAL, min_length=3), count=1)
    study = stories.Study(record="f00d", variant=HIERARCHICAL, scale="", corpus="x", data=data)
    (tmp_path / f"{HIERARCHICAL}.json").write_text(study.model_dump_json(), "utf-8")
    figure = hierarchy_figure()
    assert figure.data["stories"] == data and "on x. " in figure.caption
