import hashlib

import pytest

from sumbook.corpora.store import available, load_split
from sumbook.errors import UserError

ROW = '{"source": "café", "targets": ["b"]}'


@pytest.fixture
def load(add_corpus):
    def written(content, name="test.jsonl"):
        (add_corpus("mine") / name).write_bytes(content)
        return load_split("mine", "test")

    return written


def test_how_a_file_was_saved_changes_neither_rows_nor_hash(add_corpus, load):
    add_corpus("clean", test=[("café", "b")] * 2)
    clean = load_split("clean", "test")
    saved = load(f'\ufeff{ROW}\r\n\r\n {{"targets":["b"],"source":"caf\\u00e9"}}'.encode())
    assert (saved.rows, saved.hash) == (clean.rows, clean.hash)
    assert load(ROW.encode()).hash != clean.hash
    assert available() == ["sample", "clean", "mine"]


def test_the_hash_is_that_of_one_fixed_form_of_the_rows(load):
    """Published records hold it, so the form may never change."""
    form = b'{"source": "caf\\u00e9", "targets": ["b"]}\n'
    assert load(ROW.encode()).hash == hashlib.sha256(form).hexdigest()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "has no rows"),
        (f"{ROW}\n\n{{oops".encode(), "line 3: not JSON"),
        (b'{"source": "a", "targets": "b"}', "line 1: expected a row like"),
        (b'{"source": "a", "targets": []}', "line 1: expected a row like"),
        (b'{"source": "a", "targets": [1]}', "line 1: expected a row like"),
        (b'{"text": "a", "label": 1}', "line 1: expected a row like"),
        (ROW.encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "line 1: not JSON"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_a_download_that_broke_off_is_refused(add_corpus, load):
    whole = (add_corpus("clean", test=[("a", "b")]) / "test.jsonl.gz").read_bytes()
    with pytest.raises(UserError, match=r"Cannot read .*test\.jsonl\.gz"):
        load(whole[:-10], "test.jsonl.gz")


def test_a_missing_corpus_says_how_to_get_it(add_corpus):
    add_corpus("news", test=[("a", "b")])
    with pytest.raises(UserError, match=r"Did you mean 'news'.*test\.jsonl\.gz.*SUMBOOK_DATA"):
        load_split("newz", "test")
    with pytest.raises(UserError, match="has no train split"):
        load_split("news", "train")
