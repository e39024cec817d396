"""The QR decomposition of a design, which every table and the simulator share."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

# On columns of length 1, exact aliasing leaves about 1e-16 and NIST's Filip has about 1e-10.
_SINGULAR = 1e-12


class Triangle:
    """The R of X = QR, or a stack of them: all that the estimates and their errors need of X."""

    def __init__(self, r: np.ndarray) -> None:
        self.r = r

    @classmethod
    def of(cls, design: np.ndarray, root_weights: np.ndarray | None = None) -> "Triangle":
        return cls(_factorise(design, root_weights, "raw")[1])

    @cached_property
    def r_inverse(self) -> np.ndarray:
        # A triangle needs no pivots, so this is back substitution.
        return np.linalg.inv(np.asarray_chkfinite(self.r))

    @cached_property
    def unit_errors(self) -> np.ndarray:
        """The coefficients' standard errors if the errors have variance 1."""
        return np.linalg.norm(self.r_inverse, axis=-1)

    def aliased(self) -> list[int]:
        """The first set of columns that is linearly dependent, or [] if X has full rank."""
        largest = np.abs(self.r).max(axis=-2, keepdims=True)
        scaled = self.r / np.where(largest == 0, 1, largest)
        if scaled.ndim == 2:
            return _first_dependent(scaled)
        # An SVD for each would cost more than the fits, so the diagonal picks out the doubtful.
        doubtful = np.abs(scaled.diagonal(axis1=1, axis2=2)).min(axis=1) < 1e-8
        return next(filter(None, map(_first_dependent, scaled[doubtful])), [])


def _factorise(design: np.ndarray, root_weights: np.ndarray | None, mode: str) -> Any:
    # LAPACK works in this one copy. Left to itself, SciPy would make two.
    scratch = np.array(design, dtype=float, order="F")
    if root_weights is not None:
        scratch *= root_weights[:, None]
    return linalg.qr(scratch, overwrite_a=True, mode=mode, check_finite=False)


def _first_dependent(scaled: np.ndarray) -> list[int]:
    def dependent(count: int) -> bool:
        return count > len(scaled) or linalg.svdvals(scaled[:count, :count])[-1] < _SINGULAR

    width = scaled.shape[1]
    if not dependent(width):
        return []
    count = bisect_left(range(1, width + 1), True, key=dependent) + 1
    combination = linalg.svd(scaled[:count, :count])[2][-1]
    return np.flatnonzero(np.abs(combination) > 1e-9).tolist()


@dataclass
class Decomposition(Triangle):
    """X = QR, where Q is n × p with orthonormal columns and R is p × p and triangular."""

    q: np.ndarray
    r: np.ndarray

    @classmethod
    def of(cls, design: np.ndarray, root_weights: np.ndarray | None = None) -> "Decomposition":
        return cls(*_factorise(design, root_weights, "economic"))

    @cached_property
    def leverage(self) -> np.ndarray:
        leverage = np.einsum("ij,ij->i", self.q, self.q)
        return np.where(leverage > 1 - 1e-12, 1.0, leverage)

    def solve(self, response: np.ndarray) -> np.ndarray:
        return linalg.solve_triangular(self.r, self.q.T @ response)

    def residual(self, response: np.ndarray) -> np.ndarray:
        return response - self.q @ (self.q.T @ response)

    def spans(self, columns: np.ndarray) -> bool:
        left_over = _lengths(self.residual(columns))
        return bool((left_over <= 1e-8 * _lengths(columns)).all())


def _lengths(columns: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("i...,i...->...", columns, columns))  # norm would square a copy.
