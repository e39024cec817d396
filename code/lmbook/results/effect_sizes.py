"""Effects in units of the data's own variation, with exact intervals."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from scipy import optimize, stats

from ..inference.grid import At
from ..inference.table import noted
from ..messages import require_level
from ..models.adapter import least_squares_of
from ..models.least_squares import LeastSquares
from ..models.model import Fit
from .intercept import intercept_carrier
from .means import Levels, Names
from .term_tests import anova


def effect_sizes(fit: Fit, *, type: Literal[1, 2, 3] = 2, level: float = 0.95) -> pd.DataFrame:
    """For each term of :func:`anova`: ``partial_eta_squared, partial_omega_squared, lower, upper``.

    Partial η² is the term's sum of squares as a share of itself and the residual's together. It
    runs high in small samples, and partial ω² corrects that, down to no less than zero. The
    interval is for the true share, so η² may lie above it. It is two-sided, and comes from the
    noncentral F distribution.

    >>> from lmbook import effect_sizes, lm, load
    >>> effect_sizes(lm("weight ~ group", load("plant_growth"))).round(2)
           partial_eta_squared  partial_omega_squared  lower  upper
    term
    group                 0.26                    0.2   0.01   0.46
    """
    model = _with_one_variance(fit, "effect_sizes", level)
    if term := intercept_carrier(model.problem.require_source("effect_sizes")):
        raise ValueError(
            f"With no intercept, {term.name()} would get the credit for the overall mean. Take the "
            "0 or -1 out of the formula: the fitted values stay the same."
        )
    tests, residual = anova(fit, type=type).iloc[:-1], model.df_residual
    rows = []
    for df, f in zip(tests["df"], tests["statistic"], strict=True):

        def below(noncentrality: float, df: int = df, f: float = f) -> float:
            return stats.ncf.cdf(f, df, residual, noncentrality)

        ends = _noncentralities(below, level, 0, (np.sqrt(df * f) + 10) ** 2 * 25)
        excess = max(df * (f - 1), 0)
        shares = df * f / (df * f + residual), excess / (excess + model.n)
        rows.append([*shares, *(ends / (ends + model.n))])
    columns = ["partial_eta_squared", "partial_omega_squared", "lower", "upper"]
    return pd.DataFrame(rows, tests.index, columns)


def cohens_d(
    fit: Fit,
    factor: Names,
    by: Names | None = None,
    *,
    control: object = None,
    at: At = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """The differences of :func:`pairwise` over the residual standard error, with their intervals.

    With two groups and no other predictor this is Cohen's d. Blocks or covariates shrink the
    residual standard error, and so make it larger. The intervals come from the noncentral t
    distribution, and are not adjusted for their number.

    >>> from lmbook import cohens_d, lm, load
    >>> cohens_d(lm("weight ~ group", load("plants")), "group").round(2)
               estimate  lower  upper
    contrast
    ctl - trt      0.53  -0.37   1.42
    """
    model = _with_one_variance(fit, "cohens_d", level)
    pairs = Levels(model, factor, by, at, "link").pairs(control)
    sigma, rows = np.sqrt(model.dispersion), []
    errors = model.covariance.std_error(pairs.combinations)
    for difference, error in zip(pairs.linear, errors, strict=True):
        size = abs(difference / error)

        def below(noncentrality: float, t: float = size) -> float:
            return stats.nct.cdf(t, model.df_residual, noncentrality)

        ends = np.copysign(1, difference) * _noncentralities(below, level, -10, 5 * size + 10)
        rows.append([difference / sigma, *np.sort(ends) * error / sigma])
    return noted(pd.DataFrame(rows, pairs.index, ["estimate", "lower", "upper"]), *pairs.notes)


def _with_one_variance(fit: Fit, task: str, level: float) -> LeastSquares:
    require_level(level)
    model = least_squares_of(fit, task, ordinary=True)
    if model.defect or model.problem.weights is not None:
        raise ValueError(model.defect or f"{task} needs one error variance, so no weights.")
    return model


def _noncentralities(
    below: Callable[[float], float], level: float, lowest: float, highest: float
) -> np.ndarray:
    """Those that leave the observed statistic just inside the middle of its distribution."""

    def solve(share: float) -> float:
        def gap(value: float) -> float:
            return np.nan_to_num(below(value), nan=value < 0) - share  # NaN is far out in a tail.

        return optimize.brentq(gap, lowest, highest) if gap(lowest) > 0 else lowest

    return np.array([solve((1 + level) / 2), solve((1 - level) / 2)])
