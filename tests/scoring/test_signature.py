from dataclasses import replace

import pytest

from sumbook.corpora.store import Split
from sumbook.errors import UserError
from sumbook.scoring.signature import TestSet, parse_signature, signature

DUC = TestSet("duc2004", "test", 500, "0123456789abcdef")


def test_the_form_that_records_store():
    assert signature("duc", DUC, 4) == (
        "protocol:duc|stem:porter|stat:recall|limit:75bytes|refs:4"
        "|corpus:duc2004|split:test|rows:500|hash:0123456789ab|version:1"
    )
    assert signature("labels", DUC, 0) == (
        "protocol:labels|corpus:duc2004|split:test|rows:500|hash:0123456789ab|version:1"
    )


def test_one_changed_word_changes_the_signature():
    splits = (Split("c", "test", [{"source": "s", "targets": [word]}]) for word in "ab")
    assert len({signature("gigaword", TestSet.of(split), 1) for split in splits}) == 2


def test_any_corpus_name_is_parsed_back():
    name = "my|news: café 100%"
    fields = parse_signature(signature("cnndm", replace(DUC, corpus=name), 1))
    assert (fields["corpus"], fields["stat"], fields["rows"]) == (name, "f1", "500")


@pytest.mark.parametrize("text", ["", "protocol:duc", signature("duc", DUC, 4) + "|rows:1"])
def test_other_text_is_refused(text):
    with pytest.raises(UserError, match="not a score's signature"):
        parse_signature(text)
