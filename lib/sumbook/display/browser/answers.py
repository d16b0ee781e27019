"""What a model makes of a text, in the form that the browser's models answer in.

A page shows these answers until its model has loaded, and the tests hold the browser to them.
"""

from typing import Any

import torch

from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import all_papers
from sumbook.paths import WEIGHTS
from sumbook.text.controls import without_controls
from sumbook.text.review_tokens import words

Model = Writer | Reader
Answer = dict[str, Any]


def committed() -> list[str]:
    """The chapters that come with a trained model, in the book's order."""
    names = [paper.chapter for paper in all_papers()]
    return [name for name in names if (WEIGHTS / name / model_files.CARD).is_file()]


def load(chapter: str) -> Model:
    model = model_files.load(chapter, torch.device("cpu"))
    return Writer.of(model) if hasattr(model.recipe, "beam") else Reader.of(model)


def answer(model: Model, text: str) -> Answer:
    return _headline(model, text) if isinstance(model, Writer) else _verdict(model, text)


def _headline(writer: Writer, text: str) -> Answer:
    source, known = writer.read(without_controls(text)), writer.vocabulary.ids
    summary, _ = writer.fitted_to(source).own_summary(source)
    return {
        "source": [{"token": word, "known": word in known} for word in source.words],
        "cut": source.cut,
        "summary": [{"token": word, "known": word in known} for word in summary],
    }


def _verdict(reader: Reader, text: str) -> Answer:
    found, known = reader.explain(text), reader.vocabulary.ids
    sentences = [
        {
            "text": sentence["text"],
            "score": sentence["score"],
            "words": [
                {"token": token, "known": token in known, "score": word["score"]}
                for (token, _), word in zip(words(sentence["text"]), sentence["words"])
            ],
        }
        for sentence in found["sentences"]
    ]
    return found | {"sentences": sentences}
