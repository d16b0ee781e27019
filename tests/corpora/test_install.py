"""Imported corpora as a stored format, and the names that they may take."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from sumbook.corpora.identity import KNOWN, Content, Manifest
from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import Split, load_split, split_file, user_folder
from sumbook.errors import UserError
from sumbook.experiments.replication.claims import paper_test_sets

STORED = Path(__file__).parent / "format1"  # never regenerate it: every release must open it
ROW = {"source": "Rain shut the café.", "targets": ["Rain shuts café"]}


@pytest.fixture
def stored(data):
    return Path(shutil.copytree(STORED, "data")) / "news"


@pytest.fixture(autouse=True)
def files(data):
    Path("test.jsonl").write_text(json.dumps(ROW))
    Path("test.csv").write_text("text,title\nother,rows\n")


def test_format_1_opens(stored):
    assert [len(load_split("news", split)) for split in ("train", "valid", "test")] == [1, 1, 1]
    assert load_split("news", "test").rows == [ROW]
    assert load_split("reviews", "test", "labels").rows == [{"text": "Superb.", "label": 1}]
    with pytest.raises(UserError, match="holds labelled documents, and this needs summaries"):
        load_split("reviews", "test")
    assert (corpus_kind("news").protocol, corpus_kind("reviews").lengths) == ("headlines", None)


def test_a_new_corpus_outlives_the_cache(data, monkeypatch):
    monkeypatch.delenv("SUMBOOK_DATA")
    data("import mine test.jsonl")
    shutil.rmtree("cache")
    assert load_split("mine", "test").rows == [ROW] and Path("home/share/sumbook/data").is_dir()


@pytest.mark.parametrize("cache", ["cache", "home/cache/sumbook"])
def test_a_corpus_in_the_cache_opens_and_moves_out_when_imported_again(data, monkeypatch, cache):
    monkeypatch.delenv("SUMBOOK_DATA")
    old = Path(shutil.copytree(STORED, f"{cache}/data")) / "news"
    rows = {split: load_split("news", split).rows for split in ("train", "valid", "test")}
    assert "add --replace" in data("import news test.csv", 2) and old.exists()
    data(f"import news {old} --protocol duc --replace")
    assert {split: load_split("news", split).rows for split in rows} == rows
    assert corpus_kind("news").protocol == "duc" and not old.exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("corpus.json", lambda b: b.replace(b'"format": 1', b'"format": 3'), "format 3.*Upgrade"),
        ("corpus.json", lambda b: b.replace(b'"task"', b'"kind": 1, "task"'), "is damaged"),
        ("corpus.json", lambda b: b[:-20], "corpus.json is damaged"),
        ("corpus.json", lambda b: b.replace(b'"rows"', b'"lines"'), "corpus.json is damaged"),
        ("test.jsonl.gz", lambda b: b[:-20], "cut off or damaged"),
        (
            "test.jsonl.gz",
            lambda b: gzip.compress(gzip.decompress(b).replace(b"Rain", b"Snow")),
            "does not hold the rows that corpus.json lists",
        ),
    ],
)
def test_a_newer_or_damaged_corpus_is_refused(data, stored, name, change, message):
    load_split("news", "test")
    (stored / name).write_bytes(change((stored / name).read_bytes()))
    with pytest.raises(UserError, match=message):
        load_split("news", "test")
    lines = {line.split()[0]: line.split()[1:5] for line in data("list").splitlines() if line}
    assert (lines["news"], lines["reviews"]) == (["?"] * 4, ["labels", "-", "-", "1"])
    assert lines["imdb"] == ["labels", "25,000", "-", "25,000"]


def test_a_missing_split_is_damage_until_the_manifest_is_deleted(stored):
    (stored / "valid.jsonl.gz").unlink()
    with pytest.raises(UserError, match="is missing"):
        split_file("news", "valid")
    (stored / "corpus.json").unlink()
    assert not split_file("news", "valid") and load_split("news", "test").rows == [ROW]


def test_a_second_import_replaces_the_first_only_on_request(data):
    data("import mine test.jsonl")
    assert "add --replace" in data("import mine test.csv", 2)
    data("import mine absent.csv --replace", 2)
    assert "is replaced" in data("import mine test.csv --replace")
    assert load_split("mine", "test").rows[0]["source"] == "other"
    Path("data/mine/notes.txt").write_text("my own")
    assert "left alone" in data("import mine test.jsonl --replace", 2)


def test_a_read_only_folder_is_searched_but_not_written(data, stored):
    Path("data").chmod(0o555)
    data("import mine test.jsonl")
    assert "is taken by" in data("import news test.csv --replace", 2)
    Path("data").chmod(0o755)
    assert (user_folder() / "mine").is_dir() and not Path("data/mine").exists()
    assert load_split("mine", "test").rows == load_split("news", "test").rows


def test_what_a_killed_import_left_is_cleared_but_not_what_a_live_one_holds(data):
    dead, live = (Path("data", f".sumbook-partial-{name}") for name in ("dead", "live"))
    for folder in (dead, live):
        folder.mkdir(parents=True)
        (folder / "lock").touch()
    with FileLock(live / "lock"):
        data("import mine test.jsonl")
    assert sorted(Path("data").iterdir()) == [live, Path("data/mine")]


def test_only_the_known_rows_get_a_known_name(data, monkeypatch):
    content = Content(1, Split("", "", [ROW]).hash)
    monkeypatch.setitem(KNOWN, "duc2004", Manifest(task="summaries", splits={"test": content}))
    assert "named duc2004-unverified" in data("import duc2004 test.csv")
    assert not Path("data/duc2004").exists()

    Path("data/duc2004-unverified").rename("data/duc2004")
    Path("data/duc2004/corpus.json").unlink()
    assert not split_file("duc2004", "test") and "has other rows than duc2004" in data("list")
    with pytest.raises(UserError, match="cannot be reported under that name"):
        load_split("duc2004", "test")

    shutil.rmtree("data/duc2004")
    data("import duc2004 test.jsonl")
    assert load_split("duc2004", "test").rows == [ROW]


def test_the_known_test_sets_are_those_of_the_papers():
    hashed = [test_set for test_set in paper_test_sets().values() if test_set.hash]
    assert hashed
    for test_set in hashed:
        for corpus in test_set.corpora:
            assert KNOWN[corpus].splits["test"] == Content(test_set.rows, test_set.hash)
