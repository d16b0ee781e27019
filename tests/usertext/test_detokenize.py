import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sumbook.text.reading import TextSettings, read_source
from sumbook.text.tokenize import tokenize
from sumbook.usertext.detokenize import as_text, detokenize, spellings


def readable(text, summary):
    """Each token comes from its first place in the text."""
    source, tokens = read_source(text, TextSettings()).words, summary.split()
    places = [source.index(token) if token in source else None for token in tokens]
    return as_text(detokenize(tokens, places, spellings(text)))


@pytest.mark.parametrize(
    ("text", "summary", "expected"),
    [
        (
            "Shares of AT&T rose 6.2% on 9/11.",
            r"at&amp;t up #.# % on #\/##",
            "AT&T up 6.2% on 9/11",
        ),
        ("Japan's PM won't go.", "japan 's pm wo n't quit", "Japan's PM won't quit"),
        ("japan 's pm -lrb- ## -rrb-", "japan 's pm -lrb- ## -rrb-", "Japan's pm (##)"),
        ("Police in Rome fined Apple.", "rome police fine apple", "Rome police fine Apple"),
        ("Nvidia rose.", "us lifts nvidia", "US lifts Nvidia"),
        ("The iPhone sold.", "iphone sells", "iPhone sells"),
        ("A fine of €1.8 billion ($2 billion).", "$ #.# billion fine", "€1.8 billion fine"),
        ("It rose 12% to $3.", "up $ ## , $ more", "Up 12%, more"),
        ("He said “no way”.", "`` no way '' , he says", '"No way", he says'),
        ("He said (twice) no.", "'s he -lrb- says `` no ,", "He says no"),
        ("Workers' pay fell.", "workers ' pay falls -rrb-", "Workers' pay falls"),
        ("It left the U.S.\nThen Bo came.", "it left . bo came .", "It left. Bo came."),
        ("Two were found in a flat.", "two found , in a", "Two found"),
        ("Rates rose.", "rates rise to", "Rates rise"),
        ("The war drags on, he said.", "war drags on", "War drags on"),
        ("Roma lead Serie A by two.", "roma lead serie a", "Roma lead Serie A"),
        ("Acme didn't pay.", "acme n't pay", "Acme not pay"),
        ("RAIN SHUT THE PORT.", "rain shuts port", "RAIN SHUTS PORT"),
        ("In the end.", "in the", "In"),
        ("北京今天下雪。", "北 京 下 雪 。", "北京下雪。"),
    ],
)
def test_tokens_become_what_a_person_would_type(text, summary, expected):
    assert readable(text, summary) == expected


PARTS = [*"aB9#.,'\"“”()/&-$ \n", "U.S.", "No.", "n't", "CANNOT", "'S", "UNK", "İ", "東", "ﬁ"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), min_size=1).map("".join).filter(tokenize))
def test_each_token_has_its_own_spelling(text):
    words = read_source(text, TextSettings(preprocessing="plain")).words
    assert [piece.text.lower() for piece in spellings(text)] == words
