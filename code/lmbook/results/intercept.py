"""Models such as y ~ 0 + group, in which a factor's columns take the intercept's place."""

import numpy as np
import patsy
from scipy import linalg

from ..formula.source import Source
from ..models.model import Model
from ..models.terms import Hypothesis


def intercept_carrier(source: Source) -> patsy.Term | None:
    """The first term made only of factors, if it has a column for every level or cell."""
    for term in source.plan.terms:
        if all(source.plan.factor_infos[part].type == "categorical" for part in term.factors):
            return term if term.factors else None
    return None


def apart_from_the_mean(hypothesis: Hypothesis, model: Model) -> Hypothesis:
    """For a carrier, that its levels are equal, in place of their all being zero."""
    mean = hypothesis.own.T @ model.qr.q.T @ model.root_weights
    own = hypothesis.own @ linalg.qr(mean[:, None])[0]
    return Hypothesis(np.hstack([hypothesis.before, own[:, :1]]), own[:, 1:], hypothesis.after)
