"""An import keeps the splits that it is given, and never trains on a held-out text."""

import itertools
import json
from pathlib import Path

import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sumbook.cli import main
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
            frame.to_json(name, orient="records", lines=str(name).endswith("l"))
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
        "TRAIN.CSV Val.csv testset.json",
        "web-dev-train.csv web-dev-valid.csv web-dev-test.csv",
        "NewsTraining.csv NewsDevSet.csv NewsTest2014.csv",
        "x/train-0-of-2.parquet x/validation-00000-of-00001.parquet x/test-0-of-1-a7f.parquet",
        "Training/en/a.csv Development/en/a.csv Testing/en/a.csv",
        "split=train/part-0.parquet split=val/part-0.parquet split=test/part-0.parquet",
        "train/0000.jsonl valid/0000.jsonl test/0000.jsonl",
        "train_data/latest.csv val_data/contest.csv test_data/protest.csv",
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
    ("column", "values", "flags"),
    [
        ("Split", ("TRAIN", "dev", "test_set"), ""),
        ("split", ("train", "eval", "gold"), "--split-column split --valid eval --test GOLD"),
        ("subset", ("restval", "val", "test"), "--split-column subset --train restval"),
        ("use", ("train", "val", "test"), "--split-column use"),
        ("Aufteilung", ("Lern", "Prüf", "Testdaten"), "--split-column aufteilung {}"),
        ("splitName", ("a", "b", "c"), "--split-column splitname {}"),
        ("fold", (0, 1, 2), "--split-column fold {}"),
    ],
)
def test_a_column_gives_the_splits_if_it_is_clear_or_named(data, name, column, values, flags):
    cells = [value for value, part in zip(values, PARTS) for _ in part]
    write(name, TRAIN + VALID + TEST, **{column: cells})
    if flags and (name.startswith("a") or column == "split"):
        assert f"--split-column {column.lower()}" in data(f"import mine {name}", 2)
    flags = flags.format("--train {} --valid {} --test {}".format(*values))
    assert "20 train, 5 valid, 5 test" in data(f"import mine {name} {flags}").splitlines()[0]
    assert splits() == PARTS


def test_a_column_of_true_and_false_is_named_with_its_values(data):
    write("a.parquet", TRAIN + TEST, is_test=[text in TEST for text in TRAIN + TEST])
    assert "--split-column is_test" in data("import mine a.parquet", 2)
    data("import mine a.parquet --split-column is_test --test true --train false")
    assert texts("test") == TEST and sorted(texts("train") + texts("valid")) == sorted(TRAIN)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_split_may_be_nested(data, name):
    write(name, TRAIN + TEST, meta=[{"part": "test" if t in TEST else "x"} for t in TRAIN + TEST])
    assert "--split-column meta.part" in data(f"import mine {name}", 2)
    data(f"import mine {name} --split-column meta.part --train x")
    assert texts("test") == TEST


def test_a_json_object_may_hold_an_array_for_each_split(data):
    arrays = [[{"text": text, "title": "a"} for text in part] for part in PARTS]
    Path("a.json").write_text(json.dumps(dict(zip(("train", "val", "test"), arrays))))
    data("import mine a.json")
    assert splits() == PARTS


def test_one_split_of_a_layout_is_not_trained_on(data):
    write("hub/train/en/data.csv", TRAIN)
    write("hub/test/en/data.csv", TEST)
    assert "--test FILE" in data("import mine hub/test/en/data.csv", 2)
    data("import mine hub/test")
    assert splits() == [[], [], TEST]


@pytest.mark.parametrize("name", ["dev/x/a.csv", "course_evaluation.csv", "latest.csv"])
def test_a_name_that_only_looks_like_a_split_is_none(data, name):
    write(name, TRAIN, topic="sport", id=[f"train-{n}" for n in range(20)])
    assert "Not read: 'topic', 'id'" in data(f"import mine {name}")
    assert [len(split) for split in splits()] == [16, 2, 2]


@pytest.mark.parametrize(
    "names",
    [
        "train.csv unseen.csv",
        "train.csv eval.csv",
        "train/a.csv gold/a.csv",
        "train/a.csv test/train.csv",
        "train/a.csv train/newstest.csv",
        "train/a.csv train/unseen.csv",
        "train.csv test.dat",
        "trainval.csv test.csv",
        "Trainingsdaten.csv Testdaten.csv",
        "corpus.csv newstest2019.csv",
        "world-news.csv web-dev-news.csv",
        "2023.csv 2024.csv",
        "test.csv test.jsonl",
    ],
)
def test_files_whose_names_are_unclear_need_flags(data, names):
    first, second = (f"all/{name}" for name in names.split())
    write(first, TRAIN)
    write(second, TEST)
    assert "--test FILE" in data("import mine all", 2)
    data(f"import mine --train {first} --test {second}")
    assert texts("test") == TEST and sorted(texts("train") + texts("valid")) == sorted(TRAIN)
    assert "these very rows" in data(f"import mine all --train {first} --test {second}")
    data("import mine all --split train --replace")
    assert sorted(itertools.chain(*splits())) == sorted(TRAIN + TEST)


@pytest.mark.parametrize(
    "name",
    [
        "web-dev-news.csv",
        "Testdaten.csv",
        "eval.csv",
        "test/a.csv",
        "evaluation_data.csv",
        "prueba.csv",
    ],
)
def test_one_file_that_may_be_held_out_needs_a_flag(data, name):
    write(name, TEST)
    assert "--test FILE" in data(f"import mine {name}", 2)


def test_a_folder_may_hold_files_about_its_data(data):
    write("all/train.jsonl", TRAIN)
    Path("all/test.xlsx").write_text("PK")
    assert "CSV UTF-8" in data("import mine all", 2)
    write("all/test.jsonl", TEST)
    Path("all/dataset_info.json").write_text('{"description": "x", "splits": {}}')
    Path("all/state.json").write_text('{"_data_files": [{"filename": "a"}], "_split": "train"}')
    data("import mine all")
    assert texts("test") == TEST


@pytest.mark.parametrize("name", ["splits.json", "test.ids"])
def test_a_list_of_held_out_ids_is_not_passed_over(data, name):
    write("all/data.csv", TRAIN)
    Path("all", name).write_text('{"train": [0, 1], "test": [2]}')
    assert name in data("import mine all", 2)


@pytest.mark.parametrize(("code", "prose"), [("source", "title"), ("target", "text")])
def test_a_column_of_urls_is_not_taken_for_its_name(data, code, prose):
    columns = {code: "https://example.com/a/long/address", prose: TRAIN, "story": TRAIN}
    pandas.DataFrame(columns).to_csv("a.csv", index=False)
    assert "are one word" in data("import mine a.csv", 2)
    assert "'story'" in data(f"import mine a.csv --{code}-column story")


def test_flags_that_contradict_are_refused(data):
    write("a.csv", TEST, part="x")
    assert "both --train and --test" in data("import mine --train a.csv --test a.csv", 2)
    assert "two splits" in data("import mine a.csv --split-column part --train x --test X", 2)
    assert "Did you mean 'part'" in data("import mine a.csv --split-column prat", 2)
    assert "every row" in data("import mine --train a.csv --split test", 2)
    assert "Name the files" in data("import mine", 2)


def test_an_unclear_column_is_refused_unless_it_is_ignored(data):
    write("test.csv", TEST, split="train")
    assert "says train, but the file seems to be held out" in data("import mine test.csv", 2)
    data("import mine test.csv --ignore-column split")
    assert texts("test") == TEST
    write("a.csv", TEST, split="train", old="test")
    assert "the column 'old' may give the splits" in data("import mine --train a.csv", 2)
    Path("b.csv").write_text("text,title,group\na b,a,tr\nc d,c,te\n")
    assert "--split-column group" in data("import mine b.csv", 2)
    Path("a.jsonl").write_text('{"text":"a","title":"b"}\n{"text":"c","title":"d","split":"test"}')
    assert "--split-column split" in data("import mine a.jsonl", 2)
    assert "these very rows" in data("import mine a.csv --split test")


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


HELD_OUT = st.builds(
    lambda word, form, case: case(form.format(word)),
    st.sampled_from(["test", "dev", "val", "valid", "eval", "holdout", "held-out", "testset"]),
    st.sampled_from(["{}", "{}", "news_{}", "{}-2019", "{}_b", "web-{}-news"]),
    st.sampled_from([str, str.upper, str.title]),
)
OTHER = st.sampled_from(["train", "Training", "news_train", "corpus", "restval", "a", "0"])


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    held=HELD_OUT,
    other=OTHER,
    mark=st.sampled_from(["file", "lone file", "folder", "cell", "column's name", "key"]),
    column=st.sampled_from(["split", "subset", "use", "x"]),
    ending=st.sampled_from([".csv", ".jsonl", ".parquet"]),
    order=st.permutations(TRAIN + TEST),
)
def test_no_row_is_trained_on_that_some_reading_would_hold_out(
    data, tmp_path_factory, held, other, mark, column, ending, order
):
    """However the files mark some rows as held out, the import refuses or leaves them out."""
    root = tmp_path_factory.mktemp("files")
    if mark in ("file", "folder"):
        for name, part in ((other, TRAIN), (held, TEST)):
            write(root / (name + "/data" * (mark == "folder") + ending), part)
    elif mark == "lone file":
        write(root / (held + ending), TEST)
    elif mark == "key":
        parts = {other: TRAIN, held: TEST}
        arrays = {key: [{"text": text, "title": "a"} for text in parts[key]] for key in parts}
        (root / "all.json").write_text(json.dumps(arrays))
    elif mark == "cell":
        write(root / f"all{ending}", order, **{column: [(other, held)[t in TEST] for t in order]})
    else:
        write(root / f"all{ending}", order, **{f"is_{held}": [t in TEST for t in order]})
    status = main(["data", "import", "mine", str(root), "--replace"])
    assert status == 2 or (status == 0 and set(texts("train")).isdisjoint(TEST))
