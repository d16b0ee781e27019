import nbformat
import pytest

from sumbook.paths import BOOK


def figures(race=([[10, 30], [20, 38]], [[25, 39]])):
    return {
        "provenance": {"hardware": "an abacus", "versions": {"torch": "2"}},
        "peer": "3.5.1",
        "training": {"ours": [120, 140, 130], "peer": [100] * 3, "peer_as_installed": [50] * 3},
        "decoding": {
            "peer": [30, 30, 30],
            "ours": [10, 20, 15],
            "restricted": [5, 5, 6],
            "rouge1": {"ours": 20.0, "restricted": 20.0},
        },
        "race": {"peer": [[50, 35], [100, 38], [150, 37]], "ours": race},
    }


@pytest.fixture(scope="module")
def peer_table():
    """As the Speed page defines it."""
    cells = nbformat.read(BOOK / "guide/benchmarks.ipynb", as_version=4).cells
    exec(next(cell.source for cell in cells if "def peer_table" in cell.source), names := {})
    return names["peer_table"]


def test_the_ratios_worked_by_hand(peer_table):
    assert [row["Times faster"] for row in peer_table(figures()).rows] == [
        "1.30 (1.20–1.40)",
        "2.60 (2.40–2.80)",
        "4.50 (4.00–5.00)",
        "2.00 (1.50–3.00)",
        "6.00 (5.00–6.00)",
    ]


def test_a_seed_that_never_passes_the_peer_is_told_of(peer_table):
    assert "1 of our 2 seeds" in peer_table(figures([[[10, 30]], [[10, 39]]])).rows[2]["Task"]
