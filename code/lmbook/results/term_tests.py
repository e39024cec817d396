"""Tests of the terms in one model, and between models."""

from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Literal, Never

import numpy as np
import pandas as pd

from ..inference.estimates import warn_of_defects
from ..inference.table import noted
from ..messages import listed, require_choice
from ..models.adapter import model_of
from ..models.model import Fit, Model, warn
from .intercept import intercept_carrier


def anova(fit: Fit, *others: Never, type: Literal[1, 2, 3] = 2) -> pd.DataFrame:
    """A test of each term, in R's order: ``df, statistic, p_value``, and what suits the fit.

    Ordinary least squares gets F tests with ``sum_sq``, and a row for the residual. Other F tests
    show ``df_denominator``, and where that is absent the statistic is χ². Robust and clustered
    fits get car's F, with the denominator and p-value of clubSandwich's HTZ test. Binomial and
    Poisson fits get likelihood ratios, and other families F with Pearson's dispersion. ``lmer``
    gets lmerTest's F, and ``glmer`` car's Wald test.

    Args:
        fit: A fitted model. To test one model against another, use :func:`compare`.
        type: What each term is tested after. 1: the terms before it, as R's ``anova``. 2: all
            terms that do not contain it, as car's ``Anova``. 3: all other terms, with factors
            coded to sum to zero whatever coding the fit used. In type 3 a term that interacts
            with a numeric predictor is tested where that predictor is zero. For ``lmer``,
            as in lmerTest, that holds of type 2 as well, unless the predictor is inside
            ``center``, ``scale``, ``poly`` or a spline. So centre it.

    >>> from lmbook import anova, lm, load
    >>> anova(lm("weight ~ group", load("plants"))).round(3)
              df  sum_sq  statistic  p_value
    term
    group      1   0.688      1.419    0.249
    Residual  18   8.729        NaN      NaN
    """
    if others:
        raise ValueError(
            "anova tests the terms of one fit, as in anova(fit) or anova(fit, type=3). To test "
            "one model against another, use compare(small, large)."
        )
    require_choice("type", type, (1, 2, 3))
    model = model_of(fit)
    warn_of_defects(model)
    table = model.term_tests(type).rename_axis("term")
    untested = table.index[table["p_value"].isna()].drop("Residual", errors="ignore")
    if len(untested) and not model.defect:
        _warn_untested(untested)
    term = intercept_carrier(model.problem.require_source("anova"))
    against_zero = term and (
        f"With no intercept, the test of {term.name()} is of all its levels being zero, and not of "
        "their being equal."
    )
    return noted(table, where_tested(model, type), against_zero or "", model.caution)


def _warn_untested(names: Iterable[str]) -> None:
    warn(
        f"There is no test of {listed(names)}: there are too few clusters, or rows in some "
        "groups, for so many effects at once. Compare levels with pairwise or contrast."
    )


def where_tested(model: Model, type: int) -> str:
    plan = model.problem.require_source("anova").plan
    numbers = dict.fromkeys(
        factor.name()
        for term in plan.terms
        for factor in term.factors
        if len(term.factors) > 1 and model.tests_at_zero(plan.factor_infos[factor], type)
    )
    return " ".join(f"A term that interacts with {n} is tested where {n} is 0." for n in numbers)


def compare(*fits: Fit) -> pd.DataFrame:
    """One row per fit, smallest first, with its ``aic`` and a test's ``statistic`` and ``p_value``.

    Each test compares a fit with the one above it, if that one is nested in it; otherwise the row
    has an AIC and no test. The fits must be of one kind, and share their rows, response and
    weights. The tests are those of :func:`anova`, except that mixed models get likelihood ratios,
    after REML fits are repeated by maximum likelihood. As in R, the error variance or dispersion
    (and θ) comes from the largest model that contains both. A mixed model may also be compared
    with one that has no random terms; the test of a variance is cautious, since zero is its edge.

    >>> from lmbook import compare, lm, load
    >>> plants = load("plants")
    >>> compare(lm("weight ~ group", plants), lm("weight ~ 1", plants)).round(3)
                    df_residual    rss     aic  statistic  p_value
    model
    weight ~ 1               19  9.417  45.694        NaN      NaN
    weight ~ group           18  8.729  46.176      1.419    0.249
    """
    if len(fits) < 2:
        raise ValueError("compare needs two or more fits, as in compare(small, large).")
    models = [model_of(fit) for fit in fits]
    for first, second in combinations(models, 2):
        _require_comparable(first, second)
    models = sorted((model.for_comparison() for model in models), key=lambda m: m.parameters)
    for model in models:
        warn_of_defects(model)

    is_mixed = any(model.problem.random for model in models)
    rows = [Model.standing(model) if is_mixed else model.standing() for model in models]
    rows = [row | {"statistic": np.nan, "p_value": np.nan} for row in rows]
    for row, (smaller, larger) in zip(rows[1:], pairwise(models), strict=True):
        if larger.parameters > smaller.parameters and larger.contains(smaller):
            largest = next(model for model in reversed(models) if model.contains(larger))
            test = larger.test_against(smaller, largest)
            row.update(statistic=test.statistic, p_value=test.p_value)
            if np.isnan(test.p_value) and not any(model.defect for model in models):
                _warn_untested([_label(larger)])
    table = pd.DataFrame(rows, pd.Index(map(_label, models), name="model"))
    return noted(table, models[-1].caution)


def _label(model: Model) -> str:
    problem = model.problem
    if problem.source is not None:
        return problem.source.formula.text
    return f"{problem.response_name} ~ {' + '.join(problem.names)}"


def _require_comparable(first: Model, second: Model) -> None:
    both, one, other = f"{_label(first)!r} and {_label(second)!r}", first.problem, second.problem
    same_rows = first.n == second.n and (
        len(one.kept) != len(other.kept) or (one.kept == other.kept).all()
    )
    same_values = same_rows and np.allclose(first.response, second.response, rtol=1e-12, atol=0)
    if same_rows and not same_values and one.response_name != other.response_name:
        raise ValueError(
            f"{both} have different responses, so neither their sums of squares nor their AICs "
            "can be compared. Use one response; to choose its scale, see boxcox."
        )
    if not same_values:
        raise ValueError(
            f"{both} were fitted to different rows ({first.n} and {second.n} of them), or to "
            "different values of the response. Fit both to one table, after dropping incomplete "
            "rows with data.dropna(subset=[every column in either model])."
        )
    if not np.allclose(first.size, second.size, rtol=1e-12, atol=0):
        raise ValueError(f"{both} have different weights. Fit both with the same weights.")
    if not (first.compares_with(second) or second.compares_with(first)):
        raise ValueError(
            f"One fit is {first.kind} and another is {second.kind}, so no test here can compare "
            "them. Fit both in the same way, or look at their AICs with glance."
        )
    if not np.array_equal(one.clusters, other.clusters):  # type: ignore[arg-type]
        raise ValueError(f"{both} have different clusters. Fit both with the same ones.")
