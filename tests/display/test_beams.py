import pytest

from sumbook.display.pages.rush2015 import PRUNED_SHOWN, trace


def paths(steps):
    """Each step's entries, with the words that lead to them."""
    found = []
    for step in steps:
        found.append([(found[-1][e["parent"]] if found else []) + [e["word"]] for e in step])
    return found


@pytest.mark.parametrize("window", [0, 2])
def test_a_trace_accounts_for_the_search(window, untrained, toy):
    search = {"beam": 4, "min_length": 5, "max_length": 5, "recombine": window}
    writer = untrained("rush2015", "abs", window=2, **search)
    found = trace(writer, toy[0][0])
    steps, words = found["steps"], paths(found["steps"])
    assert " ".join(words[-1][0]) == found["summary"] == writer.summarize([toy[0][0]])[0]

    for t, step in enumerate(steps):
        fates = [entry["fate"] for entry in step]
        assert fates.count("kept") == 4 and fates[-PRUNED_SHOWN:] == ["pruned"] * PRUNED_SHOWN
        for place, entry in enumerate(step):
            assert t == 0 or steps[t - 1][entry["parent"]]["fate"] == "kept"
            if entry["fate"] == "recombined":
                assert entry["twin"] < place and fates[entry["twin"]] == "kept"
                assert words[t][entry["twin"]][-2:] == words[t][place][-2:]
    assert any(e["fate"] == "recombined" for step in steps for e in step) == bool(window)


def test_a_score_is_the_log_probability_of_its_path(untrained, toy):
    writer = untrained("rush2015", "abs", min_length=5, no_unknown=True)
    steps = trace(writer, toy[0][0])["steps"]
    for entry, words in zip(steps[2], paths(steps)[2]):
        batch = writer.collate([writer.pair(writer.read(toy[0][0]), " ".join(words))])
        log_p = writer.network.log_likelihood(batch)[0, :-1].sum().item()
        assert entry["score"] == pytest.approx(log_p, abs=0.006)
