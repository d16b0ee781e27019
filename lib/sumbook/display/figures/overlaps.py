"""The scoring guide's worked examples: which words match, under each way of running ROUGE."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

from sumbook.display.figures.scoring import METRICS
from sumbook.display.interactive import Interactive
from sumbook.scoring.protocols import PROTOCOLS
from sumbook.scoring.rouge import rouge_l, rouge_n
from sumbook.scoring.words import stems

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
