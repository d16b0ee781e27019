"""A run's curve: in TensorBoard, live in a notebook, and in `load_results`."""

import shutil
import sys

import pytest
from jupyter_client.manager import run_kernel
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import sumbook
from sumbook.experiments.records.record import read_record


def train(folder, **overrides):
    sumbook.train("chopra2016", folder, overrides={"examples": 120, **overrides})
    return read_record(folder).run


def test_tensorboard_shows_the_curve_of_the_latest_run_in_a_folder(tmp_path, monkeypatch):
    train(tmp_path / "quiet")
    assert not (tmp_path / "quiet/tensorboard").exists()
    monkeypatch.setenv("SUMBOOK_TENSORBOARD", "1")
    train(tmp_path / "run", validate_every=40)
    shutil.rmtree(tmp_path / "run/model")
    (tmp_path / "run/record.json").unlink()
    curve = train(tmp_path / "run", validate_every=80, learning_rate=0.1).curve
    events = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    shown = {event.step: event.tensor_proto.float_val[0] for event in events.Tensors("valid_loss")}
    assert shown == pytest.approx({point.examples: point.valid_loss for point in curve})
    assert list(shown) == [80, 120]


def test_without_tensorboard_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_TENSORBOARD", "1")
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    with pytest.raises(sumbook.UserError, match="pip install tensorboard"):
        train(tmp_path)


def test_the_curve_is_drawn_as_it_grows_but_only_for_a_person(tmp_path):
    cell = f"""from sumbook.display.chapter.session import start
overrides = "examples=120,validate_every=40"
variants, output_dir = "ras-elman", {str(tmp_path)!r}
_ = start("chopra2016", globals()).run()"""

    def figures(attended):
        sent = []
        client.execute_interactive(cell, allow_stdin=attended, output_hook=sent.append, timeout=300)
        assert not [message["content"] for message in sent if message["msg_type"] == "error"]
        shown = [m for m in sent if "<img" in m["content"].get("data", {}).get("text/html", "")]
        return [message["msg_type"] for message in shown]

    with run_kernel() as client:
        assert figures(attended=False) == []
        assert figures(attended=True) == ["display_data", *["update_display_data"] * 2]


def test_a_sweep_has_a_column_for_what_varies_and_gives_its_curves(tmp_path):
    runs = [
        train(tmp_path / str(rate), learning_rate=rate) for rate in (0.01, 0.1)
    ]  # 0.01 is usual
    scores = sumbook.load_results(tmp_path).query("source == 'yours'")
    assert list(scores.columns[-3:]) == ["record", "examples", "learning_rate"]
    assert set(scores.learning_rate) == {0.01, 0.1}

    curves = sumbook.load_results(tmp_path, curves=True)
    mine = curves.query("source == 'yours'")[["learning_rate", "examples_seen", "valid_loss"]]
    expected = [[rate, 120, run.curve[0].valid_loss] for rate, run in zip((0.01, 0.1), runs)]
    assert mine.to_numpy().tolist() == expected
    assert not curves.system.str.contains("beam=").any()  # a decoding trains nothing
