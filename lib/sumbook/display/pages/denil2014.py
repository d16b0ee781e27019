"""The tables and figures of the chapter on Denil et al."""

from typing import Any, Literal

import numpy as np
import seaborn as sns

from sumbook.display.colours import BASELINE, LESSER, colour
from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.reviews import belief, in_pieces, sample_reviews
from sumbook.display.figures.stories import name_of
from sumbook.display.figures.yours import Figures, Runs, from_run
from sumbook.display.interactive import Interactive
from sumbook.display.published import Records, published_unless
from sumbook.display.tables.table import Better, Cell, Cite, Table
from sumbook.errors import UserError
from sumbook.experiments.records.comparable import comparable_runs
from sumbook.experiments.records.systems import System, select
from sumbook.experiments.runs.reader import LABELS, Reader
from sumbook.experiments.studies.denil2014 import (
    AT_EVERY_SIZE,
    COUNTS,
    FAITHFULNESS_METHODS,
    PERCENTS,
    RATIONALES,
)
from sumbook.scoring.effects import Seeds, mean_score
from sumbook.scoring.statistics import Interval, Measure

METHODS = {
    "convnet": "ConvNet",
    "signed": "ConvNet, signed",
    "norm": "Gradient norm",
    "deletion": "Leave one out",
    "untrained": "Untrained ConvNet",
    "word2vec": "Word2vec",
    "bayes": "Naive Bayes",
    "longest": "Longest",
    "random": "Random",
    "first_last": "First and last",
}
HUES = {"convnet": colour("convnet"), "word2vec": LESSER[1], "bayes": LESSER[2], "random": BASELINE}
SIZES = {str(m): f"{m} sentences" for m in COUNTS} | {f"{p}pct": f"{p}%" for p in PERCENTS}
INTERVALS = "Ours have 95% intervals, over reviews and over any seeds."


def in_words(found: Interval, unit: str) -> str:
    return f"{found.score:.2f}{unit} (95% interval {found.low:.2f} to {found.high:.2f})"


class Extracts:
    """The published runs, unless given others."""

    def __init__(self, records: Records = None):
        self.at = comparable_runs("denil2014", published_unless(records))
        self.system = self.on(self.at.corpus)

    def on(self, corpus: str) -> System:
        found = select(self.at.systems, self.at.paper.systems["convnet"], corpus)
        if found is None and [system.tested_on for system in self.at.own] == [corpus]:
            return self.at.own[0]  # a reader's only run, whatever they changed
        if found is None:
            raise UserError(f"No run of the usual recipe was scored on {corpus}.")
        return found

    def score(self, metric: str) -> Interval:
        return self.system.score("test", metric)

    def verdict_table(self) -> Table:
        metrics = {"Whole review": "whole"}
        for method in ("convnet", "word2vec", "random", "first_last"):
            metrics[METHODS[method]] = _at_two(method)
        rows: list[dict[str, Cell]] = [
            {"Extract": name, "Accuracy": self.score(metric)} for name, metric in metrics.items()
        ]
        caption = f"Naive Bayes accuracy (%) on extracts of two sentences. {self.at}"
        return self._table(caption, rows)

    def size_table(self) -> Table:
        methods = "convnet", "word2vec", "random"
        rows: list[dict[str, Cell]] = [
            {"Kept": name, **{METHODS[m]: self.score(f"{m}_{size}") for m in methods}}
            for size, name in SIZES.items()
        ]
        caption = f"Naive Bayes accuracy (%) at each size. {self.at}"
        return self._table(caption, rows)

    def size_figure(self, caption: str = "") -> Picture:
        whole = self.score("whole")
        axes_of = {"Sentences kept": (COUNTS, ""), "Share of sentences kept (%)": (PERCENTS, "pct")}
        with canvas(7.5, 3.5) as figure:
            panels = figure.subplots(1, 2, sharey=True)
            for axes, (label, (sizes, unit)) in zip(panels, axes_of.items()):
                axes.axhline(whole.score, color="black", linestyle="--", label="Whole review")
                axes.axhspan(whole.low, whole.high, color="black", alpha=0.12, linewidth=0)
                for method, marker in zip(AT_EVERY_SIZE, "osD^"):
                    found = [self.score(f"{method}_{size}{unit}") for size in sizes]
                    y, low, high = zip(*((f.score, f.low, f.high) for f in found))
                    style = {"color": HUES[method], "marker": marker, "label": METHODS[method]}
                    sns.lineplot(x=sizes, y=y, legend=False, ax=axes, **style)
                    axes.fill_between(sizes, low, high, color=HUES[method], alpha=0.2, linewidth=0)
                axes.set(xlabel=label, ylabel="Naive Bayes accuracy (%)", xticks=sizes)
        lines = ", ".join(
            f"{METHODS[m]} {self.score(f'{m}_2').score:.1f} to {self.score(f'{m}_5').score:.1f}"
            for m in AT_EVERY_SIZE
        )
        alt = f"Accuracy against extract size. From two sentences to five: {lines}."
        return Picture(figure, alt, f"{caption} Bands are 95% intervals. {self.at}".strip())

    def method_table(self) -> Table:
        rows: list[dict[str, Cell]] = []
        for method, name in METHODS.items():
            rows.append({"Ranking": name, "Naive Bayes accuracy": self.score(_at_two(method))})
            if method in FAITHFULNESS_METHODS:
                for test in ("comprehensiveness", "sufficiency"):
                    rows[-1][test.capitalize()] = self.score(f"{test}_{method}")
        caption = f"Extracts of two sentences from the test reviews. {self.at}"
        shown = ["convnet", "random", "untrained", "norm", "deletion"]
        return self._table(caption, rows).showing([METHODS[method] for method in shown])

    def by_correctness(self) -> Table:
        """The judge's accuracy where the network's own label is right, and where it is wrong."""
        metrics = {"Whole review": "whole"}
        metrics |= {METHODS[method]: _at_two(method) for method in ("convnet", "signed", "bayes")}
        right = [measure.rows for measure in self.system.measures("test", "accuracy")]
        groups = {"Network right": right, "Network wrong": [1 - rows for rows in right]}
        rows: list[dict[str, Cell]] = [{"Extract": name} for name in metrics]
        for row, metric in zip(rows, metrics.values()):
            for name, members in groups.items():
                pairs = zip(self.system.measures("test", metric), members)
                runs = [Measure("ratio", np.c_[m.rows * among, among]) for m, among in pairs]
                row[name] = mean_score(Seeds(runs))
        caption = f"Naive Bayes accuracy (%), with extracts of two sentences. {self.at}"
        return self._table(caption, rows)

    def rationale_table(self, kind: Literal["marked", "auc"]) -> Table:
        system = self.on(RATIONALES)
        splits = {
            f"{name.capitalize()}, {scored.test_set.rows:,} reviews": name
            for name, scored in system.records[0].splits.items()
        }
        rows: list[dict[str, Cell]] = [
            {"Ranking": name, **{c: system.score(s, f"{kind}_{method}") for c, s in splits.items()}}
            for method, name in {"chance": "Chance", **METHODS}.items()
            if system.has("test", f"{kind}_{method}")
        ]
        what = "AUC" if kind == "auc" else "Chosen sentences that people marked"
        caption = f"{what} (%), on each split of {RATIONALES}. {self.at}"
        shown = ["Chance", METHODS["convnet"], METHODS["word2vec"]]
        return self._table(caption, rows, system).showing(shown)

    def _table(
        self, caption: str, rows: list[dict[str, Cell]], system: System | None = None
    ) -> Table:
        _, *scores = columns = list(rows[0])
        better: dict[str, Better] = {
            name: "lower" if name == "Sufficiency" else "higher" for name in scores
        }
        cite = Cite.of([system or self.system], "test")
        return Table(caption, columns, rows, [INTERVALS], better=better, cite=cite)


def _at_two(method: str) -> str:
    return method if method == "first_last" else f"{method}_2"


# Saliency on the sample's reviews


def every_extract(reader: Reader, text: str) -> dict[str, Any]:
    """A review's scores and, for each m, its extract and the network's label for that alone."""

    def label(found: dict[str, Any]) -> dict[str, Any]:
        return {"label": found["label"], "probability": round(found["probability"], 4)}

    whole, extracts = reader.explain(text), []
    for m in range(1, len(whole["sentences"]) + 1):
        sentences = reader.explain(text, m)["sentences"]
        alone = reader.explain(" ".join(s["text"] for s in sentences if s["selected"]))
        extracts.append({"kept": [s["selected"] for s in sentences], **label(alone)})
    scored = [
        {"score": round(sentence["score"], 3), "pieces": pieces}
        for sentence, pieces in zip(whole["sentences"], in_pieces(whole))
    ]
    return {"name": name_of(text), **label(whole), "sentences": scored, "extracts": extracts}


def saliency_figure(reader: Reader, count: int = 8) -> Interactive:
    rows = sample_reviews()
    spread = rows[:: len(rows) // count][:count]
    reviews = [every_extract(reader, row["text"]) for row in spread]
    scores = " ".join(
        f"{sentence['score']:.2f}: “{''.join(text for text, _ in sentence['pieces'])}”"
        for sentence in reviews[0]["sentences"]
    )
    return Interactive(
        "saliency",
        "A review, by sentence and by word",
        {"reviews": reviews},
        f"A review, shaded by saliency. Its sentences score {scores}",
        "Orange is a sentence's saliency, and blue a word's. Raise m, and notice whether opinion "
        "enters the extract before plot does, and how soon the extract alone earns the whole "
        "review's label. The two shadings need not agree, since a sentence's score is not a sum "
        "of its words' scores. The reviews are model-written, and new to the model.",
    )


def worst_reviews(reader: Reader, count: int = 3) -> Table:
    explained = [(row, reader.explain(row["text"])) for row in sample_reviews()]
    lines: list[dict[str, Cell]] = [
        {
            "Review": row["text"],
            "Label": LABELS[row["label"]],
            "Its probability": f"{belief(row, found):.2f}",
            "Extract": " ".join(s["text"] for s in found["sentences"] if s["selected"]),
        }
        for row, found in sorted(explained, key=lambda pair: belief(*pair))[:count]
    ]
    caption = (
        f"Of the {len(explained)} model-written test reviews, the {count} whose true label the "
        "network finds least probable."
    )
    return Table(caption, list(lines[0]), lines, wrap={"Review": 16, "Extract": 12})


# The same figures, from a reader's own runs


def your_saliency(runs: Runs) -> Figures:
    for run in runs[:1]:
        yield from_run(run, saliency_figure(Reader.load(run.folder, "cpu")))


def your_extract_sizes(runs: Runs) -> Figures:
    for run in runs[:1]:
        yield from_run(run, Extracts([run]).size_figure())
