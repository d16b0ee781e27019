"""What must be true of the outputs that the book publishes."""

import pytest

from sumbook.experiments.records.record import load_records

DANGLING = {
    *("a", "an", "the", "and", "or", "but", "nor", "as", "than", "that", "if", "while"),
    *("about", "after", "against", "amid", "among", "at", "before", "between", "by", "despite"),
    *("during", "for", "from", "in", "into", "of", "on", "over", "to", "under", "with", "without"),
}


@pytest.mark.parametrize("variant", ["abs", "abs-plus"])
def test_a_fixed_length_does_not_leave_headlines_dangling(variant):
    runs = [r for r in load_records() if r.run.variant == variant and r.tested_on == "gigaword-35k"]
    usual = [r for r in runs if not r.run.overrides and not r.run.decoding]
    assert usual
    for record in usual:
        headlines = record.outputs()
        assert sum(h.split()[-1] in DANGLING for h in headlines) / len(headlines) < 0.03
