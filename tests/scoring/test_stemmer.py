import itertools

import pytest
from nltk.stem.porter import PorterStemmer

from sumbook.scoring.stemmer import STEP_2, STEP_3, STEP_4, stem


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("says", "sai"),  # NLTK's default gives "say"
        ("dying", "dy"),  # and "die"
        ("news", "new"),  # and "news"
        ("governmental", "govern"),  # loses -al, then -ment
        ("commissioner", "commiss"),  # loses -er, then -ion
        ("agreement", "agreem"),  # too short to lose -ement or -ment, so loses -ent
        ("opinion", "opinion"),  # -ion goes only after s or t
    ],
)
def test_stems_as_the_perl_script_does(word, expected):
    assert stem(word) == expected


def test_agrees_with_porters_own_version_wherever_step_4_removes_one_suffix():
    porter = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)
    roots = ["hop", "hopp", "fall", "agr", "cry", "yell", "tax", "troubl", "control", "adopt", "ow"]
    suffixes = ["", "e", "ly", "ion", "ment", "ent", *STEP_2, *STEP_3, *STEP_4]
    for parts in itertools.product(roots, suffixes, ["", "s", "es", "ed", "ing"]):
        word = "".join(parts)
        if len(word) > 3 and not porter.stem(word).endswith(("ent", "ion")):
            assert stem(word) == porter.stem(word), word
