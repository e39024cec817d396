"""What each family says about a response: its variance, its likelihood, and how to draw it.

As in R, a binomial response is a proportion, and its ``size`` is the number of trials. For other
families ``size`` is the prior weight. The variance of a row is dispersion × V(mean) / size.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import special, stats

from ..formula.problem import Problem
from ..messages import listed, require_choice
from .links import LINKS, Link


@dataclass(frozen=True)
class Family:
    name: str

    links: ClassVar[tuple[str, ...]]
    """Those that suit it, with R's default first."""
    highest: ClassVar[float] = np.inf
    """The mean lies between zero and this."""
    quantity: ClassVar[str] = "mean"
    is_discrete: ClassVar[bool] = True

    @property
    def has_dispersion(self) -> bool:
        """Whether the dispersion is estimated, so that tests are t and F."""
        return self.name not in ("binomial", "poisson")

    @property
    def title(self) -> str:
        return self.name.replace("quasi", "quasi-").replace("poisson", "Poisson").replace("_", " ")

    @property
    def has_likelihood(self) -> bool:
        return not self.name.startswith("quasi")

    def link(self, name: str | None) -> Link:
        require_choice(f"The {self.name} family's link", name, (None, *self.links))
        return LINKS[name or self.links[0]]

    def read(self, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
        """The response and its sizes, or a refusal if this family cannot have produced them."""
        raise NotImplementedError

    def start(self, response: np.ndarray, size: np.ndarray) -> np.ndarray:
        return response + 0.1

    def variance(self, mean: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def unit_deviance(self, response: np.ndarray, mean: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def log_likelihood(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> float:
        raise NotImplementedError

    def draw(self, rng: Any, mean: np.ndarray, size: np.ndarray, dispersion: float) -> np.ndarray:
        """Responses of the same shape as ``mean``, in the form that ``read`` returns."""
        raise NotImplementedError

    def pearson(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> np.ndarray:
        return (response - mean) * np.sqrt(size / self.variance(mean))

    def overdispersion(
        self, problem: Problem, mean: np.ndarray, df_residual: float
    ) -> float | None:
        """Pearson's dispersion, if it is clearly above the 1 that this family assumes."""
        if self.has_dispersion or df_residual < 1:
            return None
        response, size = self.read(problem)
        is_yes_or_no = self.highest == 1 and (
            (size == 1).all() or (problem.trials is None and np.isin(response, (0, 1)).all())
        )
        if is_yes_or_no:
            return None
        dispersion = float((self.pearson(response, mean, size) ** 2).sum() / df_residual)
        # Small means make the statistic more variable than χ², by their excess kurtosis.
        variance = self.variance(mean)
        kurtosis = (1 - 6 * variance * (self.highest == 1)) / (size * variance)
        effective_df = df_residual / (1 + np.clip(kurtosis, 0, 50).mean() / 2)
        p_value = special.chdtrc(effective_df, dispersion * effective_df)
        return dispersion if dispersion > 1.2 and p_value < 0.01 else None


class Binomial(Family):
    links = ("logit", "probit", "cloglog")
    highest = 1.0
    quantity = "probability"

    def read(self, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
        values, name = problem.response, problem.response_name
        with_trials = "write cbind(successes, failures) on the left of the formula"
        if problem.trials is not None:
            if problem.weights is not None:
                raise ValueError("cbind already gives each row its trials. Leave out weights.")
            size, failures = problem.trials, problem.trials - values
            for counts in (values, failures):
                _refuse(problem, _not_counts(counts), counts, "counts must be whole, from 0 up")
            _refuse(problem, size == 0, size, "a row with no trials says nothing. Leave it out")
            return values / size, size
        outside = (values < 0) | (values > 1)
        advice = f"a binomial response is 0 or 1. For counts out of a total, {with_trials}"
        _refuse(problem, outside, values, advice)
        size = _prior_weights(problem)
        if problem.weights is None:
            advice = f"a proportion needs its number of trials. To give them, {with_trials}"
        else:
            advice = f"{name} times its weight must be a whole number. Better, {with_trials}"
            _refuse(problem, _not_counts(size), size, "binomial weights are numbers of trials")
        # A proportion saved with three decimals still names its count.
        slack = 0 if problem.weights is None else np.minimum(5e-4 * size, 0.25)
        successes = np.round(values * size)
        _refuse(problem, np.abs(values * size - successes) > slack, values, advice)
        return successes / size, size

    def start(self, response: np.ndarray, size: np.ndarray) -> np.ndarray:
        return (size * response + 0.5) / (size + 1)

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean * (1 - mean)

    def unit_deviance(self, response: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return 2 * (_y_log_ratio(response, mean) + _y_log_ratio(1 - response, 1 - mean))

    def log_likelihood(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> float:
        return float(stats.binom.logpmf(np.round(response * size), np.round(size), mean).sum())

    def draw(self, rng: Any, mean: np.ndarray, size: np.ndarray, dispersion: float) -> np.ndarray:
        if dispersion > 1:  # The beta-binomial that has this dispersion, or as near as any has.
            correlation = np.clip((dispersion - 1) / np.maximum(size - 1, 1), 1e-9, 1 - 1e-6)
            mean = rng.beta(mean * (1 / correlation - 1), (1 - mean) * (1 / correlation - 1))
        return rng.binomial(np.round(size).astype(int), mean) / size


class Poisson(Family):
    links: ClassVar[tuple[str, ...]] = ("log", "identity", "sqrt")

    def read(self, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
        _refuse(
            problem,
            _not_counts(problem.response),
            problem.response,
            "counts are whole numbers from 0 up. For a rate, model the count itself and add "
            "offset(log(exposure)). For a positive measurement, use the gamma family or lm",
        )
        return np.round(problem.response), _prior_weights(problem)

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def unit_deviance(self, response: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return 2 * special.kl_div(response, mean)

    def log_likelihood(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> float:
        return float(size @ stats.poisson.logpmf(response, mean))

    def draw(self, rng: Any, mean: np.ndarray, size: np.ndarray, dispersion: float) -> np.ndarray:
        if dispersion > 1:  # Gamma-distributed means multiply the variance by the dispersion.
            mean = rng.gamma(mean / (dispersion - 1), dispersion - 1)
        return rng.poisson(mean).astype(float)


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float = 1.0

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean + mean**2 / self.theta

    def unit_deviance(self, response: np.ndarray, mean: np.ndarray) -> np.ndarray:
        shrunk = (response + self.theta) * np.log1p((response - mean) / (mean + self.theta))
        return 2 * (special.rel_entr(response, mean) - shrunk)

    def log_likelihood(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> float:
        return float(size @ stats.nbinom.logpmf(response, self.theta, 1 / (1 + mean / self.theta)))

    def draw(self, rng: Any, mean: np.ndarray, size: np.ndarray, dispersion: float) -> np.ndarray:
        return rng.poisson(rng.gamma(self.theta, mean / self.theta)).astype(float)


class Gamma(Family):
    links = ("inverse", "log", "identity")
    is_discrete = False

    def read(self, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
        advice = "the gamma family is for measurements above zero"
        _refuse(problem, problem.response <= 0, problem.response, advice)
        return problem.response, _prior_weights(problem)

    def start(self, response: np.ndarray, size: np.ndarray) -> np.ndarray:
        return (response + response.mean()) / 2

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean**2

    def unit_deviance(self, response: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return 2 * (response / mean - 1 - np.log(response / mean))

    def log_likelihood(self, response: np.ndarray, mean: np.ndarray, size: np.ndarray) -> float:
        spread = size @ self.unit_deviance(response, mean) / size.sum()  # R's choice of dispersion
        return float(size @ stats.gamma.logpdf(response, 1 / spread, scale=mean * spread))

    def draw(self, rng: Any, mean: np.ndarray, size: np.ndarray, dispersion: float) -> np.ndarray:
        return rng.gamma(size / dispersion, mean * dispersion / size)


FAMILIES: dict[str, Family] = {
    family.name: family
    for family in [
        Binomial("binomial"),
        Binomial("quasibinomial"),
        Poisson("poisson"),
        Poisson("quasipoisson"),
        NegativeBinomial("negative_binomial"),
        Gamma("gamma"),
    ]
}


def family_named(name: object) -> Family:
    if name == "gaussian":
        raise ValueError("The gaussian family is the linear model. Use lm or lmer.")
    if not isinstance(name, str) or name.lower() not in FAMILIES:
        raise ValueError(f"family must be one of {listed(FAMILIES)}, in quotes, not {name!r}.")
    return FAMILIES[name.lower()]


def _y_log_ratio(y: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """y log(y / mean), which is 0 where y is. SciPy's rel_entr is slower."""
    return y * np.log(y / mean + (y == 0))


def _prior_weights(problem: Problem) -> np.ndarray:
    return np.ones(len(problem.response)) if problem.weights is None else problem.weights


def _not_counts(values: np.ndarray) -> np.ndarray:
    return (values < 0) | (np.abs(values - np.round(values)) > 1e-7)


def _refuse(problem: Problem, bad: np.ndarray, values: np.ndarray, reason: str) -> None:
    if bad.any():
        raise ValueError(
            f"{problem.response_name} has {values[bad][0]:g} in row "
            f"{listed(problem.rows.index[bad], 1)}, but {reason}."
        )
