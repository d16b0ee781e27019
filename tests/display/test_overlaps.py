from types import SimpleNamespace

import pytest
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenize import tokenize

from sumbook import score
from sumbook.display.pages.scoring import REFERENCES, SUMMARIES, scored
from sumbook.scoring import stemmer

NAMES = ["rouge1", "rouge2", "rougeL"]


def rouge1(summary, stem=True, cut=True):
    return scored(summary, REFERENCES, stem, cut, 0, "recall")["scores"]["ROUGE-1"]


@pytest.mark.parametrize("summary", SUMMARIES.values(), ids=range(3))
def test_the_first_setting_is_the_duc_protocol(summary):
    expected = score([summary], [list(REFERENCES)], protocol="duc")
    found = scored(summary, REFERENCES, True, True, 0, "recall")["scores"].values()
    assert list(found) == pytest.approx([expected[name]["score"] for name in NAMES], abs=0.006)


@pytest.mark.parametrize("stem", [True, False])
@pytest.mark.parametrize("limit", [75, None])
@pytest.mark.parametrize("rule, used", [(1, 4), (2, 1)])
def test_the_other_settings_agree_with_rouge_score(stem, limit, rule, used):
    words = SimpleNamespace(tokenize=lambda text: tokenize(text, stemmer if stem else None))
    for summary in SUMMARIES.values():
        cut = [text[:limit] for text in REFERENCES[:used]]
        best = RougeScorer(NAMES, tokenizer=words).score_multi(cut, summary[:limit])
        found = scored(summary, REFERENCES, stem, bool(limit), rule, "f1")["scores"].values()
        assert list(found) == pytest.approx([100 * best[n].fmeasure for n in NAMES], abs=0.006)


def test_the_marked_words_are_the_ones_counted():
    found = scored("Fires, fire!", ["fire and fire and fire"], True, False, 0, "recall")
    pieces = found["references"][0]["pieces"]
    assert "".join(text for text, _ in pieces) == "fire and fire and fire"
    assert [kind for text, kind in pieces if text == "fire"] == ["hit", "hit", ""]
    assert found["scores"]["ROUGE-1"] == 40


def test_what_the_caption_says():
    long, inflected, paraphrase = SUMMARIES.values()
    assert rouge1(long, cut=False) > rouge1(long) + 10
    assert max(SUMMARIES.values(), key=lambda s: rouge1(s) - rouge1(s, stem=False)) == inflected
    assert max(rouge1(paraphrase, cut=cut) for cut in (True, False)) < 10
