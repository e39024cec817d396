"""Check the contrast matrices that users write for themselves."""

import patsy

from .columns import Columns
from .design import learn
from .factors import Factor, own_contrast
from .reading import Formula


def check_contrasts(formula: Formula, plan: patsy.DesignInfo, typed: Columns) -> None:
    """Refuse a hand-written contrast matrix that would force some of a factor's means together."""
    own = {f.name(): f for term in formula.all_terms for f in term.factors}
    for place, term in enumerate(plan.terms):
        for part in plan.term_codings[term]:
            for factor, coding in part.contrast_matrices.items():
                if "C(" not in (name := factor.name()) or "," not in name:
                    continue
                levels, columns = coding.matrix.shape
                if own_contrast(learn(own[name], formula, typed)(typed)) is None:
                    continue
                needed = levels - _has_margin(term, factor, plan.terms[:place], plan)
                if columns < needed:
                    raise ValueError(
                        f"{name} has {columns} of the {needed} columns that its {levels} levels "
                        "need here, so it would fit a smaller model than R's. Complete the "
                        "matrix, or fit the plain factor and test your comparison with contrast()."
                    )


def _has_margin(
    term: patsy.Term, factor: Factor, earlier: list[patsy.Term], plan: patsy.DesignInfo
) -> bool:
    """Whether an earlier term already spans ``term`` without ``factor``."""
    rest = set(term.factors) - {factor}
    return any(
        rest <= set(other.factors)
        and all(plan.factor_infos[f].type == "categorical" for f in set(other.factors) - rest)
        for other in earlier
    )
