"""The model behind ``lmer``."""

from typing import Any

import numpy as np
import pandas as pd
import patsy

from ...formula.problem import Problem
from ..covariance import Test
from ..model import Model, warn
from .contrasts import is_plain_number, term_contrasts
from .guards import exact_fit
from .model import Mixed
from .normal import NormalSolution


class LinearMixed(Mixed):
    shows_df = True

    def __init__(self, problem: Problem, reml: bool) -> None:
        self.reml = reml
        super().__init__(problem)

    def _instead_for_single_rows(self) -> str:
        return "lm"

    def _solve(self) -> None:
        self.response = self.problem.response
        target = self.response - self.problem.offset
        scatter = np.linalg.norm(self.qr.residual(target))
        if scatter <= 1e-13 * np.linalg.norm([self.response, self.problem.offset]):
            raise exact_fit(self.problem, by_groups=False)
        solution = NormalSolution(self.qr, self.layout, target, self.reml)
        if solution.sigma < 1e-6 * scatter / np.sqrt(self.n):
            raise exact_fit(self.problem, by_groups=True)
        self._adopt(solution)
        self.covariance, self.dispersion = solution.covariance, solution.sigma**2

    @property
    def singular_terms(self) -> list[str]:
        # With as many effects as rows, the variance that goes to zero may be σ², as θ grows.
        saturated = self.layout.size + self.p >= self.n
        vanished = saturated and np.linalg.norm(self.solution.theta) > 1000
        return super().singular_terms + ["the residual"] * bool(vanished)

    def summary(self) -> dict[str, float]:
        # Nakagawa's shares. With whitened columns, Σθ² is the mean variance of Zb / σ.
        fixed = np.var(self.problem.design @ self.estimate, ddof=1)
        random = self.dispersion * (self.solution.theta**2).sum()
        total = fixed + random + self.dispersion
        return {
            "sigma": self.solution.sigma,
            "marginal_r_squared": fixed / total,
            "conditional_r_squared": (fixed + random) / total,
            "reml_criterion" if self.reml else "deviance": self.solution.deviance,
            **self.criteria(),
        }

    def describe(self) -> tuple[str, str]:
        how = "restricted maximum likelihood (REML)" if self.reml else "maximum likelihood"
        tests = "Intervals and tests used Satterthwaite's degrees of freedom."
        return self._describe(f"a linear mixed model by {how}", tests)

    def term_tests(self, type: int) -> pd.DataFrame:
        found = term_contrasts(self.problem, self.qr, type)
        return pd.DataFrame(map(self.joint_test, found.values()), list(found), Test._fields)

    def tests_at_zero(self, info: patsy.FactorInfo, type: int) -> bool:
        return is_plain_number(info) if type == 2 else super().tests_at_zero(info, type)

    @property
    def kind(self) -> str:
        return "a linear mixed model"

    def for_comparison(self) -> Model:
        if not self.reml:
            return self
        refit = self._with(reml=False)
        if refit.defect:
            warn(refit.defect)
        return refit

    def observation_variance(self, weights: np.ndarray | None, rows: pd.DataFrame) -> np.ndarray:
        """Of one row from a new group."""
        variance = np.full(len(rows), self.dispersion)
        for term, root in zip(self.problem.random, self.random_roots(), strict=True):
            variance += ((term.design_at(rows) @ root) ** 2).sum(axis=1)
        return variance

    def draw(self, rng: Any, reps: int, linear_predictor: np.ndarray) -> np.ndarray:
        means = self._with_new_groups(rng, reps, linear_predictor)
        return means + self.solution.sigma * rng.standard_normal(means.shape)
