import numpy as np
import pytest

from sumbook.display.figures.alignments import alignment_figure
from sumbook.display.figures.stories import shown_texts
from sumbook.display.pages.chopra2016 import attention_study
from sumbook.experiments.runs.writer import Writer


def test_attention_and_saliency_are_shares_of_the_source(untrained):
    writer = untrained("rush2015", "abs", min_length=3)
    story = alignment_figure(writer, "", saliency=True).data["stories"][0]
    attention, saliency = (np.array(found["weights"]) for found in story["maps"])
    source = writer.read(shown_texts()[0])
    forced = writer.force(source, writer.own_summary(source)[0])
    assert attention == pytest.approx(np.array(forced.attention), abs=1e-3)
    assert saliency.sum(axis=1) == pytest.approx(1, abs=0.02)
    assert saliency.shape == attention.shape and saliency != pytest.approx(attention, abs=0.01)


def test_the_study_swaps_the_halves_of_the_source(trained):
    plain, swapped = attention_study(Writer.load(trained()))["stories"][0]
    assert " ".join(plain["source"]).startswith("hundreds of firefighters")
    assert " ".join(swapped["source"]).startswith("drove the flames")
    assert sorted(plain["source"]) == sorted(swapped["source"])
    assert len(plain["weights"]) == len(plain["summary"]) and plain["weights"] != swapped["weights"]
