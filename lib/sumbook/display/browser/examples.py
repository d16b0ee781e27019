"""A box's opening examples: the sample's rows that its models do best on, and the worst."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sumbook.corpora.store import Row
from sumbook.display.browser.answers import Model, answer
from sumbook.display.figures.reviews import belief, sample_reviews
from sumbook.display.tables.examples import sample_rows
from sumbook.experiments.runs.headlines import Headlines
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer
from sumbook.scoring.protocols import protocol_named
from sumbook.scoring.rouge import rouge_l, rouge_n
from sumbook.scoring.summaries import rouge1
from sumbook.usertext.english import DANGLING

GOOD = 3


def examples(models: Sequence[Model]) -> list[dict[str, Any]]:
    """News stories or, if no model summarizes, reviews. Each comes with every model's answer."""
    if writers := [model for model in models if isinstance(model, Writer)]:
        rows, field, kind = sample_rows(), "source", "stories"
        merits = [_merits(writer, rows) for writer in writers]
    else:
        rows, field = sample_reviews(), "text"
        kind = "reviews, by the true label's probability"
        readers = [model for model in models if isinstance(model, Reader)]
        merits = [[belief(row, reader.explain(row["text"])) for row in rows] for reader in readers]
    totals = [sum(each) for each in zip(*merits)]
    ranked = sorted(range(len(rows)), key=lambda row: -totals[row])
    found = []
    for row in [*ranked[:GOOD], ranked[-1]]:
        text, failure = rows[row][field], row == ranked[-1]
        rank = "The worst" if failure else "Among the best"
        found.append(
            {
                "text": text,
                "answers": [answer(model, text) for model in models],
                "failure": failure,
                "remark": f"{rank} of {len(rows)} model-written {kind}.",
            }
        )
    return found


def articles(model: Model) -> list[dict[str, Any]]:
    """The examples of the model for articles, with its answers."""
    texts = Path(__file__).with_name("articles.txt").read_text("utf-8").split("* * *")
    about = {"failure": False, "remark": "A model-written article."}
    return [{"text": text.strip(), "answers": [answer(model, text)], **about} for text in texts]


def _merits(writer: Writer, rows: Sequence[Row]) -> list[float]:
    """ROUGE-1, less one for each word that neither source nor reference has, and for each that is
    out of their order. ROUGE alone would praise "shares end down higher", or a match with winner
    and loser swapped, and blame a true headline in other words than the editor's."""
    headlines, rules = Headlines(writer, {}), protocol_named("gigaword")
    written = headlines.write([headlines.accept(row["source"]) for row in rows])
    merits = []
    for text, row in zip(written, rows):
        known = " ".join([row["source"], *row["targets"], *DANGLING, "'s"])  # these invent nothing
        found = rouge_n(text, [known], rules, 1)
        moved = min(
            rouge_n(text, [told], rules, 1).hits - rouge_l(text, [told], rules).hits
            for told in (row["source"], *row["targets"])
        )
        invented = found.in_summary - found.hits
        merits.append(rouge1(text, row["targets"], "gigaword") - invented - moved)
    return merits
