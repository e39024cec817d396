"""Where else to look for the least value of a criterion that may have several minima.

Second minima are of three kinds. A predictor's slope between groups may differ from its slope
within them, which can give even a single variance two minima, however large the data. With few
rows to an effect, the terms together may explain either little or nearly everything. And a few
unequal groups may each favour a singular covariance that points a different way.

The constants here come from thousands of simulated small designs, each also fitted from many
random starts.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from .layout import Layout


def first_starts(layout: Layout, start: np.ndarray) -> Iterator[np.ndarray]:
    yield start
    # With (x || g) and x far from zero, both variances may have to be huge before either helps.
    if any(a.lies_within(b) and b.lies_within(a) for a, b in combinations(layout.terms, 2)):
        yield np.append(400 * layout.identity, start[layout.theta_size :])


def reach(layout: Layout) -> int:
    """How far above the best a probe may lie, sloping back to it, and still be worth a descent."""
    return 7 * layout.parameter_count if _is_rugged(layout) else 0


def probes(layout: Layout, point: np.ndarray) -> Iterator[np.ndarray]:
    """``point`` with one term's Λ resized or reshaped, and with every term's made large."""
    rugged = _is_rugged(layout)
    for pattern in layout.patterns:
        left, sizes, right = np.linalg.svd(point[pattern])
        shapes = [size * np.eye(len(sizes)) for size in (0.1, 1.5, 5, 20)]
        if rugged:
            shapes += [max(sizes[0], 2) * shape for shape in _lopsided(len(sizes))]
        for shape in shapes:
            probe = point.copy()
            probe[pattern] = left @ shape @ right
            yield probe
    if len(layout.terms) > 1:
        for size in (3, 10):
            yield np.append(size * layout.identity, point[layout.theta_size :])


def _is_rugged(layout: Layout) -> bool:
    """Whether a small design has several variances, few rows to an effect, and unequal groups."""
    is_thin = len(layout.terms[0].codes) <= min(1000, 10 * layout.size)
    return is_thin and layout.parameter_count > 1 and any(t.imbalance > 0.28 for t in layout.terms)


def _lopsided(width: int) -> list[np.ndarray]:
    """Roots that are flat along one axis, or long between the first axis and another."""
    first, *others = identity = np.eye(width)
    flat = [np.diag(1 - axis) for axis in identity]
    lines = [first + sign * other for other in others for sign in (1, -1)]
    return flat + [np.outer(line, line) / 2 + identity / 5 for line in lines]
