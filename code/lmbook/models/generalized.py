"""The generalised linear model: counts, choices and positive measurements."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import statsmodels
from scipy import linalg

from ..formula.decomposition import Decomposition, Triangle
from ..formula.problem import Problem
from ..messages import listed
from .covariance import Covariance, Test
from .families import Family, NegativeBinomial
from .links import Link
from .model import Fit, Model, information_criteria, warn
from .scoring import LARGEST_THETA, Likelihood, with_best_theta
from .statsmodels_results import generalized_result
from .terms import Hypothesis


class Generalized(Model):
    family: Family

    def __init__(self, problem: Problem, family: Family, link: Link) -> None:
        super().__init__(problem)
        self.link, self.df_residual = link, self.n - self.p
        self.response, self.size = family.read(problem)
        self._require_variation(family)
        likelihood = Likelihood(family, link, self.response, self.size, problem.offset)
        if isinstance(family, NegativeBinomial):
            likelihood, self.solution = with_best_theta(likelihood, self.qr.q)
        else:
            self.solution = likelihood.maximise(self.qr.q)
        self._likelihood, self.family = likelihood, likelihood.family
        self.estimate = self.qr.r_inverse @ self.solution.coordinates

        self.working_weights = likelihood.weights(self.solution.eta, self.solution.mean)
        self._unit_root = Triangle.of(self.qr.q, np.sqrt(self.working_weights)).r_inverse
        self.unit_root = self.qr.r_inverse @ self._unit_root
        """The covariance's factor, if the dispersion were 1."""
        self.pearson_chi_square = float((self.weighted_residual**2).sum())
        unbounded = self._unbounded_directions()
        self.defect = self._defect(unbounded)
        df = np.inf
        if family.has_dispersion:
            df = self.df_residual or np.nan
            self.dispersion = np.nan if self._is_exact else self.pearson_chi_square / df
        self.covariance = Covariance(np.sqrt(self.dispersion) * self.unit_root, df, unbounded)
        if excess := family.overdispersion(problem, self.fitted, self.df_residual):
            remedy = (
                "'quasibinomial'"
                if family.highest == 1
                else "'quasipoisson' or 'negative_binomial'"
            )
            self.caution = (
                f"The data are overdispersed: their variance is {excess:.1f} times what "
                f"{self.kind} allows, so its intervals are too narrow. Use the family {remedy}."
            )

    def _require_variation(self, family: Family) -> None:
        if np.ptp(self.response) == 0 and self.response[0] in (0, family.highest):
            raise ValueError(
                f"{self.problem.response_name} has the same outcome in every row, so there is "
                "nothing for a model to explain. Check the column, and any filter."
            )

    @property
    def _is_exact(self) -> bool:
        return self.df_residual == 0 or bool(
            np.allclose(self.fitted, self.response, 1e-9, 1e-9 * self.family.is_discrete)
        )

    def _unbounded_directions(self) -> np.ndarray | None:
        """Those that the coefficients can follow for ever, since only rows at an edge feel them."""
        edge = self._likelihood.at_edge(self.fitted, 1e-8)
        if not edge.any() or self._likelihood.can_overshoot:
            return None
        rest = self.qr.q[~edge]
        sizes, directions = linalg.eigh(rest.T @ rest)
        free = directions[:, sizes < 1e-12]
        if not free.size:
            return None
        unbounded = self.qr.r_inverse @ free
        # Rounding must not make a coefficient that these directions leave alone look affected.
        unbounded[
            np.linalg.norm(unbounded, axis=1) < 1e-7 * np.linalg.norm(self.qr.r_inverse, axis=1)
        ] = 0
        return unbounded

    def _defect(self, unbounded: np.ndarray | None) -> str:
        if unbounded is not None:
            return separation(self.problem, unbounded, "anova")
        if not self.solution.converged:
            return (
                "The fit has not converged, so its estimates cannot be trusted. Try the log link "
                "if you chose another, simplify the model, or look for a wild value in the data."
            )
        if self.family.has_dispersion and self._is_exact:
            return (
                "This model fits every row exactly, which leaves nothing to estimate the "
                "dispersion from, so it has no standard errors. Simplify it, or add data."
            )
        return ""

    @property
    def theta(self) -> float | None:
        if not isinstance(self.family, NegativeBinomial):
            return None
        return self.family.theta if self.family.theta < LARGEST_THETA else np.inf

    @property
    def fitted(self) -> np.ndarray:
        return self.solution.mean

    @cached_property
    def leverage(self) -> np.ndarray:
        q = self.qr.q @ self._unit_root * np.sqrt(self.working_weights)[:, None]
        return Decomposition(q, np.eye(self.p)).leverage

    def by_row(self) -> dict[str, np.ndarray]:
        return {
            "fitted": self.fitted.copy(),
            "residual": self.residual,
            "pearson": self.weighted_residual,
            "leverage": self.leverage.copy(),
            "cooks_distance": self.cooks_distance,
        }

    def _criteria(self) -> dict[str, float]:
        known = self.family.has_likelihood and np.isfinite(self.dispersion)
        value = (
            self.family.log_likelihood(self.response, self.fitted, self.size) if known else np.nan
        )
        return information_criteria(value, self)

    def summary(self) -> dict[str, float]:
        mean = self.qr.q.T @ self.root_weights[:, None] / np.sqrt(self.n)
        return {
            "df_residual": self.df_residual,
            "deviance": self.solution.deviance,
            "null_deviance": self._deviance(mean[:, : int(self.has_constant)]),
            "dispersion": self.pearson_chi_square / (self.df_residual or np.nan),
            **({} if self.theta is None else {"theta": self.theta}),
            **self._criteria(),
        }

    def describe(self) -> tuple[str, str]:
        fitted = (
            f"a {self.family.title} generalised linear model with the {self.link.name} link "
            f"(statsmodels {statsmodels.__version__})"
        )
        if not self.family.has_dispersion:
            return fitted, "We used Wald intervals, and tested terms by likelihood ratios."
        theta = "" if self.theta is None else f"The shape parameter θ was {self.theta:.3g}. "
        return fitted, (
            f"{theta}Intervals and tests used t and F, with Pearson's estimate of the dispersion "
            f"({self.dispersion:.3g})."
        )

    def _deviance(self, directions: np.ndarray) -> float:
        """Of the best fit among orthonormal ``directions`` in Q's coordinates."""
        if directions.shape[1] == self.p:
            return self.solution.deviance
        solution = self._likelihood.maximise(self.qr.q @ directions)
        return solution.deviance if solution.converged else np.nan

    def _drop_in_deviance(self, drop: float, df: int) -> Test:
        return Test.of(drop / self.dispersion, df, self.covariance.df_residual)

    def test(self, hypothesis: Hypothesis) -> Test:
        with_it = self._deviance(np.hstack([hypothesis.before, hypothesis.own]))
        drop = self._deviance(hypothesis.before) - with_it
        return self._drop_in_deviance(drop, hypothesis.own.shape[1])

    @property
    def kind(self) -> str:
        return f"a {self.family.title} GLM with the {self.link.name} link"

    @property
    def parameters(self) -> int:
        return self.p + (self.family.has_dispersion and self.family.has_likelihood)

    def standing(self) -> dict[str, float]:
        row = {"df_residual": self.df_residual, "deviance": self.solution.deviance}
        return row | {"aic": self._criteria()["aic"]}

    def test_against(self, smaller: Model, largest: Model) -> Test:
        assert isinstance(largest, Generalized)

        def deviance(model: Model) -> float:  # Deviances compare only at one value of θ.
            likelihood = replace(largest._likelihood, offset=model.problem.offset)
            return likelihood.maximise(model.qr.q, model.linear_predictor).deviance

        return largest._drop_in_deviance(deviance(smaller) - deviance(self), self.p - smaller.p)

    def draw(self, rng: Any, reps: int, linear_predictor: np.ndarray) -> np.ndarray:
        mean = np.clip(self.link.inverse(linear_predictor), 1e-300, self.family.highest - 1e-13)
        drawn = self.family.draw(rng, np.tile(mean, (reps, 1)), self.size, self.dispersion)
        return drawn if self.problem.trials is None else np.round(drawn * self.size)

    def refit(self, problem: Problem) -> Fit:
        return fit_generalized(problem, self.family, self.link)


def separation(problem: Problem, unbounded: np.ndarray, tester: str) -> str:
    """What to tell the reader. ``tester`` is the function whose tests are likelihood ratios."""
    names = np.array(problem.names)[unbounded.any(axis=1)]
    return (
        "The data are separated: in some group or range of a predictor every outcome is the same, "
        f"so the best value of {listed(names, 4)} is infinite. Such estimates are arbitrary and "
        f"have no standard errors, though {tester} can still test the terms roughly. Report the "
        "counts, merge levels that belong together, or drop a term."
    )


def fit_generalized(problem: Problem, family: Family, link: Link) -> Fit:
    model = Generalized(problem, family, link)
    if model.defect:
        warn(model.defect)
    elif model.theta == np.inf:
        warn(
            "These counts vary no more than Poisson counts would, so θ is infinite and the fit is "
            "the quasi-Poisson one. Say so, or choose that family."
        )
    return generalized_result(model)
