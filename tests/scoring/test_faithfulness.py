import random

import pytest

from sumbook.scoring.faithfulness import faithfulness_measures, unsupported

SOURCE = "police in lyon arrested ## men on friday , after a 3.5 million euro theft ."


@pytest.mark.parametrize(
    ("summary", "lacking"),
    [
        ("Police arrest ## men over the theft", []),
        ("paris police arrest men", ["pari"]),
        ("police arrest ### men", ["###"]),
        ("5.3 million euro theft", ["5.3"]),
        ("police arrest two men", ["two"]),
        ("no men arrested", ["no"]),
        ("<unk> police -lrb- UNK -rrb- arrest men", []),
        ("", []),
    ],
)
def test_what_a_source_lacks(summary, lacking):
    assert unsupported(summary, SOURCE) == lacking


def test_any_extract_is_supported():
    draw, words = random.Random(0), SOURCE.split()
    for _ in range(50):
        assert unsupported(" ".join(draw.sample(words, draw.randint(1, 9))), SOURCE) == []


@pytest.mark.parametrize(("count", "judged"), [(10, 10), (500, 40)])
def test_the_judge_reads_one_draw_of_rows_and_the_words_of_all_are_counted(count, judged):
    sources, read = [f"story {row}" for row in range(40)], []

    def odd_rows_contradict(some, summaries):
        assert [text.split()[1] for text in some] == [text.split()[1] for text in summaries]
        read.append([int(text.split()[1]) for text in some])
        return [row % 2 == 1 for row in read[-1]]

    for word in "story", "tale":
        summaries = [f"{word if row < 10 else 'story'} {row}" for row in range(40)]
        found = faithfulness_measures(summaries, sources, odd_rows_contradict, count)
    assert read[0] == read[1] and len(set(read[0])) == judged and max(read[0]) > 10
    assert found["unsupported"].value == 25
    odd = [row for row in read[0] if row % 2]
    assert found["contradicted"].value == pytest.approx(100 * len(odd) / judged)
    assert found["contradicted"].rows[:, 0].nonzero()[0].tolist() == odd
