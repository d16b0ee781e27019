"""The committed models, on what people paste. All texts are model-written."""

import re

import pytest

import sumbook
from sumbook.cli import main
from sumbook.experiments.runs.headlines import QUOTED, Headlines
from sumbook.experiments.runs.writer import Writer
from sumbook.paths import PACKAGE
from sumbook.search.beam import Hypothesis

RAIN = "Heavy rain closed the main harbour in Sydney on Monday, officials said."
ARTICLES = (PACKAGE / "display/browser/articles.txt").read_text("utf-8").split("* * *")
FOREIGN = [
    "Una película maravillosa. Los actores son excelentes y la historia es muy emocionante.",
    "C'est un excellent film, un grand moment de cinéma.",
    "Der Film war super, ich kann ihn nur empfehlen.",
    "Polisi menangkap seorang pria di Jakarta pada hari Senin.",
    "UN FILM BELLISSIMO, CON ATTORI STRAORDINARI",
]


@pytest.fixture
def run(tmp_path, capsys):
    def command(content, *options, name="summarize"):
        (tmp_path / "input.txt").write_bytes(content.encode())
        capsys.readouterr()
        return main([name, str(tmp_path / "input.txt"), *options]), *capsys.readouterr()

    return command


def test_a_dateline_markup_or_odd_spelling_changes_no_headline(run):
    marked = RAIN.replace("rain", "<b>rain</b>").replace("Sydney", "**Syd&#110;ey** 😢")
    status, out, err = run(f"{RAIN}\nLONDON, Jan. 5 (Reuters) - {RAIN}\n<p>{marked}</p>\n")
    assert (status, err) == (0, "") and out == out.splitlines(True)[0] * 3 and "rain" in out


@pytest.mark.parametrize("head", ["By Ann Roe\nPublished 4 May\n\n", "Storm\n", "# Storm\n\n"])
def test_a_title_or_byline_is_not_the_story(run, head):
    assert run(head + RAIN, "--whole") == run(RAIN)


def test_a_wrapped_story_gets_one_hint(run):
    wrapped = RAIN.replace(" on", "\non") + " Ferries will not run\nuntil Friday.\n"
    (hint,) = run(wrapped)[2].splitlines()[:1]
    assert hint.startswith("Line 1:") and run(wrapped)[2].count("--whole") == 1
    assert "--whole" not in run(wrapped, "--lines")[2] + run("Stocks fell\nOil rose\n")[2]


def test_capitals_give_one_case(run):
    assert run(RAIN.upper())[1] == run(RAIN)[1].upper()


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_gets_a_message(run, text):
    status, out, err = run(text, name="explain")
    assert (status, out) == (2, "") and "reads English" in err
    status, out, err = run(text)
    assert (status, out) == (0, "\n") and "reads English" in err


def test_english_with_few_common_words_is_read():
    texts = ["Covid lockdown ends in Wuhan", "Oscar de la Hoya wins title", "Nvidia unveils GPUs"]
    assert all(sumbook.summarize(texts, "rush2015"))


def test_a_model_that_was_trained_on_in_german_reads_german(add_corpus, tmp_path, run):
    rows = [(f"Schnee schließt Flughafen {n} wieder.", "Schnee schließt") for n in range(40)]
    add_corpus("de", train=rows, valid=rows[:6], test=rows[:6])
    options = {"variant": "two-stage", "scale": "cpu", "corpus": "de", "device": "cpu"}
    overrides = {"start_from": "free2026", "examples": 80}
    sumbook.train("free2026", tmp_path / "run", overrides=overrides, **options)
    status, out, err = run("Schnee schließt Flughafen wieder.", "--model", str(tmp_path / "run"))
    assert (status, err) == (0, "") and "schnee" in out.lower()


def test_the_next_headline_in_the_beam_keeps_the_negation_or_else_the_clause_is_quoted(
    run, monkeypatch
):
    text = "It is late. Peru failed to reach a deal, officials said."
    vocabulary = Writer.load("free2026", "cpu").vocabulary
    beam = ["peru to reach deal", "peru fails to reach deal"]
    found = [Hypothesis(vocabulary.encode(each.split()), -1.0, 1.0) for each in beam]
    monkeypatch.setattr(Writer, "search", lambda self, pairs, n, *_, **__: [found[:n]])
    assert run(text) == (0, "Peru fails to reach deal\n", "")
    found.pop()
    assert run(text) == (0, "Peru failed to reach a deal\n", f"Line 1: {QUOTED}\n")


@pytest.mark.parametrize("article", ARTICLES)
def test_articles_reads_a_file_whole_and_gives_whole_sentences_of_it(run, article):
    status, out, err = run(article, "--model", "articles")
    assert (status, err) == (0, "") and [out[:-1]] == sumbook.summarize([article], "articles")
    sentences = re.split(r"(?<=\.) ", out[:-1])
    assert 2 <= len(sentences) <= 6 and len(out) < 0.6 * len(article)
    for sentence in sentences:
        assert re.search(rf"(\n|\. |— ){re.escape(sentence)}\s", article) and sentence[-1] == "."


def test_a_long_text_is_told_how_much_was_read_and_which_model_reads_more(run):
    long = f"{RAIN} " * 100  # of 12 words and 14 tokens each
    assert run(long, "--model", "articles")[2] == "The model reads the first 344 words, of 1,200.\n"
    first, second = run(f"{long}\n{long}")[2].splitlines()
    assert first.endswith("of 1,200. For an article, use --model articles.")
    assert second == "Line 2: The model reads the first 86 words, of 1,200."
    with pytest.warns(UserWarning, match="use the model `articles`"):
        sumbook.summarize([long])
    assert "add --lines" in run(f"{long}\n{long}", "--model", "articles")[2]
    assert run(f"{RAIN}\n{RAIN}", "--model", "articles", "--lines")[1] == f"{RAIN}\n" * 2


def test_a_number_is_whole_even_where_the_model_stops_reading():
    headlines = Headlines(Writer.load("free2026", "cpu"), {})
    article = headlines.accept("the " * 98 + "lost 150 000 today")
    assert article.words[-1] == "###"
    assert [word.text for word in headlines._readable(["###"], article)] == ["150 000"]
