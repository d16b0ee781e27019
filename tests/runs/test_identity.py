"""Whether two runs are the same: their code, their library, their start and their settings."""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

import sumbook
from sumbook.cli import main
from sumbook.display.chapter import session
from sumbook.experiments.records import provenance
from sumbook.experiments.records.identity import differences, setting_differences
from sumbook.experiments.records.provenance import SOURCE, Library, library_in
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs import model_files, variants
from sumbook.experiments.runs.checkpoints import CHECKPOINT
from sumbook.experiments.runs.evaluate import evaluate
from sumbook.paths import PACKAGE, WEIGHTS

from tests.conftest import at_step, ctrl_c

SMALL = {"examples": 12, "batch_size": 2, "validate_every": 4, "embedding": 4, "hidden": 4}
SMALL |= {"beam": 1, "word2vec_epochs": 0}
IDEA = """
from sumbook.papers import rush2015
{}


def build(recipe, vocabulary):
    model = rush2015.build(recipe, vocabulary)
    model.embedding.weight.data *= layers.SCALE
    return model
"""


@pytest.fixture(autouse=True)
def here(add_corpus, toy, tmp_path, monkeypatch):
    add_corpus("toy", train=toy, valid=toy, test=toy)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(variants, "_named", {})
    yield
    sys.modules.pop("layers", None)


def line(out, *more):
    settings = [f"--set={name}={value}" for name, value in SMALL.items()]
    return ["train", "rush2015", "--scale=cpu", "--corpus=toy", f"--out={out}", *settings, *more]


def stopped(words):
    """At the step that ends with the first validation, so that the folder holds a model."""
    with at_step(SMALL["validate_every"] // SMALL["batch_size"], ctrl_c):
        assert main(words) == 130


def library(source):
    """As if a new process had found the library in this state."""
    found = Library(*source.split())
    return patch.multiple(provenance, loaded_library=lambda: found, library_in=lambda _: found)


@pytest.mark.parametrize(
    ("statement", "on_the_path"),
    [
        ("import layers", True),
        ("import importlib; layers = importlib.import_module('layers')", True),
        ("import sys; sys.path.append('elsewhere'); import layers", False),
    ],
)
def test_an_edit_to_a_module_from_elsewhere_makes_another_run(statement, on_the_path, capsys):
    for folder in ("proj", "elsewhere"):
        os.mkdir(folder)
    Path("proj/idea.py").write_text(IDEA.format(statement))
    sys.path += [os.path.abspath("elsewhere")] * on_the_path
    mine = "--variant=proj/idea.py:build"

    Path("elsewhere/layers.py").write_text("SCALE = 1.0")
    assert main(line("r/a", mine)) == main(line("r/a", mine)) == 0
    assert "is finished, and is kept" in capsys.readouterr().err
    Path("elsewhere/layers.py").write_text("SCALE = 0.0")
    assert main(line("r/a", mine)) == 2
    assert "its code has changed" in capsys.readouterr().err

    assert main(line("r/b", mine)) == 0
    first, second = (read_record(Path("r", name)).run for name in "ab")
    assert first.weights != second.weights
    assert Path("r/a/model/code/layers.py").read_text() == "SCALE = 1.0"
    for command in (["compare", "r"], ["export", "--results", "r"]):
        capsys.readouterr()
        assert main(command) == 0
        said = capsys.readouterr().out
        assert first.code[:6] in said and second.code[:6] in said

    older = first.model_copy(update={"notes": {"code": first.notes["code_nearby"]}})
    assert not differences(older, first)  # a release that hashed idea.py alone


def test_an_installed_package_is_not_taken_for_the_readers():
    for folder in ("target/layers-1.0.dist-info", "proj"):
        os.makedirs(folder)
    Path("target/layers.py").write_text("SCALE = 1.0")
    Path("proj/idea.py").write_text(IDEA.format("import layers, torch, numpy.linalg"))
    sys.path.append(os.path.abspath("target"))
    assert list(variants.read_code("proj/idea.py:build")[1].files) == ["idea.py"]


def test_an_unfinished_run_is_no_start_and_gets_no_test_score(capsys):
    stopped(line("first"))
    assert main(["evaluate", "first", "--corpus=toy", "--split=valid", "--out=tuning"]) == 0
    assert read_record(Path("tuning")).run.notes["unfinished"]
    shutil.copytree("first/model", "copied/model")  # with no checkpoint to give it away
    for words in (
        line("second", "--set=start_from=first"),
        line("second", "--set=start_from=copied"),
        line("second", "--reuse=copied"),
        ["evaluate", "first", "--corpus=toy", "--out=second"],
    ):
        assert main(words) == 2 and not Path("second").exists()
        assert "is unfinished: it has seen 4 of its 12 examples" in capsys.readouterr().err
    assert main(line("first")) == main(line("second", "--set=start_from=first")) == 0


def test_every_committed_model_is_finished():
    assert all(model_files.read_card(folder).is_finished for folder in WEIGHTS.iterdir())


@pytest.mark.parametrize(
    ("was", "now", "same"),
    [
        ("a released", "b released", True),  # an upgrade
        ("a released", "b edited", False),
        ("b edited", "a released", False),
        ("b edited", "c edited", False),
        ("b edited", "b released", True),  # the edit was committed
        ("a copied", "b copied", False),
        ("a copied", "a released", True),
        ("", "b released", True),  # from before records had the hash
        ("", "b copied", True),
        ("", "b edited", False),
    ],
)
def test_an_edit_to_the_library_makes_another_run_and_an_upgrade_does_not(trained, was, now, same):
    def made_by(source):
        run = read_record(trained()).run
        changes = {"versions": {"sumbook": "0.1.0", SOURCE: source}, "uncommitted": False}
        return run.model_copy(update={"provenance": run.provenance.model_copy(update=changes)})

    assert list(differences(made_by(was), made_by(now))) == ([] if same else ["library"])


def test_after_an_edit_no_run_is_resumed_kept_or_reused_and_after_an_upgrade_each_is(capsys):
    with library("a released"):
        stopped(line("stopped"))
        assert main(line("finished")) == 0
    commands = line("stopped"), line("finished"), line("reused", "--reuse=finished")
    with library("b edited"):
        for words in commands:
            assert main(words) == 2 and "library's code has changed" in capsys.readouterr().err
    before = read_record(Path("finished"))
    with library("c released"):
        assert [main(words) for words in commands] == [0, 0, 0]
    assert "Another commit or release" in capsys.readouterr().err
    assert read_record(Path("finished")).id == before.id
    assert {read_record(Path(f)).run.weights for f in ("stopped", "reused")} == {before.run.weights}


def test_a_chapter_keeps_the_runs_of_an_edited_library_apart(capsys):
    given = {"variants": "abs", "corpus": "toy", "overrides": SMALL, "output_dir": "out"}
    folders = []
    for source in ("a released", "bbbbbb edited", "a released"):
        with library(source):
            folders += [record.folder for record in session.start("rush2015", given).run()]
    assert folders[0] == folders[2] and folders[1].name == f"{folders[0].name}+code=bbbbbb"
    assert main(["export", "--results", "out"]) == 0
    assert "code=bbbbbb" in capsys.readouterr().out


def test_an_edit_that_python_has_not_loaded_is_refused():
    edited = patch.object(provenance, "library_in", lambda _: Library("b", "edited"))
    with library("a released"), edited, pytest.raises(sumbook.UserError, match="Restart"):
        sumbook.train("rush2015", "run")


@pytest.mark.parametrize("kind", ["checkout", "installed", "copy"])
def test_an_edit_is_found_in_a_checkout_a_package_and_a_copy(kind, tmp_path):
    package = tmp_path / "lib/sumbook"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    if kind == "checkout":
        for words in ("init", "add lib", "-c user.name=a -c user.email=a@b commit -m first"):
            subprocess.run(["git", *words.split()], check=True, capture_output=True)
    if kind == "installed":
        os.mkdir("lib/sumbook-1.dist-info")
        with open("lib/sumbook-1.dist-info/RECORD", "w") as record:
            for file in package.rglob("*.py"):
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest())
                name = file.relative_to(package.parent)
                print(f"{name},sha256={digest.decode().rstrip('=')},1", file=record)
    before = library_in(package)
    assert before.state == ("copied" if kind == "copy" else "released")

    Path(".gitignore").write_text("*-checkpoint.py")
    for name in ("cli/train.py", "papers/rush2015.toml", "nn/attention-checkpoint.py"):
        (package / name).write_text("")  # a recipe is compared by its values
    assert library_in(package) == before
    (package / "nn/attention.py").write_text("")
    after = library_in(package)
    assert after.hash != before.hash and after.state == ("copied" if kind == "copy" else "edited")


def test_a_setting_that_a_record_lacks_has_its_default():
    assert not setting_differences("rush2015", {}, {"window": 5, "dropout": 0.0})
    assert setting_differences("rush2015", {}, {"window": 4}) == {"window": [5, 4]}
    assert setting_differences("rush2015", {"gone": 1}, {}) == {"gone": [1, None]}


def test_a_readers_setting_may_share_a_name_with_a_fact_of_the_run(trained):
    run = read_record(trained()).run
    one, two = (run.model_copy(update={"recipe": run.recipe | {"scale": n}}) for n in (1, 2))
    assert differences(one, two) == {"the setting scale": [1, 2]}


@pytest.mark.parametrize("change", [{"seed": 2}, {"overrides": SMALL | {"dropout": 0.3}}])
def test_a_smoke_run_does_not_replace_one_that_was_asked_for_otherwise(change):
    sumbook.train("rush2015", "run", corpus="toy", overrides=SMALL)
    with pytest.raises(sumbook.UserError, match=r"(seed|dropout) was .* \(now"):
        sumbook.train("rush2015", "run", **{"corpus": "toy", "overrides": SMALL} | change)
    evaluate("run", "toy", "scored")
    with pytest.raises(sumbook.UserError, match="already holds"):
        evaluate("run", "sample", "scored")


def test_a_model_that_has_lost_its_checkpoint_is_not_replaced_by_another(capsys):
    stopped(line("run"))
    Path("run", CHECKPOINT).unlink()
    assert main(line("run", "--set=dropout=0.3")) == 2
    assert "dropout was" in capsys.readouterr().err
