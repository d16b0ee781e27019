"""One colour for each model, on every page. A paper's file may give its main `colour`.

The colours were searched for: each has a contrast of at least 3:1 on the light page and on the dark
one, and those that share a figure stay apart under each kind of colour blindness. So few colours
meet both needs that the lesser variants of different papers share them. A figure names its models
too, and never leaves that to colour alone.
"""

from functools import cache

from sumbook.errors import choose
from sumbook.experiments.replication import all_replications

LESSER = ("#f36c03", "#0861d2", "#c26bd2", "#789e65", "#c63e59", "#7f5394", "#4e7200")
BASELINE = "#808080"


def colour(name: str, chapter: str | None = None) -> str:
    """The colour, as #rrggbb, of a chapter, a variant or a baseline.

    A chapter has that of its headline variant, and every baseline is grey. With `chapter`, a
    variant that the book lacks, a reader's own, has the chapter's colour.
    """
    if chapter and name not in _palette():
        name = chapter
    return _palette()[choose("model", name, _palette())]


@cache
def _palette() -> dict[str, str]:
    palette: dict[str, str] = {}
    for number, paper in enumerate(all_replications()):
        lesser = [variant for variant in paper.variants if variant != paper.headline]
        own = {variant: LESSER[i % len(LESSER)] for i, variant in enumerate(lesser)}
        main = paper.colour or LESSER[number % len(LESSER)]
        own |= dict.fromkeys([paper.chapter, paper.headline], main)
        own |= dict.fromkeys([*paper.baselines, *paper.pretrained], BASELINE)
        palette = own | palette  # a name that two papers share keeps the earlier one's colour
    return palette
