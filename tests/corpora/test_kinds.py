"""A corpus's protocol, preprocessing and lengths come from its rows, whatever it is called."""

import json
import shutil
from pathlib import Path

import pytest

import sumbook
from sumbook.cli import main
from sumbook.corpora.identity import KNOWN
from sumbook.corpora.kinds import corpus_kind
from sumbook.papers import chapters, get_paper

RUSH, NALLAPATI = get_paper("rush2015"), get_paper("nallapati2016")


def words(count, stem="w"):
    return " ".join(f"{stem}{n}" for n in range(count))


def rows(text=30, summary=lambda n: words(6)):
    return [(f"story{n} {words(text - 1)}", summary(n)) for n in range(100)]


def imported(data, pairs, name="mine", flags=""):
    lines = (json.dumps({"text": text, "summary": summary}) + "\n" for text, summary in pairs)
    Path("a.jsonl").write_text("".join(lines))
    return data(f"import {name} a.jsonl {flags}")


def lengths(paper, scale="cpu", corpus="mine"):
    recipe = paper.recipe_for(paper.headline, scale, corpus_kind(corpus))
    return recipe.max_source_words, recipe.min_length, recipe.max_length


def test_the_books_corpora_have_the_papers_protocols():
    names = "gigaword-35k reuters21578 sample duc2003 duc2004-unverified cnndm-25k"
    protocols = "gigaword gigaword gigaword duc duc cnndm"
    assert [corpus_kind(name).protocol for name in names.split()] == protocols.split()


@pytest.mark.parametrize("name", ["ducati-news", "cnndm-mine", "gigaword2", "reuters-2024"])
def test_a_name_decides_nothing(data, name):
    assert "--protocol headlines" in imported(data, rows(), name)
    imported(data, rows())
    assert NALLAPATI.recipe_for("words", "paper", corpus_kind(name)) == NALLAPATI.recipe_for(
        "words", "paper", corpus_kind("mine")
    )


@pytest.mark.parametrize("name", KNOWN)
def test_an_unverified_copy_gets_the_same_recipes(name):
    for paper in map(get_paper, chapters()):
        for variant in paper.variants:
            copy = paper.recipe_for(variant, "cpu", corpus_kind(f"{name}-unverified"))
            assert copy == paper.recipe_for(variant, "cpu", corpus_kind(name))


def test_lengths_follow_the_rows_in_the_models_tokens(data):
    """A third of the summaries each have 20, 30 and 40 tokens, one of which is a comma."""
    report = imported(data, rows(300, lambda n: "first, " + words(18 + 10 * (n % 3))))
    assert "--text-length 300" in report and "--summary-length 20 40" in report
    assert lengths(RUSH, "gpu") == (300, 30, 30)
    assert lengths(NALLAPATI, "gpu") == (300, 20, 40)
    assert lengths(get_paper("lopyrev2015"), "paper") == (300, 20, 40)
    assert lengths(NALLAPATI, "cpu") == (200, 20, 40)
    assert (
        get_paper("lopyrev2015").recipe_for("simple", "paper", corpus_kind("mine")).max_target_words
        >= 40
    )


@pytest.mark.parametrize("between", [". ", "\n"])
def test_summaries_of_several_sentences_are_documents(data, between):
    imported(data, rows(summary=lambda n: words(6) + between + words(6, "v")))
    assert corpus_kind("mine").protocol == "documents"
    assert RUSH.recipe_for("abs", "cpu", corpus_kind("mine")).no_repeat == 0


def test_a_model_may_repeat_a_word_if_the_summaries_do(data):
    imported(data, rows(summary=lambda n: "the mayor of the town"))
    imported(data, rows(), "other")
    assert [
        RUSH.recipe_for("abs", "cpu", corpus_kind(name)).no_repeat for name in ("mine", "other")
    ] == [3, 1]


@pytest.mark.parametrize(("number", "style"), [("#.#", "rush"), ("2.5", "plain"), ("#a", "plain")])
def test_digits_are_masked_only_if_the_corpus_masks_them(data, number, style):
    imported(data, [(f"{'a' * n} rose {number} percent", "up") for n in range(1, 20)])
    assert RUSH.recipe_for("abs", "cpu", corpus_kind("mine")).preprocessing == style


def test_flags_outrank_what_was_measured(data):
    imported(data, rows())
    flags = "--protocol duc --preprocessing rush --text-length 50 --summary-length 8 12"
    assert "of another kind" in data(f"import mine a.jsonl {flags}", 2)
    data(f"import mine a.jsonl {flags} --replace")
    assert (corpus_kind("mine").protocol, corpus_kind("mine").preprocessing) == ("duc", "rush")
    assert (lengths(RUSH), lengths(NALLAPATI)) == ((50, 8, 8), (50, 8, 12))
    assert "--protocol documents" in data("import other a.jsonl --genre documents")
    assert "Did you mean 'duc'" in data("import new a.jsonl --protocol duk", 2)
    assert "and then the most" in data("import new a.jsonl --summary-length 9 3", 2)
    assert "do not apply" in data("import duc2004 a.jsonl --protocol headlines", 2)


def test_a_folder_with_no_manifest_is_measured_alike(data):
    imported(data, rows(summary=lambda n: f"{words(9)}. {words(9)}."))
    kind = corpus_kind("mine")
    Path("data/mine/corpus.json").unlink()
    assert corpus_kind("mine") == kind and kind.lengths.usual == 20


def test_runs_say_their_protocol_and_a_model_outlives_its_corpus(data, capsys):
    imported(data, rows(), "ducati-news")
    for command in ("train rush2015 --out run --set examples=80", "evaluate run"):
        assert main([*command.split(), "--corpus", "ducati-news"]) == 0
        assert "Scored by the headlines protocol." in capsys.readouterr().out
    shutil.rmtree("data")
    Path("text").write_text(words(30))
    assert main(["summarize", "--model", "run", "text"]) == 0
    assert len(capsys.readouterr().out.split()) == 6


def test_a_run_on_ones_own_corpus_is_scored_in_its_script(data):
    """Each text is short enough for the prefix baseline to copy whole, and is its own summary."""
    texts = [f"дождь закрыл {'порт' * n}" for n in range(1, 6)]
    imported(data, zip(texts, texts))
    scores = sumbook.train("rush2015", variant="prefix", corpus="mine", out="run")
    assert scores["test"]["rouge1"]["score"] == 100
