import json
import random
import subprocess
import sys

import pytest

from sumbook.cli import main
from sumbook.scoring.summaries import score

SUMMARIES = ["rain closes port", "", "mayor opens the new bridge"]
FIRST = ["rain closes the port", "strike ends", "mayor opens bridge"]
SECOND = ["port shut by rain", "drivers return", "new bridge opens"]
SOURCES = ["rain shut the port", "the strike ended", "the mayor opened a bridge"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path))
    for name, lines in {"mine": SUMMARIES, "first": FIRST, "second": SECOND}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")
    (tmp_path / "short.txt").write_text("a\nb\n")
    rows = [json.dumps({"source": s, "targets": t}) for s, *t in zip(SOURCES, FIRST, SECOND)]
    (tmp_path / "duc-tiny").mkdir()
    (tmp_path / "duc-tiny/test.jsonl").write_text("\n".join(rows))
    (tmp_path / "duc-tiny/valid.jsonl").write_text("\n".join(reversed(rows)))


@pytest.fixture
def run(capsys):
    def run(arguments, status=0):
        assert main(["score", *arguments.split()]) == status
        return capsys.readouterr()

    return run


def test_a_corpus_gives_references_sources_and_a_name(run):
    result = json.loads(run("mine.txt --corpus duc-tiny --protocol duc --json").out)
    assert result["rouge1"]["score"] == pytest.approx(100 * (5 / 8 + 0 + 6 / 6) / 3, abs=1e-4)
    assert result["copy_rate"]["score"] == 100 * 5 / 8
    assert result["rows"] == 3
    assert "|refs:2|corpus:duc-tiny|split:test|rows:3|" in result["signature"]
    assert "|split:valid|" in run("mine.txt --corpus duc-tiny --split valid").out


@pytest.mark.parametrize(
    "references", ["first.txt second.txt", "second.txt --references first.txt"]
)
def test_json_is_what_the_library_returns(run, references):
    printed = run(f"mine.txt --references {references} --against first.txt --json").out
    assert json.loads(printed) == score(SUMMARIES, list(zip(FIRST, SECOND)), against=FIRST)


def test_the_table_shows_every_measure_then_the_signature(run):
    command = "first.txt --references first.txt --against mine.txt"
    _, *lines, _, signature = run(command).out.splitlines()
    result = json.loads(run(command + " --json").out)
    assert " ".join(lines[0].split()[:8]) == "ROUGE-1 F1 100.00 100.00 to 100.00 53.57 +46.43"
    assert len(lines) == len(result["difference"])
    assert signature == result["signature"]


@pytest.mark.parametrize("file", ["mine.txt", "first.txt"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.removesuffix(b"\n"),
        lambda data: data + b"\n \n",
    ],
    ids=["windows", "byte-order mark", "no final newline", "blank lines at the end"],
)
def test_how_a_file_was_saved_changes_nothing(run, tmp_path, file, resave):
    command = "mine.txt --references first.txt --protocol duc --json"
    clean = run(command)
    (tmp_path / file).write_bytes(resave((tmp_path / file).read_bytes()))
    assert run(command) == clean


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("short.txt --references first.txt", "short.txt has 2 rows, but first.txt has 3 rows"),
        ("mine.txt --references first.txt short.txt", "short.txt has 2 rows, but first.txt has 3"),
        ("mine.txt --references first.txt --against short.txt", "short.txt has 2 rows"),
        ("short.txt --corpus duc-tiny", "2 rows, but the test split of duc-tiny has 3 rows"),
        ("first.txt --references mine.txt", "Row 2 has no reference"),
        ("- --references -", "Only one of the files"),
        ("mine.csv --references first.txt", "mine.csv is a CSV table"),
        ("absent.txt --references first.txt", "Cannot read absent.txt"),
        ("mine.txt --corpus duc-tin", "Did you mean 'duc-tiny'"),
        ("mine.txt --corpus duc-tiny --protocol cnn", "Did you mean 'cnndm'"),
        ("mine.txt --corpus duc-tiny --split validation", "Did you mean 'valid'"),
        ("mine.txt --references first.txt --split valid", "Leave it out"),
    ],
)
def test_a_mistake_is_named_and_no_score_is_printed(run, arguments, message):
    printed = run(arguments, status=2)
    assert message in printed.err
    assert not printed.out


def test_a_blank_last_line_is_a_row_only_if_some_file_has_text_there(run, tmp_path):
    (tmp_path / "blank.txt").write_text("rain\nstrike\n\n")
    for references, rows in [("first.txt", 3), ("blank.txt", 2), ("blank.txt first.txt", 3)]:
        assert json.loads(run(f"blank.txt --references {references} --json").out)["rows"] == rows


def save_corpus(folder, targets):
    folder.mkdir()
    rows = [json.dumps({"source": target, "targets": [target]}) for target in targets]
    (folder / "test.jsonl").write_text("\n".join(rows))


def test_a_corpus_brings_its_own_protocol_and_duc_masks_nothing(run, tmp_path):
    save_corpus(tmp_path / "duc2004-unverified", ["storm kills 12 sailors"])
    (tmp_path / "one.txt").write_text("storm kills ## in the north\n")
    result = json.loads(run("one.txt --corpus duc2004-unverified --json").out)
    assert result["rouge1"]["score"] == 50
    assert result["signature"].startswith("protocol:duc|stem:porter|stat:recall|")
    assert "protocol:duc" not in run("mine.txt --corpus duc-tiny").out


def test_summaries_are_spelled_as_gigaword_is_unless_its_protocol_is_named(run, tmp_path):
    save_corpus(tmp_path / "gigaword-unverified", ["UNK storm kills ## sailors"])
    (tmp_path / "one.txt").write_text("<unk> storm kills 12 sailors\n")
    result = json.loads(run("one.txt --corpus gigaword-unverified --json").out)
    assert result["rouge1"]["score"] == result["bleu"]["score"] == 100
    assert result["signature"].startswith("protocol:gigaword|digits:masked|unk:respelled|")
    named = json.loads(run("one.txt --corpus gigaword-unverified --protocol gigaword --json").out)
    assert named["rouge1"]["score"] == pytest.approx(100 * 8 / 9, abs=1e-4)
    assert named["signature"].startswith("protocol:gigaword|stem:porter|")


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        json_lines({"id": n, "summary": text} for n, text in enumerate(SUMMARIES)),
        json_lines({"id": n + 1, "text": text or None} for n, text in enumerate(SUMMARIES)),
        json_lines({"text": "a story", "gold": "a b", "decoded": text} for text in SUMMARIES),
        json_lines({"summary": "a b", "prediction": text} for text in SUMMARIES),
        json_lines(SUMMARIES),
        json_lines([{"summary_text": text}] for text in SUMMARIES),
        json_lines({"pred": text or float("nan")} for text in SUMMARIES),
        json_lines({"response": text, "context": [1, 2]} for text in SUMMARIES),
        json_lines({"instruction": "Sum up.", "output": text} for text in SUMMARIES),
        json.dumps(SUMMARIES),
        json.dumps([{"summary_text": text} for text in SUMMARIES], indent=1),
    ],
)
def test_json_under_any_name_scores_as_its_texts_do(run, tmp_path, content):
    (tmp_path / "saved.txt").write_text(content)
    assert run("saved.txt --references first.txt").out == run("mine.txt --references first.txt").out


def test_one_json_file_can_hold_the_summaries_and_several_references(run, tmp_path):
    rows = zip(SUMMARIES, FIRST, SECOND)
    (tmp_path / "all").write_text(json_lines({"pred": s, "references": r} for s, *r in rows))
    expected = run("mine.txt --references first.txt second.txt").out
    assert run("all --references all").out == expected
    assert run("mine.txt --references duc-tiny/test.jsonl").out == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rain\nport shuts\tgales close port\n", "line 2: a tab"),
        ('{"a": "rain", "b": "port"}\n', "Say which with --reference-field"),
        ('{"source": "rain"}\n', "Say which with --reference-field"),
        ('{"summary": ["rain", "falls"]}\n', "not one string"),
        ('["rain", "falls"]\n["port"]\n', "not one string"),
        ('{"summary": "rain"}\n{"summary": "po\n', "line 2: not a row of JSON"),
        ("b'rain'\n", "with json.dumps"),
        ("{'summary': 'rain'}\n", "is not valid JSON"),
        ('[\n"rain",\n]\n', "line 1: this starts like JSON"),
        ('{\n "first": "rain"\n}\n', "one JSON object"),
        (
            json_lines({"id": n, "summary": "a"} for n in (2, 3)),
            'whose "id" is 1. There is none in odd',
        ),
        ("\n" * 500_001, "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_an_ambiguous_file_is_refused_with_the_cause(run, tmp_path, content, message):
    (tmp_path / "ids").write_text(json_lines({"id": n, "summary": "a"} for n in (1, 2)))
    (tmp_path / "odd").write_text(content)
    assert message in run("ids --references odd", status=2).err


def objects(**columns):
    """Three rows. A list gives each row its own value."""
    return [{k: v[n] if isinstance(v, list) else v for k, v in columns.items()} for n in range(3)]


@pytest.mark.parametrize(
    ("rows", "flags", "field"),
    [
        (objects(text=SUMMARIES, finish_reason="stop", error=None), "", "text"),
        (objects(text=[3 * s for s in SOURCES], summary=SUMMARIES, model_id="m"), "", "summary"),
        (objects(prompt=SOURCES, predict=SUMMARIES, label=FIRST), "", "predict"),
        (objects(output=SUMMARIES, reference=FIRST), "", "output"),
        (objects(system=SUMMARIES, reference=FIRST), "--field system", "system"),
        (objects(prediction=FIRST, revised=SUMMARIES), "--field revised", "revised"),
        (objects(out=[[{"text": text}] for text in SUMMARIES]), "--field out.0.text", "out.0.text"),
        (objects(summary=SUMMARIES, id=["c", "a", "b"]), "--id none", "summary"),
        (objects(summary=SUMMARIES, id=[2, 1, 0], n=[0, 1, 2])[::-1], "--id n", "summary"),
    ],
)
def test_a_field_is_known_by_its_name_or_a_flag_and_is_printed(run, tmp_path, rows, flags, field):
    (tmp_path / "out").write_text(json_lines(rows))
    printed = run(f"out --references first.txt {flags}")
    assert printed.out == run("mine.txt --references first.txt").out
    assert f'out: summaries from "{field}"' in printed.err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (objects(system=SUMMARIES, reference=FIRST), "as in --field system"),
        (objects(response=[{"content": t} for t in SUMMARIES], gold=FIRST), "response.content."),
        (objects(reference=FIRST), "Say which with --field"),
        (objects(text=SOURCES, reference=FIRST), "Say which with --field"),
        (objects(summary=FIRST, mine=SUMMARIES), "Say which with --field"),
        (objects(summary=FIRST, model_output=None), "Say which with --field"),
        (objects(text=SUMMARIES, headline=FIRST), "Say which with --field"),
        ([f"{text}<|endoftext|>Next story" for text in FIRST], "text after <|endoftext|>"),
        ([f"it &apos;s {text}" for text in FIRST], "Moses"),
        (["101 7 2054 102"] * 3, "token ids"),
        (objects(summary=FIRST, mine="港口关闭"), "Say which with --field"),
        (objects(output=FIRST, response=SUMMARIES), "Say which with --field"),
        ([{"pred": "a"}, {"gold": "b"}, {"pred": "c"}], 'line 2: this row has no field "pred"'),
        ([{"pred": "a", "id": 0}, {"pred": "b"}], 'line 2: this row has no field "id"'),
        (objects(summary=SUMMARIES, prediction="entailed"), "as in --field NAME"),
        (objects(prompt=SOURCES, text=SUMMARIES, summary=FIRST), "as in --field NAME"),
        (objects(prompt=SOURCES, generated=[f"{s} a" for s in SOURCES]), 'repeats its "prompt"'),
        (objects(pred=SUMMARIES, line=[1, 2, 3])[::-1], "add --id line"),
        (objects(pred=SUMMARIES, gold=FIRST)[::-1], 'By its field "gold"'),
        (objects(pred=[json.dumps({"title": text}) for text in FIRST]), """'{"title":'"""),
        (objects(pred=[f"{text} <eod>" for text in FIRST]), "'<eod>'"),
        ([f"PRED {n}: {text}" for n, text in enumerate(FIRST, 1)], "'PRED 1:'"),
        ([f"{n},{text}" for n, text in enumerate(FIRST)], "'0,'"),
        (objects(pred=SUMMARIES, id=[0, 1, 1]), '2 rows whose "id" is 1'),
        (objects(pred=SUMMARIES, id=["c", "a", "b"]), "numbered from 0 to 2"),
        (objects(pred=SUMMARIES, id=[0, 1, 2], doc_id=[2, 1, 0]), "as in --id id"),
        (objects(pred=SUMMARIES, id=[0, 1, 2])[1:], "lacks 1 of the 3 rows"),
    ],
)
def test_no_field_or_row_is_guessed(run, tmp_path, rows, message):
    (tmp_path / "out").write_text(json_lines(rows))
    assert message in run("out --references first.txt", status=2).err


def test_a_header_or_a_field_against_itself_is_refused(run, tmp_path):
    (tmp_path / "out").write_text(json_lines(objects(article=SOURCES, summary=FIRST)))
    assert "against itself" in run("out --references out", status=2).err
    (tmp_path / "out").write_text("Prediction\na\nb\n")
    assert "is a header" in run("out --references first.txt", status=2).err


@pytest.mark.parametrize("seed", range(8))
def test_rows_with_ids_may_come_in_any_order(run, tmp_path, seed):
    rng = random.Random(seed)
    name = rng.choice(["id", "doc_id", "docId", "idx", "guid", "ID"])
    ids = rng.choice([[0, 1, 2], [7, 30, 4], ["x", "y", "z"]])
    columns = {"pred": SUMMARIES, "hyp": SOURCES, "ref": FIRST, "gold": SECOND}
    for field, texts in columns.items():
        rows = rng.sample(objects(**{name: ids, field: texts}), 3)
        (tmp_path / field).write_text(json_lines(rows))
    found = json.loads(run("pred --against hyp --references ref gold --json").out)
    expected = score(SUMMARIES, list(zip(FIRST, SECOND)), against=SOURCES)
    assert found["rouge1"] == expected["rouge1"]
    assert found["difference"]["rouge1"] == expected["difference"]["rouge1"]


def test_ids_under_two_names_are_matched_only_when_told(run, tmp_path):
    (tmp_path / "out").write_text(json_lines(objects(idx=[0, 1, 2], pred=FIRST)))
    (tmp_path / "ref").write_text(json_lines(objects(id=[0, 1, 2], ref=FIRST)[::-1]))
    assert "add --id idx" in run("out --references ref", status=2).err
    assert json.loads(run("out --references ref --id idx --json").out)["rouge1"]["score"] == 100


def test_a_shared_field_in_another_order_is_refused_until_it_is_the_id(run, tmp_path):
    (tmp_path / "out").write_text(json_lines(objects(url=["a", "b", "c"], pred=FIRST)[::-1]))
    (tmp_path / "ref").write_text(json_lines(objects(url=["a", "b", "c"], ref=FIRST)))
    assert "add --id url" in run("out --references ref", status=2).err
    assert json.loads(run("out --references ref --id url --json").out)["rouge1"]["score"] == 100


def test_a_subset_that_may_be_numbered_from_1_is_refused(run, tmp_path):
    (tmp_path / "out").write_text(json_lines(objects(id=[1, 2, 3], pred=FIRST)[:2]))
    assert "subtract 1" in run("out --corpus duc-tiny --subset", status=2).err
    assert "A subset: 2 of" in run("out --corpus duc-tiny --subset --id id").out
    (tmp_path / "out").write_text(json_lines([{"id": 2, "source": SOURCES[1], "pred": "a"}]))
    assert 'By its field "source"' in run("out --corpus duc-tiny --subset", status=2).err


@pytest.mark.parametrize("seed", range(5))
def test_a_random_subset_is_never_scored_one_row_off(run, tmp_path, seed):
    (tmp_path / "many.txt").write_text("".join(f"the rain shuts port{n}\n" for n in range(50)))
    drawn = random.Random(seed).sample(range(1, 49), 6)
    command = "out --references many.txt --subset --json"

    def numbered_from(first):
        rows = [{"id": first + n, "pred": f"the rain shuts port{n}"} for n in drawn]
        (tmp_path / "out").write_text(json_lines(rows))

    numbered_from(0)
    assert json.loads(run(command).out)["rouge1"]["score"] == 100
    numbered_from(1)
    assert "subtract 1" in run(command, status=2).err
    assert json.loads(run(command + " --id id").out)["rouge1"]["score"] == 75


def test_a_subset_is_scored_on_its_own_rows_and_says_so(run, tmp_path):
    (tmp_path / "out").write_text(json_lines(objects(id=[0, 1, 2], pred=SUMMARIES)[::-2]))
    found = json.loads(run("out --corpus duc-tiny --subset --json").out)
    expected = score(SUMMARIES[::2], list(zip(FIRST, SECOND))[::2], sources=SOURCES[::2])
    assert all(found[name] == expected[name] for name in ("rouge1", "copy_rate", "rows"))
    assert found["subset_of"] == 3 and "|split:test-subset|rows:2|" in found["signature"]
    assert run("out --corpus duc-tiny --subset").out.startswith("A subset: 2 of the 3 rows.")


def test_text_that_only_resembles_json_is_text(run, tmp_path):
    (tmp_path / "odd.txt").write_text('[UNK] wins\n"Never again"\n2024\n[1]\n{sic} rain\t\n')
    result = json.loads(run("odd.txt --references odd.txt --json").out)
    assert (result["rows"], result["rouge1"]["score"]) == (5, 100)


def test_scoring_standard_input_imports_nothing_slow(tmp_path):
    (tmp_path / "first.txt").write_text("\n".join(FIRST * 10))
    command = "-X importtime -m sumbook score - --references first.txt --json"
    done = subprocess.run(
        [sys.executable, *command.split()],
        input="\n".join(FIRST * 10),
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout)["rouge1"]["score"] == 100
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "nltk", "scipy", "pandas"}
