"""The combinations of coefficients by which lmerTest tests each term.

The denominator degrees of freedom of an F test depend on the rows chosen for its hypothesis, and
not only on their span, so these follow lmerTest row for row. It also follows SAS in one rule: a
term is contained in another only if both have the same numeric predictors. So in ``y ~ x * g``
types 2 and 3 both test g where x is zero. R holds ``scale(x)``, ``poly`` and splines as matrices,
to which lmerTest does not apply that rule.

We part from lmerTest in ``y ~ a / b``. It does not see that a:b contains a, and so tests a at the
first level of b. We test a over all of b's levels, as it does in ``y ~ a * b``.
"""

import numpy as np
import patsy

from ...formula.decomposition import Decomposition
from ...formula.problem import Problem
from ..terms import recoded_columns, terms_in_order


def is_plain_number(info: patsy.FactorInfo) -> bool:
    """Whether R would hold a factor as a numeric vector."""
    return info.num_columns == 1 and not info.state.get("transforms")


def term_contrasts(problem: Problem, qr: Decomposition, type: int) -> dict[str, np.ndarray]:
    source = problem.require_source("anova")
    plan, terms = source.plan, terms_in_order(source, type)
    tested = [term for term in terms if term.factors]

    def in_sequence(term: patsy.Term, order: list[patsy.Term]) -> np.ndarray:
        """The term's rows of R, scaled to a unit diagonal, when X's terms come in ``order``."""
        columns = np.r_[tuple(plan.term_slices[each] for each in order)]
        triangle = Decomposition.of(qr.r[:, columns]).r
        place = np.argsort(columns)
        return (triangle / triangle.diagonal()[:, None])[place[plan.term_slices[term]]][:, place]

    def numbers(term: patsy.Term) -> set[patsy.EvalFactor]:
        return {factor for factor in term.factors if is_plain_number(plan.factor_infos[factor])}

    def after_all_but_containing(term: patsy.Term) -> np.ndarray:
        containing = [
            other
            for other in terms
            if set(term.factors) < set(other.factors) and numbers(term) == numbers(other)
        ]
        if not containing:
            return np.eye(len(qr.r))[plan.term_slices[term]]
        others = [other for other in terms if other != term and other not in containing]
        return in_sequence(term, [*others, term, *containing])

    if type == 1 or len(tested) == 1:
        return {term.name(): in_sequence(term, terms) for term in tested}
    if type == 2:
        return {term.name(): after_all_but_containing(term) for term in tested}
    recoded = np.linalg.solve(recoded_columns(problem, qr, np.ones(len(qr.q))), qr.r)
    return {term.name(): recoded[plan.term_slices[term]] for term in tested}
