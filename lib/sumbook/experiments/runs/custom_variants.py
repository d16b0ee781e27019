"""A researcher's own variant, named `module:function`.

The function stands in for a paper's `build`. Importing a module runs its code, so a name that is
found in a saved model or a record is never imported until the user has given it too.
"""

import importlib
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from torch import nn

from sumbook.errors import UserError, did_you_mean
from sumbook.nn.convnet import ConvNet
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper
from sumbook.text.vocabulary import Vocabulary

NAME = re.compile(r"\w+(\.\w+)*:\w+")
KINDS = {"summaries": Summarizer, "labels": ConvNet}
_allowed: set[str] = set()  # the names that the user has given, in this process


def is_own(variant: str) -> bool:
    return ":" in variant


def allow(variant: str | None) -> None:
    """Call this with what the user typed, and never with what a file holds."""
    if isinstance(variant, str) and is_own(variant):
        _function(variant)
        _allowed.add(variant)


def paper_for(chapter: str, variant: str) -> Paper:
    """The chapter's paper, with an own variant added. It has the headline variant's recipe."""
    paper = get_paper(chapter)
    if not is_own(variant):
        return paper
    if variant not in _allowed:
        if not NAME.fullmatch(variant):
            raise UserError(f"This model names a variant that cannot exist: {variant!r}.")
        raise UserError(
            f"This model is built by the function {variant}, and Sumbook imports no module just "
            f"because a file names it. If you trust that code, add --variant {variant} (in "
            f"Python: load_model(..., variant={variant!r}))."
        )
    exceptions = [
        each.model_copy(update={"variants": [variant]}) if paper.headline in each.variants else each
        for each in paper.exceptions
    ]
    changes = {
        "custom_build": partial(_build, variant, KINDS[paper.task]),
        "variants": {**paper.variants, variant: paper.variants[paper.headline]},
        "exceptions": exceptions,
    }
    return paper.model_copy(update=changes)


def in_a_path(variant: str) -> str:
    """Some file systems take no colon."""
    return variant.replace(":", ".")


def _build(variant: str, kind: type[nn.Module], recipe: Any, vocabulary: Vocabulary) -> nn.Module:
    network = _function(variant)(recipe, vocabulary)
    if not isinstance(network, kind):
        raise UserError(
            f"{variant} returned {type(network).__name__}, but this chapter needs a "
            f"{kind.__module__}.{kind.__name__}, or a subclass of it."
        )
    return network


def _function(variant: str) -> Callable[[Any, Vocabulary], nn.Module]:
    """Looked for among the installed packages, and then in the working folder."""
    module, _, name = variant.partition(":")
    if not NAME.fullmatch(variant) or module.endswith(".py"):
        raise UserError(
            f"Bad variant {variant!r}: write MODULE:FUNCTION, with no folder and no .py. The "
            "function `build` in ./mine.py is mine:build."
        )
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()  # the file may be newer than this process
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # the module is there, and one of its own imports failed
        raise UserError(
            f"There is no module {module!r} in the working folder, on PYTHONPATH or installed."
        ) from None
    if not callable(function := getattr(found, name, None)):
        hint = did_you_mean(name, (n for n, value in vars(found).items() if callable(value)))
        where = getattr(found, "__file__", None) or module
        raise UserError(f"{where} has no function {name!r}.{hint}")
    return function
