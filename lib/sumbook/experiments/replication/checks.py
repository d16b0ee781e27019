"""The small language in which a claim states its comparisons.

    abs.test.rouge1 - bow.test.rouge1 > 2
    -1 < lvt.test.rouge1 - words.test.rouge1 < 1
    abs.duc2004.ROUGE > paper['TOPIARY'].duc2004.ROUGE

A term is SYSTEM.WHERE.METRIC. Terms and numbers combine with + - * / and brackets, into sides
that are joined by < or >. ROUGE stands for each of rouge1, rouge2 and rougeL in turn. A comment
after a # is the title of the comparison's plot. The text is parsed as Python, and never run.
"""

import ast
import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
ROUGE = ("rouge1", "rouge2", "rougeL")


@dataclass(frozen=True)
class Term:
    system: str
    where: str  # "valid", "test", another test corpus, or "run" for a fact about the training
    metric: str
    published: bool = False  # `system` names a row of the paper's tables

    @property
    def other_corpus(self) -> str | None:
        """The corpus that is scored, unless it is the training corpus."""
        return None if self.where in ("valid", "test", "run") else self.where

    @property
    def split(self) -> str:
        return "test" if self.other_corpus else self.where


@dataclass(frozen=True)
class Expression:
    node: ast.expr

    @property
    def terms(self) -> list[Term]:
        """Each term once, in the order written."""
        return list(dict.fromkeys(_terms(self.node)))

    @property
    def is_ratio(self) -> bool:
        return isinstance(self.node, ast.BinOp) and isinstance(self.node.op, ast.Div)

    @property
    def null(self) -> float:
        """Its value where there is no effect."""
        return 1.0 if self.is_ratio else 0.0

    def evaluate(self, values: Mapping[Term, float]) -> float:
        return float(_evaluate(self.node, values))


@dataclass(frozen=True)
class Check:
    """It asks that low < effect < high."""

    text: str
    effect: Expression
    low: float = -math.inf
    high: float = math.inf

    @property
    def title(self) -> str:
        """What the effect is: in the words of the line's comment, or else as a formula."""
        return self.text.partition("#")[2].strip() or ast.unparse(self.effect.node)


def parse(text: str) -> list[Check]:
    """The checks that a line stands for. A malformed line raises ValueError."""
    if ".ROUGE" in text:
        return [check for name in ROUGE for check in parse(text.replace(".ROUGE", f".{name}"))]
    tree = _tree(text)
    signs = {type(sign) for sign in getattr(tree, "ops", [])}
    if not isinstance(tree, ast.Compare) or signs not in ({ast.Lt}, {ast.Gt}):
        raise ValueError(f"{text!r} must compare, with either < or >")
    sides = [Expression(side) for side in (tree.left, *tree.comparators)]
    rising = sides if signs == {ast.Lt} else sides[::-1]

    match [side if side.terms else side.evaluate({}) for side in rising]:
        case [float(low), Expression() as effect, float(high)]:
            checks = [Check(text, effect, low, high)]
        case _:
            checks = [_less(text, below, above) for below, above in pairwise(rising)]
    for check in checks:
        ours = {term.where for term in check.effect.terms if not term.published}
        if not ours:
            raise ValueError(f"{text!r} uses none of our results")
        if any(term.where not in ours for term in check.effect.terms):
            raise ValueError(f"{text!r} sets our result against a figure from another test set")
    return checks


def parse_expression(text: str) -> Expression:
    """Terms and numbers, with no comparison. A malformed text raises ValueError."""
    if not (expression := Expression(_tree(text))).terms:
        raise ValueError(f"{text!r} uses no result")
    return expression


def _tree(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r}: {error.msg}") from None


def _less(text: str, below: Expression, above: Expression) -> Check:
    if not below.terms:
        return Check(text, above, low=below.evaluate({}))
    if not above.terms:
        return Check(text, below, high=above.evaluate({}))
    return Check(text, Expression(ast.BinOp(above.node, ast.Sub(), below.node)), low=0.0)


def _terms(node: ast.expr) -> list[Term]:
    match node:
        case ast.Constant(int() | float()):
            return []
        case ast.UnaryOp(ast.USub(), operand):
            return _terms(operand)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return _terms(left) + _terms(right)
    return [_term(node)]


def _evaluate(node: ast.expr, values: Mapping[Term, Any]) -> Any:
    match node:
        case ast.Constant(number):
            return number
        case ast.UnaryOp(_, operand):
            return -_evaluate(operand, values)
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](_evaluate(left, values), _evaluate(right, values))
    return values[_term(node)]


def _term(node: ast.expr) -> Term:
    match _names(node):
        case ["paper", row, where, metric]:
            return Term(row, where, metric, published=True)
        case [system, where, metric]:
            return Term(system, where, metric)
    raise ValueError(f"{ast.unparse(node)!r} is not SYSTEM.WHERE.METRIC")


def _names(node: ast.expr) -> list[str]:
    """a.b['c-d'] gives a, b and c-d."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str() as name)):
            return [*_names(owner), name]
    raise ValueError(f"{ast.unparse(node)!r} cannot be part of a check")
