import pytest

from sumbook.display.benchmarks import peer_table


def figures(race=([[10, 30], [20, 38]], [[25, 39]]), restricted_rouge=19.95):
    return {
        "provenance": {"hardware": "an abacus", "versions": {"torch": "2"}},
        "peer": "3.5.1",
        "training": {"ours": [120, 140, 130], "peer": [100] * 3, "peer_as_installed": [50] * 3},
        "decoding": {
            "peer": [30, 30, 30],
            "ours": [10, 20, 15],
            "restricted": [5, 5, 6],
            "rouge1": {"ours": 20.0, "restricted": restricted_rouge},
        },
        "race": {"peer": [[50, 35], [100, 38], [150, 37]], "ours": race},
    }


def test_the_ratios_worked_by_hand():
    assert [[row["Times faster"], row["Our goal"]] for row in peer_table(figures()).rows] == [
        ["1.30 (1.20–1.40)", "1.5: missed"],
        ["2.60 (2.40–2.80)", "1.5: met"],
        ["4.50 (4.00–5.00)", "4: met"],
        ["2.00 (1.50–3.00)", "1.5: met"],
        ["6.00 (5.00–6.00)", "5: met"],
    ]


@pytest.mark.parametrize("race", [[[[10, 30]]], [[[10, 30]], [[10, 39]]]])
def test_a_seed_that_never_passes_the_peer_misses_the_goal(race):
    assert peer_table(figures(race)).rows[2]["Our goal"] == "4: missed"


def test_speed_does_not_count_if_the_restricted_search_loses_too_much():
    assert peer_table(figures(restricted_rouge=19.8)).rows[4]["Our goal"] == "5: missed"
