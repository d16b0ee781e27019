import json
import lzma
import subprocess
from pathlib import Path

import numpy as np
import pytest

from sumbook.errors import UserError
from sumbook.experiments.records.provenance import checkout_state, provenance
from sumbook.experiments.records.record import (
    Evidence,
    load_records,
    read_record,
    seal,
    write_record,
)
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure

THREE = TestSet("mine", "test", 3, "ab" * 32)
EVIDENCE = {
    "test": Evidence(
        THREE,
        "gigaword",
        1,
        {
            "rouge1": Measure("mean", np.float32([0, 1 / 3, 1])),
            "copy_rate": Measure("ratio", np.uint8([[1, 2], [0, 0], [5, 6]])),
        },
    )
}


def test_a_record_reads_back(tmp_path, make_run):
    run = make_run(recipe={"weights": (1, np.float32(0.5))})
    write_record(tmp_path, run, EVIDENCE, ["café\u2028au lait", "", "two\nlines"])
    record = read_record(tmp_path)
    assert record.run == run
    assert record.scores["test"]["rouge1"].score == 44.4444
    assert record.scores["test"]["copy_rate"].score == 75
    assert record.measures("test")["copy_rate"].rows.tolist() == [[1, 2], [0, 0], [5, 6]]
    assert record.outputs() == ["café\u2028au lait", "", "two lines"]


def test_the_rows_are_plain_json_to_six_digits_whatever_their_size(tmp_path, make_run):
    rng = np.random.default_rng(0)
    values = rng.normal(size=300) * 10.0 ** rng.integers(-9, 9, 300)
    values[::7] = values[::7].round()
    rows = TestSet("mine", "test", len(values), "ab" * 32)
    evidence = Evidence(rows, "gigaword", 1, {"score[1,22]": Measure("average", values)})
    write_record(tmp_path, make_run(), {"test": evidence}, None)
    stored = json.loads(lzma.decompress((tmp_path / "rows.json.xz").read_bytes()))
    assert stored["test"]["score[1,22]"]["columns"] == [pytest.approx(values, rel=5e-6)]


def test_the_same_run_gives_the_same_bytes_and_another_run_another_id(tmp_path, make_run):
    a, b, c = (
        write_record(tmp_path / name, make_run(seed=seed), EVIDENCE, ["x", "y", "z"])
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    for file in a.folder.iterdir():
        assert file.read_bytes() == (b.folder / file.name).read_bytes()
    assert a.id != c.id
    assert [record.id for record in load_records(tmp_path)] == [a.id, a.id, c.id]


def test_a_dropped_row_is_refused(tmp_path, make_run):
    with pytest.raises(ValueError, match="outputs covers 2 of 3"):
        write_record(tmp_path, make_run(), EVIDENCE, ["x", "y"])
    assert not load_records(tmp_path)


def test_format_1_still_opens():
    record = read_record(Path(__file__).parent / "format1")
    assert record.id == "1dfff96d2273"
    assert record.measures("test")["rouge1"].value == pytest.approx(44.4444, abs=1e-4)
    assert record.outputs() == ["x", "y", "z"]


def test_windows_line_ends_keep_the_id(make_record):
    record = make_record(rows=5)
    file = record.folder / "record.json"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_record(record.folder).id == record.id


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "not a run record"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade"),
        (lambda text: seal(text.replace('"seed": 1', '"seed": "one"')), "damaged at run.seed"),
        (lambda text: text.replace('"seed": 1', '"seed": 2'), "no longer matches its id"),
    ],
)
def test_a_spoilt_record_says_why(make_record, spoil, message):
    file = make_record(rows=5).folder / "record.json"
    file.write_text(spoil(file.read_text()))
    with pytest.raises(UserError, match=message):
        read_record(file.parent)


def test_only_changes_to_the_code_count_as_uncommitted(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", "-C", tmp_path, *identity, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    package = tmp_path / "lib" / "sumbook"
    package.mkdir(parents=True)
    (package / "old.py").write_text("")
    assert checkout_state(package) == (None, True)
    git("init")
    git("add", "lib")
    git("commit", "--no-gpg-sign", "-m", "Start")
    (tmp_path / "notes.txt").write_text("")
    assert checkout_state(package) == (git("rev-parse", "HEAD"), False)
    (package / "new.py").write_text("")
    assert checkout_state(package) == (git("rev-parse", "HEAD"), True)
    assert checkout_state(tmp_path / "site-packages" / "sumbook") == (None, True)


def test_provenance_names_versions_and_no_path():
    found = provenance("cpu")
    assert found.versions["numpy"] == np.__version__
    assert str(Path.cwd()) not in json.dumps(found.model_dump())
