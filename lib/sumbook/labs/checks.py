"""The tools of a lab's checks, which say in words what is wrong with a student's function."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr
from typing import Any

TOLERANCE = 1e-4


class Mistake(AssertionError):
    """A wrong answer. Jupyter shows its message alone, since the traceback is only the check's."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not yet. {self}"]


def check(test: Callable[[], None]) -> None:
    """Run the function that it decorates, at once, so that its names stay out of the notebook."""
    try:
        with redirect_stderr(sys.stdout):  # or nbgrader would give a mere warning no marks
            test()
    except AssertionError as error:
        raise Mistake(error) from None
    print("This check passes.")


def run(
    function: Callable[..., Any],
    *arguments: Any,
    shapes: Mapping[str, tuple[int, ...]] | None = None,
    failing: str = "",
) -> Any:
    """Call a student's function. `shapes` has each tensor that it must return, by name, and
    `failing` says what it usually means if this call raises an error."""
    name, before = function.__name__, _plain(arguments)
    try:
        result = function(*arguments)
    except NotImplementedError:
        stub = f"`{name}`, or a function that it calls, is still a stub."
        raise Mistake(f"{stub} Write it, and run its cell again.") from None
    except Exception as error:
        raise RuntimeError(f"`{name}` raised {type(error).__name__}: {error}\n{failing}") from error
    assert result is not None, f"`{name}` returned nothing. Is its `return` missing?"
    assert _same(_plain(arguments), before), f"`{name}` changed its input. Work on a copy."
    if shapes:
        parts = result if isinstance(result, tuple | list) and len(shapes) > 1 else [result]
        assert len(parts) == len(shapes), f"`{name}` must return {' and '.join(shapes)}."
        for part, (label, shape) in zip(parts, shapes.items()):
            assert hasattr(part, "requires_grad"), f"{label} must be a PyTorch tensor."
            assert part.shape == shape, (
                f"The shape of {label} should be {list(shape)} here, but is {list(part.shape)}."
            )
    return result


def expect(what: str, got: Any, right: Any, *mistakes: tuple[Any, str], hint: str = "") -> None:
    """Each of `mistakes` is what a usual mistake would give, and its name. `hint` is for others.
    Lists, tuples, arrays and tensors count as the same if they hold the same numbers."""
    got, right = _plain(got), _plain(right)
    if not _same(got, right):
        why = next((name for wrong, name in mistakes if _same(got, _plain(wrong))), hint)
        raise Mistake(f"{why}\n{what}:\n  expected {_shown(right)}\n  got      {_shown(got)}")


def rows_stay_apart(function: Callable[..., Any], *batched: Any) -> None:
    """The last row of a batch must get what it would get alone."""
    whole, alone = function(*batched), function(*(part[-1:] for part in batched))
    for ours, its_own in [(whole, alone)] if hasattr(whole, "shape") else zip(whole, alone):
        assert _same(_plain(ours[-1:]), _plain(its_own)), (
            "A row gets another result in a batch than alone. Either the rows are mixed, or a "
            "batch of one loses an axis, as it does to a bare `squeeze()`."
        )


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _same(a: Any, b: Any) -> bool:
    """NaN equals NaN here, so that a check can name it."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, int | float) and isinstance(b, int | float):
        close = math.isclose(a, b, rel_tol=TOLERANCE / 10, abs_tol=TOLERANCE)
        return close or (math.isnan(a) and math.isnan(b))
    return a == b


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_shown, value[:12])) + ", ..." * (len(value) > 12) + "]"
    return f"{value:.5g}" if isinstance(value, float) else repr(value)
