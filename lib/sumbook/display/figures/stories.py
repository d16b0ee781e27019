"""The sample's stories in the form that the figures' scripts take, and studies of them."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from pydantic import BaseModel

from sumbook.display.tables.examples import sample_rows
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.writer import Writer
from sumbook.files import read_versioned
from sumbook.nn.batch import Batch, encode
from sumbook.paths import BOOK
from sumbook.text.reading import Tokens

FOLDER = BOOK / "figures"  # studies of models that are not committed, by benchmarks/figure_data.py
Story = dict[str, Any]
SHOWN = (2, 1, 3, 5, 0, 6)  # rows of the sample's test split
MODEL_WRITTEN = "The stories are model-written, and new to the model."
MARKS = "# is a digit, and a dotted line marks a word outside the vocabulary."


def shown_rows() -> list[dict[str, Any]]:
    rows = sample_rows()
    return [rows[i] for i in SHOWN]


def shown_texts() -> list[str]:
    return [row["source"] for row in shown_rows()]


def name_of(text: str) -> str:
    return " ".join(text.split()[:5]) + " …"


def story(writer: Writer, text: str, source: Tokens | None = None) -> Story:
    words = (source or writer.read(text)).words
    unknown = [j for j, word in enumerate(words) if word not in writer.vocabulary.ids]
    return {"name": name_of(text), "source": words, "unknown": unknown}


def forced(writer: Writer, source: Tokens, summary: Sequence[str]) -> Batch:
    """A batch of one, which makes the model follow `summary`."""
    return writer.collate([encode(source, summary, writer.vocabulary, writer.features)])


@torch.no_grad()
def attention(writer: Writer, batch: Batch) -> torch.Tensor:
    """[T, S] for a batch of one, without the step that writes the end symbol."""
    scores = writer.network.eval().read(batch).scores
    assert scores is not None
    return scores[0, :-1].softmax(dim=-1)


def peaks(summary: Sequence[str], source: Sequence[str], weights: Sequence[list[float]]) -> str:
    """Where each row is highest, in words."""
    found = (source[row.index(max(row))] for row in weights)
    return ", ".join(f"“{word}” on “{peak}”" for word, peak in zip(summary, found))


class Study(BaseModel):
    format: Literal[1] = 1
    record: str  # the id of the run's record
    variant: str
    scale: str
    corpus: str
    data: Any

    @classmethod
    def of(cls, record: Record, data: Any) -> "Study":
        run = record.run
        named = {"variant": run.variant, "scale": run.scale, "corpus": run.corpus}
        return cls.model_validate({"record": record.id, "data": data, **named})


def load_study(variant: str) -> Study:
    file = FOLDER / f"{variant}.json"
    return read_versioned(file, Study, "a figure's data", "See benchmarks/figure_data.py.")


def provenance(*studies: Study) -> str:
    settings = dict.fromkeys(f"scale {study.scale} on {study.corpus}" for study in studies)
    return f"Trained at {' or '.join(settings)}."
