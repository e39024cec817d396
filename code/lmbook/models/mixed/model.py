"""What any mixed model tells the tables and plots."""

from abc import abstractmethod
from copy import copy
from importlib.metadata import version
from typing import Any, Self

import numpy as np
import pandas as pd

from ...formula.problem import Problem
from ...messages import listed
from ..covariance import Test
from ..least_squares import LeastSquares
from ..model import Fit, FitWarning, Model, information_criteria, warn
from .elimination import leverage
from .guards import check_groups
from .laplace import LaplaceSolution
from .layout import Layout, Term
from .normal import NormalSolution
from .result import MixedFit

_SINGULAR = 1e-4  # lme4's threshold, here for columns of unit size.
_NOT_CONVERGED = (
    "The fit has not converged, so its estimates and standard errors cannot be trusted. Remove the "
    "random slopes that matter least, or their correlations with ||, and look for a wild value."
)
_UNDETERMINED = (
    "The data cannot tell some of the random effects apart, so their variances are arbitrary. "
    "Perhaps two groupings are the same, or a random slope is for a predictor that never varies "
    "within a group. Remove that term."
)


class SingularFitWarning(FitWarning):
    """A variance was estimated as zero, or a correlation as ±1. The estimates are kept."""


class Mixed(Model):
    """What ``lmer`` and ``glmer`` share. A refit shares the design's decomposition and layout."""

    solution: NormalSolution | LaplaceSolution
    reml = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        check_groups(problem, self.qr, self._instead_for_single_rows())
        self.layout = Layout([Term(term.design, term.codes) for term in problem.random])
        self._solve()

    @abstractmethod
    def _instead_for_single_rows(self) -> str | None:
        """The fitter to use if groups have one row each, or None if they may."""

    @abstractmethod
    def _solve(self) -> None:
        """Set all that depends on the response."""

    def _adopt(self, solution: NormalSolution | LaplaceSolution) -> None:
        self.solution, self.estimate = solution, solution.estimate
        self.defect = "" if solution.optimum.converged else _NOT_CONVERGED

    def _with(self, **changes: Any) -> Self:
        other = copy(self)
        vars(other).update(changes)
        other._solve()
        return other

    def refit(self, problem: Problem) -> Fit:
        return self._with(problem=problem).announce()

    def announce(self) -> MixedFit:
        """The fit for the reader, with a warning of anything that is wrong with it."""
        if self.defect:
            warn(self.defect)
        elif self._is_undetermined:
            warn(_UNDETERMINED)
        elif self.singular_terms:
            warn(self._singular, SingularFitWarning)
        return MixedFit(self)

    @property
    def concerns(self) -> list[str]:
        flat = not self.defect and self._is_undetermined
        found = [self.defect, flat and _UNDETERMINED, self._singular, self.caution]
        return [concern for concern in found if concern]

    @property
    def _is_undetermined(self) -> bool:
        """Whether the criterion is level because different variances give the rows one covariance.

        It can also be level by chance, where a variance is on the very point of leaving zero.
        """
        if not self.solution.optimum.flat:
            return False
        probes = self._probes()
        seen = self.qr.residual if self.reml else np.asarray  # REML sees only the residuals.
        images = [*self.layout.covariance_images(seen(probes)), *[probes] * (self.family is None)]
        basis = np.column_stack([seen(image).ravel() for image in images])
        return np.linalg.matrix_rank(basis, rtol=1e-8) < len(images)

    def _probes(self) -> np.ndarray:
        """A few arbitrary vectors, whose images tell n × n matrices apart without forming them."""
        return np.random.default_rng(0).standard_normal((self.n, 4))

    @property
    def singular_terms(self) -> list[str]:
        roots = zip(self.problem.random, self.layout.roots(self.solution.theta), strict=True)
        return [
            f"({' + '.join(['0', *term.names]).replace('0 + Intercept', '1')} | {term.group})"
            for term, root in roots
            if np.linalg.svd(root, compute_uv=False)[-1] < _SINGULAR
        ]

    @property
    def _singular(self) -> str:
        terms = " and ".join(self.singular_terms)
        return terms and (
            f"The fit is singular: in {terms}, a standard deviation was estimated as zero or a "
            "correlation as ±1. That is common with few groups, and does not show that the groups "
            "are alike. The estimates are still the best ones. Keep any term that the design calls "
            "for, and say that the fit was singular; variance_components shows where."
        )

    def random_roots(self) -> list[np.ndarray]:
        """For each term, a root of the covariance of one group's effects, in the data's units."""
        roots = []
        for term, root in zip(
            self.layout.terms, self.layout.roots(self.solution.theta), strict=True
        ):
            kept = np.linalg.norm(root, axis=0) > _SINGULAR / 100
            roots.append(self.solution.sigma * term.whitener @ (root * kept))
        return roots

    def _effects(self) -> list[np.ndarray]:
        """For each term, a row of predicted effects for each group."""
        pairs = zip(self.layout.terms, self.layout.slots, strict=True)
        return [self.solution.effects[slots] @ term.whitener.T for term, slots in pairs]

    @property
    def group_effects(self) -> dict[str, pd.DataFrame]:
        tables: dict[str, pd.DataFrame] = {}
        for term, effects in zip(self.problem.random, self._effects(), strict=True):
            tables.setdefault(term.group, pd.DataFrame(index=term.levels))[term.names] = effects
        return tables

    def group_departures(self, rows: pd.DataFrame) -> np.ndarray:
        total = np.zeros(len(rows))
        for term, effects in zip(self.problem.random, self._effects(), strict=True):
            design, codes = term.at(rows)
            if (new := codes < 0).any():
                raise ValueError(
                    f"The {term.group} of row {listed(rows.index[new])} is not among those fitted, "
                    "so it has no effect of its own. For a new group, leave out groups=True."
                )
            total += (design * effects[codes]).sum(axis=1)
        return total

    def variance_components(self) -> pd.DataFrame:
        rows = {}
        for term, root in zip(self.problem.random, self.random_roots(), strict=True):
            covariance = root @ root.T
            sd = np.sqrt(covariance.diagonal())
            with np.errstate(invalid="ignore"):
                correlation = np.clip(covariance / np.outer(sd, sd), -1, 1)
            for at, name in enumerate(term.names):
                earlier = {f"corr_{term.names[j]}": correlation[at, j] for j in range(at)}
                rows[term.group, name] = {"sd": sd[at], "variance": sd[at] ** 2, **earlier}
        if self.family is None:
            rows["Residual", ""] = {"sd": self.solution.sigma, "variance": self.dispersion}
        index = pd.MultiIndex.from_tuples(rows, names=["group", "term"])
        return pd.DataFrame(list(rows.values()), index)

    @property
    def fitted(self) -> np.ndarray:
        """With each group's own effects, as in lme4."""
        mean = self.link.inverse(self.linear_predictor + self.layout.z @ self.solution.effects)
        # Under separation a mean can round to an end of its range, where it has no variance.
        return mean.clip(1e-13, self.family.highest - 1e-13) if self.family else mean

    @property
    def leverage(self) -> np.ndarray:
        weights = self.size * (self.family.variance(self.fitted) if self.family else 1)
        return leverage(self.layout, self.solution.theta, self.qr.q, weights)

    def by_row(self) -> dict[str, np.ndarray]:
        pearson = {"pearson": self.weighted_residual} if self.family else {}
        influence = {"leverage": self.leverage, "cooks_distance": self.cooks_distance}
        return super().by_row() | pearson | influence

    @property
    def parameters(self) -> int:
        return self.p + self.layout.parameter_count + (self.family is None)

    def criteria(self) -> dict[str, float]:
        return information_criteria(-self.solution.deviance / 2, self)

    def compares_with(self, other: Model) -> bool:
        is_robust = isinstance(other, LeastSquares) and other.errors != "ordinary"
        return (other.family, other.link) == (self.family, self.link) and not is_robust

    def contains(self, other: Model) -> bool:
        if not super().contains(other):
            return False
        if not isinstance(other, Mixed):
            return True
        # Each covariance that the other allows must be one of ours.
        images = (model.layout.covariance_images(self._probes()) for model in (self, other))
        ours, theirs = (each.reshape(len(each), -1).T for each in images)
        left_over = theirs - ours @ np.linalg.lstsq(ours, theirs)[0]
        return bool(np.linalg.norm(left_over) < 1e-8 * np.linalg.norm(theirs))

    def test_against(self, smaller: Model, largest: Model) -> Test:
        gain = self.summary()["log_likelihood"] - smaller.summary()["log_likelihood"]
        return Test.of(2 * gain, self.parameters - smaller.parameters, np.inf)

    def _with_new_groups(self, rng: Any, reps: int, linear_predictor: np.ndarray) -> np.ndarray:
        total = np.tile(linear_predictor, (reps, 1))
        for term, root in zip(self.problem.random, self.random_roots(), strict=True):
            effects = rng.standard_normal((reps, len(term.levels), len(root))) @ root.T
            for column in range(len(root)):
                total += effects[:, term.codes, column] * term.design[:, column]
        return total

    def _describe(self, what: str, tests: str) -> tuple[str, str]:
        singular = " The fit was singular." * bool(self.singular_terms)
        return f"{what} (lmbook {version('lmbook')})", tests + singular
