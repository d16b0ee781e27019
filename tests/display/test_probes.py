import re

import numpy as np

from sumbook.display.figures.stories import shown_texts
from sumbook.display.pages import lopyrev2015 as probes
from sumbook.display.pages.lopyrev2015 import unit_explorer
from sumbook.experiments.studies.lopyrev2015 import attention_units


def test_a_unit_s_shading_follows_its_values(untrained):
    writer = untrained("lopyrev2015", "simple")
    data = unit_explorer(writer, [{"class": "verb", "unit": 1, "sign": -1}], count=1).data
    (values,) = attention_units(writer, [writer.read(shown_texts()[0])])
    assert len(data["units"]) == values.shape[1] == 3
    for shades, unit in zip(data["stories"][0]["values"], values.T, strict=True):
        assert np.corrcoef(shades, unit)[0, 1] > 0.95


def test_a_class_s_sentence_counts_the_words_at_the_end_that_its_sign_names(untrained, monkeypatch):
    def high_on_the(writer, sources):
        return [
            np.array([[word in ("the", "a", "an")] for word in s.words], float) for s in sources
        ]

    monkeypatch.setattr(probes, "attention_units", high_on_the)
    classes = [{"class": "determiner", "unit": 0, "sign": sign} for sign in (1, -1)]
    high, low = unit_explorer(untrained("lopyrev2015", "simple"), classes).data["classes"]
    assert re.search(r"highest \(blue\), [789]\d% are determiners, against \d% ", high["text"])
    assert "the" in re.search(r"Among them: (.*?)\.", high["text"])[1].split(" · ")
    assert re.search(r"lowest \(orange\), \d% are determiners", low["text"])
