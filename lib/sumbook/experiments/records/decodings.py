"""Finding a model's run under given settings, however they came about."""

from sumbook.experiments.records.comparable import ComparableRuns
from sumbook.experiments.records.systems import System, select
from sumbook.papers.claims import Selector, Values


def decoded(at: ComparableRuns, model: Selector, settings: Values) -> System | None:
    """A record lists only the settings that differ from its model's own, so the rest are left out
    of the search for it."""
    if not (usual := select(at.systems, model, at.corpus)):
        return None
    changes = {name: v for name, v in settings.items() if usual.run.settings.get(name) != v}
    return select(at.systems, model.model_copy(update={"decoding": changes}), at.corpus)
