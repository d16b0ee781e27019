import random

import numpy as np
import pytest
import sacrebleu

from sumbook.errors import UserError
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.summaries import MAX_CHARACTERS, measure_summaries, rouge1, score

ROUGE = ["rouge1", "rouge2", "rougeL"]


def corpus(seed, rows=30, references=3):
    rng = random.Random(seed)

    def text():
        words = ["Rain", "rain", "closes", "closed", "the", "harbour", "again,", "."]
        return " ".join(rng.choices(words, k=rng.randint(2, 16)))

    return [text() for _ in range(rows)], [[text() for _ in range(references)] for _ in range(rows)]


def values(*arguments):
    return {name: measure.value for name, measure in measure_summaries(*arguments).items()}


def test_every_measure_on_a_case_worked_by_hand():
    summaries = ["Rain rain closes UNK", "port opens"]
    references = [["rain closes port"], ["the port is open again"]]
    found = values(summaries, references, ["heavy RAIN fell", "the port opens"], "gigaword")
    del found["bleu"]
    assert found == pytest.approx(
        {
            "rouge1": 100 * (4 / 7 + 4 / 7) / 2,
            "rouge2": 100 * (2 / 5 + 0) / 2,
            "rougeL": 100 * (4 / 7 + 4 / 7) / 2,
            "rouge1_recall": 100 * (2 / 3 + 2 / 5) / 2,
            "rouge2_recall": 100 * (1 / 2 + 0) / 2,
            "rougeL_recall": 100 * (2 / 3 + 2 / 5) / 2,
            "copy_rate": 100 * 4 / 6,
            "repetition_rate": 100 * 1 / 6,
            "unknown_rate": 100 * 1 / 6,
            "length": 3,
        }
    )


def test_duc_reports_recall_and_cnndm_counts_repeated_trigrams():
    assert values(["a b"], [["a b c d"]], None, "duc")["rouge1"] == 50
    assert values(["a b c a b c a"], [["a"]], None, "cnndm")["repetition_rate"] == 40


def test_bleu_equals_sacrebleus_corpus_score():
    summaries, references = corpus(0)
    summaries[3] = ""
    expected = sacrebleu.corpus_bleu(summaries, list(zip(*references)), lowercase=True).score
    assert expected > 1
    assert values(summaries, references, None, "gigaword")["bleu"] == pytest.approx(expected)


def test_counts_survive_their_compact_dtype():
    assert values(["a " * 300] * 300, [["a"]] * 300, None, "gigaword")["length"] == 300


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_empty_summary_scores_zero_and_stays_in_the_mean(protocol):
    found = values(["a b", ""], [["a b"], ["a b"]], ["a", "a"], protocol)
    assert [found[name] for name in ROUGE] == [50, 50, 50]
    assert set(values([""], [["a b"]], ["a"], protocol).values()) == {0}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_order_of_references_changes_nothing(protocol):
    summaries, references = corpus(1)
    shuffled = [random.Random(n).sample(row, len(row)) for n, row in enumerate(references)]
    assert shuffled != references
    assert score(summaries, shuffled, protocol=protocol) == score(
        summaries, references, protocol=protocol
    )


@pytest.mark.parametrize("tail", [" the harbour UNK UNK", "s", "é", "😀" * MAX_CHARACTERS])
def test_text_past_byte_75_changes_nothing_under_duc(tail):
    summaries, references = corpus(2)
    summaries = [(summary * 40)[:75] for summary in summaries]
    longer = [summary + tail for summary in summaries]
    assert values(longer, references, summaries, "duc") == values(
        summaries, references, summaries, "duc"
    )


@pytest.mark.parametrize("room", [1, 2, 3])
def test_a_cut_inside_a_character_drops_it(room):
    summary = "rain".ljust(75 - room) + "😀"
    found = values([summary], [[summary]], None, "duc")
    assert (found["rouge1"], found["length"]) == (100, 1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_quick_rouge1_equals_the_full_one(protocol):
    summaries, references = corpus(3)
    quick = [rouge1(*row, protocol) for row in zip(summaries, references)]
    full = measure_summaries(summaries, references, None, protocol)["rouge1"]
    assert quick == pytest.approx(full.rows[:, 0])


def test_against_gives_ours_less_theirs():
    result = score(["a b"] * 40, [["a b"]] * 40, against=["a c"] * 40)
    p = pytest.approx(2 * 0.5**40, rel=1e-3)  # the sign test's
    assert result["against"]["rouge1"]["score"] == 50
    assert result["difference"]["rouge1"] == {"score": 50, "low": 50, "high": 50, "p": p}


def test_recall_carries_its_own_signature():
    result = score(["a"], [["a"]])
    assert "stat:f1" in result["signature"]
    assert result["rouge1_recall"]["signature"] == result["signature"].replace(":f1", ":recall")


def test_arrays_and_generators_serve_as_lists():
    summaries, references = corpus(4)
    assert score(iter(summaries), np.array(references)) == score(summaries, references)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"references": ["a", "b"]}, r"references\[0\] must be a list"),
        ({"references": [["a", "b"]]}, "summaries number 2 and the rows of references 1"),
        ({"references": [["a"], []]}, "Row 2 has no reference"),
        ({"references": [["a"], ["", " ", "</s>"]]}, "Row 2 has no reference, or only blank"),
        ({"summaries": ["a", "\ufdfa" * 2000]}, "Row 2 has a summary of 36,000 characters"),
        ({"references": [["a . " * 1001], ["b"]], "protocol": "cnndm"}, "of 1,001 sentences"),
        ({"summaries": "ab"}, "summaries must be a list"),
        ({"summaries": {"a", "b"}}, "summaries must be a list"),
        ({"summaries": ["a", None]}, r"summaries\[1\] must be a string"),
        ({"summaries": [["a"], ["b"]]}, r"summaries\[0\] must be a string"),
        ({"summaries": ["a", "b" * (MAX_CHARACTERS + 1)]}, "Row 2 has a summary of 20,001"),
        ({"summaries": [], "references": []}, "no rows"),
        ({"sources": ["a"]}, "sources number 1"),
        ({"against": ["a"]}, "compare against number 1"),
        ({"protocol": "DUC2004"}, "Did you mean 'duc'"),
    ],
)
def test_misuse_is_named(arguments, message):
    with pytest.raises(UserError, match=message):
        score(**{"summaries": ["a", "b"], "references": [["a"], ["b"]]} | arguments)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("blank", ["", " \t", "\u00a0\u200b", "<t> </t>"])
def test_a_blank_is_no_reference(protocol, blank):
    summaries, references = corpus(5, rows=5)
    padded = [[blank, *row] for row in references]
    expected = score(summaries, references, protocol=protocol)
    assert score(summaries, padded, protocol=protocol) == expected


def test_a_blank_does_not_lift_bleus_penalty_for_brevity():
    result = score(["a b c d"], [["a b c d e f g h i j k", ""]])
    assert result["bleu"]["score"] == pytest.approx(100 * np.exp(1 - 11 / 4), abs=1e-4)


@pytest.mark.parametrize(("ours", "papers"), [("headlines", "gigaword"), ("documents", "cnndm")])
def test_english_scores_as_it_does_in_the_papers(ours, papers):
    rows = *corpus(6), None
    assert values(*rows, ours) == values(*rows, papers)


@pytest.mark.parametrize("unknown", ["<unk>", "[UNK]", "<UNK>", "unk"])
def test_the_unknown_word_has_one_spelling(unknown):
    result = score([f"{unknown} wins the cup, says {unknown}."], [["UNK wins the cup, says UNK."]])
    assert [result[name]["score"] for name in [*ROUGE, "bleu"]] == [100] * 4


@pytest.mark.parametrize("order", [1, -1])
def test_where_one_side_masks_digits_both_are_scored_masked(order):
    masked, real = ["profits up ##.# % to $ ### million", "Profits up 12.5% to $310 million"][
        ::order
    ]
    result = score([masked], [[real]], sources=[real])
    assert [result[name]["score"] for name in [*ROUGE, "bleu", "copy_rate"]] == [100] * 5
    assert "|digits:masked|" in result["signature"]
    assert values([masked], [[real]], None, "headlines")["rouge1"] == 100


def test_both_systems_of_a_comparison_are_masked_if_one_is():
    result = score(["up 26 today"], [["up 25 today"]], against=["up ## today"])
    assert result["rouge1"]["score"] == result["against"]["rouge1"]["score"] == 100


@pytest.mark.parametrize(
    "summary", ["C# wins", "#metoo wins", "#1 wins", "# 1 wins", "## Rain wins"]
)
def test_other_uses_of_the_sign_mask_nothing(summary):
    result = score([summary], [["2 wins"]])
    assert result["rouge1"]["score"] == 50
    assert "digits" not in result["signature"]


def test_a_protocol_of_the_papers_takes_the_text_as_it_is_spelled():
    summary, reference = "<unk> wins ## of the cups", "UNK wins 12 of the cups"
    result = score([summary], [[reference]], protocol="gigaword")
    assert result["rouge1"]["score"] == pytest.approx(100 * 10 / 11, abs=1e-4)
    expected = sacrebleu.corpus_bleu([summary], [[reference]], lowercase=True).score
    assert result["bleu"]["score"] == pytest.approx(expected, abs=1e-4)
    assert result["signature"].startswith("protocol:gigaword|stem:porter|")


def test_naming_a_protocol_that_cannot_read_the_text_gives_a_warning():
    with pytest.warns(UserWarning, match="ignores letters other than a to z"):
        score(["дождь"], [["дождь закрыл порт"]], protocol="gigaword")


@pytest.mark.filterwarnings("error")
def test_the_default_has_nothing_to_warn_of():
    score(["", "<t> cafe\u0301 </t>", "Дождь. Порт."], [["дождь"]] * 3)
