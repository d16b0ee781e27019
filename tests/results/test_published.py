"""What must be true of the outputs that the book publishes."""

from sumbook.experiments.records.record import load_records

DANGLING = {
    *("a", "an", "the", "and", "or", "but", "nor", "as", "than", "that", "if", "while"),
    *("about", "after", "against", "amid", "among", "at", "before", "between", "by", "despite"),
    *("during", "for", "from", "in", "into", "of", "on", "over", "to", "under", "with", "without"),
}


def dangling(variant):
    """For each seed, the share of test headlines that end on such a word."""
    runs = [r for r in load_records() if r.run.variant == variant and r.tested_on == "gigaword-35k"]
    usual = [r for r in runs if not r.run.overrides and not r.run.decoding]
    ends = [[headline.split()[-1] for headline in record.outputs()] for record in usual]
    return [sum(word in DANGLING for word in words) / len(words) for words in ends]


def test_a_fixed_length_does_not_leave_abs_s_headlines_dangling():
    assert max(dangling("abs")) < 0.03


def test_the_reward_for_copying_leaves_more_dangling_as_the_chapter_says():
    assert max(dangling("abs")) < min(dangling("abs-plus")) <= max(dangling("abs-plus")) < 0.06
