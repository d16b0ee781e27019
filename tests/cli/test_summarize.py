import io
import sys

import pytest

import sumbook
from sumbook.cli import main, summarize
from sumbook.experiments.runs.writer import Writer

LINES = [
    "Shares closed higher on Monday.",
    "",
    "The rain\ffell in\u2028Italy.",
    " \t",
    "The",
    "In 東京",
    "",
]


@pytest.fixture
def run(trained, tmp_path, capsys):
    model, file = str(trained()), tmp_path / "input.txt"

    def command(content, *options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        capsys.readouterr()
        status = main(["summarize", str(file), "--model", model, *options])
        out, err = capsys.readouterr()
        return status, out.split("\n")[:-1], err

    return command


def test_n_lines_give_n_lines_and_a_blank_stays_in_its_place(run):
    status, out, err = run("\n".join(LINES) + "\n", "--set", "min_length=1")
    assert (status, err) == (0, "")
    assert [bool(line) for line in out] == [True, False, True, False, True, True, False]
    assert run("") == (0, [], "")


def test_neither_batches_nor_line_ends_change_a_summary(run, trained, monkeypatch):
    expected = (0, sumbook.summarize(LINES, trained(), beam=3, min_length=4), "")
    assert run("\n".join(LINES) + "\n", "--beam", "3", "--set", "min_length=4") == expected
    monkeypatch.setattr(summarize, "LINES_AT_ONCE", 2)
    windows = "\ufeff" + "\r\n".join(LINES) + "\r\n"
    assert run(windows, "--beam", "3", "--set", "min_length=4", "--batch-size", "1") == expected


def test_standard_input_is_read_when_no_file_is_named(trained, tmp_path, monkeypatch, capsys):
    (tmp_path / "piped").write_text(LINES[0])
    with (tmp_path / "piped").open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert main(["summarize", "--model", str(trained())]) == 0
    assert capsys.readouterr().out.splitlines() == sumbook.summarize(LINES[:1], trained())


def test_a_copied_word_is_printed_as_utf8_in_any_locale(trained, tmp_path, monkeypatch):
    model = str(trained("nallapati2016", "feats-lvt2k-ptr"))
    (tmp_path / "text").write_bytes("Tōkyō in".encode())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    settings = "source_only=true,min_length=2,max_length=2,no_repeat=1"
    assert main(["summarize", str(tmp_path / "text"), "--model", model, "--set", settings]) == 0
    assert sys.stdout.buffer.getvalue().decode().split() in (["Tōkyō", "in"], ["In", "Tōkyō"])


def test_a_line_that_the_model_cuts_is_reported(run):
    status, out, err = run("The rain.\n" + "the " * 2000, "--set", "min_length=1")
    assert (status, len(out)) == (0, 2)
    assert err.startswith("Line 2: The model reads the first") and err.count("\n") == 1
    assert err.endswith(" words, of 2,000. For an article, use --model articles.\n")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Rain.", ["--beam", "0"], "beam=0"),
        ("Rain.", ["--batch-size", "0"], "--batch-size must be 1 or more"),
        ("Rain.", ["--model", "absent"], "Unknown model 'absent'"),
        ("Café open".encode("cp1252"), [], "not UTF-8"),
        pytest.param("a" * 1_000_001, [], "longer than 1,000,000", id="long line"),
    ],
)
def test_a_mistake_gives_one_message(run, content, options, message):
    status, out, err = run(content, *options)
    assert (status, out) == (2, []) and message in err and err.count("\n") == 1


def test_each_line_is_tokenized_once(run, monkeypatch):
    texts, read = [], Writer.read
    monkeypatch.setattr(Writer, "read", lambda self, text: texts.append(text) or read(self, text))
    run("Rain.\nSnow.\n")
    assert texts == ["Rain.", "Snow."]


def test_tokens_are_the_models_own(run, trained):
    text = "Shares rose 12% (a record) in London."
    assert run(text, "--tokens") == (0, Writer.load(trained()).summarize([text]), "")


def test_whole_reads_a_wrapped_file_as_one_article(run, trained):
    expected = sumbook.summarize(["Shares closed higher on Monday.\nThe rain fell."], trained())
    assert run("Shares closed\nhigher on Monday.\n\nThe rain fell.\n", "--whole") == (
        0,
        expected,
        "",
    )
    assert run("", "--whole") == (0, [""], "")
    status, out, err = run("the rain\n" * 120_000, "--whole")
    assert (status, out) == (2, []) and "longer than 1,000,000" in err
