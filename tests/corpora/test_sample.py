import pytest

from sumbook.corpora.store import load_split

SPLITS = ("train", "valid", "test")


@pytest.mark.parametrize(
    ("task", "field", "sizes"),
    [("summaries", "source", [240, 30, 30]), ("labels", "text", [60, 10, 20])],
)
def test_splits_have_the_stated_sizes_and_share_no_row(task, field, sizes):
    splits = [load_split("sample", split, task).rows for split in SPLITS]
    assert [len(rows) for rows in splits] == sizes
    assert len({row[field] for rows in splits for row in rows}) == sum(sizes)


@pytest.mark.parametrize("split", SPLITS)
def test_half_of_the_reviews_are_positive(split):
    labels = [row["label"] for row in load_split("sample", split, "labels").rows]
    assert 2 * sum(labels) == len(labels)
