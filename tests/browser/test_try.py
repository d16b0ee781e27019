"""The models in the browser: against Python, and as a reader meets them. No book is built."""

import json
import random
import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sumbook.corpora.reviews import Review
from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.browser import answers, try_all, try_it
from sumbook.display.browser.export import export
from sumbook.display.browser.rules import news_rules, review_rules
from sumbook.paths import BOOK
from sumbook.text.reading import TextSettings, read_source
from sumbook.text.review_tokens import sentence_spans, words
from sumbook.text.scripts import joined

SUMMARIZERS = ["rush2015", "chopra2016", "nallapati2016", "lopyrev2015"]
AWKWARD = json.loads(Path(__file__).with_name("try_texts.json").read_text("utf-8"))["texts"]
NEWS = [row["source"] for s in ("test", "valid") for row in load_split(SAMPLE, s).rows][:50]
REVIEWS = [row["text"] for row in load_split(SAMPLE, "train", "labels").rows][:50]
STORY = "Police in Zorblax arrested 12 people on Monday after a protest against fuel prices."
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Try it</title>
<link rel="stylesheet" href="_static/try/try.css">
<script type="module" src="_static/try/main.js"></script>"""

load = cache(answers.load)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, vendored):
    folder = tmp_path_factory.mktemp("try")
    shutil.copytree(BOOK / "_static", folder / "_static")
    shutil.copytree(vendored / "ort", folder / "_static/vendor/ort")
    for name in [*SUMMARIZERS, "denil2014"]:
        export(load(name), folder / "_static/try/models" / name)
    boxes = {"news": try_it("nallapati2016"), "review": try_it("denil2014"), "all": try_all()}
    for name, box in boxes.items():
        (folder / f"{name}.html").write_text(PAGE + box.data, "utf-8")
    return folder


@pytest.fixture(scope="module")
def url(serve, folder):
    return serve(folder)


@pytest.fixture(scope="module")
def shared(new_page, url):
    """One page, and so one start of the runtime, for the comparisons with Python."""
    page = new_page(url + "news.html")
    yield page
    page.context.close()
    assert page.problems == []


def ask(page, name, texts, settings=None):
    script = """async ([name, texts, settings]) => {
        const { ask } = await import("./_static/try/client.js");
        return JSON.stringify(await Promise.all(texts.map((text) => ask(name, text, settings))));
    }"""
    return json.loads(page.evaluate(script, [name, texts, settings or {}]))


def tokens(marked):
    return [word["token"] for word in marked]


def headlines(page, name, texts, settings=None):
    return [" ".join(tokens(found["summary"])) for found in ask(page, name, texts, settings)]


def readable(vocabulary, read):
    """The awkward texts, after enough English for a model to answer if it would refuse one."""
    lead = "The police said that the people in the city are at work "
    return [text if vocabulary.knows(read(text)) else lead + text for text in AWKWARD]


def jumbled(count):
    """Pieces of the awkward texts, joined at random."""
    pieces = sorted({piece for text in AWKWARD for piece in re.findall(r"(?s)\w{1,12}|.", text)})
    pieces += [*"....  ''\"\"!?,-)\n", ". ", "n't", "U.S.", "no.", "Mr.", "<br>", "7."] * 12
    pieces += [*"。」！東でー𠮷ﾞน้ि", "コーヒー", "दिल्ली", "\u0301" * 40] * 4
    choose = random.Random(0)
    return ["".join(choose.choices(pieces, k=choose.randint(1, 20))) for _ in range(count)]


@pytest.mark.parametrize(
    "changes", [{}, {"preprocessing": "plain"}, {"paragraphs": 2, "sentences": 2}]
)
def test_the_news_tokenizer_is_pythons(shared, changes):
    texts, settings = [*NEWS, *AWKWARD, *jumbled(3000)], TextSettings(**changes)
    script = """async (json) => {
        const [rules, settings, texts] = JSON.parse(json);
        const read = (await import("./_static/try/news.js")).newsReader(rules);
        return JSON.stringify(texts.map((text) => read(text, settings)));
    }"""
    found = shared.evaluate(script, json.dumps([news_rules(), settings.model_dump(), texts]))
    for text, ours in zip(texts, json.loads(found), strict=True):
        source = read_source(text, settings)
        assert ours == {"words": source.words, "cut": source.cut}, ascii(text)


def test_the_review_tokenizer_is_pythons(shared):
    texts = [*REVIEWS, *AWKWARD, *jumbled(3000)]
    script = """async (json) => {
        const [rules, texts] = JSON.parse(json);
        const read = (await import("./_static/try/reviews.js")).reviewReader(rules);
        return JSON.stringify(texts.map(read));
    }"""
    found = shared.evaluate(script, json.dumps([review_rules(), texts]))
    for text, ours in zip(texts, json.loads(found), strict=True):
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        wanted = [{"text": s, "tokens": [token for token, _ in words(s)]} for s in sentences]
        assert ours == wanted, ascii(text)


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_a_summarizer_writes_what_python_writes(shared, name):
    writer = load(name)
    texts = [*NEWS, *readable(writer.vocabulary, lambda text: writer.read(text).words)]
    found = ask(shared, name, texts)
    assert [tokens(f["source"]) for f in found] == [writer.accept(text).words for text in texts]
    same = sum(joined(tokens(f["summary"])) == s for f, s in zip(found, writer.summarize(texts)))
    print(f"{name}: {same} of {len(texts)} summaries are the same")
    assert len(texts) == 100 and same >= 95


@pytest.mark.parametrize(
    "chapter, variant, changes",
    [
        ("rush2015", "bow", {"recombine": 2, "min_length": 5}),
        ("chopra2016", "ras-lstm", {"no_repeat": 2, "min_length": 8, "max_length": 8}),
        ("lopyrev2015", "complex", {"length_penalty": 1.5, "frequent_words": 6}),
        ("nallapati2016", "words-lvt2k-ptr", {"target_vocabulary": 8}),
        ("chopra2016", "ras-elman", {"frequent_words": 3, "no_repeat": 1, "min_length": 5}),
    ],
)
def test_other_networks_and_searches_fit_the_same_interface(
    shared, folder, untrained, toy, chapter, variant, changes
):
    writer = untrained(chapter, variant, neighbours=False, **changes)
    export(writer, folder / "_static/try/models" / variant)
    texts = [source for source, _ in toy] + ["cat", "quokka ran all day"]
    assert headlines(shared, variant, texts) == writer.summarize(texts)


def test_the_classifier_gives_pythons_label_and_saliency(shared):
    def scores(found):
        by_word = [word["score"] for s in found["sentences"] for word in s["words"]]
        return [found["probability"], *(s["score"] for s in found["sentences"]), *by_word]

    awkward = readable(load("denil2014").vocabulary, lambda text: Review.read(text).words)
    texts, same = [*REVIEWS, *awkward], 0
    for text, ours in zip(texts, ask(shared, "denil2014", texts), strict=True):
        wanted = answers.answer(load("denil2014"), text)
        close = scores(ours) == pytest.approx(scores(wanted), abs=1e-4)
        # Repeated words tie in the pooling, and either of them may then get the gradient.
        same += close and ours["label"] == wanted["label"]
    print(f"denil2014: {same} of {len(texts)} labels and saliencies are the same")
    assert len(texts) == 100 and same >= 95


def test_each_model_is_under_8_mb(folder):
    for name in [*SUMMARIZERS, "denil2014"]:
        files = (folder / "_static/try/models" / name).iterdir()
        assert 500_000 < sum(file.stat().st_size for file in files) < 8_000_000


def settled(page, state="done"):
    box = page.wait_for_selector(".sumbook-try:not([data-state=working])")
    assert box.get_attribute("data-state") == state, page.inner_text(".sb-status")


def enter(page, text, state="done"):
    page.get_by_role("textbox").fill(text)
    settled(page, state)
    return page.locator(".sumbook-try").inner_text()


def test_examples_show_before_any_model_is_fetched(open_page, url):
    page = open_page(url + "news.html")
    for text in NEWS[:2]:
        lead = text.partition("\n")[0]
        expect(page.get_by_role("textbox")).to_have_value(lead)
        expect(page.locator(".try-answer")).to_have_text(load("nallapati2016").summarize([lead]))
        page.get_by_role("button", name="Next example").click()
    assert not [path for path in page.fetched if re.search("models/|vendor/|worker", path)]


def test_a_reader_types_and_steers_the_search_by_keyboard(open_page, url):
    page, writer = open_page(url + "news.html", width=375), load("nallapati2016")
    page.get_by_role("textbox").wait_for()
    page.evaluate("""() => new MutationObserver(() => (window.sawProgress = true))
        .observe(document.querySelector("progress"), { attributeFilter: ["value"] })""")
    enter(page, STORY)
    assert page.evaluate("window.sawProgress")
    expect(page.locator(".try-answer")).to_have_text(writer.summarize([STORY]))
    expect(page.locator(".try-tokens")).to_have_text(" ".join(writer.read(STORY).words))
    expect(page.locator(".try-tokens .try-unknown")).to_have_text(["zorblax"])

    for key in ["Tab", "Tab", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown"]:
        page.keyboard.press(key)
    settled(page)
    short = writer.decoding({"beam": 1, "min_length": 3, "max_length": 3})
    expect(page.locator(".try-answer")).to_have_text(short.summarize([STORY]))


def test_the_slider_keeps_pythons_best_sentences(open_page, url):
    page = open_page(url + "review.html")
    enter(page, REVIEWS[0])
    for key, top in [("Home", 1), ("ArrowRight", 2), ("ArrowRight", 3)]:
        page.get_by_role("slider").press(key)
        found = load("denil2014").explain(REVIEWS[0], top)
        kept = " ".join(s["text"] for s in found["sentences"] if s["selected"])
        expect(page.locator(".try-extract")).to_have_text(kept)
    expect(page.locator(".try-answer")).to_contain_text(found["label"])
    assert "has 101 sentences" in enter(page, "Good film. " * 101, "refused")
    assert "has 201 tokens" in enter(page, "good " * 201, "refused")
    assert "no word" in enter(page, "<br>", "refused")
    assert "no label" in enter(page, "Прекрасный фильм.", "refused")


def test_odd_input_gives_text_or_a_message_from_every_model(open_page, url):
    page = open_page(url + "all.html", width=375)
    markup = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    assert markup in enter(page, markup)
    assert page.locator(".sumbook-try :is(script, img)").count() == 0
    assert page.evaluate("window.ran") is None
    assert "empty" in enter(page, "", "refused")
    assert "knows none" in enter(page, "Дождь закрыл порт. 🎉", "refused")
    assert "🎉" in enter(page, "Good news 🎉🎉")
    assert page.locator(".try-answer").count() == 5
    assert "100,000 characters" in enter(page, "long text " * 10_000, "refused")
    assert "The rest was left out" in enter(page, "long text " * 1_000)
    enter(page, "the " + "x" * 9_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    box = page.get_by_role("textbox")  # an answer to an earlier text must not come last
    box.fill(NEWS[5])
    box.press("Control+Enter")
    enter(page, STORY)
    for row, name in zip(page.locator(".try-answer").all(), SUMMARIZERS):
        expect(row).to_have_text(load(name).summarize([STORY])[0])


def test_a_failed_download_is_reported_and_can_be_retried(open_page, url, folder):
    page = open_page(url + "review.html")
    weights = folder / "_static/try/models/denil2014/weights.bin"
    hidden = weights.rename(weights.with_suffix(".hidden"))
    try:
        assert "HTTP 404" in enter(page, REVIEWS[0], "failed")
    finally:
        hidden.rename(weights)
    page.get_by_role("button", name="Explain").click()
    settled(page)
    page.problems[:] = [problem for problem in page.problems if "404" not in problem]
