"""The "Try it" box of a page: examples with their answers, and what the script needs to know.

On the site, a script swaps the plain example for controls. A notebook has no such script, so the
plain example stays.
"""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from IPython.display import HTML

from sumbook.corpora.store import SAMPLE, load_split
from sumbook.display.browser.answers import Answer, Model, answer, committed, load
from sumbook.display.colours import colour
from sumbook.display.tables.examples import sample_rows
from sumbook.errors import choose
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.writer import Writer

EXAMPLES = 4


def try_it(chapter: str) -> HTML:
    """The chapter's committed model, on the reader's own text."""
    return _box([choose("chapter", chapter, committed())])


def try_all() -> HTML:
    """One text through every chapter's committed model."""
    return _box(committed())


def _box(names: Sequence[str]) -> HTML:
    models = {name: load(name) for name in names}
    if any(isinstance(model, Writer) for model in models.values()):
        texts = [row["source"] for row in sample_rows()[:EXAMPLES]]
    else:
        rows = load_split(SAMPLE, "test", "labels").rows
        texts = [row["text"] for row in rows[:: len(rows) // EXAMPLES]]
    answers = [[answer(model, text) for model in models.values()] for text in texts]
    data = {
        "models": [_describe(name, model) for name, model in models.items()],
        "examples": [{"text": text, "answers": row} for text, row in zip(texts, answers)],
    }
    plain = "".join(
        f"<p><b>{_title(name)}:</b> {escape(_in_words(found))}</p>"
        for name, found in zip(models, answers[0])
    )
    return HTML(
        f'<div class="sumbook-try mathjax_ignore" data-models="{" ".join(models)}" '
        f'data-box="{escape(json.dumps(data))}">'
        f"<p><b>Model-written example:</b> {escape(texts[0])}</p>{plain}"
        "<p><i>On the book's web site, this box takes your own text. In a notebook, call "
        "<code>sumbook.summarize</code> or <code>sumbook.explain</code>.</i></p></div>",
        metadata={"sumbook_models": list(models)},  # the build exports these
    )


def _title(chapter: str) -> str:
    return f"{chapter[:-4].title()} {chapter[-4:]}"


def _describe(chapter: str, model: Model) -> dict[str, Any]:
    size = (model_files.locate(chapter) / model_files.TENSORS).stat().st_size
    about = {"name": chapter, "title": _title(chapter), "colour": colour(chapter), "bytes": size}
    if not isinstance(model, Writer):
        return about | {"task": "labels"}
    shown = {"beam", "min_length", "max_length", "preprocessing", "mark_source_end"}
    return about | {"task": "summaries"} | model.recipe.model_dump(include=shown)


def _in_words(found: Answer) -> str:
    if "summary" in found:
        return " ".join(word["token"] for word in found["summary"])
    best = max(found["sentences"], key=lambda sentence: sentence["score"])
    return f"{found['label']} ({found['probability']:.0%}), above all for “{best['text']}”"
