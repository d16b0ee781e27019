import csv
import io

import pytest
import yaml
from pybtex.database import parse_string

from sumbook import __version__
from sumbook.cli import main
from sumbook.display.citing import citation
from sumbook.experiments.replication import get_replication
from sumbook.papers import chapters
from sumbook.paths import BOOK


@pytest.fixture
def sumbook(tmp_path, monkeypatch, capsys):
    """The command, with an empty book of its own."""
    for name in ("cli.publish", "cli.verify", "cli.export", "paths"):
        monkeypatch.setattr(f"sumbook.{name}.RESULTS", tmp_path / "results")
    monkeypatch.setattr("sumbook.cli.verify.WEIGHTS", tmp_path / "weights")
    monkeypatch.setattr("sumbook.cli.verify.BOOK", tmp_path / "book")
    monkeypatch.setattr("sumbook.cli.verify.OUTSIDE", tmp_path / "outside")
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_publish_then_verify_cite_and_export(sumbook, make_record, tmp_path):
    record = make_record()
    (tmp_path / "runs" / "busy" / "model").mkdir(parents=True)
    status, out, err = sumbook("publish", tmp_path / "runs")
    assert (status, out) == (0, f"published {record.id} rush2015/cpu/gigaword-35k/abs/seed1\n")
    assert "busy: that run has not finished" in err
    assert sumbook("verify")[0] == 0
    (tmp_path / "README.md").write_text(
        "ABS is good. <!-- rests on rush2015: abs.test.rouge1 > 30 -->"
    )
    status, out, _ = sumbook("verify")
    assert status == 1 and "“ABS is good.”" in out and "now 25.00" in out
    (tmp_path / "README.md").unlink()

    _, out, _ = sumbook("cite", "rush2015")
    score = record.scores["test"]["rouge1"]
    for part in ("25.00", f"{score.low:.2f} to {score.high:.2f}", "one seed", "convenience sample"):
        assert part in out
    for part in (record.run.command, "commit c0ffeec0ffee", f"record {record.id}"):
        assert part in out
    assert list(parse_string(out, "bibtex").entries) == ["rush2015neural", "sumbook"]

    first = next(csv.DictReader(io.StringIO(sumbook("export", "rush2015", "--format", "csv")[1])))
    assert (first["System"], first["Records"]) == ("abs", record.id)
    assert float(first["ROUGE-1 low"]) == score.low
    assert "| Rush: Attention (abs) | ROUGE-1 | 25.00 (" in sumbook("export")[1]
    (wide,) = csv.DictReader(io.StringIO(sumbook("export", "--format", "csv")[1]))
    assert (wide["System"], wide["Paper R-2"]) == ("Rush et al. 2015: abs", "11.32")
    assert "1,234 & 500" in sumbook("export", "rush2015", "--table", "cost", "--format", "latex")[1]

    file = next((tmp_path / "results").rglob("record.json"))
    file.write_text(file.read_text().replace("25.0", "26.0"))
    status, out, _ = sumbook("verify")
    assert status == 1 and "1 failed" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cite rush", "Did you mean 'rush2015'"),
        ("export rush2015 --scale cpuu", "Did you mean 'cpu'"),
        ("export rush2015 --tested-on duc04", "Did you mean 'duc2004'"),
        ("export --table claims", "needs a chapter"),
        ("export rush2015 --table claims --split valid", "--split does not apply"),
        ("export comparison", "leaderboard"),
        ("export comparison --section leaderbord", "Did you mean 'leaderboard'"),
        ("export comparison --scale cpu", "only --section"),
        ("export rush2015 --section leaderboard", "for the closing chapter"),
        ("publish nowhere", "not a folder"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(sumbook, words, message):
    status, out, err = sumbook(*words.split())
    assert (status, out) == (2, "") and message in err


def test_every_paper_can_be_cited_before_any_run(sumbook):
    entries = parse_string(sumbook("cite")[1], "bibtex").entries
    assert set(entries) == {"sumbook", *(get_replication(name).citation for name in chapters())}
    assert "@misc{lopyrev2015generating" in citation("lopyrev2015", [])._repr_html_()

    book, cff = entries["sumbook"].fields, (BOOK.parent / "CITATION.cff").read_text()
    assert book["note"] == f"Version {__version__}"
    assert [yaml.safe_load(cff)[key] for key in ("title", "version")] == [
        book["title"],
        __version__,
    ]
