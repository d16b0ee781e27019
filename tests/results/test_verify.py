import gzip
import json
import lzma
import re

import pytest

from sumbook.corpora.store import load_split
from sumbook.experiments.records.publish import publish
from sumbook.experiments.records.record import Evidence, seal, sha256, write_record
from sumbook.experiments.records.verify import verify
from sumbook.scoring.signature import TestSet
from sumbook.scoring.summaries import measure_summaries

PAIRS = {
    "rain shut the port on monday": "rain shuts port",
    "the bank raised its rate again": "bank raises rate",
    "police arrested two men": "two arrested",
}
SUMMARIES = ["rain shut the port", "bank raises its rate", "police arrest 2"]


@pytest.fixture
def published(tmp_path, monkeypatch, make_run):
    """One published record, with its corpus on this machine."""
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path / "data"))
    folder = tmp_path / "data" / "gigaword-unverified"
    folder.mkdir(parents=True)
    rows = [{"source": source, "targets": [target]} for source, target in PAIRS.items()]
    (folder / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    measures = measure_summaries(SUMMARIES, [[t] for t in PAIRS.values()], list(PAIRS), "gigaword")
    kept = {name: measures[name] for name in ("rouge1", "copy_rate")}
    evidence = Evidence(TestSet.of(load_split("gigaword-unverified", "test")), "gigaword", 1, kept)
    run = make_run(corpus="gigaword-unverified", weights=sha256(b"weights"))
    write_record(tmp_path / "run", run, {"test": evidence}, SUMMARIES)
    return publish([tmp_path / "run"], root=tmp_path / "results")[0][0]


def findings(record, weights=None):
    return list(verify(record.folder.parents[4], weights))


def with_each_digit_changed(text, start=0, end=None):
    for digit in re.compile(r"\d").finditer(text, start, end or len(text)):
        yield f"{text[: digit.start()]}{(int(digit[0]) + 1) % 10}{text[digit.end() :]}"


def test_it_says_what_it_recomputed(published, tmp_path):
    (found,) = findings(published)
    assert not found.problems and "from the summaries" in found.checked
    corpus = tmp_path / "data" / "gigaword-unverified" / "test.jsonl"
    corpus.write_text(corpus.read_text().replace("rain", "snow"))
    (found,) = findings(published)
    assert not found.problems and "other rows" in found.checked
    corpus.unlink()
    (found,) = findings(published)
    assert not found.problems and "not on this machine" in found.checked


def test_any_changed_digit_fails(published):
    file = published.folder / "record.json"
    for changed in with_each_digit_changed(file.read_text()):
        file.write_text(changed)
        assert findings(published)[0].problems


def test_a_changed_digit_of_a_score_fails_even_with_a_new_id(published):
    file = published.folder / "record.json"
    text = file.read_text()
    figures = list(re.finditer(r'"(score|low|high)": .*', text))
    assert len(figures) == 6
    for figure in figures:
        for changed in with_each_digit_changed(text, *figure.span()):
            if not re.search(r": 0\d", changed):  # which would not be JSON
                file.write_text(seal(changed))
                assert "its rows give" in findings(published)[0].problems[0]


@pytest.mark.parametrize(
    ("name", "codec", "old", "new", "deeper"),
    [
        ("rows.json.xz", lzma, b"0.8", b"0.9", "its rows give"),
        ("outputs.txt.gz", gzip, b"arrest 2", b"arrest two", "summaries do not give"),
    ],
)
def test_a_changed_side_file_fails_even_with_new_hashes(published, name, codec, old, new, deeper):
    side, file = published.folder / name, published.folder / "record.json"
    content = codec.decompress(side.read_bytes()).replace(old, new)
    side.write_bytes(codec.compress(content))
    assert "hash differs" in findings(published)[0].problems[0]
    file.write_text(seal(file.read_text().replace(published.hashes[name], sha256(content))))
    assert deeper in findings(published)[0].problems[0]


@pytest.mark.parametrize("name", ["record.json", "rows.json.xz", "outputs.txt.gz"])
def test_a_missing_file_fails(published, name):
    (published.folder / name).unlink()
    assert name in findings(published)[0].problems[0]


def test_a_misplaced_record_fails(published):
    published.folder.rename(published.folder.with_name("seed2"))
    assert "belongs in" in findings(published)[0].problems[0]


def test_committed_weights_must_be_the_ones_scored(published, tmp_path):
    file = tmp_path / "weights" / "rush2015" / "weights.safetensors"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"weights")
    assert [found.problems for found in findings(published, file.parents[1])] == [[], []]
    file.write_bytes(b"other weights")
    assert findings(published, file.parents[1])[1].problems
