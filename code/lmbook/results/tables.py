"""A fit as three tables: by coefficient, by model and by row."""

import numpy as np
import pandas as pd

from ..inference.estimates import Estimates, warn_of_defects
from ..inference.scales import Scale, ScaleName
from ..models.adapter import as_summarised
from ..models.model import Fit


def tidy(fit: Fit, level: float = 0.95, *, scale: ScaleName = "link") -> pd.DataFrame:
    """One row per coefficient: ``estimate, std_error, statistic, p_value, lower, upper``.

    ``lower`` and ``upper`` are the ends of the confidence interval at ``level``. Robust, clustered
    and ``lmer`` fits have ``df`` too. A model that fits exactly has estimates only, and a warning
    says why. With ``scale="response"``, coefficients of a logarithm become ratios, and those of a
    logit odds ratios; the intercept is then the baseline's mean, or its odds.

    >>> from lmbook import lm, load, tidy
    >>> tidy(lm("weight ~ group", load("plants"))).round(3)
                  estimate  std_error  statistic  p_value  lower  upper
    term
    Intercept        5.032      0.220     22.850    0.000  4.569  5.495
    group[T.trt]    -0.371      0.311     -1.191    0.249 -1.025  0.283
    """
    model = as_summarised(fit)
    chosen = Scale.of(model, scale or "link").for_differences(model)
    if not chosen.undo and model.family is None and scale != "response":
        chosen = Scale([], "")
    index = pd.Index(model.problem.names, name="term")
    return Estimates(model, np.eye(model.p), index, chosen).table(level)


def glance(fit: Fit) -> pd.DataFrame:
    """One row for the whole model, with ``n, n_dropped, log_likelihood, aic, bic`` and more.

    Least squares has ``df_residual, sigma, r_squared, adj_r_squared``, and the ``statistic`` (F)
    and ``p_value`` of the model against the mean alone. R² compares the model with the mean
    whenever the model contains the mean, and otherwise with zero. So ``y ~ 0 + group`` has the
    same R² as ``y ~ group``, where R gives a larger one. AIC and BIC count the error variance as
    a parameter, as R's do.

    A GLM has ``df_residual, deviance, null_deviance``, Pearson's ``dispersion`` (which a binomial
    or Poisson fit assumes to be 1), and a negative binomial's ``theta``.

    >>> from lmbook import glance, lm, load
    >>> fit = lm("flipper_length_mm ~ body_mass_g", load("penguins"))
    >>> glance(fit)[["n", "n_dropped", "sigma", "r_squared"]].round(3)
         n  n_dropped  sigma  r_squared
    0  342          2  6.913      0.759
    """
    model = as_summarised(fit)
    warn_of_defects(model)
    dropped = len(model.problem.kept) - model.n
    return pd.DataFrame([{"n": model.n, "n_dropped": dropped} | model.summary()])


def augment(fit: Fit) -> pd.DataFrame:
    """The rows used, with ``fitted, residual`` and what else the kind of fit has.

    ``residual`` is observed minus fitted, on the scale of the formula's left side (as proportions,
    for ``cbind``). Least squares has ``leverage, studentized, cooks_distance``, which are R's
    ``hatvalues``, ``rstudent`` and ``cooks.distance``, and respect weights. A GLM has ``pearson``
    residuals in place of ``studentized``. A mixed model's fitted values include its random
    effects. A column of yours with one of these names is kept, with ``_data`` added to its name.

    >>> from lmbook import augment, lm, load
    >>> augment(lm("weight ~ group", load("plants"))).head(2).round(2)
       weight group  fitted  residual  leverage  studentized  cooks_distance
    0    4.17   ctl    5.03     -0.86       0.1        -1.33            0.09
    1    5.58   ctl    5.03      0.55       0.1         0.82            0.04
    """
    model = as_summarised(fit)
    added, table = model.by_row(), model.problem.rows.copy()
    for name in table.columns.intersection(list(added)):
        spare = f"{name}_data"
        while spare in table.columns:
            spare += "_data"
        table = table.rename(columns={name: spare})
    return table.assign(**added)
