"""What a run trains: one of a paper's variants, or a reader's own.

An own variant is named MODULE:FUNCTION. The function stands in for the paper's `build`, and the
recipe is the headline variant's. VARIANT+MODULE:FUNCTION takes that variant's recipe instead.

Running code is for the user to ask. A name that is found in a saved model or a record is never
imported, and the source that a run keeps is never run, until the user has named it too.
"""

import inspect
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import nn

from sumbook.corpora.kinds import corpus_kind
from sumbook.errors import UserError, choose
from sumbook.experiments.records.record import Run
from sumbook.experiments.runs import notebook_code
from sumbook.experiments.runs.networks import Build
from sumbook.experiments.runs.user_code import UserCode
from sumbook.nn.convnet import ConvNet
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.paper import Paper
from sumbook.papers.recipes import Recipe
from sumbook.settings import Settings
from sumbook.text.vocabulary import Vocabulary

NAME = re.compile(r"(?:(?P<base>[\w-]+)\+)?(?P<module>\w+(?:\.\w+)*):(?P<function>\w+)")
FILE = re.compile(r"(?:(?P<base>[\w-]+)\+)?(?P<module>.+\.py):(?P<function>\w+)")
CELL = "cell"  # the module into which a notebook's code is gathered
KEPT = "code"  # the folder, inside a saved model's, that keeps the source
NETWORKS: dict[str, type[nn.Module]] = {"summaries": Summarizer, "labels": ConvNet}
_named: dict[tuple[str, str], UserCode] = {}  # what the user has named, by function and hash


@dataclass(frozen=True)
class Variant:
    paper: Paper
    base: str  # the paper's variant, whose recipe it has
    code: UserCode | None = None  # the reader's, in place of the paper's `build`

    @classmethod
    def named(cls, chapter: str, given: str | Build | None) -> "Variant":
        """From what the user gave, never from what a file holds."""
        paper = get_paper(chapter)
        if given is None or (isinstance(given, str) and ":" not in given):
            valid = [*paper.variants_and_baselines, *paper.pretrained]
            return cls(paper, choose("variant", given or paper.headline, valid))
        base, code = read_code(given)
        return cls(paper, choose("variant", base or paper.headline, paper.variants), code)

    @classmethod
    def of(cls, run: Run, folder: Path) -> "Variant":
        """The variant of the model that is saved in `folder`."""
        paper = get_paper(run.chapter)
        if not is_own(run.variant):
            return cls(paper, run.variant)
        if not (name := NAME.fullmatch(run.variant)):
            raise UserError(f"This model names a variant that cannot exist: {run.variant!r}.")
        module, function = name["module"].replace("__main__", CELL), name["function"]
        versions = {h: code for (f, h), code in _named.items() if f == f"{module}:{function}"}
        kept = folder / KEPT / f"{module.replace('.', '/')}.py"
        if not versions:
            asked = f"{kept}:{function}" if name["module"] == CELL else run.variant
            raise UserError(
                f"This model is built by the function {run.variant}, and Sumbook runs no code just "
                f"because a file names it. If you trust that code, add --variant {asked} (in "
                f"Python: load_model(..., variant={asked!r}))."
            )
        versions = {code.nearby: code for code in versions.values()} | versions
        if run.code and run.code not in versions:
            warnings.warn(
                f"{module}:{function} has changed since this model was trained. For the code that "
                f"it was trained with, name the variant {kept}:{function}.",
                stacklevel=2,
            )
        code = versions.get(run.code or "") or list(versions.values())[-1]
        return cls(paper, name["base"] or paper.headline, code)

    @property
    def name(self) -> str:
        if not self.code:
            return self.base
        function = f"{self.code.module}:{self.code.name}"
        return function if self.base == self.paper.headline else f"{self.base}+{function}"

    @property
    def is_baseline(self) -> bool:
        return self.base in self.paper.baselines

    @property
    def is_pretrained(self) -> bool:
        return self.base in self.paper.pretrained

    @cached_property
    def recipe_class(self) -> type[Recipe]:
        """The paper's, unless the reader's function is annotated with a class of their own, which
        adds its settings."""
        usual = self.paper.recipe
        if not self.code:
            return usual
        function = self.code.function()
        first = next(iter(inspect.signature(function).parameters.values()), None)
        own = first and first.annotation
        if isinstance(own, str):  # from __future__ import annotations
            own = getattr(inspect.unwrap(function), "__globals__", {}).get(own)
        if not (isinstance(own, type) and issubclass(own, Settings)):
            return usual
        if own.__module__.startswith("sumbook."):
            return usual
        return own if issubclass(own, usual) else type(own.__name__, (own, usual), {})

    def recipe(
        self, scale: str, corpus: str, overrides: Mapping[str, object] | None = None
    ) -> Recipe:
        kind = corpus_kind(corpus)
        return self.paper.recipe_for(self.base, scale, kind, overrides, self.recipe_class)

    def build(self, recipe: Any, vocabulary: Vocabulary) -> nn.Module:
        if not self.code:
            return self.paper.build(recipe, vocabulary)
        function, wanted = self.code.function(), NETWORKS[self.paper.task]
        with self.code.importable():
            network = function(recipe, vocabulary)
        if not isinstance(network, wanted):
            raise UserError(
                f"{self.name} returned {type(network).__name__}, but this chapter needs a "
                f"{wanted.__module__}.{wanted.__name__}, or a subclass of it."
            )
        return network

    @contextmanager
    def for_another_process(self) -> Iterator[str]:
        """The name by which a new process finds the same code."""
        if not self.code or not self.code.files:
            yield self.name
            return
        with tempfile.TemporaryDirectory() as folder:
            file = self.code.save(Path(folder))
            if self.code.on_disk and all((at / f).is_file() for f, at in self.code.roots.items()):
                file = self.code.root / file.relative_to(folder)  # data may lie beside it
            yield f"{self.base}+{file}:{self.code.name}"


def is_own(variant: str) -> bool:
    return ":" in variant


def read_code(given: str | Build) -> tuple[str | None, UserCode]:
    """Read and run the code that the user names. Returns any variant before its +, and the code.
    From then on, this process may load the models that it builds."""
    base = None
    if isinstance(given, str) and given.startswith("__main__:"):
        given = getattr(sys.modules["__main__"], given.removeprefix("__main__:"), given)
    if isinstance(given, str):
        name = FILE.fullmatch(given) or NAME.fullmatch(given)
        if not name:
            raise UserError(
                f"Bad variant {given!r}: write MODULE:FUNCTION or FILE.py:FUNCTION. The function "
                "`build` in ./mine.py is mine:build."
            )
        base, module = name["base"], name["module"]
        if Path(whole := given.rpartition(":")[0]).is_file() and name.re is FILE:
            base, module = None, whole  # the + is part of a folder's name
        if name.re is FILE:
            code = UserCode.of_file(Path(module).expanduser(), name["function"])
        else:
            code = UserCode.of_module(module, name["function"])
    elif not inspect.isfunction(inspect.unwrap(given)):
        raise UserError(f"A variant is a name or a function, not a {type(given).__name__}.")
    elif notebook_code.is_from_a_cell(given):
        source = notebook_code.gather(given).encode()
        code = UserCode(CELL, given.__name__, Path.cwd(), {f"{CELL}.py": source})
    elif given.__qualname__.isidentifier():
        code = UserCode.of_module(given.__module__, given.__qualname__)
    else:
        raise UserError(f"Define {given.__qualname__} with def, outside any function or class.")

    named = f"{code.module}:{code.name}"
    code = _named.pop((named, code.hash), code)  # unchanged code is run only once
    code.function()
    if (fuller := code.again()).hash != code.hash:
        code = fuller
    _named[named, code.hash] = code
    return base, code


def allow(given: str | Build | None) -> None:
    """Let this process load the models that the user's function builds."""
    if given is not None and (not isinstance(given, str) or is_own(given)):
        read_code(given)
