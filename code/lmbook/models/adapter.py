"""Make a model from any fit: ours, or one by statsmodels that is what it seems to be."""

from collections import ChainMap
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import patsy
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from ..formula.columns import as_weights, copy_of_rows, typed_columns
from ..formula.design import build_binomial_response, build_design, build_response
from ..formula.problem import Problem, Source, usable_rows
from ..formula.reading import read_formula
from ..formula.tables import as_table
from . import statsmodels_results
from .covariance import GivenCovariance
from .families import FAMILIES
from .generalized import Generalized
from .least_squares import LEVERAGE_POWERS, LeastSquares
from .model import Fit, Model
from .statsmodels_results import LINKS, PosedData

_TAKEN = (OLS, WLS, GLM, statsmodels_results.OLS, statsmodels_results.WLS)
_FAMILIES = {families.Binomial: "binomial", families.Poisson: "poisson", families.Gamma: "gamma"}
# Kept here and not on the fit, which is the reader's.
_adopted: WeakKeyDictionary[Any, Model] = WeakKeyDictionary()
_careful: WeakKeyDictionary[Any, Model] = WeakKeyDictionary()


def model_of(fit: Fit) -> Model:
    """The checked model behind ``fit``. HC errors get small-sample degrees of freedom."""
    model = as_summarised(fit)
    results = getattr(fit, "_results", fit)
    is_hc = isinstance(model, LeastSquares) and model.errors in LEVERAGE_POWERS
    if not is_hc or hasattr(results, "lmbook_model"):
        return model
    if results not in _careful:
        _careful[results] = model.with_sandwich(model.errors)  # type: ignore[attr-defined]
    return _careful[results]


def as_summarised(fit: Fit) -> Model:
    """The same, with the degrees of freedom of the fit's own summary."""
    results: Any = getattr(fit, "_results", fit)
    if hasattr(results, "lmbook_model"):
        return results.lmbook_model
    inner: Any = getattr(fit, "model", None)
    if type(fit) in _TAKEN:
        raise ValueError("This model has not been fitted yet. Add .fit(), or use lm or glm.")
    if type(inner) not in _TAKEN or not hasattr(fit, "cov_type"):
        raise ValueError(
            "This function takes a fit from lm, glm, lmer or glmer, or from smf.ols, smf.wls or "
            f"smf.glm, not {type(results).__name__}. For other models use their own methods, such "
            "as .summary()."
        )
    if results not in _adopted:
        _adopted[results] = (_generalized if type(inner) is GLM else _least_squares)(fit)
    return _adopted[results]


def least_squares_of(fit: Fit, task: str, *, ordinary: bool = False) -> LeastSquares:
    model = as_summarised(fit)
    if not isinstance(model, LeastSquares) or (ordinary and model.errors != "ordinary"):
        needed = "with ordinary standard errors" if ordinary else "from lm"
        raise ValueError(f"{task} takes a least-squares fit {needed}, not {model.kind}.")
    return model


def _least_squares(fit: Fit) -> LeastSquares:
    model = LeastSquares(_problem(fit.model, "lm(formula, data)"))
    gap = np.linalg.norm(model.qr.r @ (np.asarray(fit.params) - model.estimate))
    size = np.linalg.norm(model.response * model.root_weights)
    if not gap <= 1e-6 * np.sqrt(model.rss) + 1e-11 * size or fit.df_resid != model.df_residual:
        raise ValueError(
            "These are not the least-squares coefficients. statsmodels loses accuracy when "
            "predictors are very large or very small. Fit it again with lm(formula, data)."
        )
    df = getattr(fit, "df_resid_inference", model.df_residual) if fit.use_t else np.inf
    if model.defect:
        return model
    if fit.cov_type == "nonrobust":
        return model.with_covariance("ordinary", replace(model.covariance, df_residual=df))
    # statsmodels takes "hc3" too, and keeps the spelling.
    errors = fit.cov_type.upper() if fit.cov_type.upper() in LEVERAGE_POWERS else fit.cov_type
    if LEVERAGE_POWERS.get(errors):
        model.require_residuals(errors)
    covariance = GivenCovariance(np.asarray(fit.cov_params()), df, model.covariance)
    return model.with_covariance(errors, covariance)


def _generalized(fit: Fit) -> Generalized:
    inner, again = fit.model, "glm(formula, data, family)"
    name = _FAMILIES.get(type(inner.family))
    link = next((k for k, kind in LINKS.items() if type(inner.family.link) is kind), None)
    if name is None or link is None or fit.cov_type != "nonrobust":
        raise ValueError(
            "Of statsmodels' own GLMs, only binomial, Poisson and gamma fits with the usual links "
            f"and covariance are taken. Fit it again with lm or {again}, which estimates a "
            "negative binomial's θ."
        )
    if (inner.freq_weights != 1).any():
        raise ValueError(
            f"freq_weights are not taken. Repeat the rows, or use cbind, and fit with {again}."
        )
    family = FAMILIES[name if name == "gamma" or fit.scale == 1 else f"quasi{name}"]
    model = Generalized(_problem(inner, again), family, family.link(link))
    if model.defect:
        raise ValueError(f"{model.defect} To go on, fit it again with {again}.")
    gap = np.linalg.solve(model.unit_root, np.asarray(fit.params) - model.estimate)
    if not np.linalg.norm(gap) < 1e-2 * np.sqrt(model.dispersion):
        raise ValueError(f"These are not the best-fitting coefficients. Fit it again with {again}.")
    if not np.isclose(fit.scale, model.dispersion, rtol=1e-3, atol=0):
        cause = "statsmodels' scale='X2' overlooks the number of trials. "
        raise ValueError(
            f"This fit's scale is {fit.scale:.4g}, but Pearson's dispersion is "
            f"{model.dispersion:.4g}. {cause * (model.problem.trials is not None)}Fit it again "
            f"with glm(formula, data, {family.name!r})."
        )
    return model


def _problem(inner: Any, again: str) -> Problem:
    """What statsmodels was given, if that is what the formula says of the data."""
    if isinstance(inner.data, PosedData):
        return inner.data.problem
    problem, refit = _arrays(inner), f"Fit it again with {again}."
    if problem.response.ndim > 1 or not np.isfinite(problem.response).all():
        raise ValueError(f"The response must be one column of finite numbers. {refit}")
    if getattr(inner, "formula", None) is None:
        return problem
    plan, data, text = inner.data.model_spec, as_table(inner.data.frame), inner.formula
    if not isinstance(plan, patsy.DesignInfo):
        raise ValueError(f"This fit was made with formulaic, and lmbook needs patsy. {refit}")
    if np.shape(inner.data.orig_endog)[1:] == (2,):
        if not (inner.n_trials != 1).any():
            raise ValueError(
                "statsmodels takes the first of the response's two levels as the success, which "
                f"flips every coefficient's sign. {refit}"
            )
        text = f"cbind({', '.join(inner.data.orig_endog.columns)}) ~{text.split('~', 1)[1]}"
    scopes = [info.state["eval_env"].namespace for info in plan.factor_infos.values()]
    formula = read_formula(text, data, ChainMap(*scopes))
    kept, used = usable_rows(formula, data, []), len(problem.response)
    if kept.sum() > used and type(inner) is not OLS and len(problem.kept) == len(kept):
        kept &= problem.kept  # Rows without a weight are gone too.
    rows = copy_of_rows(data, kept)
    typed = typed_columns(rows, formula)
    for name, column in typed.items():
        if isinstance(data[name].dtype, pd.CategoricalDtype):
            typed[name] = rows[name].reset_index(drop=True)  # The plan expects unused levels too.
        elif isinstance(column.dtype, pd.CategoricalDtype):
            typed[name] = column.astype(object)
    if problem.trials is None:
        response = build_response(formula, typed, rows.index)
    else:
        response = build_binomial_response(formula, typed, rows.index)[0]
    expected = [response, *build_design(plan, formula, typed, rows.index).T]
    if len(rows) != used:
        raise ValueError(
            f"This fit used {used} rows, but {len(rows)} rows have values for all of "
            f"{', '.join(formula.columns)}. statsmodels can count a missing value as a 'no' in "
            f"a comparison, or the data may have changed since. {refit}"
        )
    names, given = [formula.response.name(), *problem.names], [problem.response, *problem.design.T]
    for name, found, wanted in zip(names, given, expected, strict=True):
        if np.abs(found - wanted).max() > 1e-9 * np.abs(wanted).max():
            raise ValueError(
                f"{name} in this fit is not what the formula says of the data. Integers may have "
                "overflowed, arithmetic may have been left outside I(), or the data may have "
                f"changed since. {refit}"
            )
    name = problem.response_name if problem.trials is None else formula.response.name()
    source = Source(formula, plan, typed)
    return replace(problem, response_name=name, rows=rows, kept=kept, source=source)


def _arrays(inner: Any) -> Problem:
    response, design = np.array(inner.endog, float), np.array(inner.exog, float, order="F")
    names, name = list(inner.exog_names), str(inner.endog_names)
    weights, trials, offset = getattr(inner, "weights", None), None, np.zeros(len(design))
    if type(inner) is GLM:
        weights = inner.var_weights if (inner.var_weights != 1).any() else None
        offset += sum(part for part in (inner.offset, inner.exposure) if part is not None)
        if (inner.n_trials != 1).any():
            response, trials = response * inner.n_trials, np.array(inner.n_trials, dtype=float)
    weights = None if type(inner) is OLS or weights is None else pd.Series(weights)
    rows = pd.DataFrame(design, inner.data.row_labels, names, copy=False)
    if response.ndim == 1:
        rows.insert(0, name, response, allow_duplicates=True)
    dropped = getattr(inner.data, "missing_row_idx", [])
    kept = ~np.isin(np.arange(len(rows) + len(dropped)), dropped)
    checked = None if weights is None else as_weights("weights", weights)
    return Problem(response, name, design, names, offset, checked, rows, kept, None, trials)
