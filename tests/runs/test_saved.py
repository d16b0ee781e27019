import json
import shutil

import pytest
import torch

from sumbook.errors import UserError
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.model_files import CARD, MODEL, TENSORS

CPU = torch.device("cpu")


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained() / MODEL, tmp_path / "copy")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda card: card.update(format=4, unheard_of=1), "format 4.*Upgrade sumbook"),
        (lambda card: card.pop("format"), "damaged"),
        (lambda card: card.pop("vocabulary"), "damaged"),
        (lambda card: card["run"]["recipe"].update(hidden=7), "was edited"),
        (lambda card: card["vocabulary"]["words"].pop(), "was edited"),
        (lambda card: card["run"]["recipe"].update(unheard_of=1), "unheard_of.*Upgrade sumbook"),
    ],
)
def test_a_newer_or_edited_card_is_refused(folder, edit, message):
    card = json.loads((folder / CARD).read_bytes())
    edit(card)
    (folder / CARD).write_text(json.dumps(card | {"checksum": model_files.checksum(card)}))
    with pytest.raises(UserError, match=message):
        model_files.load(folder, CPU)


@pytest.mark.parametrize(
    "edit",
    [
        lambda card: card["vocabulary"]["words"].reverse(),
        lambda card: card["run"]["recipe"].update(hidden=10**9),
        lambda card: card.pop("checksum"),
    ],
)
def test_the_checksum_notices_any_value_but_not_the_layout(folder, edit):
    card = json.loads((folder / CARD).read_bytes())
    (folder / CARD).write_text(json.dumps(card, indent=2), "utf-8-sig", newline="\r\n")
    model_files.load(folder, CPU)
    edit(card)
    (folder / CARD).write_text(json.dumps(card))
    with pytest.raises(UserError, match="no longer matches its checksum"):
        model_files.load(folder, CPU)


@pytest.mark.parametrize("name", [CARD, TENSORS])
def test_a_file_cut_short_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(UserError, match=f"{name} is damaged"):
        model_files.load(folder, CPU)


def test_missing_weights_are_named(folder):
    (folder / TENSORS).unlink()
    with pytest.raises(UserError, match=f"{TENSORS} is missing"):
        model_files.load(folder, CPU)


def test_a_model_saved_before_a_setting_existed_still_opens(folder):
    card = json.loads((folder / CARD).read_bytes())
    del card["run"]["recipe"]["source_only"]
    (folder / CARD).write_text(json.dumps(card | {"checksum": model_files.checksum(card)}))
    assert model_files.load(folder, CPU).recipe.source_only is False


def test_loading_leaves_the_random_numbers_alone(folder):
    before = torch.get_rng_state()
    model_files.load(folder, CPU)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_model_is_found_by_chapter_run_or_folder(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "WEIGHTS", tmp_path)
    committed = shutil.copytree(trained() / MODEL, tmp_path / "rush2015")
    assert model_files.locate("rush2015") == committed
    assert (
        model_files.locate(trained()) == model_files.locate(trained() / MODEL) == trained() / MODEL
    )
    with pytest.raises(UserError, match="Did you mean 'rush2015'"):
        model_files.locate("rush")


def test_a_folder_of_runs_lists_them(trained, tmp_path):
    shutil.copytree(trained(), tmp_path / "first")
    with pytest.raises(UserError, match=r"holds no saved model\. These do: .*first"):
        model_files.locate(tmp_path)
