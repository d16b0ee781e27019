"""The table in which the Transformer meets the recurrent models."""

import pytest

from sumbook.display.pages.free2026 import rivals_table


def test_a_transformer_joins_the_table_with_its_gain_once_it_has_records(make_record):
    def seeds(variant, score):
        scores = {"rouge1": score}
        return [make_record(variant, scores, scores, chapter="free2026", seed=n) for n in (1, 2)]

    records = seeds("mixture", 30)
    assert [row["Gain"] for row in rivals_table(records).rows] == [None]
    table = rivals_table(records + seeds("transformer", 28))
    first, second = table.rows
    assert second["Gain"] and "Transformer" in table._repr_html_()
    assert (first["Gain"], second["Seeds"]) == (None, "2")
    assert second["Gain"].score == pytest.approx(-2, abs=0.01)
