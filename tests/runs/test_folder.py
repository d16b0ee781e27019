"""Which runs may take another's place."""

import shutil

import pytest

import sumbook
from sumbook.display.chapter import session
from sumbook.errors import UserError
from sumbook.experiments.runs.evaluate import evaluate


@pytest.fixture
def held(trained, tmp_path):
    """A finished smoke run of rush2015's abs."""
    return shutil.copytree(trained(), tmp_path / "smoke-sample-abs-seed1")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize(
    ("chapter", "variant"), [("rush2015", "bow"), ("rush2015", "prefix"), ("lopyrev2015", "simple")]
)
def test_another_variant_or_chapter_is_refused(held, brief, chapter, variant, finished):
    if not finished:
        (held / "record.json").unlink()
    before = contents(held)
    with pytest.raises(UserError, match="run: rush2015 abs, at smoke scale"):
        sumbook.train(chapter, held, variant=variant, overrides=brief)
    assert contents(held) == before


def test_an_evaluation_does_not_replace_a_training_run(held, trained):
    with pytest.raises(UserError, match="already holds a finished run"):
        evaluate(trained(), "sample", held, device="cpu")


def test_a_smoke_run_replaces_its_own_earlier_run(held, brief):
    before = (held / "record.json").read_bytes()
    sumbook.train("rush2015", held, variant="abs", device="cpu", overrides=brief)
    assert (held / "record.json").read_bytes() != before


def test_chapters_that_share_a_folder_and_a_variants_name_keep_apart(held):
    taken = held.rename(held.with_name("smoke-sample-simple-seed1"))
    given = {"variants": "simple", "output_dir": str(taken.parent)}
    (job,) = session.start("lopyrev2015", given).jobs
    assert job.folder.name == "lopyrev2015-smoke-sample-simple-seed1"
