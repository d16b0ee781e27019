import numpy as np

from sumbook.display.figures.probes import unit_explorer
from sumbook.display.figures.stories import shown_texts
from sumbook.experiments.studies.lopyrev2015 import attention_units


def test_a_unit_s_shading_follows_its_values(untrained):
    writer = untrained("lopyrev2015", "simple")
    data = unit_explorer(writer, [{"class": "verb", "unit": 1, "sign": -1}], count=1).data
    (values,) = attention_units(writer, [writer.read(shown_texts()[0])])
    assert len(data["units"]) == values.shape[1] == 3
    for shades, unit in zip(data["stories"][0]["values"], values.T, strict=True):
        assert np.corrcoef(shades, unit)[0, 1] > 0.95
