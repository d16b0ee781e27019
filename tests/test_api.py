import pytest

import sumbook
from sumbook.results.record import read_record

TEXTS = ["Shares closed higher on Monday.", " ", "Heavy rain flooded homes in Italy."]


def test_the_public_names():
    assert sumbook.__all__ == ["UserError", "__version__", "explain", "score", "summarize", "train"]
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
        (TEXTS, {"baem": 2}, "Did you mean 'beam'"),
        (TEXTS, {"hidden": 2}, "Unknown decoding setting"),
    ],
)
def test_summarize_names_a_mistake(trained, texts, settings, message):
    with pytest.raises(sumbook.UserError, match=message):
        sumbook.summarize(texts, trained(), **settings)


def test_train_returns_the_records_scores_as_plain_data(tmp_path, brief):
    scores = sumbook.train("rush2015", tmp_path, variant="prefix", overrides=brief)
    rouge = read_record(tmp_path).scores["test"]["rouge1"]
    assert scores["test"]["rouge1"] == {"score": rouge.score, "low": rouge.low, "high": rouge.high}
    assert set(scores) == {"valid", "test"}
