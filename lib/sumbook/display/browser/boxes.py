"""The "Try it" box of a page: examples with their answers, and what the script needs to know.

On the site, a script swaps the plain example for controls. A notebook has no such script, so a
person who runs one gets a live form in the box's place.
"""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from IPython.display import HTML
from ipywidgets import Widget

from sumbook.choices import ARTICLES_MODEL, DEFAULT_MODEL
from sumbook.display.browser.answers import Answer, Model, committed, load
from sumbook.display.browser.examples import articles, examples
from sumbook.display.colours import colour
from sumbook.display.widgets import live_form
from sumbook.errors import choose
from sumbook.experiments.kernel import attended
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import get_paper
from sumbook.usertext.detokenize import Word, as_text

RUNTIME_BYTES = 15_000_000  # ONNX Runtime as book/vendor.toml pins it, rounded up
CAVEATS = {
    "summaries": "These small, old models garble and invent",
    "labels": "These small, old models can be sure and wrong",
}
ARTICLES_CAVEAT = "Small models can miss the point, and a sentence can mislead out of its place"


def try_it(chapter: str) -> HTML | Widget | None:
    """The chapter's committed model, or `articles`, on the reader's own text."""
    choose("model", chapter, [*committed(), ARTICLES_MODEL])
    if attended() and chapter != ARTICLES_MODEL:
        return live_form(get_paper(chapter))
    return _box([chapter])


def try_all() -> HTML:
    """One text through every chapter's committed model."""
    return _box(committed())


def _box(names: Sequence[str]) -> HTML:
    models = {name: load(name) for name in names}
    main = names[0] if len(names) == 1 else DEFAULT_MODEL
    if main == ARTICLES_MODEL:
        shown, caveat = articles(models[main]), ARTICLES_CAVEAT
        failures = "book/guide/reading.html#what-a-model-writes"
    else:
        shown, caveat = examples(list(models.values())), CAVEATS[get_paper(main).task]
        failures = f"book/chapters/{main}.html#where-it-fails"
    data = {
        "models": [_describe(name, model) for name, model in models.items()],
        "examples": shown,
        "runtime": RUNTIME_BYTES,
        "caveat": caveat,
        "failures": failures,
    }
    plain = "".join(
        f"<p><b>{escape(_title(name))}:</b> {escape(_in_words(found))}</p>"
        for name, found in zip(models, shown[0]["answers"])
    )
    return HTML(
        f'<div class="sumbook-try mathjax_ignore" data-models="{" ".join(models)}" '
        f'data-box="{escape(json.dumps(data))}">'
        f"<p><b>Model-written example:</b> {escape(shown[0]['text'])}</p>{plain}"
        "<p><i>On the book's web site, this box takes your own text. In Jupyter, run the chapter, "
        "or call <code>sumbook.summarize</code> or <code>sumbook.explain</code>.</i></p></div>",
        metadata={"sumbook_models": list(models)},  # the build exports these
    )


def _title(name: str) -> str:
    return "The model for articles" if name == ARTICLES_MODEL else get_paper(name).name


def _describe(chapter: str, model: Model) -> dict[str, Any]:
    size = sum(file.stat().st_size for file in model_files.locate(chapter).iterdir())
    about = {"name": chapter, "title": _title(chapter), "colour": colour(chapter), "bytes": size}
    if not isinstance(model, Writer):
        return about | {"task": "labels"}
    shown = {"beam", "min_length", "max_length", "preprocessing", "mark_source_end"}
    task = "articles" if chapter == ARTICLES_MODEL else "summaries"
    return about | {"task": task} | model.recipe.model_dump(include=shown)


def _in_words(found: Answer) -> str:
    if "refusal" in found:
        return str(found["refusal"])
    if "words" in found:
        return as_text([Word(**word) for word in found["words"]])
    best = max(found["sentences"], key=lambda sentence: (sentence["supports"], sentence["score"]))
    return f"{found['label']} ({found['probability']:.0%}), above all for “{best['text']}”"
