"""What a model makes of a text, in the form that the browser's models answer in.

A page shows these answers until its model has loaded, and the tests hold the browser to them.
"""

from typing import Any

from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.headlines import NO_SUMMARY, Headlines
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import all_papers, get_paper
from sumbook.paths import WEIGHTS
from sumbook.text.review_tokens import words

Model = Writer | Reader
Answer = dict[str, Any]


def committed() -> list[str]:
    """The chapters that come with a trained model, in the book's order."""
    chapters = [paper.chapter for paper in all_papers()]
    return [name for name in chapters if (WEIGHTS / name / model_files.CARD).is_file()]


def load(chapter: str) -> Model:
    kind = Writer if get_paper(chapter).task == "summaries" else Reader
    return kind.load(chapter, "cpu")


def answer(model: Model, text: str) -> Answer:
    return _headline(model, text) if isinstance(model, Writer) else _verdict(model, text)


def _headline(writer: Writer, text: str) -> Answer:
    headlines, known = Headlines(writer, {}), writer.vocabulary.ids
    if not (article := headlines.accept(text)):
        return {"refusal": NO_SUMMARY}
    ((best,),) = headlines.n_best([article], 1)
    return {
        "source": [{"token": word, "known": word in known} for word in article.tokens.words],
        "cut": article.tokens.cut,
        "summary": [{"token": word, "known": word in known} for word in best.tokens],
        "words": [word._asdict() for word in best.words],
    }


def _verdict(reader: Reader, text: str) -> Answer:
    found, known = reader.explain(text), reader.vocabulary.ids
    sentences = [
        {
            "text": sentence["text"],
            "score": sentence["score"],
            "supports": sentence["supports"],
            "words": [
                {"token": token, "known": token in known, "score": word["score"]}
                for (token, _), word in zip(words(sentence["text"]), sentence["words"])
            ],
        }
        for sentence in found["sentences"]
    ]
    return found | {"sentences": sentences}
