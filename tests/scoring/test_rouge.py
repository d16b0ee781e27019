import itertools
import random
import tracemalloc

import pytest
from rouge_score.rouge_scorer import RougeScorer

from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.rouge import Overlap, rouge_l, rouge_n
from sumbook.scoring.sentences import sentences
from sumbook.scoring.words import stems

GIGAWORD, DUC, CNNDM = (PROTOCOLS[name] for name in ("gigaword", "duc", "cnndm"))
WORDS = "the police Police arrested arrests two U.S. men man's rally rallies 1,200 ## re-run , café"


def text(rng, longest=12):
    return " ".join(rng.choices(WORDS.split(), k=rng.randint(0, longest)))


def test_a_case_worked_by_hand():
    summary, references = "police arrest the the men", ["the men arrested by the police"]
    assert rouge_n(summary, references, GIGAWORD, 1) == Overlap(5, 5, 6)
    assert rouge_n(summary, references, GIGAWORD, 2) == Overlap(1, 4, 5)  # the men
    assert rouge_l(summary, references, GIGAWORD) == Overlap(2, 5, 6)
    assert Overlap(5, 5, 6).f1 == pytest.approx(10 / 11)


def test_references_are_pooled_and_not_averaged_or_chosen():
    overlap = rouge_n("a b", ["a b", "a c d e f g"], DUC, 1)
    assert overlap.recall == 3 / 8  # the mean would be 7/12, and the best 1
    assert overlap.f1 == 2 * 3 / (4 + 8)


def test_words_are_runs_of_ascii_letters_and_digits():
    found = stems("U.S.-led ##.# café's İzmir has 3rd", "ascii")
    assert " ".join(found) == "u s led caf s zmir has 3rd"


def test_the_cut_counts_bytes_and_splits_words():
    padding = "é" * 35  # 70 bytes, no words
    assert rouge_n(padding + " cater", ["cate"], DUC, 1).hits == 1
    assert rouge_n(padding + " cater", ["cater"], DUC, 1).hits == 0


def test_references_are_cut_too():
    references = ["a " * 37 + "b c"]
    assert rouge_n("b c", references, DUC, 1) == Overlap(1, 2, 38)
    assert rouge_l("b c", references, DUC) == Overlap(1, 2, 38)


def test_union_lcs_on_lins_example():
    assert rouge_l("a b f g h . a c h i e", ["a b c d e"], CNNDM).recall == 4 / 5


def test_a_summary_word_is_spent_once():
    assert rouge_l("a b", ["a b\na b"], CNNDM) == Overlap(2, 2, 4)


@pytest.mark.parametrize("reference", ["c d\na b", "c d . a b", "c d ? a b", "c d<n>a b"])
def test_the_order_of_sentences_matters_only_without_cnndm(reference):
    assert rouge_l("a b . c d", [reference], CNNDM) == Overlap(4, 4, 4)
    assert rouge_l("a b . c d", [reference], GIGAWORD).hits == 2


def test_line_breaks_overrule_full_stops():
    assert sentences("u.s. wins . 3.5 up ! why ?\n") == ["u.s. wins .", "3.5 up !", "why ?"]
    assert sentences("no . 1 wins\nwhy") == ["no . 1 wins", "why"]


def test_lcs_equals_exhaustive_search():
    rng = random.Random(0)
    for _ in range(100):
        first, second = (rng.choices("abc", k=rng.randint(0, 7)) for _ in range(2))
        longest = max(
            n
            for n in range(8)
            if set(itertools.combinations(first, n)) & set(itertools.combinations(second, n))
        )
        assert rouge_l(" ".join(first), [" ".join(second)], GIGAWORD).hits == longest


@pytest.mark.parametrize(("protocol", "lcs"), [(GIGAWORD, "rougeL"), (CNNDM, "rougeLsum")])
def test_single_reference_scores_equal_rouge_scores(protocol, lcs):
    scorer = RougeScorer(["rouge1", "rouge2", lcs], use_stemmer=True)
    rng = random.Random(0)
    for _ in range(200):
        summary, reference = (
            "\n".join(text(rng) for _ in range(rng.randint(1, 3))) for _ in range(2)
        )
        theirs = scorer.score(reference, summary)
        row = summary, [reference], protocol
        ours = {"rouge1": rouge_n(*row, 1), "rouge2": rouge_n(*row, 2), lcs: rouge_l(*row)}
        for name, overlap in ours.items():
            assert overlap.recall == pytest.approx(theirs[name].recall)
            assert overlap.f1 == pytest.approx(theirs[name].fmeasure)


def test_long_sentences_with_many_ties_equal_rouge_scores():
    scorer = RougeScorer(["rougeLsum"])
    rng = random.Random(1)
    for _ in range(20):
        summary, reference = (
            "\n".join(" ".join(rng.choices("abcdef", k=rng.randint(1, 90))) for _ in range(3))
            for _ in range(2)
        )
        expected = scorer.score(reference, summary)["rougeLsum"].fmeasure
        assert rouge_l(summary, [reference], CNNDM).f1 == pytest.approx(expected)


def test_the_longest_texts_take_little_memory():
    tracemalloc.start()
    found = rouge_l("a " * 10_000, ["a " * 9_000 + "b " * 1_000], GIGAWORD)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == Overlap(9_000, 10_000, 10_000)
    assert peak < 50 * 2**20
