"""Find the least value of a mixed model's criterion, and make sure that it is one.

A term's covariance ΛΛ' is unchanged by a rotation of Λ, so only k(k + 1)/2 directions matter.
A Λ that is always triangular stalls when the first variance is near zero, so we choose directions
afresh at each stage: with Λ turned to US, its singular vectors times its singular values, they
are U times a lower triangle, each scaled so that one unit is roughly one standard error.

θ is unbounded, so a variance of zero is a smooth point and no edge. The price is that it is always
stationary, minimum or not. So after L-BFGS we take the Hessian, by differences of the exact
gradient, and use it to leave a saddle, to finish with Newton's step, and to judge convergence.
Satterthwaite's degrees of freedom and glmer's standard errors use the same Hessian.

Those degrees of freedom jump when a variance leaves zero, and near zero the criterion is quartic in
θ. So a variance that gains next to nothing is made exactly zero, and any other small one is
polished until its error is small beside its own size.

The criterion can have several minima. We probe for others, and start again from each probe that
gives cause; nothing proves that the one found is the lowest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import linalg, optimize

from .elimination import Elimination
from .layout import Layout
from .starts import first_starts, probes, reach

Criterion: TypeAlias = Callable[[np.ndarray], tuple[float, np.ndarray]]

_ATTEMPTS = 12
_STEP = 1e-3
_FLAT = 1e-5
_SETTLED = 1e-7
_TINY = 1e-8
_FAILED = 1e100
_SIDESTEPS = np.outer([1, -1], np.geomspace(0.02, 2, 9))


@dataclass
class Optimum:
    point: np.ndarray
    value: float
    spread: np.ndarray
    """A root of the point's covariance: twice a deviance's inverse Hessian, where not level."""
    converged: bool
    flat: bool
    """Whether the criterion is nearly level in some direction."""


class _Found(NamedTuple):
    value: float
    point: np.ndarray


class _Chart:
    """The criterion in well-scaled coordinates, whose origin is equivalent to ``point``."""

    def __init__(self, criterion: Criterion, layout: Layout, point: np.ndarray) -> None:
        self.criterion, self.origin, blocks = criterion, point.copy(), []
        self.small_columns: list[np.ndarray] = []
        turned = [np.linalg.svd(root)[:2] for root in layout.roots(point)]
        for term, pattern, (axes, sizes), units in zip(
            layout.terms, layout.patterns, turned, _units(layout, turned), strict=True
        ):
            self.origin[pattern] = axes * sizes
            lower = np.tri(term.width, dtype=bool).ravel()
            blocks.append(np.kron(axes * units, np.eye(term.width))[:, lower])
            # Such a variance is within about a standard error of zero.
            self.small_columns.extend(pattern.T[(sizes > 0) & (sizes < units * term.count**0.25)])
        self.axes = linalg.block_diag(*blocks, np.eye(len(point) - layout.theta_size))
        self.size = self.axes.shape[1]

    def point(self, step: np.ndarray) -> np.ndarray:
        return self.origin + self.axes @ step

    def __call__(self, step: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = _evaluate(self.criterion, self.point(step))
        return value, gradient @ self.axes

    def descend(self, slope: float = 1e-4) -> _Found:
        """Where L-BFGS stops, once the ground is no steeper than ``slope``."""
        options = {"ftol": 1e-14, "gtol": slope, "maxcor": 30, "maxiter": 100}
        start = np.zeros(self.size)
        found = optimize.minimize(self, start, jac=True, method="L-BFGS-B", options=options)
        return _Found(found.fun, self.point(found.x))

    def zero_negligible_variances(self) -> float:
        """Move the origin so, and return the least that any other small variance gains."""
        least = np.inf
        for column in reversed(self.small_columns):
            without = self.origin.copy()
            without[column] = 0
            gain = _evaluate(self.criterion, without)[0] - _evaluate(self.criterion, self.origin)[0]
            if gain < _SETTLED:
                self.origin = without
            else:
                least = min(least, gain)
        return least

    def hessian(self) -> np.ndarray:
        changes = np.array([self(step)[1] - self(-step)[1] for step in _STEP * np.eye(self.size)])
        return (changes + changes.T) / (4 * _STEP)


def _units(layout: Layout, turned: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[np.ndarray]:
    """For each term's U and S, the standard error of its mean effect along each column of U.

    That allows for other terms, whose variance may all but hide this one. It comes from the
    gradient of log|V|, which is 2GΛ, where the precision G sums Z'V⁻¹Z over the groups.
    """
    tame = [(axes, sizes.clip(_TINY, 1e4)) for axes, sizes in turned]
    theta = np.concatenate([axes * sizes for axes, sizes in tame], axis=None)
    slopes = layout.roots(Elimination(layout, theta, layout.unweighted).invert(whole=False)[0])
    for (axes, sizes), (_, actual), slope in zip(tame, turned, slopes, strict=True):
        yield np.sqrt(2 * sizes / np.abs((axes * slope).sum(axis=0))) * (actual / sizes).clip(1)


def _evaluate(criterion: Criterion, point: np.ndarray) -> tuple[float, np.ndarray]:
    try:
        return criterion(point)
    except np.linalg.LinAlgError:  # A step so wild that rounding or overflow took over.
        return _FAILED, np.zeros(len(point))


def _other_valleys(criterion: Criterion, layout: Layout, best: _Found) -> Iterator[np.ndarray]:
    """The probes that are within reach of ``best``, or slope away from it."""
    low = best.value + reach(layout)
    for probe in probes(layout, best.point):
        value, gradient = _evaluate(criterion, probe)
        if value < low or gradient @ (probe - best.point) < -1e-3:
            yield probe


def _finish(criterion: Criterion, layout: Layout, point: np.ndarray) -> Optimum:
    """Settle on the minimum near ``point``, and measure its curvature."""
    for _ in range(_ATTEMPTS):
        chart = _Chart(criterion, layout, point)
        least_gain = chart.zero_negligible_variances()
        value, gradient = chart(np.zeros(chart.size))
        curvature, directions = np.linalg.eigh(chart.hessian())
        firm = curvature > _FLAT
        spread = directions[:, firm] * np.sqrt(2 / curvature[firm])
        newton = -spread @ (gradient @ spread) / 2
        gain = -gradient @ newton / 2
        sideways = [] if firm.all() else list(np.outer(_SIDESTEPS, directions[:, 0]))
        escapes = [step for step in sideways if chart(step)[0] < value - 2 * _SETTLED]
        sloping = np.abs(gradient @ directions[:, ~firm]).max(initial=0) > 1e-3
        converged = gain < _SETTLED and not escapes and not sloping and value < _FAILED
        if converged:
            point, value = chart.point(newton), value - gain
            if gain < 1e-8 * least_gain:  # The ratio is the square of that variance's error.
                break
        else:
            step = min([newton, 0 * newton, *escapes], key=lambda step: chart(step)[0])
            value, point = _Chart(criterion, layout, chart.point(step)).descend(_TINY)
    return Optimum(point, value, chart.axes @ spread, bool(converged), curvature[0] < 0.01)


def search(criterion: Criterion, layout: Layout, start: np.ndarray) -> Optimum:
    """Minimise over θ, and over any coordinates after it, whose standard errors must be near 1."""

    def descend(point: np.ndarray) -> _Found:
        return _Chart(criterion, layout, point).descend()

    lowest = partial(min, key=attrgetter("value"))
    best = lowest(map(descend, first_starts(layout, start)))
    for _ in range(_ATTEMPTS):
        last, best = best, lowest([best, *map(descend, _other_valleys(criterion, layout, best))])
        if best.value > last.value - 1e-3:
            break
    return _finish(criterion, layout, best.point)
