"""A folder of one's own results, beside the book's."""

import csv
import io
import re

import pytest

import sumbook
from sumbook.cli import main
from sumbook.display.tables.table import Strong, Table
from sumbook.errors import UserError
from sumbook.experiments.records import publish
from sumbook.experiments.records.record import load_records
from sumbook.paths import RESULTS


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, make_record):
    """The book has one record, in which abs scores 25."""
    publish.publish([make_record().folder], root=tmp_path / "book")
    for module in ("cli.publish", "cli.export", "paths"):
        monkeypatch.setattr(f"sumbook.{module}.RESULTS", tmp_path / "book")
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def sheet(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_own_records_are_kept_apart_and_shown_beside(command, make_record, make_run, tmp_path):
    loose = make_run().provenance.model_copy(update={"commit": None, "uncommitted": True})
    rerun = make_record("abs", {"rouge1": 26}, provenance=loose)
    new = make_record("mine:build", {"rouge1": 30})
    assert command("publish", rerun.folder, new.folder, "--results", "mine")[0] == 0
    assert [len(load_records(tmp_path / name)) for name in ("book", "mine")] == [1, 2]

    rows = sheet(command("export", "--results", "mine", "--format", "csv")[1])
    scores = {row["System"]: float(row["ROUGE-1"]) for row in rows if row.get("ROUGE-1")}
    assert scores == {"abs": 25, "abs (yours)": 26, "mine:build (yours)": 30}

    frame = sumbook.load_results("mine").sort_values("score")
    expected = [["book", "abs", 25], ["yours", "abs", 26], ["yours", "mine:build", 30]]
    assert frame[["source", "variant", "score"]].to_numpy().tolist() == expected
    assert len(sumbook.load_results()) == 1


def test_the_table_is_that_of_ones_own_corpus(command, make_record):
    record = make_record(corpus="tickets")
    rows = sheet(command("export", "rush2015", "--results", record.folder, "--format", "csv")[1])
    assert [row["System"] for row in rows] == ["abs (yours)"]
    assert not any(name.startswith("Paper") for name in rows[0])
    assert "no run of denil2014" in command("export", "denil2014", "--results", record.folder)[2]
    assert "not a folder" in command("export", "--results", "absent")[2]


def test_train_files_its_record(command, tmp_path):
    line = ["train", "rush2015", "--variant", "prefix", "--out", "run", "--results"]
    assert "part of the book" in command(*line, RESULTS)[2] and not (tmp_path / "run").exists()
    assert command(*line, "mine")[0] == command(*line, "mine")[0] == 0
    assert [record.run.variant for record in load_records(tmp_path / "mine")] == ["prefix"]
    assert "Not a result" in command("export", "--results", "mine")[1]


def test_an_installed_book_is_never_written_to(make_record, monkeypatch, tmp_path):
    monkeypatch.setattr(publish, "INSTALLED", True)
    monkeypatch.setattr(publish, "BOOK", tmp_path.resolve() / "book")
    with pytest.raises(UserError, match="--results DIR"):
        publish.publish([make_record().folder], root=tmp_path / "book" / "results")


@pytest.mark.parametrize(
    "text",
    ["=1+1", " @SUM(A1)", "\t-2+3", "a\r=1", 'a",=1\n+2', "<img src=x>", r"\input{x}$&%#_^^5c~"],
)
def test_a_users_text_stays_text_in_every_part_of_every_form(text):
    cells = [text, Strong(text)]
    table = Table(text, [text], [{text: cell} for cell in cells], [text])
    plain = Table("x", ["x"], [{"x": cell} for cell in ("x", Strong("x"))], ["x"])

    lines = list(csv.reader(io.StringIO(table.csv(), newline="")))
    assert [len(line) for line in lines] == [2] * 3
    assert lines[1][0].removeprefix("'") == text.replace("\r", "\n")
    assert not any(cell.lstrip()[0] in "=+-@" for line in lines for cell in line)

    def tags(html):
        return [tag for tag in re.findall(r"<(\w+)", html) if tag != "span"]

    def active(latex):
        inert = r"\\text(backslash|ascii\w+|less|greater)\{\}|\\[&%$#_{}]|\$-\$|\\raggedright"
        inert += r"|\\allowbreak\{\}"
        return re.findall(r"\\\w+|[\\&%$#_{}^~<>]", re.sub(inert, "", latex))

    assert tags(table._repr_html_()) == tags(plain._repr_html_())
    assert active(table.latex()) == active(plain.latex())


def test_a_setting_newer_than_a_record_has_its_default_there(command, make_record, tmp_path):
    make_record(seed=2, recipe={"hidden": 8})
    make_record(seed=3, recipe={"hidden": 8, "score_end": True})
    make_record("convnet", chapter="denil2014", seed=4)  # which decodes nothing
    frame = sumbook.load_results(tmp_path / "runs").query("source == 'yours'")
    assert dict(zip(frame.seed, frame.score_end)) == {1: False, 2: False, 3: True, 4: None}
