"""What `summarize` and `explain` make of the files that people have."""

import json
import shutil
import subprocess
import sys

import pytest

import sumbook
from sumbook.cli import main
from sumbook.experiments.runs.headlines import Headlines
from sumbook.experiments.runs.writer import Writer

RAIN = "Heavy rain closed the main harbour on Monday and stranded ferry passengers, officials said."
BANK = "The central bank cut its main rate on Tuesday to help the economy."
FOREIGN = ["Прекрасный фильм. Лучшее за 2024 год!", "这部电影很好看。", "12 345.", "😀"]


@pytest.fixture
def run(tmp_path, capsys):
    def command(name, content, *options, file="input.txt"):
        (tmp_path / file).write_bytes(content.encode())
        capsys.readouterr()
        return main([name, str(tmp_path / file), *options]), *capsys.readouterr()

    return command


@pytest.mark.parametrize("text", FOREIGN)
def test_a_review_of_unknown_words_gets_no_label(run, text):
    status, out, err = run("explain", text, "--json")
    assert (status, out) == (2, "") and "reads English" in err
    with pytest.raises(sumbook.UserError, match="no label"):
        sumbook.explain(text)


def test_a_line_of_unknown_words_gets_a_blank_line_and_a_message(run):
    status, out, err = run("summarize", "\n".join([*FOREIGN, RAIN]), "--lines")
    assert status == 0 and [bool(line) for line in out.splitlines()] == [False] * 4 + [True]
    assert [line[:7] for line in err.splitlines()] == [f"Line {n}:" for n in (1, 2, 3, 4)]
    with pytest.warns(UserWarning, match="blank for 4 of the 5"):
        assert sumbook.summarize([*FOREIGN, RAIN]) == out.splitlines()


@pytest.mark.parametrize("name", ["summarize", "explain"])
@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("stories.csv", f"id,text\n1,{BANK}\n", "table"),
        ("stories.txt", f"id,text\n1,{BANK}\n", "table"),
        ("stories.txt", f"Monday's news\n\nid;Text\n1;{BANK}\n", "table"),
        ("stories.txt", f"1\t{RAIN}\n2\t{BANK}\n", "table"),
        ("stories.txt", json.dumps({"text": BANK}), "JSON"),
        ("stories.txt", json.dumps([RAIN, BANK], indent=1), "JSON"),
    ],
)
def test_a_table_or_json_is_refused_by_name(run, name, file, content, cause):
    status, out, err = run(name, content, file=file)
    assert (status, out) == (2, "") and cause in err


@pytest.mark.parametrize("start", ["[Reuters] ", '"No," he said. ', "1,200 people fled. ", "\t"])
def test_prose_is_not_taken_for_a_table(run, start):
    status, out, _ = run("summarize", f"{start}{BANK}\n{start}{BANK}\n")
    assert (status, out.count("\n")) == (0, 2)


def test_a_lone_carriage_return_is_a_space(run):
    found = run("summarize", f"{RAIN}\n{BANK}\n".replace(" and", "\rand"))
    assert found == run("summarize", f"{RAIN}\n{BANK}\n") and found[1].count("\n") == 2


@pytest.mark.parametrize("name", ["summarize", "explain"])
@pytest.mark.parametrize("code", ["\x1b[1m", "\x9b31m", "\x1b]0;title\x07", "\x08", "\u202e"])
def test_a_terminals_codes_are_no_part_of_the_text(run, name, code):
    assert run(name, RAIN.replace("rain", f"{code}rain{code}")) == run(name, RAIN)


def test_a_message_spells_out_the_codes_in_what_it_quotes(capsys):
    assert main(["summarize", "absent\x1b[2J"]) == 2
    assert r"absent\x1b[2J" in capsys.readouterr().err


def test_a_folder_with_a_chapters_name_must_be_told_from_the_books_model(
    run, trained, tmp_path, monkeypatch
):
    books, mine = (run("summarize", RAIN, "--model", str(m)) for m in ("rush2015", trained()))
    shutil.copytree(trained(), tmp_path / "rush2015")
    monkeypatch.chdir(tmp_path)
    status, out, err = run("summarize", RAIN, "--model", "rush2015")
    assert (status, out) == (2, "") and "./rush2015" in err and "book:rush2015" in err
    assert run("summarize", RAIN, "--model", "book:rush2015") == books != mine
    assert run("summarize", RAIN, "--model", "./rush2015") == mine
    with pytest.raises(sumbook.UserError, match="names both"):
        sumbook.load_model("rush2015")


def test_a_model_learns_chinese_by_character_but_an_older_one_keeps_its_words(
    add_corpus, brief, tmp_path
):
    rows = [("北京今天下雪。", "北京下雪"), ("上海今天下雨。", "上海下雨")] * 20
    add_corpus("news", train=rows, valid=rows[:6], test=rows[:6])
    sumbook.train("rush2015", tmp_path / "run", corpus="news", device="cpu", overrides=brief)
    writer = Writer.load(tmp_path / "run", "cpu")
    assert set(writer.vocabulary.words[3:]) == set("北京上海今天下雪雨。")
    assert set(writer.summarize(["上海下雪"])[0]) <= set("北京上海今天下雪雨。")
    assert Headlines(writer, {}).accept("雪")

    card = tmp_path / "run/model/model.json"
    card.write_text(json.dumps(json.loads(card.read_bytes()) | {"format": 1, "checksum": None}))
    assert Writer.load(tmp_path / "run", "cpu").read("上海下雪").words == ["上海下雪"]


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in KiB only on Linux")
@pytest.mark.parametrize(
    ("name", "unit", "status"),
    [("explain", "a. ", 2), ("summarize", "a. ", 0)],
)
def test_a_million_characters_take_under_2_gib(tmp_path, name, unit, status):
    (tmp_path / "long.txt").write_text(unit * (1_000_000 // len(unit)))
    script = (
        "import resource, sys; from sumbook.cli import main; status = main(sys.argv[1:]); "
        "print(status, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    command = [sys.executable, "-c", script, name, tmp_path / "long.txt", "--device", "cpu"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    found, peak = map(int, done.stdout.split()[-2:])
    assert found == status and peak < 2 * 2**20
    assert not status or "Explain it in parts" in done.stderr
