"""Scoring in any language. The texts are model-written."""

import random
import unicodedata

import pytest

from sumbook import score
from sumbook.scoring.words import words

SENTENCES = [
    "Шторм закрыл порт на три дня",
    "Mưa lớn ở phố cổ",
    "Η καταιγίδα έκλεισε το λιμάνι",
    "तूफ़ान से बंदरगाह तीन दिन बंद",
    "العاصفة تغلق الميناء ثلاثة أيام",
    "폭풍으로 항구가 사흘 동안 폐쇄",
    "暴风雨导致港口关闭",
    "ハリケーンで港が閉鎖",
    "พายุทำให้ท่าเรือปิด",
]


@pytest.mark.parametrize(
    ("summary", "reference", "expected"),
    [
        ("mưa lớn ở phố cổ", "mùa lún ở phà cá", 1 / 5),
        ("Bären hören", "Büren hüren", 0),
        ("la inflación", "una reunión", 0),
        ("шторм закрыл порт на 3 дня", "банк снизил ставку в 3 раза", 1 / 6),
        ("दिन बंद", "दान बंद", 1 / 2),  # the first words differ only in a vowel sign
        ("港口关闭", "港口开放", 2 / 4),
        ("ดีมาก", "ดูมาก", 3 / 4),
    ],
)
def test_only_shared_words_count(summary, reference, expected):
    found = score([summary], [[reference]])
    assert found["rouge1"]["score"] == pytest.approx(100 * expected, abs=1e-4)
    assert "|tokens:unicode|" in found["signature"]


@pytest.mark.parametrize("protocol", ["headlines", "documents"])
@pytest.mark.parametrize("text", SENTENCES)
def test_a_perfect_summary_scores_100_in_any_case_and_normal_form(text, protocol):
    summary = unicodedata.normalize("NFD", text.upper())
    result = score([f"« {summary} »"], [[f"«{text}»"]], sources=[text], protocol=protocol)
    for name in ("rouge1", "rouge2", "rougeL", "bleu", "copy_rate"):
        assert result[name]["score"] == 100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("STRAẞE Straße İzmir", "strasse strasse izmir"),
        ("ﬁre har\u00adbour ＮＨＫ２４", "fire harbour nhk24"),
        ("iPhone15が発売。", "iphone15 が 発 売"),
        ("ｻｰﾊﾞｰ2台", "サ ー バ ー 2 台"),
        ("snake_case ❤️ l'été", "snake case l été"),
    ],
)
def test_words(text, expected):
    assert words(text, "unicode") == expected.split()


def test_spaces_between_characters_change_no_measure():
    rng = random.Random(0)
    summaries, references = (
        ["".join(rng.choices("港口关闭のがカー", k=9)) for _ in range(20)] for _ in range(2)
    )
    rows = [[reference] for reference in references]
    result = score(summaries, rows)
    assert score([" ".join(summary) for summary in summaries], rows) == result
    assert result["length"]["score"] == 9
