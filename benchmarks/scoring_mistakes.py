"""Score three baselines rightly and wrongly, and write the figures that the scoring guide plots.

Needs the corpora duc2004, gigaword-35k and cnndm-25k in $SUMBOOK_DATA. The wrong scores come from
rouge-score, as they do in practice. The file that this writes holds no corpus text.
"""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from types import SimpleNamespace

import numpy as np
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenize import tokenize

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import load_split
from sumbook.display.pages.scoring import MISTAKES_FILE
from sumbook.errors import UserError
from sumbook.scoring import stemmer
from sumbook.scoring.lead import first_sentences
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.signature import TestSet, signature
from sumbook.scoring.statistics import estimate
from sumbook.scoring.summaries import measure_summaries

METRICS = ("rouge1", "rouge2", "rougeL")
STEMMERS = {"script": stemmer, "nltk": SimpleNamespace(stem=cache(PorterStemmer().stem))}


@dataclass(frozen=True)
class Method:
    """A way to run rouge-score."""

    statistic: str = "fmeasure"
    stemmer: str | None = "script"
    cut: bool = False  # at 75 bytes
    references: str = "pooled"  # or "best", or "first"
    lcs: str = "rougeL"

    def score(self, summary: str, references: list[str]) -> list[float]:
        def words(text: str) -> list[str]:
            return tokenize(text, STEMMERS.get(self.stemmer or ""))

        names = ["rouge1", "rouge2", self.lcs]
        scorer = RougeScorer(names, tokenizer=SimpleNamespace(tokenize=words))
        if self.cut:
            summary, *references = map(PROTOCOLS["duc"].cut, [summary, *references])
        if self.references == "best":
            best = scorer.score_multi(references, summary)
            return [getattr(best[name], self.statistic) for name in names]
        references = references[:1] if self.references == "first" else references
        scores = [scorer.score(reference, summary) for reference in references]
        pooled = []
        for name, n in zip(names, (1, 2, 1)):
            # Pooling counts is averaging with each reference weighted by the ratio's denominator.
            sizes = np.array([max(len(words(text)) - n + 1, 0) for text in references])
            if self.statistic == "fmeasure":
                sizes += max(len(words(summary)) - n + 1, 0)
            values = [getattr(each[name], self.statistic) for each in scores]
            pooled.append(float(sizes @ values / max(sizes.sum(), 1)))
        return pooled


def study(
    title: str,
    corpus: str,
    summarize: Callable[[str], str],
    right: Method,
    mistakes: dict[str, dict[str, object]],
) -> dict[str, object]:
    """Each mistake is the right method with some of its settings changed."""
    split = load_split(corpus, "test")
    summaries = [summarize(row["source"]) for row in split.rows]
    references = [row["targets"] for row in split.rows]
    protocol = corpus_kind(corpus).protocol
    ours = measure_summaries(summaries, references, None, protocol)

    def scores(method: Method) -> dict[str, float]:
        means = 100 * np.mean(list(map(method.score, summaries, references)), axis=0)
        return {name: round(float(mean), 4) for name, mean in zip(METRICS, means)}

    for name, value in scores(right).items():
        if abs(value - ours[name].value) > 0.01:
            sys.exit(f"{title}: with no mistake, {name} is {value} and not {ours[name].value}.")
    return {
        "title": title,
        "signature": signature(protocol, TestSet.of(split), len(references[0])),
        "right": {
            name: {key: round(value, 4) for key, value in asdict(estimate(ours[name])).items()}
            for name in METRICS
        },
        "mistakes": {name: scores(replace(right, **change)) for name, change in mistakes.items()},
    }


def main() -> None:
    studies = [
        study(
            "DUC-2004, PREFIX",
            "duc2004",
            lambda source: re.sub(r"\d", "#", source),  # as published; the protocol cuts it
            Method("recall", cut=True),
            {
                "no 75-byte limit": {"cut": False},
                "best of four references": {"references": "best"},
                "first reference only": {"references": "first"},
                "F1 for recall": {"statistic": "fmeasure"},
                "no stemming": {"stemmer": None},
            },
        ),
        study(
            "Gigaword, first 12 words",
            "gigaword-35k",
            lambda source: " ".join(source.split()[:12]),
            Method(),
            {
                "recall for F1": {"statistic": "recall"},
                "no stemming": {"stemmer": None},
                "NLTK's stemmer": {"stemmer": "nltk"},
            },
        ),
        study(
            "CNN/Daily Mail, first 3 sentences",
            "cnndm-25k",
            first_sentences,
            Method(lcs="rougeLsum"),
            {
                "recall for F1": {"statistic": "recall"},
                "sentences not split": {"lcs": "rougeL"},
                "no stemming": {"stemmer": None},
            },
        ),
    ]
    record = {"studies": studies}
    MISTAKES_FILE.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {MISTAKES_FILE}")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
