import json
import re
import sys

import pytest

from sumbook.choices import LONGEST_TEXT
from sumbook.cli import main
from sumbook.errors import UserError
from sumbook.experiments.runs.reader import explain

REVIEW = "We saw it on Friday.  The acting is AWFUL, and the plot's worse! It is set in Rome."
SENTENCES = ["We saw it on Friday.", "The acting is AWFUL, and the plot's worse!"]
SENTENCES += ["It is set in Rome."]


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *flags):
        file = tmp_path / "review.txt"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["explain", str(file), *flags]), *capsys.readouterr()

    return run


def test_the_committed_model_finds_the_opinion(run):
    found = json.loads(run(REVIEW, "--json", "--top", "1")[1])
    assert found == explain(REVIEW, top=1)
    assert found["label"] == "negative" and 0.5 < found["probability"] <= 1
    assert [s["text"] for s in found["sentences"]] == SENTENCES
    assert [s["selected"] for s in found["sentences"]] == [False, True, False]
    words = found["sentences"][1]["words"]
    assert max(words, key=lambda word: word["score"])["text"] in ("AWFUL", "worse")
    assert all(SENTENCES[1].startswith(word["text"], word["start"]) for word in words)


def test_each_sentence_is_for_the_label_or_against_it(run):
    review = "The acting is superb. A wonderful, moving film. The music is awful. I loved it."
    label, _, *lines = run(review)[1].splitlines()
    assert label.startswith("positive")
    assert [line[1:].split()[1] for line in lines] == ["for", "for", "against", "for"]


@pytest.mark.parametrize(
    ("text", "top", "sentences"),
    [
        ("Superb", 2, ["Superb"]),
        ("no full stop at all", 2, ["no full stop at all"]),
        ("Good<br /><br />Bad<br />Ugly", 2, ["Good", "Bad", "Ugly"]),
        ("Loved it 😍👍🏽. Go!", 1, ["Loved it 😍👍🏽.", "Go!"]),
        (REVIEW, 10**30, SENTENCES),
    ],
)
def test_odd_reviews(run, text, top, sentences):
    found = json.loads(run(text, "--json", "--top", str(top))[1])["sentences"]
    assert [s["text"] for s in found] == sentences
    assert sum(s["selected"] for s in found) == min(top, len(sentences))


def test_the_end_of_a_very_long_review_is_read():
    last = "word " * 3000 + "is the worst, most awful waste of time."
    found = explain("He goes to the town. " * 1999 + last)["sentences"]
    assert len(found) == 2000 and found[-1]["text"] == last and found[-1]["selected"]
    assert max(found[-1]["words"], key=lambda word: word["score"])["start"] > 15_000


def test_a_file_from_windows_reads_the_same(run):
    text = "A fine\nfilm\n\nGo and see it\n"
    assert run("\ufeff" + text.replace("\n", "\r\n"), "--json") == run(text, "--json")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", [], "empty"),
        (" \n<br /><i></i>", [], "empty"),
        (REVIEW, ["--top", "0"], "1 or more"),
        (REVIEW.encode("utf-16"), [], "UTF-8"),
        (REVIEW.encode("utf-16-le"), [], "UTF-8"),
        ("a\n" * LONGEST_TEXT, [], "longer than 1,000,000"),
    ],
    ids=["empty", "only tags", "top", "UTF-16", "UTF-16 unmarked", "too long"],
)
def test_mistakes_are_named(run, content, flags, message):
    status, out, err = run(content, *flags)
    assert (status, out) == (2, "") and message in err


def test_a_summarizer_or_a_list_is_refused(trained):
    with pytest.raises(UserError, match="sumbook summarize"):
        explain(REVIEW, model=trained())
    with pytest.raises(UserError, match="string"):
        explain([REVIEW])


def test_only_a_terminal_gets_escape_codes_and_never_the_reviews_own(run, monkeypatch):
    text = REVIEW + " \x1b[2J gone"
    plain = run(text, "--top", "1")[1]
    assert "\x1b" not in plain and re.findall(r"(?m)^> +\S+ +for +(.*)", plain) == SENTENCES[1:2]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    styled = run(text, "--top", "1")[1]
    assert "\x1b[1mThe acting" in styled and "\x1b[4m" in styled
    assert re.sub(r"\x1b\[\d+m", "", styled) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert run(text, "--top", "1")[1] == plain
