"""The one rule for twins: a twin stands in for plain code only while that code is what the tests
held it equal to. So an edit, a patch, a hook or a subclass always takes effect.

`agreed.json` has a fingerprint of each file that some twin goes round. After changing such a file
and its twin alike, write it again with `python benchmarks/agree.py`.
"""

import ast
import hashlib
import inspect
import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from torch import nn

from sumbook.errors import choose

SWITCH = "SUMBOOK_PLAIN"
AGREED_FILE = Path(__file__).with_name("agreed.json")
AGREED: dict[str, str] = json.loads(AGREED_FILE.read_text("utf-8"))  # by the module's name
LAYERS = {nn.Linear, nn.Identity, nn.Dropout, nn.ModuleList}  # PyTorch's, as our parts use them
LAYERS |= {nn.GRU, nn.GRUCell, nn.LSTM, nn.LSTMCell}
LIBRARIES = {"sumbook", "torch", *sys.stdlib_module_names}


def plain_only() -> bool:
    return choose(SWITCH, os.environ.get(SWITCH) or "0", ("0", "1")) == "1"


def objection(part: Any, *skipped: Any) -> str | None:
    """Why no twin may stand in for `part`, a module or a class, if there is a reason. `skipped`
    are the other modules and classes whose work the twin does without calling them."""
    if plain_only():
        return f"{SWITCH} is set"
    files: dict[str, None] = {}
    for each in (part, *skipped):
        kind = each if inspect.isclass(each) else type(each)
        if isinstance(each, nn.Module):
            if names := [name for name in vars(each) if callable(getattr(kind, name, None))]:
                return f"{kind.__name__}.{names[0]} has been replaced"
            if each is not part and _has_hooks(each):
                return f"its {kind.__name__} has a hook"
        is_twin = kind.__module__.startswith(f"{__package__}.")
        if not (is_twin or kind in LAYERS or kind.__module__ in AGREED):
            return f"{kind.__name__} is your own"
        files |= {base.__module__: None for base in kind.__mro__ if base.__module__ in AGREED}
    return next(filter(None, map(_change_in, files)), None)


def _has_hooks(part: nn.Module) -> bool:
    return any(hooks for name, hooks in vars(part).items() if name.endswith("_hooks"))


def _change_in(name: str) -> str | None:
    """In a module's file or, by another's code, in the module as it runs."""
    module = sys.modules[name]
    if fingerprint(Path(inspect.getfile(module)).read_text("utf-8")) != AGREED[name]:
        return f"{name.replace('.', '/')}.py has been edited"
    classes = [c for c in vars(module).values() if inspect.isclass(c) and c.__module__ == name]
    owners: list[Any] = [module, *classes]
    for owner in owners:
        for key, value in vars(owner).items():
            home = value.__globals__.get("__name__", "") if inspect.isfunction(value) else name
            if not key.startswith("_") and home.partition(".")[0] not in LIBRARIES:
                return f"{owner.__name__}.{key} has been replaced"
    return None


@cache
def fingerprint(source: str) -> str:
    """Of the code alone: comments, docstrings, layout and Python's version change nothing."""

    def code(node: Any) -> Any:
        if isinstance(node, list):
            return [code(each) for each in node if not _is_docstring(each)]
        if not isinstance(node, ast.AST):
            return ascii(node)
        fields = {key: code(part) for key, part in ast.iter_fields(node) if part not in (None, [])}
        return [type(node).__name__, fields]

    return hashlib.sha256(json.dumps(code(ast.parse(source)), sort_keys=True).encode()).hexdigest()


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
