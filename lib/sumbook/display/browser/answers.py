"""What a model makes of a text, in the form that the browser's models answer in.

A page shows these answers until its model has loaded, and the tests hold the browser to them.
"""

from typing import Any

from sumbook.choices import ARTICLES_MODEL
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.headlines import QUOTED, Headlines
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


def load(name: str) -> Model:
    writes = name == ARTICLES_MODEL or get_paper(name).task == "summaries"
    return (Writer if writes else Reader).load(name, "cpu")


def answer(model: Model, text: str) -> Answer:
    return _headline(model, text) if isinstance(model, Writer) else _verdict(model, text)


def _headline(writer: Writer, text: str) -> Answer:
    headlines, known = Headlines(writer, {}), writer.vocabulary.ids
    if not (article := headlines.accept(text)):
        return {"refusal": headlines.refusal}
    ((best,),) = headlines.n_best([article], 1)
    return {
        "source": [{"token": word, "known": word in known} for word in article.tokens.words],
        "read": article.read,
        "size": article.size,
        "remark": QUOTED if best.quoted else "",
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
