"""The models in the browser: against Python, and as a reader meets them. Only the last test
needs the built site."""

import json
import random
import re
import shutil
import threading
from functools import cache
from pathlib import Path

import pytest
from benchmarks import viewing
from playwright.sync_api import expect

import sumbook
from sumbook.cli import main
from sumbook.corpora.reviews import Review
from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.browser import answers, try_all, try_it
from sumbook.display.browser.boxes import RUNTIME_BYTES
from sumbook.display.browser.export import export
from sumbook.display.browser.rules import news_rules, readable_rules, review_rules
from sumbook.experiments.runs.headlines import Headlines
from sumbook.paths import BOOK
from sumbook.text.reading import TextSettings, read_source
from sumbook.text.review_tokens import sentence_spans, words
from sumbook.text.tokenize import tokenize
from sumbook.usertext.detokenize import detokenize, spellings
from sumbook.usertext.negation import dropped_negation
from sumbook.usertext.numbers import set_apart
from sumbook.usertext.pasted import story
from sumbook.usertext.sentences import split

from tests.cli.test_pasting import ARTICLES, FOREIGN
from tests.usertext import test_negation, test_numbers, test_pasted, test_quoting

SUMMARIZERS = [name for name in answers.committed() if name != "denil2014"]
AWKWARD = json.loads(Path(__file__).with_name("try_texts.json").read_text("utf-8"))["texts"]
NEWS = [row["source"] for s in ("test", "valid") for row in load_split(SAMPLE, s).rows][:50]
REVIEWS = [row["text"] for row in load_split(SAMPLE, "train", "labels").rows][:50]
PASTED = [
    *(before + test_pasted.RAIN for before in test_pasted.BEFORE),
    *(text for text, _ in test_pasted.SPELT),
    *test_pasted.UNCHANGED,
    *(" ".join(sentences) for sentences in test_quoting.SPLITS),
    f"“{test_quoting.LONG} We left.”",
]
NUMBERS = [f"Acme lost {number} in May, but won 12 jobs." for number in test_numbers.WHOLE]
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
    for name in [*SUMMARIZERS, "denil2014", "articles"]:
        export(load(name), folder / "_static/try/models" / name)
    boxes = {"news": try_it("nallapati2016"), "review": try_it("denil2014"), "all": try_all()}
    boxes["article"] = try_it("articles")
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


def summarize(model, texts, **changes):
    headlines = Headlines(load(model) if isinstance(model, str) else model, changes)
    return headlines.write([headlines.accept(text) for text in texts])


def text_of(found):
    return "".join(f" {w['text']}" if w["space"] else w["text"] for w in found["words"])


def tokens(marked):
    return [word["token"] for word in marked]


def headlines(page, name, texts, settings=None):
    return [text_of(found) for found in ask(page, name, texts, settings)]


def readable(reads):
    """The awkward texts, after enough English for a model to answer if it would refuse one."""
    lead = "The police said that the people in the city are at work "
    return [text if reads(text) else lead + text for text in AWKWARD]


def jumbled(count):
    """Pieces of the awkward texts, joined at random."""
    pieces = sorted({piece for text in AWKWARD for piece in re.findall(r"(?s)\w{1,12}|.", text)})
    pieces += [*"....  ''\"\"!?,-)\n", ". ", "n't", "U.S.", "no.", "Mr.", "<br>", "7."] * 12
    pieces += [*"。」！東でー𠮷ﾞน้ि", "コーヒー", "दिल्ली", "\u0301" * 40] * 4
    choose = random.Random(0)
    return ["".join(choose.choices(pieces, k=choose.randint(1, 20))) for _ in range(count)]


@pytest.mark.parametrize(
    "changes",
    [{}, {"preprocessing": "plain"}, {"preprocessing": "ptb"}, {"paragraphs": 2, "sentences": 2}],
)
def test_the_news_tokenizer_is_pythons(shared, changes):
    texts, settings = [*NEWS, *AWKWARD, *jumbled(3000)], TextSettings(**changes)
    texts.append("'Pay £5 – or €6,' (he said), in 2014–15. No. – Yes –")
    script = """async (json) => {
        const [rules, settings, texts] = JSON.parse(json);
        const read = (await import("./_static/try/news.js")).newsReader(rules);
        return JSON.stringify(texts.map((text) => read(text, settings)));
    }"""
    found = shared.evaluate(script, json.dumps([news_rules(), settings.model_dump(), texts]))
    for text, ours in zip(texts, json.loads(found), strict=True):
        source = read_source(text, settings)
        spelt = [piece._asdict() for piece in spellings(text)]
        wanted = {"words": source.words, "sentence": source.sentence, "spellings": spelt}
        assert ours == wanted, ascii(text)


def test_the_detokenizer_is_pythons(shared):
    choose, cases = random.Random(0), []
    for text in [*NEWS, *AWKWARD, *NUMBERS * 10, *jumbled(1000)]:
        source = read_source(text := set_apart(text), TextSettings()).words
        spelt = spellings(text)
        others = [
            (word, None)
            for word in ["us", "$", "'s", ",", "``", "''", "-lrb-", "'", "of", "constructor"]
        ]
        run = [*zip(source, range(len(spelt)))][choose.randrange(len(source)) :][:12]
        summary = [choose.choice(others + run) if choose.random() < 0.3 else word for word in run]
        placed = [
            {"token": t} | ({} if place is None else {"place": place}) for t, place in summary
        ]
        wanted = detokenize([t for t, _ in summary], [place for _, place in summary], spelt)
        cases.append([placed, [p._asdict() for p in spelt], [word._asdict() for word in wanted]])
    script = """async (json) => {
        const [rules, cases] = JSON.parse(json);
        const p = (await import("./_static/try/text.js")).compile(rules.patterns);
        const detokenize = (await import("./_static/try/detokenize.js")).detokenizer(rules, p);
        return JSON.stringify(cases.map(([summary, source]) => detokenize(summary, source)));
    }"""
    found = json.loads(shared.evaluate(script, json.dumps([readable_rules(), cases])))
    assert found == [wanted for _, _, wanted in cases]


def test_the_story_its_sentences_and_its_negations_are_pythons(shared):
    texts = [*PASTED, *ARTICLES, *AWKWARD, *jumbled(1000)]
    pairs = [(tokenize(source), headline.split()) for source, headline, _ in test_negation.CASES]
    script = """async (json) => {
        const [rules, texts, pairs] = JSON.parse(json);
        const names = ["text", "pasted", "sentences", "negation"];
        const modules = await Promise.all(names.map((name) => import(`./_static/try/${name}.js`)));
        const { compile, story, split, droppedNegation } = Object.assign({}, ...modules);
        const p = compile(rules.patterns);
        return JSON.stringify([
            texts.map((text) => [story(rules, p, text), [...split(rules, p, text)]]),
            pairs.map((pair) => droppedNegation(rules, p, ...pair) ?? null),
        ]);
    }"""
    read, dropped = json.loads(
        shared.evaluate(script, json.dumps([readable_rules(), texts, pairs]))
    )
    for text, ours in zip(texts, read, strict=True):
        assert ours == [story(text), list(split(text))], ascii(text)
    clauses = [dropped_negation(*pair) for pair in pairs]
    assert dropped == [clause and {"start": clause.start, "end": clause.stop} for clause in clauses]


@pytest.mark.parametrize("name", ["free2026", "lopyrev2015"])
def test_numbers_negations_and_languages_get_pythons_answers(shared, name):
    texts = [*NUMBERS[::3], *sorted({source for source, _, _ in test_negation.CASES}), *FOREIGN]
    for text, ours in zip(texts, ask(shared, name, texts), strict=True):
        ours.pop("milliseconds", None)
        assert ours == answers.answer(load(name), text), text


def test_a_pasted_article_gets_the_command_lines_summary(open_page, url, tmp_path, capsys):
    page, file = open_page(url + "article.html"), tmp_path / "article.txt"
    expect(page.locator(".try-answer")).to_contain_text("The harbour of Port Averill")
    html = "<h1>Storm</h1>" + "".join(f"<p>{line}</p>" for line in ARTICLES[0].split("\n")[2:])
    for text in [ARTICLES[1], html, "\n".join(NEWS[:12]), " ".join(NEWS[12:]) * 2]:
        file.write_text(text, "utf-8")
        assert main(["summarize", str(file), "--model", "articles"]) == 0
        out, err = capsys.readouterr()
        shown = enter(page, text)
        assert page.inner_text(".try-answer") == out.strip()
        assert (err.strip() or "The model reads all") in shown
        own = page.locator(".try-tokens").text_content().split()
        assert own == tokens(answers.answer(load("articles"), text)["summary"])
    assert "The model reads the first" in err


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


@pytest.mark.filterwarnings("ignore:The model reads only")
@pytest.mark.parametrize("name", SUMMARIZERS)
def test_a_summarizer_writes_what_python_writes(shared, name):
    writer = load(name)
    texts = [*NEWS, *readable(Headlines(writer, {}).accept)]
    found = ask(shared, name, texts)
    read = [Headlines(writer, {}).accept(text).tokens.words for text in texts]
    assert [tokens(f["source"]) for f in found] == read
    same = sum(text_of(f) == s for f, s in zip(found, sumbook.summarize(texts, name)))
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
        ("free2026", "mixture", {"consensus": 6, "length_penalty": 1.0, "min_length": 3}),
    ],
)
def test_other_networks_and_searches_fit_the_same_interface(
    shared, folder, untrained, toy, chapter, variant, changes
):
    writer = untrained(chapter, variant, neighbours=False, **changes)
    export(writer, folder / "_static/try/models" / variant)
    texts = [source for source, _ in toy] + ["cat", "quokka ran all day"]
    assert headlines(shared, variant, texts) == summarize(writer, texts)


def test_the_classifier_gives_pythons_label_and_saliency(shared):
    def scores(found):
        by_word = [word["score"] for s in found["sentences"] for word in s["words"]]
        return [found["probability"], *(s["score"] for s in found["sentences"]), *by_word]

    awkward = readable(lambda text: load("denil2014").language.reads(text, Review.read(text).words))
    texts, same = [*REVIEWS, *awkward], 0
    for text, ours in zip(texts, ask(shared, "denil2014", texts), strict=True):
        wanted = answers.answer(load("denil2014"), text)
        close = scores(ours) == pytest.approx(scores(wanted), abs=1e-4)
        # Repeated words tie in the pooling, and either of them may then get the gradient.
        sides = [[s["supports"] for s in found["sentences"]] for found in (ours, wanted)]
        same += close and ours["label"] == wanted["label"] and sides[0] == sides[1]
    print(f"denil2014: {same} of {len(texts)} labels and saliencies are the same")
    assert len(texts) == 100 and same >= 95


def test_each_model_is_under_8_mb(folder):
    for name in [*SUMMARIZERS, "denil2014", "articles"]:
        files = (folder / "_static/try/models" / name).iterdir()
        assert 500_000 < sum(file.stat().st_size for file in files) < 8_000_000


def test_the_size_notice_has_the_runtimes_size(vendored):
    size = sum(file.stat().st_size for file in (vendored / "ort").glob("ort*"))
    assert RUNTIME_BYTES - 1_000_000 < size <= RUNTIME_BYTES


def settled(page, state="done"):
    box = page.wait_for_selector(".sumbook-try:not([data-state=working])")
    assert box.get_attribute("data-state") == state, page.inner_text(".sb-status")


def enter(page, text, state="done"):
    page.get_by_role("textbox").fill(text)
    settled(page, state)
    return page.locator(".sumbook-try").inner_text()


def test_examples_show_before_any_model_is_fetched(open_page, url):
    page = open_page(url + "news.html")
    for number in range(1, 5):
        expect(page.locator(".sb-status")).to_contain_text(f"Example {number} of 4")
        assert ("a failure" in page.inner_text(".sb-status")) == (number == 4)
        lead = page.get_by_role("textbox").input_value()
        expect(page.locator(".try-answer")).to_have_text(summarize("nallapati2016", [lead]))
        page.get_by_role("button", name="Next example").click()
    assert not [path for path in page.fetched if re.search("models/|vendor/|worker", path)]


def test_a_reader_types_and_steers_the_search_by_keyboard(open_page, url):
    page, writer = open_page(url + "news.html", width=375), load("nallapati2016")
    page.get_by_role("textbox").wait_for()
    page.evaluate("""() => new MutationObserver(() => (window.sawProgress = true))
        .observe(document.querySelector("progress"), { attributeFilter: ["value"] })""")
    enter(page, STORY)
    assert page.evaluate("window.sawProgress")
    expect(page.locator(".try-answer")).to_have_text(summarize(writer, [STORY]))
    read, source = page.locator(".try-tokens").first, writer.read(STORY).words
    expect(read).to_be_hidden()
    expect(read).to_have_text(" ".join(source))
    expect(read.locator(".try-unknown")).to_have_text(["zorblax"])
    written = page.locator(".try-tokens").last.text_content().split()
    marked = [word.lower() for word in page.locator(".try-answer mark").all_inner_texts()]
    assert marked == [word for word in written if word not in source] != []

    for key in ["Tab", "Tab", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown"]:
        page.keyboard.press(key)
    settled(page)
    short = summarize(writer, [STORY], beam=1, min_length=3, max_length=3)
    expect(page.locator(".try-answer")).to_have_text(short)
    page.reload()
    expect(page.locator(".try-answer")).to_have_text(short)
    expect(page.get_by_label("Length").locator(":checked")).to_have_text("3 tokens")
    assert len(page.locator(".try-tokens").last.text_content().split()) == 3


def test_the_slider_keeps_pythons_best_sentences(open_page, url):
    page = open_page(url + "review.html")
    enter(page, REVIEWS[0])
    for key, top in [("Home", 1), ("ArrowRight", 2), ("ArrowRight", 3)]:
        page.get_by_role("slider").press(key)
        found = load("denil2014").explain(REVIEWS[0], top)
        kept = " ".join(s["text"] for s in found["sentences"] if s["selected"])
        expect(page.locator(".try-extract")).to_have_text(kept)
    expect(page.locator(".try-answer")).to_contain_text(found["label"])
    sides = ["for" if s["supports"] else "against" for s in found["sentences"]]
    expect(page.locator(".try-side")).to_have_text(sides)
    review = "I loved this wonderful film. It is superb. The ending is awful."
    assert "1 of these sentences argues against the label" in enter(page, review)
    assert [s["supports"] for s in load("denil2014").explain(review)["sentences"]].count(False) == 1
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
    assert "reads English" in enter(page, "Дождь закрыл порт. 🎉", "refused")
    assert "🎉" in enter(page, "Good news 🎉🎉")
    assert page.locator(".try-answer").count() == len(SUMMARIZERS) + 1
    assert "200,000 characters" in enter(page, "long text " * 20_000, "refused")
    assert "first 100 words, of 4,000. For a whole article" in enter(page, "long text " * 2_000)
    enter(page, "the " + "x" * 9_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    box = page.get_by_role("textbox")  # an answer to an earlier text must not come last
    box.fill(NEWS[5])
    box.press("Control+Enter")
    enter(page, STORY)
    shown = page.locator(".try-answer:not(:has(small))").all_inner_texts()
    assert shown == [summarize(name, [STORY])[0] for name in SUMMARIZERS]


@pytest.fixture
def mishap(monkeypatch):
    """Makes the server mishandle a file, until the returned function is called."""
    usual, mended = viewing.Handler.do_GET, threading.Event()

    def arrange(file, how):
        def get(self):
            if file not in self.path or mended.is_set():
                return usual(self)
            if how == "refused":
                return self.send_error(503)
            if how == "dropped":
                return None
            content = Path(self.translate_path(self.path)).read_bytes()
            self.send_response(200)
            self.send_header("Cache-Control", "max-age=600")
            if how != "cut, with no length":
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2])
            return how == "stalled" and mended.wait()

        monkeypatch.setattr(viewing.Handler, "do_GET", get)
        return mended.set

    yield arrange
    mended.set()


@pytest.mark.parametrize(
    ("file", "how", "message"),
    [
        ("weights.bin", "stalled", "has stalled"),
        ("weights.bin", "refused", "did not send the model (error 503)"),
        ("weights.bin", "cut, with no length", "cut off"),
        ("threaded.wasm", "cut", "cut off"),
        ("model.json", "dropped", "could not be reached"),
        ("worker.js", "refused", "did not load"),
    ],
)
def test_a_failed_download_is_worded_for_a_reader_and_can_be_retried(
    open_page, url, mishap, file, how, message
):
    mend, page = mishap(file, how), open_page(url + "review.html")
    page.clock.install()
    page.get_by_role("textbox").fill(REVIEWS[0])
    if how == "stalled":
        expect(page.get_by_role("progressbar")).to_be_visible(timeout=60_000)
        while page.get_attribute(".sumbook-try", "data-state") == "working":
            page.clock.fast_forward(31_000)
    settled(page, "failed")
    assert message in page.inner_text(".sb-status") and not page.locator(".try-answer").count()
    mend()
    page.get_by_role("button", name="Explain").click()
    settled(page)
    page.problems[:] = [each for each in page.problems if not re.search("503|net::ERR", each)]


def test_one_failed_model_leaves_the_others_answers(open_page, url, mishap):
    mishap("chopra2016/model.json", "refused")
    page = open_page(url + "all.html")
    assert "Not every model loaded" in enter(page, STORY, "failed")
    assert page.locator(".try-answer").count() == len(SUMMARIZERS)
    expect(page.locator(".try-refusal")).to_contain_text("error 503")
    page.problems[:] = [problem for problem in page.problems if "503" not in problem]


def test_a_stall_is_in_view_on_a_phone_and_ends_for_all_models_at_once(open_page, url, mishap):
    mishap("weights.bin", "stalled")
    page = open_page(url + "all.html", width=375, height=667)
    page.clock.install()
    page.get_by_role("textbox").fill(STORY)
    expect(page.get_by_role("progressbar")).to_be_in_viewport(ratio=1)
    while page.get_attribute(".sumbook-try", "data-state") == "working":
        page.clock.fast_forward(31_000)
    assert "has stalled" in page.inner_text(".sb-status")
    assert len([path for path in page.fetched if "model.json" in path]) == 1


def test_typing_over_an_example_loses_no_earlier_text(open_page, url):
    page = open_page(url + "review.html")
    box = page.get_by_role("textbox")
    box.fill(STORY)
    page.get_by_role("button", name="Next example").click()
    box.press("Space")
    edited = box.input_value()
    for text in (STORY, edited):
        page.get_by_role("button", name="Back to your text").click()
        expect(box).to_have_value(text)
    settled(page)


def test_an_old_answer_goes_at_once_and_the_readers_text_survives(open_page, url, mishap):
    mend, page = mishap("weights.bin", "stalled"), open_page(url + "review.html")
    box = page.get_by_role("textbox")
    expect(page.locator(".try-answer")).to_be_visible()
    box.fill(STORY)
    assert not page.locator(".try-answer").count()
    page.get_by_role("button", name="Next example").click()
    expect(box).not_to_have_value(STORY)
    page.reload()
    mend()
    page.get_by_role("button", name="Back to your text").click()
    expect(box).to_have_value(STORY)
    page.reload()
    expect(box).to_have_value(STORY)
    page.goto(url + "news.html")
    expect(box).not_to_have_value(STORY)
    page.go_back()
    expect(box).to_have_value(STORY)
    settled(page)


@pytest.mark.parametrize("name", ["index", *(f"chapters/{name}" for name in answers.committed())])
def test_the_box_and_its_answer_are_on_the_first_screen(open_page, site_url, name):
    page = open_page(f"{site_url}book/{name}.html")
    expect(page.locator(".sumbook-try textarea").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".try-answer").first).to_be_in_viewport()
