"""The scoring guide's figures and tables."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import seaborn as sns

from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.interactive import Interactive
from sumbook.display.names import LABELS
from sumbook.display.tables.table import Cell, Table, together
from sumbook.experiments.replication.checks import ROUGE
from sumbook.paths import BOOK
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.rouge import rouge_l, rouge_n
from sumbook.scoring.statistics import Difference
from sumbook.scoring.words import stems

# Figure: how far each common mistake moves the same summaries


MISTAKES_FILE = BOOK / "guide" / "scoring-mistakes.json"  # by benchmarks/scoring_mistakes.py
METRICS = {metric: LABELS[metric] for metric in ROUGE}

Study = dict[str, Any]


def load_mistakes() -> list[Study]:
    """For each baseline: its title, its signature, its right scores and each mistake's scores."""
    return json.loads(MISTAKES_FILE.read_text(encoding="utf-8"))["studies"]


def mistakes_table(studies: list[Study]) -> Table:
    rows: list[dict[str, Cell]] = []
    for study in studies:
        right = {metric: figure["score"] for metric, figure in study["right"].items()}
        for way, scores in ({"right": right} | study["mistakes"]).items():
            figures = {label: f"{scores[metric]:.2f}" for metric, label in METRICS.items()}
            rows.append({"Baseline": study["title"], "Scoring": way, **figures})
    caption = "Each baseline's scores, with the right scoring and with each mistake."
    return Table(caption, list(rows[0]), rows, wrap={"Baseline": 8, "Scoring": 10})


def mistakes_figure(studies: list[Study]) -> Picture:
    """A row of panels for each baseline and a column for each metric, all on one scale."""
    heights = [len(study["mistakes"]) for study in studies]
    with canvas(7.5, 0.26 * sum(heights) + 1.1 * len(studies)) as figure:
        grid = figure.subplots(
            len(studies), 3, sharex=True, sharey="row", height_ratios=heights, squeeze=False
        )
        for study, panels in zip(studies, grid):
            for (metric, label), axes in zip(METRICS.items(), panels):
                truth = study["right"][metric]
                moves = [wrong[metric] - truth["score"] for wrong in study["mistakes"].values()]
                band = truth["low"] - truth["score"], truth["high"] - truth["score"]
                axes.axvspan(*band, color="black", alpha=0.2, linewidth=0)
                sns.barplot(
                    x=moves, y=list(study["mistakes"]), orient="h", color="C0", lw=0, ax=axes
                )
                axes.bar_label(axes.containers[0], fmt="%+.2f", padding=2, fontsize=9)
                title = [*study["title"].split(", "), f"{label} is {truth['score']:.2f}"]
                axes.set_title("\n".join(title), fontsize=9)
                axes.grid(visible=False)
        left, right = grid[0, 0].get_xlim()
        room = 0.6 * (right - left)  # for the labels
        grid[0, 0].set_xlim(left - room, right + room)
        figure.supxlabel("Wrong score less right score, in ROUGE points", fontsize=10)
    largest = []
    for study in studies:
        truth = study["right"]["rouge1"]["score"]
        moved = {name: wrong["rouge1"] - truth for name, wrong in study["mistakes"].items()}
        worst = max(moved, key=lambda name: abs(moved[name]))
        largest.append(f"{study['title']}: {worst}, {moved[worst]:+.2f}")
    return Picture(
        figure,
        f"Bars for each mistake's effect. The largest on ROUGE-1 are: {'; '.join(largest)}.",
        "The grey band is the right score's 95% interval. Notice the bars that reach beyond it: "
        "those mistakes move a score by more than another draw of test rows would.",
    )


# Worked examples: which words match, under each way of running ROUGE


DUC, UNCUT = PROTOCOLS["duc"], PROTOCOLS["gigaword"]
RULES = ("all four, pooled", "the best one", "the first only")
STATISTICS = {"recall": "recall", "f1": "F1"}
WORD = re.compile(r"([A-Za-z0-9]+)")

# All are model-written.
REFERENCES = (
    "Firefighters battle forest fire near Athens; three villages are evacuated as winds rise",
    "Strong winds drive flames towards Greek villages, and residents flee",
    "Villagers ordered to leave as hundreds of firefighters fight wind-driven blaze near Athens",
    "Forest fires threaten three villages outside the Greek capital",
)
SUMMARIES = {
    "The story's first sentence": (
        "Hundreds of firefighters battled a forest fire near Athens on Sunday as strong winds "
        "drove the flames towards three villages, whose residents were ordered to leave."
    ),
    "A headline in other word forms": (
        "Wind drives forest fires toward village near Athens, forcing firefighter evacuations"
    ),
    "A fair paraphrase": (
        "People told to quit their homes as crews keep fighting Greece's gale-fanned wildfire"
    ),
}


def scored(
    summary: str, references: Sequence[str], stem: bool, cut: bool, rule: int, statistic: str
) -> dict[str, Any]:
    """ROUGE by the book's scorer, and the texts in pieces. `rule` is a place in RULES."""

    def counted(text: str) -> str:
        text = DUC.cut(text) if cut else text
        return text if stem else WORD.sub(r"\g<0>0", text)  # no stemming rule strips a digit

    def scores(among: Sequence[int]) -> list[float]:
        ours, theirs = counted(summary), [counted(references[i]) for i in among]
        found = [*(rouge_n(ours, theirs, UNCUT, n) for n in (1, 2)), rouge_l(ours, theirs, UNCUT)]
        return [round(100 * getattr(overlap, statistic), 2) for overlap in found]

    def pieces(text: str, others: Sequence[str]) -> list[tuple[str, str]]:
        kept = DUC.cut(text) if cut else text
        unspent: Counter[str] = Counter()
        for other in others:
            unspent |= Counter(stems(counted(other), DUC.tokens))
        found = []
        for piece in filter(None, WORD.split(kept)):
            word = "".join(stems(counted(piece), DUC.tokens))
            found.append((piece, "hit" if unspent[word] > 0 else ""))
            unspent[word] -= 1
        return [*found, (text[len(kept) :], "cut")]

    every = range(len(references))
    used = [list(every), [max(every, key=lambda i: scores([i]))], [0]][rule]
    # As in rouge-score, each measure has its own best reference. The one marked is ROUGE-1's.
    values = list(map(max, *(scores([i]) for i in every))) if rule == 1 else scores(used)
    return {
        "scores": dict(zip(METRICS.values(), values)),
        "summary": pieces(summary, [references[i] for i in used]),
        "references": [
            {"pieces": pieces(text, [summary] * (i in used)), "used": i in used}
            for i, text in enumerate(references)
        ],
    }


def overlap_figure() -> Interactive:
    ways = list(product((True, False), (True, False), range(len(RULES)), enumerate(STATISTICS)))
    examples: list[dict[str, Any]] = [
        {
            "name": name,
            "ways": [
                {"stem": stem, "cut": cut, "rule": rule, "statistic": number}
                | scored(summary, REFERENCES, stem, cut, rule, statistic)
                for stem, cut, rule, (number, statistic) in ways
            ],
        }
        for name, summary in SUMMARIES.items()
    ]
    found = [way["scores"]["ROUGE-1"] for way in examples[0]["ways"]]
    data = {"rules": RULES, "statistics": list(STATISTICS.values()), "limit": DUC.byte_limit}
    return Interactive(
        "rouge",
        "One summary, many scores",
        {"examples": examples, **data},
        f"A summary and four references, with shared words marked. Its ROUGE-1 is {found[0]:.1f} "
        f"under the DUC protocol, and from {min(found):.1f} to {max(found):.1f} under the others.",
        "The controls start at the duc protocol, and each score shows its change from there. "
        "Shaded words match, and struck-out text is past the limit. Lift the limit, and a long "
        "summary gains recall just by being long. Stemming matters most to the second summary, "
        "and no setting rescues the paraphrase. With the best reference, each measure picks its "
        "own; ROUGE-1's is shown. The texts are model-written.",
    )


# Tables on the two forms of CNN/Daily Mail: tokenized, and as downloaded


FORMS_FILE = BOOK / "guide" / "cnndm-forms.json"  # by benchmarks/cnndm_forms.py
READINGS = {
    "tokenized": "cnndm-ptb as a model reads it, against its own tokens",
    "with lone stops": "The cased text with lone stops, against cnndm-ptb",
    "without": "The cased text without them, against cnndm-ptb",
}


def form_tables() -> Table:
    """How many tokens differ between the forms, and how far a score moves."""
    stored = json.loads(FORMS_FILE.read_text("utf-8"))
    tokens: list[dict[str, Cell]] = [
        {"Text": READINGS[form], "Tokens that differ, %": f"{share:.2f}"}
        for form, share in stored["tokens"].items()
    ]
    scores: list[dict[str, Cell]] = [
        {"Summary; article": name} | {METRICS[m]: Difference(**moves[m]) for m in ROUGE}
        for name, moves in stored["scores"].items()
    ]
    on = f"On {stored['stories']} test stories"
    return together(
        [
            Table(f"{on}: the tokens that a model reads.", [*tokens[0]], tokens, wrap={"Text": 14}),
            Table(
                f"{on}: the score on the cased form less that on cnndm-ptb, with 95% intervals.",
                [*scores[0]],
                scores,
                wrap={"Summary; article": 12},
            ),
        ]
    )
