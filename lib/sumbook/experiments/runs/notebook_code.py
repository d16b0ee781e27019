"""Gathering a function from a notebook's cells, with all that it uses, into a module's source.

Each global name that the function uses is looked up in the live kernel. A module, or something
from one, becomes an import. A plain value is written out. A function or class from a cell brings
its own source, and is followed in turn.
"""

import ast
import inspect
import linecache
import symtable
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import UnionType
from typing import Any

from sumbook.errors import UserError

Import = ast.Import | ast.ImportFrom


def is_from_a_cell(thing: Any) -> bool:
    """Or from the script that is running, which cannot be imported either."""
    thing = thing if inspect.isclass(thing) else inspect.unwrap(thing)
    return (inspect.isclass(thing) or inspect.isfunction(thing)) and thing.__module__ == "__main__"


def is_a_copy(function: Callable[..., Any], original: Callable[..., Any]) -> bool:
    """Whether it has the same syntax tree, and each global that it uses is the original's."""
    if not is_from_a_cell(function):
        return function is original
    mine, theirs = (inspect.unwrap(each).__globals__ for each in (function, original))
    source = _source_of(function, mine)
    if ast.dump(ast.parse(source)) != ast.dump(ast.parse(inspect.getsource(original))):
        return False
    pairs = [(mine.get(name), theirs.get(name)) for name, _ in _globals_in(source)]
    return all(a is b or (_is_plain(a) and a == b) for a, b in pairs)


def require_unpatched_library() -> None:
    """A cell that changes the library in place would train a model that no record describes."""
    parts = ("sumbook.nn.", "sumbook.papers.")
    modules = [module for name, module in sys.modules.copy().items() if name.startswith(parts)]
    classes = [c for module in modules for c in vars(module).values() if inspect.isclass(c)]
    owners: list[Any] = [*modules, *(c for c in classes if c.__module__.startswith(parts))]
    for owner in owners:
        for name, value in vars(owner).items():
            if is_from_a_cell(value):
                raise UserError(
                    f"A cell has replaced {owner.__name__}.{name} in the library, and a run cannot "
                    "keep that. Restart the kernel, and write a subclass for `build` to use."
                )


def gather(function: Callable[..., Any]) -> str:
    """The source of a module that defines `function`, and needs no cell."""
    namespace = inspect.unwrap(function).__globals__
    namespace = namespace | {function.__name__: function}
    statements: set[str] = set()  # imports and values
    definitions: dict[str, str] = {}
    waiting, imports = [function.__name__], list(_nodes(_cells(namespace), Import))

    def add(name: str) -> None:
        if name in definitions or name not in namespace:  # a builtin, for one
            return
        value = namespace[name]
        if not is_from_a_cell(value):
            statements.add(_statement(name, value, imports))
        elif name != value.__name__ and namespace.get(value.__name__) is value:
            add(value.__name__)
            definitions[name] = f"{name} = {value.__name__}"
        else:
            source = _source_of(value, namespace)
            if name != value.__name__:
                raise UserError(f"{name} is an older {value.__name__}. Run its cell again.")
            for used, when_called in _globals_in(source):
                if when_called:
                    waiting.append(used)
                elif used == name:  # as in `class DotScore(DotScore)`
                    statements.add(_statement(name, _hidden_by(value), imports))
                else:  # a base class, say, which must stand above it
                    add(used)
            definitions[name] = source

    while waiting:
        add(waiting.pop(0))
    modules = {a.name for node in imports if isinstance(node, ast.Import) for a in node.names}
    for module in modules:  # `import a` alone may not bring `a.b`
        if "." in module and any(f"{module}." in text for text in definitions.values()):
            statements.add(f"import {module}")
    imports_first = sorted(statements, key=lambda line: (" = " in line, line))
    return "\n\n\n".join(["\n".join(imports_first), *definitions.values()]).lstrip() + "\n"


def _hidden_by(thing: Any) -> type:
    """The imported class whose name its subclass has taken."""
    for base in getattr(thing, "__mro__", []):
        if base.__name__ == thing.__name__ and not is_from_a_cell(base):
            return base
    raise UserError(f"{thing.__name__} uses an older one of its name. Give it a name of its own.")


def _statement(name: str, value: object, imports: list[Import]) -> str:
    """The line that gives `name` this value in a new process."""
    if inspect.ismodule(value):
        module = value.__name__
        return f"import {module}" if module == name else f"import {module} as {name}"
    if _is_plain(value):
        return f"{name} = {value!r}"
    own = getattr(value, "__module__", ""), getattr(value, "__name__", name)
    written = [
        (node.module, name if alias.name == "*" else alias.name)
        for node in imports
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if (alias.asname or alias.name) in (name, "*")
    ]
    for home, known_as in (own, *written):
        if home != "__main__" and getattr(sys.modules.get(home or ""), known_as, None) is value:
            imported = name if known_as == name else f"{known_as} as {name}"
            return f"from {home} import {imported}"
    raise UserError(
        f"Your model's code uses the global {name}, a {type(value).__name__}, which a run cannot "
        "keep as source. Make it inside the function or class that uses it."
    )


def _is_plain(value: object) -> bool:
    """Numbers, text, and lists, tuples and dicts of them."""
    try:
        written = ast.literal_eval(repr(value))
    except (ValueError, SyntaxError, TypeError):
        return False
    return type(written) is type(value) and bool(written == value)


def _globals_in(source: str) -> list[tuple[str, bool]]:
    """Each global name that the source uses, and whether it does so only inside a function."""

    def walk(scope: symtable.SymbolTable, inside: bool) -> Iterator[tuple[str, bool]]:
        used = (s for s in scope.get_symbols() if s.is_global() and s.is_referenced())
        yield from ((symbol.get_name(), inside) for symbol in used)
        for child in scope.get_children():
            yield from walk(child, inside or child.get_type() == "function")

    return sorted(set(walk(symtable.symtable(source, "<cell>", "exec"), False)))


def _source_of(thing: Any, namespace: dict[str, Any]) -> str:
    """A function's or a class's definition, from the cell that made it."""
    name = thing.__name__
    if name != thing.__qualname__ or not name.isidentifier():
        raise UserError(
            f"A run cannot keep the source of {thing.__qualname__}. Define it with def or class, "
            "outside any function."
        )
    methods = _methods_of(thing) if inspect.isclass(thing) else {}
    for function in methods.values() if inspect.isclass(thing) else [inspect.unwrap(thing)]:
        file, line = function.__code__.co_filename, function.__code__.co_firstlineno
        for first, last, source in _definitions("".join(linecache.getlines(file)), name):
            if first <= line <= last:
                if later := [method for method in methods if method not in source]:
                    raise UserError(
                        f"{name}.{later[0]} was set outside its class. Move it into the class."
                    )
                return source
    if inspect.isclass(thing):  # without a method, it does not say which cell made it
        for cell in reversed(_cells(namespace)):
            if found := _definitions(cell, name):
                return found[-1][2]
    raise UserError(f"The source of {name} cannot be found. Define it in a notebook or in a file.")


def _methods_of(kind: type) -> dict[str, Any]:
    """Those that were written in a cell, and not made up by `dataclass` or its like."""
    found = {key: inspect.unwrap(each) for key, each in vars(kind).items() if is_from_a_cell(each)}
    functions = {key: each for key, each in found.items() if inspect.isfunction(each)}
    return {key: f for key, f in functions.items() if linecache.getlines(f.__code__.co_filename)}


def _definitions(text: str, name: str) -> list[tuple[int, int, str]]:
    """The first line, last line and source of each definition of `name` in a cell."""
    found = []
    for node in _nodes([text], ast.FunctionDef | ast.ClassDef):
        if node.name == name:
            first = min(part.lineno for part in (node, *node.decorator_list))
            lines = text.split("\n")[first - 1 : node.end_lineno]
            found.append((first, node.end_lineno, textwrap.dedent("\n".join(lines))))
    return found


def _cells(namespace: dict[str, Any]) -> list[str]:
    """The script's text, or the cells that have run, from IPython's history."""
    return ["".join(linecache.getlines(namespace.get("__file__", ""))), *namespace.get("In", [])]


def _nodes(cells: list[str], kind: type | UnionType) -> Iterator[Any]:
    for cell in cells:
        with suppress(SyntaxError):  # the history keeps cells that failed
            yield from (node for node in ast.walk(ast.parse(cell)) if isinstance(node, kind))
