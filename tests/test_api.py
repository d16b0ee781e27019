import pytest

import sumbook
from sumbook.experiments.records.record import read_record

TEXTS = ["Shares closed higher on Monday.", " ", "Heavy rain flooded homes in Italy."]


def test_the_public_names():
    functions = {"explain", "load_model", "load_results", "score", "summarize", "train"}
    assert set(sumbook.__all__) == {"Model", "UserError", "__version__", *functions}
    assert all(hasattr(sumbook, name) for name in sumbook.__all__)
    assert not hasattr(sumbook, "absent")


def test_summarize_gives_one_summary_a_text_under_the_settings_given(trained):
    summaries = sumbook.summarize(TEXTS, trained(), min_length=3, max_length=3)
    assert [len(summary.split()) for summary in summaries] == [3, 0, 3]
    assert sumbook.summarize([], str(trained())) == []


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (TEXTS[0], {}, r"pass \[text\]"),
        ([TEXTS[0], float("nan")], {}, r"texts\[1\] is nan"),
        ({"text": TEXTS}, {}, "one column"),
        (["a" * 1_000_001], {}, "longer than 1,000,000"),
        (TEXTS, {"baem": 2}, "Did you mean 'beam'"),
        (TEXTS, {"hidden": 2}, "Unknown decoding setting"),
    ],
)
def test_summarize_names_a_mistake(trained, texts, settings, message):
    with pytest.raises(sumbook.UserError, match=message):
        sumbook.summarize(texts, trained(), **settings)


def test_a_loaded_model_serves_many_calls_and_says_what_it_cuts(trained):
    model = sumbook.load_model(trained(), device="cpu")
    assert "rush2015 abs" in repr(model) and model.settings["batch_size"] == 20
    assert model.summarize(iter(TEXTS), beam=1) == sumbook.summarize(TEXTS, trained(), beam=1)
    window = "rain " * model.settings["max_source_words"]
    with pytest.warns(UserWarning, match=r"1 of the 2 texts. The first is texts\[1\]") as caught:
        whole, cut = model.summarize([window, window + "snow"])
    assert whole == cut and caught[0].filename == __file__
    with pytest.raises(sumbook.UserError, match="writes summaries"):
        model.explain("Superb.")


def test_train_returns_the_records_scores_as_plain_data(tmp_path, brief):
    scores = sumbook.train("rush2015", tmp_path, variant="prefix", overrides=brief)
    rouge = read_record(tmp_path).scores["test"]["rouge1"]
    assert scores["test"]["rouge1"] == {"score": rouge.score, "low": rouge.low, "high": rouge.high}
    assert set(scores) == {"valid", "test"}
