"""The scales on which a model can be linear: a GLM's link, or a transformed left side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

Curve = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    """η = forward(μ) and μ = inverse(η), whose derivative is ``slope(η)``."""

    name: str
    forward: Curve
    inverse: Curve
    slope: Curve
    ratio: str = ""
    """What a difference on this scale becomes when it is undone, if it becomes anything."""
    base: float = np.e

    def __reduce__(self) -> tuple[Callable[[str], "Link"], tuple[str]]:
        return _named, (self.name,)


def _logarithm(name: str, base: float) -> Link:
    unit = np.log(base)
    return Link(
        name,
        lambda mean: np.log(mean) / unit,
        lambda eta: np.exp(eta * unit),
        lambda eta: unit * np.exp(eta * unit),
        "ratio",
        base,
    )


def _reciprocal(eta: np.ndarray) -> np.ndarray:
    # An interval that reaches zero on this scale has no upper end on the other.
    return 1 / np.maximum(eta, 0)


def _logistic_slope(eta: np.ndarray) -> np.ndarray:
    lesser_odds = np.exp(-np.abs(eta))
    return lesser_odds / (1 + lesser_odds) ** 2


IDENTITY = Link("identity", np.positive, np.positive, np.ones_like)
LINKS = {
    link.name: link
    for link in [
        IDENTITY,
        _logarithm("log", np.e),
        _logarithm("log2", 2),
        _logarithm("log10", 10),
        Link("sqrt", np.sqrt, lambda eta: np.maximum(eta, 0) ** 2, lambda eta: 2 * np.abs(eta)),
        Link("inverse", np.reciprocal, _reciprocal, lambda eta: -1 / eta**2),
        Link("logit", special.logit, special.expit, _logistic_slope, "odds ratio"),
        Link(
            "probit",
            special.ndtri,
            special.ndtr,
            lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi),
        ),
        Link(
            "cloglog",
            lambda mean: np.log(-np.log1p(-mean)),
            lambda eta: -np.expm1(-np.exp(eta)),
            lambda eta: np.exp(eta - np.exp(eta)),
        ),
    ]
}


def _named(name: str) -> Link:
    return LINKS[name]
