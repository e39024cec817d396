"""How uncertain the coefficients are, and the Wald tests that follow."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, special


class Test(NamedTuple):
    """F on ``df`` and ``df_denominator``, or χ² on ``df`` where the second is infinite."""

    df: int
    df_denominator: float
    statistic: float
    p_value: float

    @classmethod
    def of(cls, chi_square: float, df: int, df_denominator: float) -> "Test":
        chi_square = float(np.maximum(chi_square, 0))
        if np.isinf(df_denominator):
            return cls(df, np.inf, chi_square, special.chdtrc(df, chi_square))
        f = chi_square / df
        return cls(df, df_denominator, f, special.fdtrc(df, df_denominator, f))


@dataclass
class Covariance:
    """The covariance is root × rootᵀ. Kept as a factor, it loses none of QR's accuracy.

    Each method takes combinations of the coefficients, one to a row.
    """

    root: np.ndarray
    df_residual: float
    """Infinite where tests are z and χ²."""
    unknown: np.ndarray | None = None
    """Columns are directions in which the data say nothing about the uncertainty."""

    def df(self, combinations: np.ndarray) -> np.ndarray:
        return np.full(len(combinations), float(self.df_residual))

    def std_error(self, combinations: np.ndarray) -> np.ndarray:
        spread = combinations @ self.root
        errors = np.sqrt(np.einsum("ij,ij->i", spread, spread))
        return np.where(self.is_unknown(combinations), np.nan, errors)

    def is_unknown(self, combinations: np.ndarray) -> np.ndarray:
        if self.unknown is None:
            return np.zeros(len(combinations), dtype=bool)
        size = np.abs(combinations) @ np.abs(self.unknown).sum(axis=1)
        return np.linalg.norm(combinations @ self.unknown, axis=1) > 1e-6 * size

    def wald(self, combinations: np.ndarray, estimate: np.ndarray) -> float:
        """The χ² for all the combinations being zero, or NaN if their covariance is singular."""
        spread = combinations @ self.root
        if np.isnan(self.std_error(combinations)).any() or len(spread) > spread.shape[1]:
            return np.nan
        lengths = np.linalg.norm(spread, axis=1)
        directions, sizes, _ = linalg.svd(spread / lengths[:, None], full_matrices=False)
        if sizes[-1] < 1e-7 * sizes[0]:
            return np.nan
        return float(((directions.T @ (combinations @ estimate / lengths) / sizes) ** 2).sum())

    def test(self, combinations: np.ndarray, estimate: np.ndarray) -> Test:
        return Test.of(self.wald(combinations, estimate), len(combinations), self.df_residual)


class GivenCovariance(Covariance):
    """A matrix that statsmodels made. The ``ordinary`` one shows what in it is only rounding."""

    def __init__(self, matrix: np.ndarray, df_residual: float, ordinary: Covariance) -> None:
        scale = np.sqrt(np.abs(matrix.diagonal()))
        scale = np.maximum(scale, 1e-3 * np.linalg.norm(ordinary.root, axis=1))
        values, vectors = linalg.eigh(matrix / np.outer(scale, scale))
        if values[0] < -1e-6 * max(values[-1], 1):
            raise ValueError(
                "This fit's covariance gives some comparisons a negative variance, as clustering "
                "in two ways or a uniform kernel can. Use lm(..., cluster=...) with one column, "
                "the default kernel, or a mixed model."
            )
        values[values < 1e-14 * values[-1]] = 0
        super().__init__(scale[:, None] * vectors * np.sqrt(values), df_residual)
        self.ordinary = ordinary

    def is_unknown(self, combinations: np.ndarray) -> np.ndarray:
        """The residuals of one cluster sum to zero, so its mean seems to be known exactly."""
        errors = np.linalg.norm(combinations @ self.root, axis=1)
        return errors < 1e-6 * self.ordinary.std_error(combinations)
