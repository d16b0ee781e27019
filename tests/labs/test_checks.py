"""Each lab runs with its solutions, and each check judges stubs, slips and other right answers."""

import functools
import random
import re
import textwrap
from contextlib import contextmanager

import nbformat
import numpy as np
import pytest
import torch

from sumbook.labs.checks import Mistake
from sumbook.paths import BOOK

from tests.labs.answers import RIGHT, WRONG

LABS = {file.stem: nbformat.read(file, as_version=4).cells for file in BOOK.glob("labs/*.ipynb")}
SOLUTION = re.compile(r"(?s)    ### BEGIN SOLUTION\n(.*)\n    ### END SOLUTION")
CODE = {
    (lab, cell.metadata.nbgrader.grade_id): cell.source
    for lab, cells in sorted(LABS.items())
    for cell in cells
    if cell.cell_type == "code" and "nbgrader" in cell.metadata
}
TASKS = {task: lab for (lab, task), source in CODE.items() if SOLUTION.search(source)}
# The check that compares with the book, where it is not the one on its model.
AGAINST_THE_BOOK = dict.fromkeys(["ngrams", "hits", "shares", "lcs_length"], "scorer")
AGAINST_THE_BOOK |= {"paired_interval": "published"}
MEASURES = {"spread", "leave_one_out"}  # these look at a model, and are no part of one


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """Gives a lab's names, once all its cells have run on a machine with no corpus."""

    @functools.cache
    def names_of(lab):
        names = {"__name__": "lab", "np": np, "functools": functools}
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SUMBOOK_DATA", str(tmp_path_factory.mktemp("no-corpora")))
            for cell in LABS[lab]:
                if cell.cell_type == "code":
                    exec(cell.source, names)
        return names

    return names_of


@pytest.fixture
def answering(solved):
    """Puts another body in a task's function, and gives a way to run the lab's checks."""

    @contextmanager
    def answer(task, body):
        lab = TASKS[task]
        names = solved(lab)
        solution = names[task]
        random.seed(0)
        torch.manual_seed(0)
        exec(SOLUTION.sub(lambda _: body, CODE[lab, task]), names)
        try:
            yield lambda check: exec(CODE[lab, f"check-{check}"], names)
        finally:
            names[task] = solution

    return answer


def slipped(task, old, new):
    body = SOLUTION.search(CODE[TASKS[task], task])[1]
    assert old in body
    return body.replace(old, new)


def test_every_task_has_its_check_and_at_least_two_wrong_answers():
    assert len(LABS) == 6 and TASKS.keys() == WRONG.keys() == RIGHT.keys()
    assert all(len({message for *_, message in slips}) >= 2 for slips in WRONG.values())
    checks = {name.removeprefix("check-") for _, name in CODE if name.startswith("check-")}
    assert checks == {*TASKS, *AGAINST_THE_BOOK.values(), "model"}


@pytest.mark.parametrize("task", TASKS)
def test_a_check_fails_on_its_stub(task, answering):
    stub = "    raise NotImplementedError()"
    with answering(task, stub) as check, pytest.raises(Mistake, match="is still a stub"):
        check(task)
    with answering(task, "    pass") as check, pytest.raises(Mistake, match="returned nothing"):
        check(task)


@pytest.mark.filterwarnings("ignore:The use of `x.T`")
@pytest.mark.parametrize(
    ("task", "old", "new", "message"),
    [pytest.param(t, *slip, id=f"{t}: {slip[2]}") for t in WRONG for slip in WRONG[t]],
)
def test_a_check_names_the_mistake(task, old, new, message, answering):
    named = pytest.raises((Mistake, RuntimeError), match=re.escape(message))
    with answering(task, slipped(task, old, new)) as check, named:
        check(task)


@pytest.mark.parametrize("task", TASKS)
def test_another_right_answer_passes_and_gives_the_book_s_output(task, answering):
    with answering(task, textwrap.indent(RIGHT[task], "    ")) as check:
        check(task)
        check(AGAINST_THE_BOOK.get(task, "model"))


@pytest.mark.parametrize("task", [task for task in TASKS if task not in MEASURES])
def test_a_wrong_part_changes_the_output_so_the_student_s_code_is_what_runs(task, answering):
    differs = pytest.raises(Mistake, match="differs from the book's")
    with answering(task, slipped(task, *WRONG[task][0][:2])) as check, differs:
        check(AGAINST_THE_BOOK.get(task, "model"))


def test_a_right_answer_s_warning_stays_off_the_stream_for_which_nbgrader_gives_no_marks(
    answering, capsys
):
    noisy = "import sys; print('a warning', file=sys.stderr); return sorted"
    with answering("extract", slipped("extract", "return sorted", noisy)) as check:
        capsys.readouterr()
        check("extract")
    shown = capsys.readouterr()
    assert "a warning" in shown.out and not shown.err


def test_unscaled_attention_locks_on_the_sample_and_scaled_attention_does_not(solved):
    lab = solved("lab4-recurrence")
    assert lab["corpus"] == "sample"
    assert lab["unscaled_curve"][0] > 0.5 and lab["unscaled_curve"][-1] < 0.1
    assert min(lab["scaled_curve"]) > 0.7


def test_only_the_trained_pointer_writes_words_that_the_vocabulary_lacks(solved):
    lab = solved("lab5-pointer")
    ours, theirs = (set(" ".join(lab[side]).split()) for side in ("ours", "theirs"))
    assert ours - lab["known"].keys() and theirs <= lab["known"].keys()
    assert any(
        word not in lab["vocabulary"].ids
        for word in lab["yours"].summarize(lab["examples"])[0].split()
    )
