import inspect
import math
import re
import subprocess
import sys

import pytest

import sumbook
from sumbook.experiments.records.record import read_record

TEXTS = ["Shares closed higher on Monday.", " ", "Heavy rain flooded homes in Italy."]


def test_the_public_names():
    functions = {"check", "explain", "load_model", "load_results", "score", "summarize", "train"}
    assert set(sumbook.__all__) == {"Model", "UserError", "__version__", *functions}
    assert all(hasattr(sumbook, name) for name in sumbook.__all__)
    assert not hasattr(sumbook, "absent")


def test_summarize_gives_one_summary_a_text_under_the_settings_given(trained):
    summaries = sumbook.summarize(TEXTS, trained(), tokens=True, min_length=3, max_length=3)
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


def test_an_n_best_list_has_distinct_summaries_with_their_probabilities_and_attention():
    model = sumbook.load_model("chopra2016", device="cpu")
    plain = {"length_penalty": 0, "frequent_words": None}  # so a score is a log-probability
    found = model.n_best(TEXTS[2], 3, **plain)
    assert found[0]["text"] == model.summarize([TEXTS[2]], **plain)[0]
    assert len({each["text"] for each in found}) == 3
    assert found[0]["score"] >= found[1]["score"] >= found[2]["score"]
    for each in found:
        assert sum(each["log_probabilities"]) == pytest.approx(each["score"], abs=1e-3)
        assert [len(row) for row in each["attention"]] == [7] * len(each["tokens"])


def test_a_given_summary_is_scored_word_by_word():
    model = sumbook.load_model("chopra2016", device="cpu")
    apt, odd = (model.force_decode(TEXTS[2], s) for s in ("Rain floods Italy", "Golf floods Italy"))
    assert apt["tokens"] == ["rain", "floods", "italy"] and len(apt["log_probabilities"]) == 4
    assert apt["log_probabilities"][0] > odd["log_probabilities"][0] + math.log(10)
    for call in (lambda: model.n_best(TEXTS), lambda: model.n_best(TEXTS[0], 0)):
        with pytest.raises(sumbook.UserError, match="must be"):
            call()
    with pytest.raises(sumbook.UserError, match="knows too few"):
        model.force_decode("Дождь закрыл порт.", "Rain")


HOST = """
import ctypes, gc, logging, os, random, signal, sys, warnings
import numpy as np, torch

def settings():
    return (
        torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype(),
        torch.get_float32_matmul_precision(), torch.are_deterministic_algorithms_enabled(),
        torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate(),
        np.geterr(), dict(os.environ), list(warnings.filters), list(sys.path), os.getcwd(),
        sys.getrecursionlimit(), sys.stdout, sys.stdout.encoding, signal.getsignal(signal.SIGINT),
        gc.isenabled(), logging.root.level, list(logging.root.handlers),
    )

before, called = settings(), []
sys.addaudithook(lambda event, args: event == "ctypes.dlsym" and called.append(args[1]))
import sumbook
assert sumbook.summarize(["Heavy rain flooded homes in Italy."], device="cpu")[0]
assert not [(was, now) for was, now in zip(before, settings()) if was != now]
assert "mallopt" not in called
"""


def test_summarizing_changes_no_setting_of_the_host_process():
    subprocess.run([sys.executable, "-c", HOST], check=True)


def test_train_returns_the_records_scores_as_plain_data(tmp_path, brief):
    scores = sumbook.train("rush2015", tmp_path, variant="prefix", overrides=brief)
    rouge = read_record(tmp_path).scores["test"]["rouge1"]
    assert scores["test"]["rouge1"] == {"score": rouge.score, "low": rouge.low, "high": rouge.high}
    assert set(scores) == {"valid", "test"}


@pytest.mark.parametrize("name", [name for name in sumbook.__all__ if name[0].islower()])
def test_the_reference_explains_every_argument(name):
    function = getattr(sumbook, name)
    arguments = inspect.signature(function).parameters
    assert [a for a in arguments if not re.search(f"`{a}`|:param {a}:", function.__doc__)] == []
