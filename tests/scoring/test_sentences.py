"""Sentences and their markers. The texts are model-written."""

import pytest

from sumbook import score
from sumbook.scoring.marks import unmarked
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.sentences import sentences

STORY = ["The port shut on Monday.", "Ferries stayed in.", "Winds should ease by Friday."]
MARKED = [
    *(joint.join for joint in ["<n>", " <q> ", "\\n", "\\r\\n", " [X_SEP] ", "<S_SEP>", "<br />"]),
    lambda parts: " ".join(f"<t> {part} </t>" for part in parts),
    lambda parts: "".join(f"<s>{part}</s>" for part in parts),
    lambda parts: f"<pad> {' '.join(parts)}</s><pad><pad>",
]


@pytest.mark.parametrize("protocol", ["cnndm", "documents"])
@pytest.mark.parametrize("join", [" ".join, lambda parts: " ".join(parts).lower(), *MARKED])
def test_the_same_sentences_in_another_order_score_100(join, protocol):
    assert score([join(STORY[::-1])], [[join(STORY)]], protocol=protocol)["rougeL"]["score"] == 100


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("join", MARKED)
def test_a_marker_is_no_word(join, protocol):
    unrelated = score([join(STORY)], [[join(["Bank cuts rate", "Shares rise"])]], protocol=protocol)
    assert unrelated["rouge1"]["score"] == 0
    plain, marked = (score([j(STORY)], [[STORY[0]]], protocol=protocol) for j in (" ".join, join))
    assert marked == plain


def test_subwords_are_joined_and_colours_dropped():
    assert unmarked("har@@ bour \x1b[1;31mshuts\x1b[0m") == "harbour shuts"


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee met J. K. Smith at 3 p.m. on Jan. 5.", "U.S. Steel fell 2.5%.", "20 left."],
        ["It shut in the U.S.", "The No. 1 port said no.", "Ships waited."],
        ['"Why?" she asked.', '"Go home!"', "(They did.)", "It took approx. three days."],
        ["mr. lee left the u.s. on monday.", "ferries stayed in."],
        ["gov. lee spoke on sat. night .", "why ?", "no one knows ."],
        ["Pourquoi ?", "Il pleut.", "Été fini."],
        ["Порт закрыт.", "Паромы стоят."],
        ["बंदरगाह बंद है।", "नावें रुकीं।"],
        ["هل أغلق الميناء؟", "نعم.", "السفن تنتظر."],
    ],
)
def test_prose_is_split_where_a_reader_would_split_it(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_chinese_stop_needs_no_space():
    assert sentences("他说：“港口关闭。”渡轮停航！风很大") == [
        "他说：“港口关闭。”",
        "渡轮停航！",
        "风很大",
    ]


def test_paragraphs_are_split_into_sentences_too():
    summary, reference = (" ".join(parts) + "\n\nMore later." for parts in (STORY, STORY[::-1]))
    assert score([summary], [[reference]], protocol="documents")["rougeL"]["score"] == 100
