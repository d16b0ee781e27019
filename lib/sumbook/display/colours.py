"""One colour for each model, on every page.

The colours were searched for: each has a contrast of at least 3:1 on the light page and on the dark
one, and those that share a figure stay apart under each kind of colour blindness. So few colours
meet both needs that the lesser variants of different papers share them. A figure names its models
too, and never leaves that to colour alone.
"""

from functools import cache

from sumbook.errors import choose
from sumbook.papers import chapters, get_paper

MAIN = {
    "rush2015": "#0c99f7",
    "chopra2016": "#c02d0b",
    "nallapati2016": "#027552",
    "lopyrev2015": "#7d4bbe",
    "denil2014": "#9e970c",
}
OTHER_PAPER = "#e863b8"
LESSER = ("#f36c03", "#0861d2", "#c26bd2", "#789e65", "#c63e59", "#7f5394", "#4e7200")
BASELINE = "#808080"


def colour(name: str) -> str:
    """The colour, as #rrggbb, of a chapter, a variant or a baseline.

    A chapter has that of its headline variant, and every baseline is grey.
    """
    return _palette()[choose("model", name, _palette())]


@cache
def _palette() -> dict[str, str]:
    palette: dict[str, str] = {}
    for chapter in sorted(chapters(), key=lambda name: name in MAIN):  # a shared name stays as is
        paper = get_paper(chapter)
        lesser = [variant for variant in paper.variants if variant != paper.headline]
        palette |= {variant: LESSER[i % len(LESSER)] for i, variant in enumerate(lesser)}
        palette |= dict.fromkeys([chapter, paper.headline], MAIN.get(chapter, OTHER_PAPER))
        palette |= dict.fromkeys(paper.baselines, BASELINE)
    return palette
