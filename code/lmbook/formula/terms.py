"""Expand the operators of a formula's right side into a list of terms."""

import math
from functools import lru_cache
from typing import Any

import patsy
from patsy.desc import Evaluator
from patsy.infix_parser import ParseNode
from patsy.parse_formula import parse_formula

from .syntax import restore

MAX_TERMS = 1_000
MAX_FACTORS = 10  # patsy looks at every subset of an interaction.

Terms = tuple[tuple[str, ...], ...]
"""Each term as the code of its factors. The intercept has none."""


class _Remembering(Evaluator):
    """Given the leaves first it never recurses far, however long the formula."""

    def __init__(self) -> None:
        super().__init__()
        self.known: dict[ParseNode, Any] = {}

    def eval(self, tree: ParseNode, require_evalexpr: bool = True) -> Any:
        if tree not in self.known:
            self.known[tree] = super().eval(tree, require_evalexpr)
        return self.known[tree]


def expand(text: str, shown: dict[str, str]) -> Terms:
    """The terms of ``text``, in which ``shown`` maps stand-in names to the user's own."""
    return _expand(text, tuple(shown.items()))


@lru_cache(maxsize=128)  # Simulations fit one formula many times, and this depends only on text.
def _expand(text: str, stand_ins: tuple[tuple[str, str], ...]) -> Terms:
    root, shown = parse_formula(text), dict(stand_ins)
    nodes = list(root.args)
    for node in nodes:
        nodes.extend(node.args)
    if len(root.args) > 1 or text.startswith("~") or any(node.type == "~" for node in nodes):
        raise ValueError("The formula has more than one tilde. Keep one.")
    _require_few(sum(node.type == "PYTHON_EXPR" for node in nodes))
    evaluator = _Remembering()
    for node in reversed(nodes):
        if len(node.args) == 2 and node.type != "+":
            left = set(evaluator.eval(node.args[0]).terms)
            right = set() if node.type == "**" else set(evaluator.eval(node.args[1]).terms)
            _require_few(_most_terms(node, left, right))
            _check_lost_arithmetic(node, left, right, text, shown)
        if node.args:
            _require_few(len(evaluator.eval(node).terms))
    terms = evaluator.eval(root, require_evalexpr=False).rhs_termlist
    if any(len(term.factors) > MAX_FACTORS for term in terms):
        raise ValueError(
            f"An interaction may join up to {MAX_FACTORS} predictors. Combine some into one column."
        )
    return tuple(tuple(factor.code for factor in term.factors) for term in terms)


def _most_terms(node: ParseNode, left: set[patsy.Term], right: set[patsy.Term]) -> int:
    possible = 2 ** len({factor for term in left | right for factor in term.factors}) - 1
    if node.type == "**":
        power = getattr(node.args[1].token, "extra", "")
        highest = min(int(power), len(left)) if str(power).isdigit() else 1
        return min(possible, sum(math.comb(len(left), k + 1) for k in range(highest)))
    return min(possible, len(left) * len(right)) if node.type in ("*", ":") else 0


def _require_few(count: int) -> None:
    if count > MAX_TERMS:
        raise ValueError(
            f"The formula has more than {MAX_TERMS:,} terms, which is the limit. Use fewer "
            "predictors, or only their interactions in pairs, as in (a + b + c)**2."
        )


def _check_lost_arithmetic(
    node: ParseNode, left: set[patsy.Term], right: set[patsy.Term], text: str, shown: dict[str, str]
) -> None:
    """Refuse ``x**2``, ``x*x`` and ``x - z``, which a formula reads as plain ``x``."""
    start = node.origin.start
    if node.type == "**":
        lost = len(left) == 1
    elif node.type == "-":
        lost = bool(right) and not right & left
        before = node.args[0]
        start = (before.args[-1] if before.type == "+" else before).origin.start
    else:
        lost = len(left) == 1 and left == right
    if lost:
        part = text[start : node.origin.end]
        part = restore(part if part.count("(") == part.count(")") else text, shown, quoted=True)
        raise ValueError(
            f"In a formula, {node.type} combines terms and does no arithmetic, so part of "
            f"{part} would be dropped. For arithmetic write I({part.replace(':', '*')})."
        )
