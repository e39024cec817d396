"""What the tables and plots need to know about a fit, whatever its kind."""

import inspect
import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import patsy
from scipy import linalg

from ..formula.aliasing import require_full_rank
from ..formula.decomposition import Decomposition
from ..formula.problem import Problem
from .covariance import Covariance, Test
from .families import Family
from .links import IDENTITY, Link
from .terms import Hypothesis, hypotheses

Fit: TypeAlias = Any
"""What a fitter returns. One of ours keeps its model in the attribute ``lmbook_model``."""


class FitWarning(UserWarning):
    """The fit exists, but some of it cannot be trusted. The message says why, and what to do."""


def warn(message: str, category: type[FitWarning] = FitWarning) -> None:
    """Warn from the reader's own line, however deep in the package the cause was found."""
    frame: Any = inspect.currentframe()
    package, level = str(Path(__file__).parents[1]), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


class Model(ABC):
    """Coefficients, their covariance, a link and residuals.

    A subclass sets ``estimate`` and ``covariance``. Arrays called ``combinations`` hold one linear
    combination of the coefficients in each row.
    """

    estimate: np.ndarray
    covariance: Covariance
    df_residual: float
    link: Link = IDENTITY
    family: Family | None = None
    """None where the errors are normal."""
    dispersion: float = 1.0
    """A row's variance is this × V(mean) / size. For normal errors it is σ²."""
    shows_df: bool = False
    """Whether each estimate has degrees of freedom of its own, for tables to show."""
    defect: str = ""
    """Why some or all of the standard errors are missing or unsound. Every table warns of it."""
    caution: str = ""
    """Why the intervals are too narrow. Tables note it, and ``report`` refuses."""

    def __init__(self, problem: Problem, root_weights: np.ndarray | None = None) -> None:
        self.problem = problem
        self.n, self.p = problem.design.shape
        self.response = problem.response
        """On the scale of ``fitted``: a proportion, if the family is binomial."""
        ones = np.ones(self.n)
        self.size = ones if problem.weights is None else problem.weights
        """Each row's prior weight, or its number of trials."""
        self.root_weights = ones if root_weights is None else root_weights
        self.qr = Decomposition.of(problem.design, root_weights)
        """Of the design times ``root_weights``."""
        require_full_rank(self.qr, problem.names, problem.source)

    @cached_property
    def has_constant(self) -> bool:
        """Whether the model contains the mean, with or without a column called Intercept."""
        return bool((self.problem.design[:, 0] == 1).all()) or self.qr.spans(self.root_weights)

    @property
    def linear_predictor(self) -> np.ndarray:
        """Xβ̂ and the offset, without any random effects."""
        return self.problem.design @ self.estimate + self.problem.offset

    @property
    def fitted(self) -> np.ndarray:
        return self.link.inverse(self.linear_predictor)

    @property
    def residual(self) -> np.ndarray:
        return self.response - self.fitted

    @property
    def weighted_residual(self) -> np.ndarray:
        """Pearson's residuals, which all have about the same variance if the model is right."""
        if self.family is None:
            return self.residual * np.sqrt(self.size)
        return self.family.pearson(self.response, self.fitted, self.size)

    @property
    def leverage(self) -> np.ndarray | None:
        return None

    @property
    def standardized(self) -> np.ndarray:
        """Residuals in units of their own standard error."""
        room = np.ones(self.n) if (leverage := self.leverage) is None else 1 - leverage
        with np.errstate(all="ignore"):
            scaled = self.weighted_residual / np.sqrt(self.dispersion * room)
        return np.where(room > 0, scaled, np.nan)

    @property
    def cooks_distance(self) -> np.ndarray:
        leverage = np.nan if self.leverage is None else self.leverage
        with np.errstate(all="ignore"):
            return self.standardized**2 * leverage / (self.p * (1 - leverage))

    @property
    def group_effects(self) -> dict[str, pd.DataFrame]:
        """For each grouping, a row of predicted random effects for each of its groups."""
        return {}

    @property
    def has_row_effects(self) -> bool:
        """Whether each row has a random effect of its own, which pulls its fitted value to it."""
        return any(len(term.levels) == self.n for term in self.problem.random)

    def by_row(self) -> dict[str, np.ndarray]:
        """The columns that ``augment`` adds."""
        return {"fitted": self.fitted, "residual": self.residual}

    @abstractmethod
    def summary(self) -> dict[str, float]:
        """The columns of ``glance`` that follow ``n`` and ``n_dropped``."""

    @abstractmethod
    def describe(self) -> tuple[str, str]:
        """For a paper's methods: what was fitted and how, and a sentence on its tests."""

    def joint_test(self, combinations: np.ndarray) -> Test:
        """The test of all the combinations being zero."""
        return self.covariance.test(combinations, self.estimate)

    def test(self, hypothesis: Hypothesis) -> Test:
        """By default, car's Wald test: of the term's effects, freed of those that come after."""
        own, after = hypothesis.own.T @ self.qr.r, hypothesis.after.T @ self.qr.r
        root = self.covariance.root
        if len(after) and np.isfinite(root).all():
            own = own - linalg.lstsq((after @ root).T, (own @ root).T, cond=1e-9)[0].T @ after
        return self.joint_test(own)

    def tests_at_zero(self, info: patsy.FactorInfo, type: int) -> bool:
        """Whether a term that interacts with this factor is tested where the factor is zero."""
        return type == 3 and info.type == "numerical"

    def term_tests(self, type: int) -> pd.DataFrame:
        """The table of ``anova``."""
        found = hypotheses(self.problem, self.qr, self.root_weights, type)
        tests = pd.DataFrame(map(self.test, found.values()), list(found), Test._fields)
        is_chi_square = np.isinf(self.covariance.df_residual) and not self.shows_df
        return tests.drop(columns="df_denominator") if is_chi_square else tests

    @property
    @abstractmethod
    def kind(self) -> str:
        """Such as "a Poisson GLM"."""

    def compares_with(self, other: "Model") -> bool:
        return self.kind == other.kind

    @property
    def parameters(self) -> int:
        """How many were estimated, as AIC counts them."""
        return self.p

    def for_comparison(self) -> "Model":
        """This model, or a refit whose likelihood can be compared with another's."""
        return self

    def contains(self, other: "Model") -> bool:
        """Whether ``other``, of the same data, is a special case of this model."""
        if other.problem.random and not self.problem.random:
            return False
        if not self.qr.spans(other.qr.q):
            return False
        shift = other.problem.offset - self.problem.offset
        return not shift.any() or self.qr.spans(shift * self.root_weights)

    def standing(self) -> dict[str, float]:
        """Its row of ``compare``, before the test. This form suits any model with a likelihood."""
        criteria = information_criteria(self.summary()["log_likelihood"], self)
        return {"parameters": self.parameters, **criteria}

    @abstractmethod
    def test_against(self, smaller: "Model", largest: "Model") -> Test:
        """The test of a model that it contains. ``largest`` contains both."""

    def observation_variance(
        self, weights: np.ndarray | None, rows: pd.DataFrame
    ) -> np.ndarray | float:
        """What a prediction interval adds to the variance of the mean."""
        raise ValueError(
            f"There is no prediction interval for {self.kind}. Ask for interval='confidence', or "
            "see the spread of new observations with draw_responses."
        )

    def group_departures(self, rows: pd.DataFrame) -> np.ndarray:
        """What the predicted random effects add to the linear predictor of new rows."""
        raise ValueError(f"groups=True needs a mixed model, and this is {self.kind}.")

    @abstractmethod
    def draw(self, rng: Any, reps: int, linear_predictor: np.ndarray) -> np.ndarray:
        """New responses, one data set to a row, in the form of ``problem.response``."""

    @abstractmethod
    def refit(self, problem: Problem) -> Fit:
        """The same kind of fit to a problem that differs only in its response."""


def information_criteria(log_likelihood: float, model: Model) -> dict[str, float]:
    return {
        "log_likelihood": log_likelihood,
        "aic": -2 * log_likelihood + 2 * model.parameters,
        "bic": -2 * log_likelihood + np.log(model.n) * model.parameters,
    }
