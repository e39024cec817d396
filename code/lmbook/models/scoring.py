"""Maximise a generalised linear model's likelihood, by Fisher scoring.

statsmodels' own loop solves on the unscaled columns, takes no shorter step when one overshoots,
and has no estimate of the negative binomial's θ. This one works on an orthonormal basis of X.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from .families import Family, NegativeBinomial
from .links import Link

LARGEST_THETA = 1e7
_EDGE = 1e-13


@dataclass
class Solution:
    coordinates: np.ndarray
    eta: np.ndarray
    mean: np.ndarray
    deviance: float
    converged: bool = False
    steps: int = 0


@dataclass
class Likelihood:
    family: Family
    link: Link
    response: np.ndarray
    size: np.ndarray
    offset: np.ndarray

    def maximise(self, basis: np.ndarray, start: np.ndarray | None = None) -> Solution:
        """The best fit in the span of ``basis``, sought from the linear predictor ``start``."""
        with np.errstate(all="ignore"):
            best, step = self._first(basis, start), np.zeros(basis.shape[1])
            for steps in range(1, 500):
                previous, step = step, self._step(basis, best.eta, best.mean, 0)
                if step @ previous < -previous @ previous / 2:
                    step = step / 2  # It is swinging from one side of the best fit to the other.
                slack = 1e-13 * (abs(best.deviance) + self.size.sum())
                for _ in range(40):
                    trial = self._at(basis, best.coordinates + step)
                    if trial.deviance <= best.deviance + slack:
                        break
                    step = step / 2
                else:
                    return best
                # Means that have reached an end of their range would move outward for ever.
                moved = np.abs(trial.eta - best.eta)[~self.at_edge(trial.mean, 1e-10)]
                unit = 1 if self.link.ratio else np.abs(trial.eta).max()
                best = trial
                if moved.max(initial=0) <= 1e-9 * unit:
                    is_stuck = self.can_overshoot and self.at_edge(best.mean, 1e-6).any()
                    return replace(best, converged=not is_stuck, steps=steps)
        return best

    @property
    def can_overshoot(self) -> bool:
        """Whether a finite step can take a mean to zero, where the search can only stop."""
        return self.link.name in ("identity", "sqrt", "inverse")

    def at_edge(self, mean: np.ndarray, within: float) -> np.ndarray:
        """The rows whose means have all but reached a response of none, or of all."""
        at_an_end = (self.response == 0) | (self.response == self.family.highest)
        return at_an_end & (np.abs(mean - self.response) < within)

    def weights(self, eta: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return self._weights(self._slope(eta), mean)

    def _weights(self, slope: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return self.size * slope**2 / self.family.variance(mean)

    def _slope(self, eta: np.ndarray) -> np.ndarray:
        slope = self.link.slope(eta)
        return np.maximum(slope, _EDGE) if self.family.is_discrete else slope

    def _first(self, basis: np.ndarray, start: np.ndarray | None) -> Solution:
        mean = self.family.start(self.response, self.size) if start is None else self._mean(start)
        eta = self.link.forward(mean)
        first = self._at(basis, self._step(basis, eta, mean, eta - self.offset))
        if not np.isfinite(first.deviance):
            level = self.link.forward(np.average(mean, weights=self.size))
            first = self._at(basis, basis.sum(axis=0) * (level - self.offset.mean()))
        if np.isfinite(first.deviance):
            return first
        raise ValueError(
            f"With the {self.link.name} link this model gives some rows an impossible mean. "
            "Use link='log', or add an intercept."
        )

    def _step(
        self, basis: np.ndarray, eta: np.ndarray, mean: np.ndarray, towards: np.ndarray | float
    ) -> np.ndarray:
        slope = self._slope(eta)
        weights, working = self._weights(slope, mean), towards + (self.response - mean) / slope
        weighted = basis * np.sqrt(weights)[:, None]
        if not basis.size or not np.isfinite(weights.sum()):
            return np.zeros(basis.shape[1])
        return np.linalg.lstsq(weighted.T @ weighted, basis.T @ (weights * working), 1e-15)[0]

    def _mean(self, eta: np.ndarray) -> np.ndarray:
        mean = self.link.inverse(eta)
        if self.can_overshoot or not self.family.is_discrete:
            return np.where(mean > 0, mean, np.nan)
        return mean.clip(_EDGE, self.family.highest - _EDGE)

    def _at(self, basis: np.ndarray, coordinates: np.ndarray) -> Solution:
        eta = basis @ coordinates + self.offset
        mean = self._mean(eta)
        deviance = self.size @ self.family.unit_deviance(self.response, mean)
        return Solution(coordinates, eta, mean, float(deviance))


def with_best_theta(likelihood: Likelihood, basis: np.ndarray) -> tuple[Likelihood, Solution]:
    """Maximise over the coefficients and θ in turn. The two hardly affect each other."""
    solution, theta = likelihood.maximise(basis), np.nan
    for _ in range(100):
        previous, theta = theta, _best_theta(likelihood, solution.mean)
        likelihood = replace(likelihood, family=NegativeBinomial(likelihood.family.name, theta))
        solution = likelihood.maximise(basis, solution.eta)
        # The variance depends on θ only through mean / θ, so a huge θ need not settle closely.
        if abs(1 / theta - 1 / previous) < 1e-9 * (1 / theta + 1 / solution.mean.max()):
            return likelihood, solution
    return likelihood, replace(solution, converged=False)


def _best_theta(likelihood: Likelihood, mean: np.ndarray) -> float:
    response, size = likelihood.response, likelihood.size
    counts, which = np.unique(response, return_inverse=True)
    tally = np.bincount(which, size)

    def score(log_theta: float) -> float:
        theta = np.exp(log_theta)
        by_count = tally @ (special.digamma(counts + theta) - special.digamma(theta))
        return by_count + size @ ((mean - response) / (theta + mean) - np.log1p(mean / theta))

    # Past this the score is lost in rounding, and the variance is Poisson's to four digits.
    lowest, highest = np.log([1e-6, 1e4 * max(1, mean.max())])
    if score(highest) >= 0 or score(lowest) <= 0:
        return LARGEST_THETA * max(1, mean.max())
    return float(np.exp(optimize.brentq(score, lowest, highest, xtol=1e-11)))
