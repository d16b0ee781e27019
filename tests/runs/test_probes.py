import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from sumbook.experiments.records.record import read_record
from sumbook.experiments.studies.lopyrev2015 import (
    area_under_curve,
    attention_units,
    best_unit,
    word_probes,
)


def test_the_area_under_the_curve_is_scikit_learn_s():
    random = np.random.default_rng(0)
    units, marked = random.integers(0, 5, (200, 3)), random.random(200) < 0.3
    expected = [roc_auc_score(marked, unit) for unit in units.T]
    assert area_under_curve(units, marked) == pytest.approx(expected)


def test_a_planted_unit_is_found_and_noise_stays_at_chance():
    random = np.random.default_rng(0)
    units, marked = random.normal(size=(2000, 200)), random.random(2000) < 0.3
    assert best_unit(units, marked)[2] == pytest.approx(0.5, abs=0.04)
    units[:, 7] -= 5 * marked
    assert best_unit(units, marked) == (7, -1, pytest.approx(1, abs=0.01))
    assert best_unit(units, np.zeros(2000, dtype=bool)) is None


def test_what_a_position_recalls_is_wc_times_its_value_units(untrained):
    writer = untrained("lopyrev2015", "simple").decoding({"min_length": 2})
    network, source = writer.network, writer.read("the cat sat")
    ids = torch.tensor([writer.vocabulary.encode(source.words)])
    hx, _ = network.encoder.lstm(network.embedding(ids))
    W_c = network.output.table.weight[:, 9:]
    best = (3 + (hx[0, :, 3:] @ W_c.T + network.output.bias)[:, 3:].argmax(dim=-1)).tolist()
    recalls = word_probes(writer, "the cat sat")["recalls"]
    assert [top[0] for _, top in recalls] == writer.vocabulary.decode(best)
    longer = writer.read("a dog barked all day")
    assert attention_units(writer, [longer, source])[1] == pytest.approx(
        hx[0, :, :3].detach().numpy(), abs=1e-6
    )


def test_only_a_model_with_attention_units_records_the_study(trained):
    study = read_record(trained("lopyrev2015", "simple")).run.notes["attention_units"]
    assert {"verb", "noun"} <= {row["class"] for row in study}
    assert "attention_units" not in read_record(trained("lopyrev2015", "no-attention")).run.notes
