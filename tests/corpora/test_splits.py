"""An import keeps the splits that it is given, and never trains on a held-out text."""

import json
from pathlib import Path

import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sumbook.corpora.store import load_split, split_file

TRAIN, VALID, TEST = PARTS = [
    [f"story number {n}" for n in numbers] for numbers in (range(20), range(20, 25), range(25, 30))
]


def write(name, texts, **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    frame = pandas.DataFrame({"text": texts, "title": "a title", **columns})
    match Path(name).suffix.lower():
        case ".parquet":
            frame.to_parquet(name)
        case ".jsonl" | ".json":
            frame.to_json(name, orient="records", lines=name.endswith("l"))
        case _:
            frame.to_csv(name, index=False)


def texts(split):
    rows = load_split("mine", split).rows if split_file("mine", split) else []
    return [row["source"] for row in rows]


def splits():
    return [texts(split) for split in ("train", "valid", "test")]


@pytest.mark.parametrize(
    "names",
    [
        "train/data.jsonl validation/data.jsonl test/data.jsonl",
        "train.jsonl eval.jsonl testset.jsonl",
        "train.csv dev.csv eval.csv",
        "train.csv eval.csv held-out.csv",
        "TRAIN.CSV Val.csv HoldOut.json",
        "NewsTraining.csv NewsDevSet.csv NewsTest2014.csv",
        "x/train-00000-of-00002.parquet x/validation-00000-of-00001.parquet x/test-0.parquet",
        "Training/en/a.csv Development/en/a.csv Evaluation/en/a.csv",
        "split=train/part-0.parquet split=val/part-0.parquet split=test/part-0.parquet",
        "train/0000.jsonl valid/0000.jsonl test/0000.jsonl",
        "train_data/latest.csv val_data/contest.csv test_data/protest.csv",
        "train_test/train.csv dev_and_test/dev.csv dev_and_test/test.csv",
        "stories.csv dev.csv test.csv",
    ],
)
def test_files_and_folders_give_their_splits(data, names):
    files = [f"dev/test/{name}" for name in names.split()]  # what they share says nothing
    for file, part in zip(files, PARTS):
        write(file, part)
    data("import mine dev/test")
    assert splits() == PARTS
    assert "these very rows" in data(f"import mine {' '.join(files)}")


def test_parallel_files_go_by_their_folder(data):
    for folder, part in zip(("train", "dev", "test"), PARTS):
        Path("all", folder).mkdir(parents=True)
        for side in ("src", "tgt"):
            Path("all", folder, f"{side}.txt").write_text("\n".join(part))
    data("import mine all")
    assert splits() == PARTS


@pytest.mark.parametrize("name", ["a.csv", "a.json", "train_test.parquet"])
@pytest.mark.parametrize(
    ("column", "values"),
    [("Split", "TRAIN dev heldout"), ("set", "training eval test_set"), ("use", "train val test")],
)
def test_a_column_gives_the_splits(data, name, column, values):
    cells = [value for value, part in zip(values.split(), PARTS) for _ in part]
    write(name, TRAIN + VALID + TEST, **{column: cells})
    data(f"import mine {name}")
    assert splits() == PARTS


@pytest.mark.parametrize(("column", "marked"), [("is_test", TEST), ("is_train", TRAIN)])
def test_a_column_may_flag_a_split(data, column, marked):
    write("a.csv", TRAIN + TEST, **{column: [text in marked for text in TRAIN + TEST]})
    data("import mine a.csv")
    assert texts("test") == TEST and sorted(texts("train") + texts("valid")) == sorted(TRAIN)


def test_a_json_object_may_hold_an_array_for_each_split(data):
    arrays = [[{"text": text, "title": "a"} for text in part] for part in PARTS]
    Path("a.json").write_text(json.dumps(dict(zip(("train", "val", "test"), arrays))))
    data("import mine a.json")
    assert splits() == PARTS


@pytest.mark.parametrize("given", ["hub/test", "hub/test/data.csv"])
def test_one_split_of_a_layout_stays_that_split(data, given):
    write("hub/train/data.csv", TRAIN)
    write("hub/test/data.csv", TEST)
    data(f"import mine {given}")
    assert splits() == [[], [], TEST]


@pytest.mark.parametrize("name", ["dev/stories.csv", "course_evaluation.csv", "latest.csv"])
def test_a_name_that_only_looks_like_a_split_is_none(data, name):
    write(name, TRAIN, subset="sport", topic="test cricket")
    data(f"import mine {name}")
    assert [len(split) for split in splits()] == [16, 2, 2]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("train.csv unseen.csv", "nothing says whether those of all/unseen.csv are held out"),
        ("train/a.csv gold/a.csv", "nothing says whether those of all/gold/a.csv are held out"),
        ("train/a.csv test/train.csv", "names more than one split: test and train"),
        ("trainval.csv test.csv", "names more than one split: train and valid"),
        ("dev.csv test.csv eval.csv", "is 'eval' the validation or the test split"),
        ("train.csv test.xlsx", "CSV UTF-8"),
    ],
)
def test_an_ambiguous_layout_is_refused(data, names, cause):
    for name, part in zip(names.split(), PARTS):
        write(f"all/{name}", part)
    assert cause in data("import mine all", 2)


def test_an_ambiguous_column_is_refused_unless_the_split_is_given(data):
    write("test.csv", TEST, split="train")
    assert "says train, but the file's path says test" in data("import mine test.csv", 2)
    write("a.csv", TEST, old="train", new="test")
    assert "each of the columns 'old', 'new'" in data("import mine a.csv", 2)
    Path("a.jsonl").write_text('{"text":"a","title":"b"}\n{"text":"c","title":"d","split":"test"}')
    assert "line 2 has a 'split'" in data("import mine a.jsonl", 2)
    data("import mine a.csv --split test")
    assert texts("test") == TEST


def test_held_out_texts_are_dropped_from_earlier_splits_and_counted(data):
    write("train.csv", ["STORY  Number 25", "story number 26 .", "Storynumber 20", *TRAIN])
    write("valid.csv", [*VALID, TEST[-1]])
    write("test.csv", TEST)
    report = data("import mine train.csv valid.csv test.csv")
    assert splits() == PARTS and "Rows kept: 30. Dropped: 4." in report
    assert "2 in train whose text is also in test" in report
    assert "1 in train whose text is also in valid" in report


def test_a_known_name_does_not_keep_held_out_rows_in_training(data):
    write("train.csv", TRAIN + TEST)
    write("test.csv", TEST)
    data("import cnndm train.csv test.csv")
    assert len(load_split("cnndm-unverified", "train")) == 18


def test_training_rows_that_are_all_held_out_are_refused(data):
    write("train.csv", TEST)
    write("test.csv", TEST)
    assert "none is left to train on" in data("import mine train.csv test.csv", 2)


SOME = st.lists(st.text("aAb .", max_size=4).map("x{}".format), min_size=1, max_size=12)


@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(SOME, SOME)
def test_no_two_splits_share_a_text(data, train, test):
    write("train.csv", train + TRAIN)
    write("test.csv", test)
    data("import mine train.csv test.csv --replace")
    sets = [{text.lower().replace(" ", "").replace(".", "") for text in s} for s in splits()]
    assert len(set.union(*sets)) == sum(map(len, sets)) and len(texts("test")) == len(test)
