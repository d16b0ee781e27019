from benchmarks.figure_data import coverage_study


def test_coverage_worked_by_hand(untrained):
    writer = untrained("nallapati2016", "words-lvt2k")
    rows = [("a dog barked", "dog hid"), ("it hid", "cat quokka")]
    pairs = [writer.pair(writer.read(source), summary) for source, summary in rows]
    found = coverage_study(writer, pairs, sizes=[1, 4], batches=[1, 2])

    # "cat" is the most frequent word, after three special ones. "quokka" is unknown.
    assert found["frequent"] == [0, 1 / 4, 3 / 4] and found["known"] == 3 / 4
    alone, together = (batch["listed"] for batch in found["batches"])
    assert alone[0] == 1 / 4  # "dog", from its own source
    assert together[0] == 2 / 4  # and "hid", from its neighbour's
    assert alone[-1] == together[-1] == 3 / 4
