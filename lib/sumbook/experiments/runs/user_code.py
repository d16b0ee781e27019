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
from contextlib import contextmanager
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
        """The modules are read from below `root`, unless their files are `given`."""
        self.module, self.name, self.root = module, function, root
        self.files = _with_imports(module, root, given)
        self.on_disk = not given
        listing = "".join(f"{sha256(self.files[f])}  {f}\n" for f in sorted(self.files))
        self.hash = sha256(listing.encode())
        self.modules: dict[str, ModuleType] = {}

    @classmethod
    def of_module(cls, module: str, function: str) -> "UserCode":
        """Looked for among the installed packages, and then in the working folder."""
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        importlib.invalidate_caches()  # the file may be newer than this process
        spec = None if module == "__main__" else importlib.util.find_spec(module.partition(".")[0])
        places = spec and (spec.submodule_search_locations or [spec.origin or ""])
        for root in (Path(place).parent for place in places or [] if place):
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
        return importlib.util.spec_from_file_location(name, self.root / path, loader=self)

    def is_package(self, name: str) -> bool:
        return (self._path_of(name) or "").endswith("__init__.py")

    def exec_module(self, module: ModuleType) -> None:
        source = self.files[self._path_of(module.__name__) or ""]
        file = str(module.__file__) if self.on_disk else f"<{module.__name__} {self.hash:.6}>"
        if not self.on_disk:  # so that a traceback shows its lines
            linecache.cache[file] = len(source), None, source.decode().splitlines(True), file
        exec(compile(source, file, "exec"), vars(module))

    def _path_of(self, module: str) -> str | None:
        return next((path for path in self.files if _module_of(path) == module), None)


def _module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _file_of(module: str, root: Path) -> str | None:
    stem = module.replace(".", "/")
    return next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if (root / f).is_file()), None)


def _with_imports(module: str, root: Path, given: Mapping[str, bytes]) -> Files:
    """A module's source and, in turn, that of the modules below `root` which it imports. Sumbook
    and other installed packages are left out: a record names their versions."""
    installed = str(root) in (*site.getsitepackages(), site.getusersitepackages())
    files: Files = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if top == "sumbook" or (installed and top != module.partition(".")[0]):
            continue
        if name != module and top in sys.stdlib_module_names:
            continue
        path = f"{name}.py" if f"{name}.py" in given else _file_of(name, root)
        if not path or path in files:
            continue
        files[path] = given.get(path) or (root / path).read_bytes()
        for package in Path(path).parents[:-1]:  # one that has no __init__.py gets an empty one
            if (root / package / "__init__.py").is_file():
                waiting.append(".".join(package.parts))
            else:
                files[f"{package.as_posix()}/__init__.py"] = b""
        waiting += _imported_by(ast.parse(files[path], root / path), Path(path).parent.parts)
    return files


def _imported_by(tree: ast.Module, package: tuple[str, ...]) -> Iterator[str]:
    """Each name in an import statement that could be a module's."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            if base := ".".join([*above, *filter(None, [node.module])]):
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
