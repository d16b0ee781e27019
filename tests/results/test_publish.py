import shutil
import tarfile

import pytest

from sumbook.cli import main
from sumbook.errors import UserError
from sumbook.experiments.records.publish import publish, published_path, unpacked
from sumbook.experiments.records.record import load_records


@pytest.fixture
def book(tmp_path):
    return tmp_path / "results"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"scale": "smoke"}, "smoke run"),
        ({"corpus": "sample"}, "sample corpus"),
        ({"on": "sample"}, "sample corpus"),
        ({"test": {}, "valid": {"rouge1": 20}}, "tuning run"),
        ({"rows": 1950}, "1,950 of the 1,951"),
    ],
)
def test_one_refused_run_stops_them_all(make_record, book, changes, reason):
    make_record("bow")
    bad = make_record(**changes)
    with pytest.raises(UserError, match=reason):
        publish([bad.folder.parent], root=book)
    assert not book.exists()


@pytest.mark.parametrize("field", ["provenance", "trained"])
@pytest.mark.parametrize("flaw", [{"uncommitted": True}, {"commit": None}])
def test_uncommitted_code_is_refused(make_record, make_run, book, field, flaw):
    record = make_record(**{field: make_run().provenance.model_copy(update=flaw)})
    with pytest.raises(UserError, match="uncommitted"):
        publish([record.folder], root=book)


def test_an_unfinished_run_is_refused(make_record, book):
    folder = make_record().folder
    (folder / "record.json").unlink()
    with pytest.raises(UserError, match="did not finish"):
        publish([folder], root=book)


def test_a_record_is_replaced_only_when_told(make_record, book):
    old, new = make_record(), make_record(test={"rouge1": 30})
    assert publish([old.folder], root=book)[0][1] == "published"
    assert publish([old.folder], root=book)[0][1] == "unchanged"
    with pytest.raises(UserError, match="--replace"):
        publish([new.folder], root=book)
    with pytest.raises(UserError, match="only one"):
        publish([old.folder, new.folder], replace=True, root=book)
    assert [record.id for record in load_records(book)] == [old.id]
    assert publish([new.folder], replace=True, root=book)[0][1] == "replaced"
    assert [record.id for record in load_records(book)] == [new.id]


@pytest.mark.parametrize(
    ("changes", "rows", "shown"),
    [({}, 1951, True), ({"kind": "baseline"}, 1951, False), ({"on": "duc2004"}, 500, False)],
)
def test_only_neural_gigaword_summaries_are_published(make_record, book, changes, rows, shown):
    record = make_record(outputs=["a headline"] * rows, **changes)
    (record.folder / "model").mkdir()
    ((copy, _),) = publish([record.folder], root=book)
    names = {"record.json", "rows.json.xz", *["outputs.txt.gz"] * shown}
    assert {file.name for file in copy.folder.iterdir()} == names
    assert "outputs.txt.gz" in copy.hashes


def test_each_kind_of_run_has_its_own_place(make_record, make_run):
    later = {"trained": make_run().provenance}
    places = {
        "abs/seed1": {},
        "abs+beam=1/seed1": {"overrides": {"beam": 1}},
        "abs/seed1+beam=1": {"decoding": {"beam": 1}, **later},
        "abs/seed1-on-duc2004": {"on": "duc2004", **later},
        "abs/seed1-on-gigaword-35k": later,
        "_../seed1": {"variant": ".."},
        "mine%3Aa%2Fb/seed1": {"variant": "mine:a/b"},
    }
    for place, changes in places.items():
        path = published_path(make_record(rows=5, **changes))
        assert path.as_posix() == f"rush2015/cpu/gigaword-35k/{place}"


def packed(folder, archive, name):
    with tarfile.open(archive, "w:gz") as files:
        for file in folder.iterdir():
            member = files.gettarinfo(file)
            member.name = f"{name}/{file.name}"
            with file.open("rb") as data:
                files.addfile(member, data)
    return archive


@pytest.mark.parametrize("name", ["abs-seed1", "out/abs", "../../outside", "/absolute"])
def test_an_archive_of_runs_is_published_whatever_its_folders_are_called(
    make_record, book, tmp_path, name
):
    record = make_record()
    archive = packed(record.folder, tmp_path / "records.tar.gz", name)
    with unpacked(archive) as folder:
        assert len(list(folder.glob("*/record.json"))) == 1
    assert main(["publish", str(archive), "--results", str(book)]) == 0
    assert [found.id for found in load_records(book)] == [record.id]


def test_an_archive_that_is_cut_or_holds_no_run_is_refused(make_record, book, tmp_path, capsys):
    whole = packed(make_record().folder, tmp_path / "whole.tar.gz", "run")
    (tmp_path / "cut.tar.gz").write_bytes(whole.read_bytes()[:-200])
    tarfile.open(tmp_path / "empty.tar.gz", "w:gz").close()
    for name, message in {"cut.tar.gz": "cut off", "empty.tar.gz": "no finished run"}.items():
        assert main(["publish", str(tmp_path / name), "--results", str(book)]) == 2
        assert message in capsys.readouterr().err and not book.exists()


@pytest.mark.parametrize("form", ["tar", "gztar", "bztar", "xztar", "zip"])
def test_an_archive_is_known_by_its_content_and_refused_whole_if_cut(
    make_record, book, tmp_path, capsys, form
):
    records = [make_record("abs"), make_record("bow")]
    archive = tmp_path / "download (1)"
    shutil.move(shutil.make_archive(tmp_path / "a", form, records[0].folder.parent), archive)
    whole = archive.read_bytes()
    for size in range(512, len(whole.rstrip(b"\0")), 512):  # a tar's members end at such places
        archive.write_bytes(whole[:size])
        assert main(["publish", str(archive), "--results", str(book)]) == 2
        assert "cut off" in capsys.readouterr().err and not book.exists()
    archive.write_bytes(whole)
    assert main(["publish", str(archive), "--results", str(book)]) == 0
    assert [found.id for found in load_records(book)] == [record.id for record in records]


@pytest.mark.parametrize("lost", ["rows.json.xz", "record.json"])
def test_an_error_names_the_archive_and_its_member(make_record, book, tmp_path, capsys, lost):
    (make_record().folder / lost).unlink()
    make_record("bow")
    archive = shutil.make_archive(tmp_path / "a", "gztar", tmp_path, "runs")
    assert main(["publish", archive, "--results", str(book)]) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"sumbook: {archive}: runs/0") and message.count("/tmp") <= 1
    assert lost in message and not book.exists()


def test_records_are_read_once_until_their_files_change(make_record, book):
    publish([make_record().folder], root=book)
    (kept,) = load_records(book)
    assert load_records(book)[0].measures("test") is kept.measures("test")
    (kept.folder / "rows.json.xz").write_bytes(b"cut")
    with pytest.raises(UserError, match="damaged"):
        load_records(book)[0].measures("test")
