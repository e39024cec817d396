"""What it means to test each term of a formula, for any kind of model."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import patsy
from scipy import linalg

from ..formula.decomposition import Decomposition
from ..formula.design import build_design
from ..formula.problem import Problem, Source


@dataclass
class Hypothesis:
    """Whether some columns add anything to others.

    With X = QR, columns are given in Q's coordinates, where the data shrink to p numbers. Each
    block is orthonormal, and at right angles to the others.
    """

    before: np.ndarray
    """What the term is tested after."""
    own: np.ndarray
    """What the term adds."""
    after: np.ndarray
    """The rest of the model."""

    @classmethod
    def of(cls, before: np.ndarray, own: np.ndarray) -> "Hypothesis":
        basis = linalg.qr(np.hstack([before, own]))[0]
        return cls(*np.hsplit(basis, np.cumsum([before.shape[1], own.shape[1]])))

    @classmethod
    def of_the_rest(cls, before: np.ndarray) -> "Hypothesis":
        basis = linalg.qr(before)[0]
        return cls(*np.hsplit(basis, [before.shape[1], len(basis)]))


def hypotheses(
    problem: Problem, qr: Decomposition, root_weights: np.ndarray, type: int
) -> dict[str, Hypothesis]:
    """One for each term, in R's order. ``qr`` is of the design times ``root_weights``."""
    source = problem.require_source("anova")
    terms = terms_in_order(source, type)
    columns = recoded_columns(problem, qr, root_weights) if type == 3 else qr.r

    def block(*wanted: patsy.Term) -> np.ndarray:
        return np.hstack(
            [columns[:, :0], *(columns[:, source.plan.term_slices[t]] for t in wanted)]
        )

    found = {}
    for position, term in enumerate(terms):
        if type == 1:
            before = terms[:position]
        elif type == 2:
            before = [other for other in terms if not set(term.factors) <= set(other.factors)]
        else:
            before = [other for other in terms if other != term]
        if term.factors:
            found[term.name()] = Hypothesis.of(block(*before), block(term))
    return found


def terms_in_order(source: Source, type: int) -> list[patsy.Term]:
    """The formula's terms in R's order, if tests of this ``type`` can be made of them."""
    # patsy moves factors ahead of numbers; R keeps the written order within each degree.
    planned = {frozenset(f.name() for f in term.factors): term for term in source.plan.terms}
    written = [planned[frozenset(f.name() for f in t.factors)] for t in source.formula.terms]
    terms = sorted(written, key=lambda term: len(term.factors))
    if type != 1:
        _require_shared_margins(terms, source.plan)
    return terms


def recoded_columns(problem: Problem, qr: Decomposition, root_weights: np.ndarray) -> np.ndarray:
    """X in Q's coordinates, with each factor's treatment contrasts centred to sum to zero."""
    source = problem.require_source("anova")
    design = build_design(
        _summing_to_zero(source), source.formula, source.typed, problem.rows.index
    )
    return qr.q.T @ (design * root_weights[:, None])


def _require_shared_margins(terms: list[patsy.Term], plan: patsy.DesignInfo) -> None:
    """Refuse where one term's columns stand in for a missing term that another needs too."""
    present = {frozenset(term.factors) for term in terms}
    for first, second in combinations(terms, 2):
        shared = frozenset(first.factors) & frozenset(second.factors)
        differing = set(first.factors) ^ set(second.factors)
        if shared not in present and all(
            plan.factor_infos[factor].type == "categorical" for factor in differing
        ):
            needed = ":".join(sorted(factor.name() for factor in shared)) or "the intercept"
            raise ValueError(
                f"Without {needed}, the tests of {first.name()} and {second.name()} would depend "
                f"on how the factors are coded. Add {needed} to the formula: the fitted values "
                "stay the same."
            )


def _summing_to_zero(source: Source) -> patsy.DesignInfo:
    def centred(contrast: patsy.ContrastMatrix) -> patsy.ContrastMatrix:
        matrix = contrast.matrix
        if matrix.shape[0] == matrix.shape[1]:
            return contrast
        treatment = np.eye(len(matrix))[:, 1 : 1 + matrix.shape[1]]
        return patsy.ContrastMatrix(treatment - 1 / len(matrix), contrast.column_suffixes)

    codings = source.plan.term_codings.copy()
    for term, parts in source.plan.term_codings.items():
        codings[term] = [
            patsy.SubtermInfo(
                part.factors,
                {factor: centred(matrix) for factor, matrix in part.contrast_matrices.items()},
                part.num_columns,
            )
            for part in parts
        ]
    return patsy.DesignInfo(source.plan.column_names, source.plan.factor_infos, codings)
