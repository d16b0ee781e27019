"""A reader's own `build` function, held as source text.

What is trained is always that text, run afresh. So its hash says what was trained, whatever a live
kernel may have imported before, and other processes can run the same.
"""

import ast
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import site
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from sumbook.errors import UserError, did_you_mean
from sumbook.experiments.records.record import sha256
from sumbook.files import write_whole

Files = dict[str, bytes]  # source code, by its path below a folder that Python imports from


class UserCode(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """A function, with the source of its module and of the reader's modules that it imports."""

    def __init__(self, module: str, function: str, root: Path, given: Mapping[str, bytes] = {}):
        """`module` is read from below `root`, unless its file is `given`."""
        self.module, self.name, self.root = module, function, root
        self.files, self.roots = _with_imports(module, root, given)
        self.on_disk = not given
        self.hash = _hash(self.files)
        # Older records hashed only the files below `root`.
        self.nearby = _hash({f: text for f, text in self.files.items() if self.roots[f] == root})
        self.modules: dict[str, ModuleType] = {}

    @classmethod
    def of_module(cls, module: str, function: str) -> "UserCode":
        """Looked for among the installed packages, and then in the working folder."""
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        importlib.invalidate_caches()  # the file may be newer than this process
        for root in [] if module == "__main__" else _roots_of(module.partition(".")[0]):
            if _file_of(module, root):
                return cls(module, function, root)
        raise UserError(
            f"There is no module {module!r} in the working folder, on PYTHONPATH or installed."
        )

    @classmethod
    def of_file(cls, file: Path, function: str) -> "UserCode":
        if not file.is_file():
            raise UserError(f"There is no file {file}.")
        root, parts = file.absolute().parent, [file.stem]
        while (root / "__init__.py").is_file():
            root, parts = root.parent, [root.name, *parts]
        if not all(part.isidentifier() for part in parts):
            raise UserError(f"Python cannot import {file}. Name it with letters, digits and _.")
        return cls(".".join(parts).removesuffix(".__init__"), function, root)

    def again(self) -> "UserCode":
        """Once it has run, it may have added to `sys.path`, and so import more."""
        given = {} if self.on_disk else {f"{self.module}.py": self.files[f"{self.module}.py"]}
        return UserCode(self.module, self.name, self.root, given)

    def function(self) -> Any:
        with self.importable():
            found = importlib.import_module(self.module)
        if not callable(function := getattr(found, self.name, None)):
            hint = did_you_mean(self.name, (n for n, v in vars(found).items() if callable(v)))
            raise UserError(f"{found.__file__} has no function {self.name!r}.{hint}")
        return function

    def save(self, folder: Path) -> Path:
        """Write the files below `folder`. Returns the one that holds the function."""
        for path, source in self.files.items():
            write_whole((folder / path).parent, {Path(path).name: source})
        return folder / (self._path_of(self.module) or "")

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Within the block, `import` gives these modules, and not any others of their names."""
        names = [_module_of(path) for path in self.files]
        hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self.modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.modules.update(hidden)

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if not (path := self._path_of(name)):
            return None
        return importlib.util.spec_from_file_location(name, self.roots[path] / path, loader=self)

    def is_package(self, name: str) -> bool:
        return (self._path_of(name) or "").endswith("__init__.py")

    def exec_module(self, module: ModuleType) -> None:
        source = self.files[self._path_of(module.__name__) or ""]
        file = str(module.__file__)
        if not self.on_disk:  # so that a traceback shows its lines
            file = f"<{module.__name__} {self.hash:.6}>"
            linecache.cache[file] = len(source), None, source.decode().splitlines(True), file
        exec(compile(source, file, "exec"), vars(module))

    def _path_of(self, module: str) -> str | None:
        return next((path for path in self.files if _module_of(path) == module), None)


def _module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _file_of(module: str, root: Path) -> str | None:
    stem = module.replace(".", "/")
    return next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if (root / f).is_file()), None)


def _hash(files: Files) -> str:
    return sha256("".join(f"{sha256(files[f])}  {f}\n" for f in sorted(files)).encode())


def _with_imports(
    module: str, root: Path, given: Mapping[str, bytes]
) -> tuple[Files, dict[str, Path]]:
    """A module's source and, in turn, that of the reader's modules which it imports, each with the
    folder that it was found below."""
    files: Files = {}
    roots: dict[str, Path] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if top == "sumbook" or (name != module and top in sys.stdlib_module_names):
            continue
        places = [root] if top == module.partition(".")[0] else _own_roots(top, root)
        home = next((p for p in places if f"{name}.py" in given or _file_of(name, p)), None)
        if not home:
            continue
        path = f"{name}.py" if f"{name}.py" in given else _file_of(name, home)
        if not path or path in files:
            continue
        files[path], roots[path] = given.get(path) or (home / path).read_bytes(), home
        for package in Path(path).parents[:-1]:  # one that has no __init__.py gets an empty one
            if (home / (start := f"{package.as_posix()}/__init__.py")).is_file():
                waiting.append(".".join(package.parts))
            else:
                files[start], roots[start] = b"", home
        waiting += _imported_by(ast.parse(files[path], home / path), Path(path).parent.parts)
    return files, roots


def _own_roots(package: str, beside: Path) -> list[Path]:
    """The folders that may hold a package of the reader's: `beside`, and wherever Python finds it.
    One that is installed, or has compiled parts, is not theirs."""
    sites = {*site.getsitepackages(), site.getusersitepackages()}
    found = [] if str(beside) in sites else [beside]
    for root in _roots_of(package):
        installed = str(root) in sites or any(root.glob("*.dist-info"))
        compiled = (file for ending in ("*.so", "*.pyd") for file in (root / package).rglob(ending))
        if not installed and not any(compiled):
            found.append(root)
    return found


def _roots_of(package: str) -> list[Path]:
    """The folders from which Python would import it. Nothing is run."""
    with suppress(ValueError):  # a module that is loaded but came from no file, such as __main__
        if spec := importlib.util.find_spec(package):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return [Path(place).parent for place in places if place]
    return []


def _imported_by(tree: ast.Module, package: tuple[str, ...]) -> Iterator[str]:
    """Each name that could be a module's, in an import statement or in `import_module("...")`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            names = (str(each.value) for each in node.args[:1] if isinstance(each, ast.Constant))
            yield from (name for name in names if name[:1].isidentifier())
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            if base := ".".join([*above, *filter(None, [node.module])]):
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
