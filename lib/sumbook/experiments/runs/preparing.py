"""Getting a summarizer's training split ready, in view of the person who is waiting."""

from sumbook.corpora.prepared import Prepared, prepare
from sumbook.experiments.runs.progress import progress_bar, terminal
from sumbook.papers.recipes import SummarizerRecipe

BAR = "{l_bar}{bar}| [{elapsed}<{remaining}]"


def training_split(corpus: str, recipe: SummarizerRecipe) -> Prepared:
    """No bar appears for a split that is small, or that is already in the cache."""
    with progress_bar(f"preparing {corpus}", 1000, "", bar_format=BAR, delay=1) as bar:

        def advance(share: float) -> None:
            bar.update(int(share * bar.total) - bar.n)

        def wait() -> None:
            print(f"Waiting for another process to prepare {corpus}.", file=terminal())

        return prepare(corpus, recipe, recipe.train_rows, on_progress=advance, on_wait=wait)
