"""The linear model, with ordinary or robust standard errors."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import statsmodels
from scipy import linalg

from ..formula.problem import Problem
from ..messages import listed
from .covariance import Covariance, Test
from .model import Fit, Model, information_criteria
from .sandwich import Sandwich
from .statsmodels_results import least_squares_result
from .terms import Hypothesis, hypotheses

LEVERAGE_POWERS = {"HC0": 0, "HC1": 0, "HC2": 0.5, "HC3": 1}


class LeastSquares(Model):
    """A full-rank least-squares problem and its solution."""

    errors = "ordinary"
    """Or the name of a robust covariance."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, None if problem.weights is None else np.sqrt(problem.weights))
        self.df_residual = self.n - self.p
        target = problem.response - problem.offset
        target *= self.root_weights
        effects = self.qr.q.T @ target
        self.estimate = linalg.solve_triangular(self.qr.r, effects)
        self._residual = np.subtract(target, self.qr.q @ effects, out=target)
        self.rss = float(self._residual @ self._residual)
        self.defect = self._exactness()
        if self.defect:
            self._residual, self.rss = np.zeros(self.n), 0.0
        self.dispersion = np.nan if self.defect else self.rss / self.df_residual
        self.covariance = Covariance(
            np.sqrt(self.dispersion) * self.qr.r_inverse, self.df_residual or np.nan
        )

    def _exactness(self) -> str:
        if self.df_residual == 0:
            return (
                f"This model has {self.p} parameters for {self.n} rows, so it fits every row "
                "exactly and leaves no residual degrees of freedom to estimate the error variance. "
                "It has estimates but no standard errors. Simplify it, or add data."
            )
        size = np.linalg.norm(self.qr.r, axis=0) @ np.abs(self.estimate)
        size += np.linalg.norm(self.response * self.root_weights)
        if np.sqrt(self.rss) > 1e-10 * size:
            return ""
        # Taken this way, the rounding error does not grow with the number of rows.
        left = self.qr.residual((self.response - self.linear_predictor) * self.root_weights)
        if np.linalg.norm(left) > 2e-14 * size:
            return ""
        name = self.problem.response_name
        cause = "is the same in every row" if np.ptp(self.response) == 0 else "has no scatter"
        return (
            f"This model fits every row exactly, because {name} {cause}. Any test would be of "
            f"rounding errors, so it has estimates but no standard errors. Check that {name} is "
            "the column you meant, and was not computed from the predictors."
        )

    def with_covariance(self, errors: str, covariance: Covariance) -> "LeastSquares":
        other = copy(self)
        other.errors, other.covariance = errors, self.covariance if self.defect else covariance
        return other

    def with_sandwich(self, errors: str) -> "LeastSquares":
        """The same fit with CR2 errors by the problem's clusters, or with HC0 to HC3."""
        if self.defect:
            return self.with_covariance(errors, self.covariance)
        if errors == "CR2":
            sandwich = Sandwich(self.qr, self.root_weights, self.residual, self.problem.clusters)
            return self.with_covariance(errors, sandwich)
        self.require_residuals(errors)
        sandwich = Sandwich(
            self.qr, self.root_weights, self.residual, power=LEVERAGE_POWERS[errors]
        )
        if errors == "HC1":
            sandwich.root *= np.sqrt(self.n / self.df_residual)
        return self.with_covariance(errors, sandwich)

    def require_residuals(self, errors: str) -> None:
        if (alone := self.qr.leverage == 1).any():
            raise ValueError(
                f"{errors} standard errors do not exist here, because row "
                f"{listed(self.problem.rows.index[alone], 1)} has leverage 1, as the only member "
                "of a group does. Merge or drop that group, or use ordinary errors."
            )

    @property
    def weighted_residual(self) -> np.ndarray:
        return self._residual

    @property
    def residual(self) -> np.ndarray:
        return self._residual / self.root_weights

    @property
    def leverage(self) -> np.ndarray:
        return self.qr.leverage

    def by_row(self) -> dict[str, np.ndarray]:
        standardized, df = self.standardized, self.df_residual
        with np.errstate(all="ignore"):
            inflation = np.sqrt((df - 1) / np.maximum(df - standardized**2, 0))
        return super().by_row() | {
            "leverage": self.leverage.copy(),
            "studentized": standardized * (inflation if df > 1 else np.nan),
            "cooks_distance": self.cooks_distance,
        }

    def log_likelihood(self, rss: float) -> float:
        with np.errstate(divide="ignore"):
            unweighted = -self.n / 2 * (np.log(2 * np.pi * rss / self.n) + 1)
        return float(unweighted + np.log(self.root_weights).sum())

    @cached_property
    def _all_but_the_mean(self) -> Hypothesis:
        mean = (self.qr.q.T @ self.root_weights)[:, None]
        return Hypothesis.of_the_rest(mean[:, : int(self.has_constant)])

    def overall_test(self) -> Test:
        if not self._all_but_the_mean.own.size:
            return Test(0, np.nan, np.nan, np.nan)
        return self.test(self._all_but_the_mean)

    def summary(self) -> dict[str, float]:
        explained = self._sum_of_squares(self._all_but_the_mean)
        is_constant = self.has_constant and np.ptp(self.response - self.problem.offset) == 0
        total = np.nan if is_constant else explained + self.rss or np.nan
        shrinkage = (self.n - self.has_constant) / (self.df_residual or np.nan)
        test = self.overall_test()
        return {
            "df_residual": self.df_residual,
            "sigma": np.sqrt(self.dispersion),
            "r_squared": explained / total,
            "adj_r_squared": 1 - self.rss / total * shrinkage,
            "statistic": test.statistic / (test.df if np.isinf(test.df_denominator) else 1),
            "p_value": test.p_value,
            **information_criteria(self.log_likelihood(self.rss), self),
        }

    def describe(self) -> tuple[str, str]:
        how = "ordinary" if self.problem.weights is None else "weighted"
        fitted = f"a linear model by {how} least squares (statsmodels {statsmodels.__version__})"
        if self.errors == "ordinary":
            return fitted, ""
        if self.errors.startswith("fixed"):
            return fitted, "Standard errors and tests took the error variance as known."
        tests = f"Standard errors and tests were robust ({self.errors})"
        if self.errors == "CR2" and self.problem.clusters is not None:
            tests += f", in {self.problem.clusters.max() + 1} clusters"
        if isinstance(self.covariance, Sandwich):
            tests += (
                ", with Satterthwaite's degrees of freedom and the HTZ test for several effects"
            )
        return fitted, f"{tests}."

    def _sum_of_squares(self, hypothesis: Hypothesis) -> float:
        return float(((hypothesis.own.T @ self.qr.r @ self.estimate) ** 2).sum())

    def joint_test(self, combinations: np.ndarray) -> Test:
        # The same hypothesis with orthonormal rows in Q's coordinates, where units cannot matter.
        rows = np.linalg.qr((combinations @ self.qr.r_inverse).T)[0].T
        return super().joint_test(rows @ self.qr.r)

    def test(self, hypothesis: Hypothesis) -> Test:
        if self.errors != "ordinary":
            return super().test(hypothesis)
        chi_square = self._sum_of_squares(hypothesis) / self.dispersion
        return Test.of(chi_square, hypothesis.own.shape[1], self.df_residual)

    def term_tests(self, type: int) -> pd.DataFrame:
        if self.errors != "ordinary":
            return super().term_tests(type)
        rows: list[tuple[float, ...]] = []
        found = hypotheses(self.problem, self.qr, self.root_weights, type)
        for hypothesis in found.values():
            test = self.test(hypothesis)
            rows.append((test.df, self._sum_of_squares(hypothesis), test.statistic, test.p_value))
        rows.append((self.df_residual, self.rss, np.nan, np.nan))
        return pd.DataFrame(rows, [*found, "Residual"], ["df", "sum_sq", "statistic", "p_value"])

    @property
    def kind(self) -> str:
        return f"a linear model with {self.errors} standard errors"

    @property
    def parameters(self) -> int:
        return self.p + 1  # R counts the error variance, and statsmodels does not.

    def standing(self) -> dict[str, float]:
        aic = information_criteria(self.log_likelihood(self.rss), self)["aic"]
        return {"df_residual": self.df_residual, "rss": self.rss, "aic": aic}

    def test_against(self, smaller: Model, largest: Model) -> Test:
        if self.errors == "ordinary":
            gained = smaller.weighted_residual - self.weighted_residual
            chi_square = gained @ gained / largest.dispersion
            return Test.of(chi_square, self.p - smaller.p, largest.n - largest.p)
        added = Hypothesis.of_the_rest(self.qr.q.T @ smaller.qr.q).own
        fixed = self.qr.solve((smaller.problem.offset - self.problem.offset) * self.root_weights)
        return self.covariance.test(added.T @ self.qr.r, self.estimate - fixed)

    def observation_variance(
        self, weights: np.ndarray | None, rows: pd.DataFrame
    ) -> np.ndarray | float:
        if self.errors != "ordinary":
            raise ValueError(
                "A prediction interval assumes one error variance, so it cannot honour this fit's "
                "robust covariance. Fit again with ordinary errors, and weights if they are needed."
            )
        return self.dispersion if weights is None else self.dispersion / weights

    def draw(self, rng: Any, reps: int, linear_predictor: np.ndarray) -> np.ndarray:
        if self.errors == "ordinary":
            spread = np.sqrt(self.dispersion) / self.root_weights
            return linear_predictor + spread * rng.standard_normal((reps, self.n))
        if self.errors != "CR2" and self.errors not in LEVERAGE_POWERS:
            raise ValueError(f"{self.errors} errors do not say how to draw new ones. Fit with lm.")
        # Each row keeps its own spread, and each cluster its own pattern: a wild bootstrap.
        units = np.arange(self.n) if self.problem.clusters is None else self.problem.clusters
        spread = self.residual / np.sqrt(np.maximum(1 - self.leverage, 1e-12))
        return linear_predictor + spread * rng.standard_normal((reps, units.max() + 1))[:, units]

    def refit(self, problem: Problem) -> Fit:
        if self.errors not in ("ordinary", "CR2", *LEVERAGE_POWERS):
            raise ValueError(f"A fit with {self.errors} errors cannot be repeated. Fit it with lm.")
        return fit_least_squares(problem, self.errors)


def fit_least_squares(problem: Problem, errors: str) -> Fit:
    model = LeastSquares(problem)
    if errors != "ordinary":
        model = model.with_sandwich(errors)
        model.shows_df = True
    return least_squares_result(model)
