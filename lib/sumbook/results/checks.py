"""The small language in which a claim states its comparisons.

    abs.test.rouge1 - bow.test.rouge1 > 2
    -1 < lvt.test.rouge1 - words.test.rouge1 < 1
    abs.duc2004.ROUGE > paper['TOPIARY'].duc2004.ROUGE

A term is SYSTEM.WHERE.METRIC. Terms and numbers combine with + - * / and brackets, into sides
that are joined by < or >. ROUGE stands for each of rouge1, rouge2 and rougeL in turn. The text is
parsed as Python, and never run.
"""

import ast
import operator
from collections.abc import Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Side:
    node: ast.expr

    @property
    def terms(self) -> list[Term]:
        """Each term once, in the order written."""
        return list(dict.fromkeys(_terms(self.node)))

    def evaluate(self, values: Mapping[Term, Any]) -> Any:
        """The side's value, given a number or an array for each term."""
        return _evaluate(self.node, values)


@dataclass(frozen=True)
class Check:
    text: str
    sides: tuple[Side, ...]  # as written
    rising: bool  # the sides are joined by <

    @property
    def terms(self) -> list[Term]:
        return [term for side in self.sides for term in side.terms]


def parse(text: str) -> list[Check]:
    """The checks that a line stands for. A malformed line raises ValueError."""
    if "ROUGE" in text:
        return [check for metric in ROUGE for check in parse(text.replace("ROUGE", metric))]
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r}: {error.msg}") from None
    signs = {type(sign) for sign in getattr(tree, "ops", [])}
    if not isinstance(tree, ast.Compare) or signs not in ({ast.Lt}, {ast.Gt}):
        raise ValueError(f"{text!r} must compare, with either < or >")
    check = Check(text, tuple(map(Side, [tree.left, *tree.comparators])), signs == {ast.Lt})

    places = [{term.where for term in side.terms if not term.published} for side in check.sides]
    if any(len(place) > 1 for place in places):
        raise ValueError(f"{text!r} does arithmetic across test sets")
    ours = [where for place in places for where in place]
    if not ours:
        raise ValueError(f"{text!r} uses none of our results")
    if len(set(ours)) < len(ours):
        raise ValueError(f"{text!r} must subtract results on the same rows, so as to pair them")
    if any(term.published and term.where not in ours for term in check.terms):
        raise ValueError(f"{text!r} sets our result against a figure from another test set")
    return [check]


def parse_side(text: str) -> Side:
    """Terms and numbers, with no comparison. A malformed text raises ValueError."""
    try:
        side = Side(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r}: {error.msg}") from None
    if len({term.where for term in side.terms}) != 1:
        raise ValueError(f"{text!r} must use results from one test set")
    return side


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
