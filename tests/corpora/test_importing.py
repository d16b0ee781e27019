import csv
import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sumbook.corpora import unpacking
from sumbook.corpora.store import load_split
from sumbook.usertext.lines import MAX_LINE

PAIRS = [
    ('"Rain," she said; it shut\tthe port | again.', "Rain, rain"),
    ("NA", "007"),
    ("a\fb\u2028c café", "null"),
    ("=1+1", "1.50"),
]
TWO_LINES = [*PAIRS, ("First line.\n\nThird line.", "Two\nlines")]


def write(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


def table(rows, header=("text", "title"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


def json_lines(rows, header=("text", "title")):
    return "".join(json.dumps(dict(zip(header, row)), ensure_ascii=False) + "\n" for row in rows)


def parquet(**columns):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), out)
    return out.getvalue()


def pairs(split="test"):
    return [(row["source"], *row["targets"]) for row in load_split("mine", split).rows]


def stories(count):
    return [(f"story number {n}", f"title {n}") for n in range(count)]


COLUMNS = dict(zip(("Article", "Highlights"), zip(*TWO_LINES)))
OBJECTS = [{"text": text, "summary": summary} for text, summary in TWO_LINES]
SAVED = {
    "plain.csv": table(TWO_LINES),
    "packed.CSV.gz": table(TWO_LINES, ("Document", " SUMMARY ")),
    "excel.csv": "\ufeff" + table(TWO_LINES, ("Source", "Target"), delimiter=";"),
    "hint.csv": "sep=;\r\n" + table(TWO_LINES, ("text", "headline"), delimiter=";"),
    "titled.csv": 'Our "best stories,\n,\n\n' + table([("", ""), *TWO_LINES, (), (" ", "")]),
    "windows.csv": table(TWO_LINES, lineterminator="\n").replace("\n", "\r\n"),
    "joined.csv": table(TWO_LINES[:2]) + "\ufeff" + table(TWO_LINES[2:]),
    "wide.csv": table(
        [(1, t, "CNN", s, "") for s, t in TWO_LINES], ("", "title", "outlet", "text")
    ),
    "quoted.tsv": table(TWO_LINES, delimiter="\t"),
    "tabs.txt": table(TWO_LINES, delimiter="\t", quoting=csv.QUOTE_ALL),
    "plain.jsonl": json_lines(TWO_LINES),
    "packed.jsonl.gz": "\ufeff\n" + json_lines(TWO_LINES, ("TEXT", "Title")).replace("\n", "\r\n"),
    "array.json": json.dumps(OBJECTS),
    "pretty.json.gz": "\ufeff" + json.dumps(OBJECTS, indent=2).replace("\n", "\r\n"),
    "array.jsonl": json.dumps(OBJECTS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}),
    "named.csv": gzip.compress(table(TWO_LINES).encode()),
    "lines.json": json_lines(TWO_LINES),
    "plain.parquet": parquet(**COLUMNS),
    "packed.parquet.gz": parquet(**COLUMNS),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_the_rows_are_the_same(data, name):
    write(name, SAVED[name])
    assert "Rows kept: 5. Dropped: 0." in data(f"import mine {name} --split test")
    assert pairs() == TWO_LINES


TEXT = st.text("ab ,;\t\n\"'\\\f\u2028é", min_size=1, max_size=8).map(lambda text: f"<{text}>")


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_cell_survives(data, rows, separator):
    write("test.csv", table(rows, delimiter=separator))
    data("import mine test.csv --replace")
    assert pairs() == rows


@pytest.mark.parametrize(
    "rows",
    [
        [('"Rain," she said', "rain"), ("b", "c")],
        [('"It never ends', "first"), ('and so it ends"', "second")],
    ],
)
def test_a_tsv_file_need_not_quote_its_cells(data, rows):
    write("test.tsv", "".join(f"{s}\t{t}\n" for s, t in [("text", "title"), *rows]))
    assert "quotation marks are read as text" in data("import mine test.tsv")
    assert pairs() == rows


@pytest.mark.parametrize(
    "names",
    [
        "test.src test.tgt",
        "test.title.txt.gz test.article.txt",
        "src-test.txt tgt-test.txt",
        "duc/input.txt duc/references/task1_ref0.txt",
    ],
)
def test_parallel_files_stay_in_step(data, names):
    sources, targets = zip(*PAIRS[:2], ("", " "), *PAIRS[2:])
    for name in names.split():
        is_source = any(word in name for word in ("src", "article", "input"))
        write(name, "\r\n".join(sources) + "\r\n\r\n" if is_source else "\n".join(targets))
    data(f"import mine {names}")
    assert pairs() == PAIRS


def test_several_references(data):
    write("duc/input.txt", "one\ntwo\n")
    write("duc/task1_prefix.txt", "o\nt\n")
    for n in range(4):
        write(f"duc/task1_ref{n}.txt", f"a{n}\nb{n}\n")
    expected = [("one", "a0", "a1", "a2", "a3"), ("two", "b0", "b1", "b2", "b3")]
    data("import mine duc")
    assert pairs() == expected
    write("test.jsonl", json_lines([(s, t) for s, *t in expected], ("source", "targets")))
    assert "these very rows" in data("import mine test.jsonl --lists references")
    write("test.csv", table(expected, "qwxyz"))
    flags = " ".join(f"--target-column {name}" for name in "WXYZ")
    assert "these very rows" in data(f"import mine test.csv --source-column q {flags}")


def test_json_numbers_and_lists_of_sentences(data):
    write("test.jsonl", '{"text": ["One.", "Two."], "title": 1.50}\n{"title": NaN, "text": 1984}')
    assert "lack a text or a summary, and are kept: 1" in data("import mine test.jsonl")
    assert pairs() == [("One.\nTwo.", "1.50"), ("1984", "")]


WORDS, TEXT_OF_WORDS = ["Rain", "shut", "the", "port", "."], "Rain shut the port ."


@pytest.mark.parametrize("name", ["test.jsonl", "test.parquet"])
@pytest.mark.parametrize(
    ("column", "text", "summary", "expected"),
    [
        ("tgt", WORDS, ["rain", "shuts", "port"], (TEXT_OF_WORDS, "rain shuts port")),
        ("targets tokens", WORDS, ["rain", "shuts", "port"], (TEXT_OF_WORDS, "rain shuts port")),
        ("targets", WORDS, [["a", "b"], ["c"]], (TEXT_OF_WORDS, "a b", "c")),
        ("targets references", "a b", ["rain", "storm"], ("a b", "rain", "storm")),
        ("targets", "a b", [["C d.", "E f."], ["G h."]], ("a b", "C d.\nE f.", "G h.")),
        ("highlights", [WORDS, ["Oh"]], [["a", "b"], ["c"]], (f"{TEXT_OF_WORDS}\nOh", "a b\nc")),
        ("summary sentences", "a b", ["port shut", "rain falls"], ("a b", "port shut\nrain falls")),
        (
            "title references",
            "a b",
            ["port shut", "rain falls"],
            ("a b", "port shut", "rain falls"),
        ),
        (
            "title",
            ["下雨了。", "港口关闭。"],
            ["港口", "关闭"],
            ("下雨了。\n港口关闭。", "港口 关闭"),
        ),
    ],
)
def test_a_list_is_tokens_sentences_or_references(data, name, column, text, summary, expected):
    column, _, said = column.partition(" ")
    row = {"text": text, column: summary}
    write(name, parquet(**{k: [v] for k, v in row.items()}) if "q" in name else json.dumps(row))
    if said:
        assert f"--lists {said}" in data(f"import mine {name}", 2)
    data(f"import mine {name} {'--lists ' * bool(said)}{said}")
    assert pairs() == [expected]


def test_a_column_decides_what_its_lists_hold(data):
    rows = [("a", ["Oh", "No"]), ("b", ["Rain fell", "It stopped"]), ("c", ["Snow fell"])]
    write("test.jsonl", json_lines(rows, ("text", "highlights")))
    assert "lists under highlights are sentences" in data("import mine test.jsonl")
    assert pairs()[0] == ("a", "Oh\nNo")


@pytest.mark.parametrize("cell", ["""['rain', "'s", 'over']""", """['rain' "'s"\n 'over']"""])
def test_a_printed_list_is_a_list(data, cell):
    write("test.csv", table([("[Video] 'Rain'", cell)]))
    data("import mine test.csv")
    assert pairs() == [("[Video] 'Rain'", "rain 's over")]


def test_a_lone_carriage_return_does_not_misalign_parallel_files(data):
    write("test.src", "Rain shut the\rport.\nRates fell.\nNurses strike.\n")
    write("test.tgt", "Rain\nRates\nNurses\rstrike\n")
    data("import mine test.src test.tgt")
    assert pairs() == [
        ("Rain shut the port.", "Rain"),
        ("Rates fell.", "Rates"),
        ("Nurses strike.", "Nurses strike"),
    ]


def test_a_json_array_too_short_to_split_keeps_its_rows(data):
    write("a.json", json.dumps([{"text": "a", "title": "b"}, {"text": "c", "title": "d"}]))
    assert "too few different texts to hold out valid and test" in data("import mine a.json")
    assert [row["targets"] for row in load_split("mine", "train").rows] == [["b"], ["d"]]


def test_a_terminals_colours_are_no_text(data):
    write("test.csv", table([("\x1b[32mRain fell.\x1b[0m", "Rain")]))
    data("import mine test.csv")
    assert pairs() == [("Rain fell.", "Rain")]


def test_a_cell_may_hold_a_book(data):
    write("test.csv", table(rows := [("a line\n" * 50_000 + "end", "title")]))
    data("import mine test.csv")
    assert pairs() == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,title\n"a\nb",c\nd, e,f\n', "a.csv, line 4: 3 cells, but the header has 2"),
        ("a.csv", "text,title\na,b\nc\n", "a.csv, line 3: 1 cell, but"),
        ("a.csv", 'x\ntext,title\na,b\n"c,d\ne,f\n', "a.csv, line 4: a quoted cell is not closed"),
        ("a.csv", "text,title,Title\na,b,c\n", "line 1: two columns are named 'title'"),
        ("a.csv", "text,title,label\na,b,1\n", "could be text/title or text/label"),
        ("a.csv", "source,text,title\na,b,c\n", "could be source/title or text/title"),
        ("a.csv", "Stories\nstory;head\na;b\n", "line 2: found no column of texts"),
        ("a.csv", "Stories, 2024\nstory,title\na,b\n", "among 'story', 'title'"),
        ("a.csv", "text,title\na,b\nTest set,\nc,d\n", "line 3: 'Test set' may be the heading"),
        ("a.csv", "text,title\n\n", "has no rows"),
        ("a.csv", "text,title\na,\n", "has no rows with a text and its summary"),
        ("a.csv", "\n", "a.csv is empty"),
        ("a.csv", "text,title\ncafé,b\n".encode("cp1252"), "a.csv is not UTF-8"),
        ("a.csv", "text,title,split\na,b,3\n", "line 2: which split is '3'"),
        ("a.csv", "text,label\na,pos\nb,Neutral\n", "line 3: is the label 'neutral' positive"),
        ("a.csv", "text,label\na,1\nb,0\nc,-1\n", "line 3: beside -1, the label 0"),
        ("a.csv", "text,label\na,1\nb,1\nc,1\n", "need both labels"),
        ("a.jsonl", '{"text": "a", "title": "b"}\n\n{"text": "a"', "a.jsonl, line 3: not JSON"),
        ("a.jsonl", '{"text": "a", "title": "b"}\n{"text": "a"}', "line 2: 'title' is missing"),
        ("a.jsonl", '{"text": {"a": 1}, "title": "b"}', "line 1: expected text"),
        ("a.jsonl", '{"text": "\\ud83d", "title": "b"}', "line 1: an escape holds half"),
        ("a.json", '[{"text": "a", "title": "b"}, "c"]', "row 2: not a JSON object"),
        ("a.json", '[\n{"text": "a", "title": "b"},\n]', "not JSON"),
        ("a.json", '{"text": ["a b", "c d"], "title": ["e", "f"]}', "a table of columns"),
        ("a.json", '{"train": [{"text": "a"}], "rest": [{"text": "a"}]}', "among 'text'"),
        ("a.jsonl", '{"text": ["a", null], "title": "b"}', "line 1: expected text"),
        ("test.csv", f"text,title\na,{'b' * 200_001}", "line 2: a held-out row with a summary"),
        ("a.parquet", parquet(text=["a"], title=["b"])[:-9], "cut off, damaged or not Parquet"),
        ("a.xlsx", "PK", "CSV UTF-8"),
        ("a.src", "a\n", "one file of texts and its partner"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_the_cause(data, name, content, message):
    write(name, content)
    assert message in data(f"import mine {name}", status=2)


def test_mistakes_in_the_command(data):
    write("a.csv", table(stories(3)))
    write("a.src", "a\nb\nc\n")
    write("a.tgt", "a\n\nb\nc\n")
    assert "a.src has 3, a.tgt has 4" in data("import mine a.src a.tgt", 2)
    assert "Did you mean 'title'" in data("import mine a.csv --target-column titel", 2)
    assert "b.csv: no such file" in data("import mine a.csv b.csv", 2)
    assert "cannot name a corpus" in data("import ../mine a.csv", 2)
    assert "Choose another" in data("import Sample a.csv", 2)


def test_columns_that_look_swapped_must_be_named(data):
    write("a.csv", table([("AP", *row) for row in stories(6)], ("source", "story", "title")))
    assert "--source-column" in data("import mine a.csv", 2)
    printed = data("import mine a.csv --source-column story")
    assert "texts from 'story', targets from 'title'" in printed
    write("test.csv", table([("a", "b c")]))
    assert "the right way round" in data("import other test.csv")


def test_a_list_that_comes_late_is_not_guessed_at(data):
    write("test.jsonl", json_lines([*[("a b", ["c d"])] * 100, ("e f", ["g h", "i j"])]))
    assert "line 101: is a list under 'title'" in data("import mine test.jsonl", 2)


def test_packed_files_are_known_by_their_content(data):
    Path("test.csv.gz").write_text(table(PAIRS), "utf-8")
    data("import mine test.csv.gz")
    assert pairs() == PAIRS
    with zipfile.ZipFile("a.csv", "w") as one, tarfile.open("b.csv.gz", "w:gz") as other:
        one.write("test.csv.gz")
        other.add("test.csv.gz")
    for name in ("a.csv", "b.csv.gz"):
        assert "Unpack it first" in data(f"import mine {name}", 2)
    write("cut.csv", gzip.compress(table(stories(500)).encode())[:-9])
    assert "cut off" in data("import mine cut.csv", 2)


def test_a_damaged_json_file_in_a_folder_is_refused(data):
    packed = gzip.compress(json.dumps(OBJECTS).encode())
    Path("all").mkdir()
    for damaged in (packed[:-20], packed[:10] + b"\xff" * 20):
        Path("all/stories.json.gz").write_bytes(damaged)
        assert "stories.json.gz is cut off, damaged" in data("import mine all", 2)


@pytest.mark.parametrize("extra", [[], ["Another"]])
def test_an_export_numbers_its_rows_and_imports_as_the_same_split(data, extra):
    rows = [(text, [summary]) for text, summary in TWO_LINES] + [("Last", ["One two", *extra])]
    write("test.jsonl", json_lines(rows, ("source", "targets")))
    data("import mine test.jsonl --lists references")
    key = "references" if extra else "reference"
    assert list(map(json.loads, data("export mine").splitlines())) == [
        {"id": number, "source": text, key: targets if extra else targets[0]}
        for number, (text, targets) in enumerate(rows)
    ]
    data("export mine --out out/test.jsonl")
    assert "these very rows" in data("import mine out/test.jsonl --lists references")
    assert "no valid split" in data("export mine --split valid", 2)


def test_a_summary_too_long_to_score_cannot_be_held_out(data):
    write("a.csv", table([*stories(3), ("text", "b" * 200_001)]))
    assert "1 with a summary of over" in data("import mine a.csv")


def test_limits(data, monkeypatch):
    write("open.csv", 'text,title\n"' + ("a" * 9999 + "\n") * (MAX_LINE // 10_000 + 1))
    assert "line 2, perhaps for want of a closing quote: longer" in data("import mine open.csv", 2)
    monkeypatch.setattr(unpacking, "RATIO_FROM", 1000)
    write("bomb.csv.gz", "\n" * 100_000)
    write("bomb.parquet", parquet(text=["a" * 10_000] * 10_000, title=["b"] * 10_000))
    for name in ("bomb.csv.gz", "bomb.parquet"):
        assert "limit of 100 times its own size" in data(f"import mine {name}", 2)


@pytest.mark.parametrize(
    ("column", "labels", "flags"),
    [
        ("label", ["pos", "NEG", " Positive", "negative"], ""),
        ("Sentiment", ["1.0", "0,00", "+1", "0e+00"], ""),
        ("target", ["1", "-1", "TRUE", "false"], ""),
        ("label", ["fresh", "rotten", "Fresh", "stale"], "--positive FRESH"),
        ("stars", [5, 1, 4.0, 2, 3], "--target-column stars --positive 4 5 --negative 1 2"),
    ],
)
def test_labels_as_people_write_them(data, column, labels, flags):
    write("test.csv", table(zip("abcde", labels), ("text", column)))
    assert f"Dropped: {len(labels) - 4}." in data(f"import mine test.csv {flags}")
    rows = load_split("mine", "test", "labels").rows
    assert rows == [{"text": text, "label": label} for text, label in zip("abcd", (1, 0, 1, 0))]


def test_training_rows_sorted_by_label_are_shuffled(data):
    write("train.parquet", parquet(text=[s for s, _ in stories(100)], label=[0] * 50 + [1] * 50))
    for split in ("valid", "test"):
        write(f"{split}.csv", f"text,label\n{split},1\n")
    data("import mine train.parquet valid.csv test.csv")
    rows = load_split("mine", "train", "labels").rows
    assert {row["label"] for row in rows[:10]} == {0, 1}
    assert all(row["label"] == (int(row["text"].split()[-1]) >= 50) for row in rows)


def test_made_splits_depend_on_the_seed_alone_and_share_no_text(data):
    rows = [*stories(50), *((source.upper(), "another title") for source, _ in stories(50))]
    write("a.csv", table(rows))
    write("b.csv", table(reversed(rows)))
    assert "Dropped: 0." in data("import mine a.csv")
    splits = [pairs(split) for split in ("train", "valid", "test")]
    assert sorted(row for split in splits for row in split) == sorted(rows)
    assert [len({source.lower() for source, _ in split}) for split in splits] == [40, 5, 5]
    assert "these very rows" in data("import mine b.csv")
    data("import mine a.csv --seed 2 --replace")
    assert pairs() != splits[2]


def test_given_splits_are_kept_and_the_report_adds_up(data):
    train = [*stories(4), stories(1)[0], ("", "no text"), ("no title", "")]
    test = [("Story  number 1", "seen"), ("a b c d e f g", "x"), ("a b c d e f g", "x")]
    write("news_train.csv", table(train))
    write("rest.csv", table([(*r, "Test") for r in test], ("text", "title", "split")) + "v,w,dev")
    report = " ".join(data("import mine rest.csv --train news_train.csv").split())
    kept = [train[n] for n in (0, 2, 3)]
    assert (pairs("train"), pairs("valid"), pairs("test")) == (kept, [("v", "w")], test)
    for expected in [
        "Rows kept: 7. Dropped: 4.",
        "1 with no text (the first: news_train.csv, line 7)",
        "1 with no summary or label (the first: news_train.csv, line 8) 1 repeated",
        "test 3 7 (3 to 7) 1 (1 to 1)",
        "1 in train whose text is also in test",
    ]:
        assert expected in report
