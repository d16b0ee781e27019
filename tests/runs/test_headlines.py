"""What a person gets from each committed summarizer. The leads are model-written."""

import json
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sumbook
from sumbook.choices import DEFAULT_MODEL
from sumbook.experiments.runs.headlines import Headlines
from sumbook.experiments.runs.model_files import read_card
from sumbook.papers import all_papers
from sumbook.paths import BOOK, WEIGHTS

SHIPPED = [p.chapter for p in all_papers() if p.task == "summaries"]
SHIPPED = [chapter for chapter in SHIPPED if (WEIGHTS / chapter).is_dir()]
LEADS = [
    "A bomb killed {} people and wounded {} in Iraq's capital on Monday, police said.",
    "Shares in AT&T (the phone company) rose {}% to ${} after it reported a higher profit.",
    "Brazil beat Chile {}-{} on Sunday to reach the World Cup's final.",
    "The European Union fined a bank €{} billion on {}/7 trading, officials said.",
]
FIGURE = r"\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|ten|dozens?|\w+illion|hundreds?)\b"
NUMBERS = st.one_of(
    st.integers(0, 10**7).map("{:,}".format),
    st.floats(0, 999).map("{:.1f}".format),
    st.sampled_from(["many", "several", "three", ""]),
)

load = cache(lambda chapter: sumbook.load_model(chapter, device="cpu"))


@pytest.mark.parametrize("chapter", SHIPPED)
@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(lead=st.sampled_from(LEADS), first=NUMBERS, second=NUMBERS)
def test_a_headline_has_no_mask_or_escape_and_no_number_that_its_source_lacks(
    chapter, lead, first, second
):
    text = lead.format(first, second)
    (headline,) = load(chapter).summarize([text], beam=3)
    assert set(re.findall(FIGURE, headline.lower())) <= set(re.findall(FIGURE, text))
    assert headline and not re.search(r"#|-[lr][rsc]b-|&amp;|\\/|<unk>| 's|``|''", headline)


@pytest.mark.parametrize("chapter", [*SHIPPED, "articles"])
def test_every_model_copies_a_number_whole_or_not_at_all(chapter):
    leads = {
        "-0.3 percent": "Germany's economy grew by {} in the spring, officials said.",
        "5½ percent": "The Fed raised interest rates to {} on Wednesday.",
        "150 000": "Floods have forced {} people from their homes in Mozambique.",
        "300 - 400": "Acme will cut {} jobs at its plants in France.",
        "€1.8 billion": "The European Union fined Apple {} on Monday.",
        "one hundred and ten": "A train crash hurt {} people in Egypt on Monday.",
    }
    written = load(chapter).summarize([lead.format(number) for number, lead in leads.items()])
    rests = [text.lower().replace(number, "") for number, text in zip(leads, written)]
    assert not re.search(rf"{FIGURE}|[½€]|percent|\bone\b", " ".join(rests)), written
    assert any(number in text for number, text in zip(leads, written))


@pytest.mark.parametrize("chapter", [*SHIPPED, "articles"])
def test_no_model_drops_the_negation_of_a_verb_that_it_keeps(chapter):
    leads = {
        "reach": "Russia and Ukraine failed to reach a deal on gas prices on Monday.",
        "pass": "The Senate did not pass a budget on Monday, officials said.",
        "resign": "Italy's prime minister won't resign, his office said on Friday.",
        "cut": "The central bank refused to cut interest rates on Thursday.",
    }
    for verb, text in zip(leads, load(chapter).summarize(leads.values())):
        before, kept, _ = text.lower().partition(verb)
        assert text and (not kept or re.search(r"not |n't |no |fail|refus|den[yi]", before)), text


def test_a_model_that_would_invent_a_number_may_not():
    text, model = "A bomb killed many people in Iraq on Monday, police said.", load("chopra2016")
    found = model.n_best(text, 10, tokens=True), model.n_best(text, 10)
    own, readable = (" ".join(each["text"] for each in best) for best in found)
    assert re.search(f"#|{FIGURE}", own) and not re.search(f"#|{FIGURE}", readable)


@pytest.mark.parametrize(("position", "number"), [(1, "14"), (4, "60")])
def test_of_two_numbers_with_one_mask_attention_chooses(untrained, position, number):
    writer = untrained("nallapati2016", "words-lvt2k-ptr", min_length=1, max_length=1)
    writer.network.switch.v.bias.data.fill_(-100)  # it always points

    def look(module, inputs, scores):
        scores[..., position] += 100

    writer.network.decoder.score.register_forward_hook(look)
    headlines = Headlines(writer, {})
    assert headlines.write([headlines.accept("the 14 cat saw 60 dog")]) == [number]


def test_a_fraction_is_not_joined_to_the_number_before_it(untrained):
    article = Headlines(untrained("rush2015", "abs"), {}).accept("the cat ran 1½ day")
    assert "11" not in [piece.text for piece in article.spellings]


@pytest.mark.parametrize("chapter", SHIPPED)
def test_a_short_source_gets_a_short_headline_unless_a_length_is_asked_for(chapter):
    for text in ("Stocks fell", "Heavy rain closed the harbour"):
        assert 1 <= len(load(chapter).n_best(text, 1)[0]["tokens"]) <= len(text.split())
    assert len(load(chapter).n_best("Stocks fell", 1, min_length=6)[0]["tokens"]) >= 6


def test_the_judged_headlines_are_those_of_the_committed_models():
    judged = json.loads((BOOK / "guide/benchmarks/headlines.json").read_bytes())["systems"]
    for chapter in (DEFAULT_MODEL, "nallapati2016"):
        same = judged[chapter]["weights"] == read_card(WEIGHTS / chapter).run.weights
        assert same, f"Run `python -m benchmarks.headlines {chapter}`."
    ours, theirs = (sum(judged[name]["contradicted"]) for name in (DEFAULT_MODEL, "nallapati2016"))
    assert 3 * ours < theirs, "The free model's chapter says “far less often”."
