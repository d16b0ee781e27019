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

_HOMES = {
    "Model": "api",
    "check": "api",
    "explain": "experiments.runs.reader",
    "load_model": "api",
    "load_results": "api",
    "score": "scoring.summaries",
    "summarize": "api",
    "train": "api",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import sumbook` loads neither NumPy nor PyTorch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sumbook' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sumbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
