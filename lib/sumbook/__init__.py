"""Five neural summarization papers, replicated. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING, Any

from sumbook.errors import UserError

if TYPE_CHECKING:
    from sumbook.api import Model, check, load_model, load_results, summarize, train
    from sumbook.experiments.runs.reader import explain
    from sumbook.scoring.summaries import score

__version__ = "0.2.0"
__all__ = [
    "Model",
    "UserError",
    "__version__",
    "check",
    "explain",
    "load_model",
    "load_results",
    "score",
    "summarize",
    "train",
]

# The module of each public name that is not in `api`.
_HOMES = {"explain": "experiments.runs.reader", "score": "scoring.summaries"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import sumbook` loads neither NumPy nor PyTorch."""
    if name not in __all__:
        raise AttributeError(f"module 'sumbook' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sumbook.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
