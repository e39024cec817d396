"""Hand our solutions to statsmodels, so that readers get the results that they will meet elsewhere.

Its own ``fit`` judges rank on unscaled columns, and even with ``method="qr"`` inverts X'X for the
standard errors, so both fail when predictors differ widely in size.
"""

import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.base.data import PandasData
from statsmodels.base.wrapper import populate_wrapper
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.regression import linear_model
from statsmodels.regression.linear_model import (
    OLSResults,
    RegressionResults,
    RegressionResultsWrapper,
)

from ..formula.columns import complete_rows
from ..formula.decomposition import Decomposition
from ..formula.problem import Problem
from ..formula.tables import as_table
from .families import Binomial, Gamma, NegativeBinomial
from .model import Fit

if TYPE_CHECKING:
    from .generalized import Generalized
    from .least_squares import LeastSquares

LINKS = {
    "identity": families.links.Identity,
    "log": families.links.Log,
    "sqrt": families.links.Sqrt,
    "inverse": families.links.InversePower,
    "logit": families.links.Logit,
    "probit": families.links.Probit,
    "cloglog": families.links.CLogLog,
}


class PosedData(PandasData):
    """To unpickle its data, statsmodels would read the formula again without our functions."""

    problem: Problem

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__


class _LatePseudoinverse:
    """The pseudoinverse is as large as X, and only leverages and statsmodels' HC errors use it."""

    qr: Decomposition

    @cached_property
    def pinv_wexog(self) -> np.ndarray:
        return self.qr.r_inverse @ self.qr.q.T


# A summary prints the name of its model's class, so these keep statsmodels' names.
class OLS(_LatePseudoinverse, linear_model.OLS):
    pass


class WLS(_LatePseudoinverse, linear_model.WLS):
    pass


def _offset(results: Any, new: Any) -> np.ndarray:
    problem: Problem = results.model.data.problem
    if new is None:
        return problem.offset
    source, new = problem.require_source("predict"), as_table(new)
    complete = complete_rows(new, source.formula.offset_columns)
    offset = np.full(len(new), np.nan)
    offset[complete] = source.offset_at(new[complete])
    return offset


class OffsetResults(RegressionResults):
    """statsmodels has no offset for least squares, so it was given the response less the offset."""

    @property
    def fittedvalues(self) -> np.ndarray:
        return self.model.exog @ self.params + _offset(self, None)

    def predict(self, exog: Any = None, *args: Any, **options: Any) -> Any:
        return super().predict(exog, *args, **options) + _offset(self, exog)

    def get_prediction(self, *args: Any, **options: Any) -> Any:
        raise ValueError("get_prediction would leave out the offset. Use lmbook.predict.")


class OffsetGLMResults(GLMResults):
    """statsmodels would take the offset of every new row to be zero."""

    def predict(self, exog: Any = None, *args: Any, **options: Any) -> Any:
        return super().predict(exog, *args, **{"offset": _offset(self, exog)} | options)

    def get_prediction(self, exog: Any = None, *args: Any, **options: Any) -> Any:
        return super().get_prediction(exog, *args, **{"offset": _offset(self, exog)} | options)


class SandwichResults(OLSResults):
    """Each coefficient has its own degrees of freedom. Other tests take the smallest of them."""

    lmbook_model: "LeastSquares"

    @cached_property
    def _df(self) -> np.ndarray:
        return self.lmbook_model.covariance.df(np.eye(self.lmbook_model.p))

    @property
    def df_resid_inference(self) -> float:
        return float(np.fmin.reduce(self._df))

    @property
    def bse(self) -> np.ndarray:
        return self.lmbook_model.covariance.std_error(np.eye(self.lmbook_model.p))

    @property
    def pvalues(self) -> np.ndarray:
        return 2 * stats.t.sf(np.abs(self.tvalues), self._df)

    def conf_int(self, alpha: float = 0.05) -> np.ndarray:
        return self.params[:, None] + np.outer(stats.t.isf(alpha / 2, self._df) * self.bse, [-1, 1])

    @property
    def fvalue(self) -> float:
        return self.lmbook_model.overall_test().statistic

    @property
    def f_pvalue(self) -> float:
        return self.lmbook_model.overall_test().p_value

    def get_robustcov_results(self, *args: Any, **options: Any) -> Any:
        raise ValueError("This fit has robust errors already. Start from an ordinary one.")


class SandwichOffsetResults(SandwichResults, OffsetResults):
    pass


class SandwichWrapper(RegressionResultsWrapper):
    pass


populate_wrapper(SandwichWrapper, SandwichResults)


def least_squares_result(model: "LeastSquares") -> Fit:
    problem, qr = model.problem, model.qr
    response = problem.response - problem.offset
    if problem.weights is None:
        inner, ordinary = _posed(OLS, response, model), OLSResults
    else:
        inner, ordinary = _posed(WLS, response, model, weights=problem.weights), RegressionResults
    inner.rank, inner.qr = model.p, qr
    del inner.pinv_wexog  # statsmodels has set it to None.
    inner.normalized_cov_params = qr.r_inverse @ qr.r_inverse.T
    inner.wexog_singular_values = np.linalg.svdvals(qr.r)
    is_robust, has_offset = model.errors != "ordinary", problem.offset.any()
    if is_robust:
        kind = SandwichOffsetResults if has_offset else SandwichResults
    else:
        kind = OffsetResults if has_offset else ordinary
    with np.errstate(all="ignore"):  # A saturated model has no variance to divide by.
        results = kind(inner, model.estimate.copy(), inner.normalized_cov_params)
    results.lmbook_model = model
    if model.defect:  # Or its summary would test rounding errors.
        results._cache.update(scale=np.nan, mse_resid=np.nan)
    if not is_robust:
        return RegressionResultsWrapper(results)
    results.cov_type, results.cov_kwds = model.errors, {"description": model.describe()[1]}
    results.cov_params_default = model.covariance.root @ model.covariance.root.T
    return SandwichWrapper(results)


def generalized_result(model: "Generalized") -> Fit:
    problem, link = model.problem, LINKS[model.link.name]()
    response = model.response.copy()
    options: dict[str, Any] = {"offset": problem.offset} if problem.offset.any() else {}
    if isinstance(model.family, Binomial):
        family = families.Binomial(link)
        if (model.size != 1).any():
            successes = (response * model.size).round()
            response = np.column_stack([successes, model.size - successes])
    else:
        options["var_weights"] = problem.weights
        if isinstance(model.family, NegativeBinomial):
            family = families.NegativeBinomial(link, alpha=1 / model.family.theta)
        else:
            family = (families.Gamma if isinstance(model.family, Gamma) else families.Poisson)(link)
    with warnings.catch_warnings(action="ignore"):  # Of links that could leave the mean's range.
        inner = _posed(GLM, response, model, family=family, **options)
    inner.df_model, inner.df_resid = model.p - 1, model.df_residual
    inner.scale, inner.mu, inner.weights = model.dispersion, model.fitted, model.working_weights
    results = (OffsetGLMResults if problem.offset.any() else GLMResults)(
        inner,
        model.estimate.copy(),
        model.unit_root @ model.unit_root.T,
        model.dispersion,
        use_t=model.family.has_dispersion,
    )
    results.method, results.fit_history = "IRLS", {"iteration": model.solution.steps}
    results.converged, results.lmbook_model = model.solution.converged, model
    return GLMResultsWrapper(results)


def _posed(
    kind: Any, response: np.ndarray, model: "LeastSquares | Generalized", **options: Any
) -> Any:
    problem = model.problem
    source, labels = problem.source, problem.rows.index
    if response.ndim == 1:
        left = pd.Series(response, labels, name=problem.response_name, copy=False)
    else:
        left = pd.DataFrame(response, labels, ["successes", "failures"])
    design = pd.DataFrame(problem.design, labels, problem.names, copy=False)
    if source is not None:
        options |= {"formula": source.formula.text, "model_spec": source.plan}
    inner = kind(left, design, hasconst=model.has_constant, **options)
    if source is not None:
        inner.formula, inner.data.frame = source.formula.text, problem.rows
    inner.data.__class__, inner.data.problem = PosedData, problem
    return inner
