"""Combinations of a model's coefficients, and the one place where they become a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..messages import listed, require_level
from ..models.model import FitWarning, Model, warn
from .adjustments import TITLES, adjusted, t_multiplier
from .scales import Scale
from .table import noted


class SaturatedModelWarning(FitWarning):
    """The model fits every row exactly."""


def warn_of_defects(model: Model) -> None:
    if model.defect:
        warn(model.defect, SaturatedModelWarning if np.isnan(model.dispersion) else FitWarning)


@dataclass
class Estimates:
    model: Model
    combinations: np.ndarray
    index: pd.Index
    scale: Scale
    offset: np.ndarray | float = 0.0
    families: int = 1
    """The rows fall into this many equal runs, within which they are compared and adjusted."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def linear(self) -> np.ndarray:
        return self.combinations @ self.model.estimate + self.offset

    def values(self) -> np.ndarray:
        """On the chosen scale, with a warning if the model has none to give."""
        values = self.scale.values(self.linear)
        if self.model.link.name == "inverse" and (lost := np.isinf(values)).any():
            warn(
                f"The model has no finite mean for {listed(self.index[lost], 3)}: with the inverse "
                "link, its curve has run off to infinity before it gets there. Stay nearer the "
                "data, or fit with link='log'."
            )
        return values

    def contrasted(self, weights: np.ndarray, index: pd.Index) -> "Estimates":
        """Within each family, a new estimate for each row of ``weights``."""
        runs = self.combinations.reshape(self.families, -1, self.model.p)
        offsets = np.broadcast_to(self.offset, len(self.index)).reshape(self.families, -1)
        differences = weights @ runs
        # Rounding must not pass for an effect where the model forces two means to be equal.
        differences[np.abs(differences) < 1e-13 * (np.abs(weights) @ np.abs(runs))] = 0
        return replace(
            self,
            combinations=differences.reshape(-1, self.model.p),
            index=index,
            scale=self.scale.for_differences(self.model),
            offset=(offsets @ weights.T).ravel(),
        )

    def band(self, level: float, extra_variance: np.ndarray | float) -> dict[str, np.ndarray]:
        """Pointwise intervals alone, which for a million rows is far quicker than a table."""
        require_level(level)
        covariance = self.model.covariance
        spread = np.sqrt(covariance.std_error(self.combinations) ** 2 + extra_variance)
        return self._interval(t_multiplier(covariance.df(self.combinations), 1 - level), spread)

    def _interval(self, multiplier: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
        return self.scale.interval(self.linear, np.where(spread == 0, 0, multiplier * spread))

    def columns(self, level: float, adjust: str = "none") -> dict[str, np.ndarray]:
        """Tests and intervals are made on the linear scale, and the intervals' ends moved."""
        require_level(level)
        covariance, linear = self.model.covariance, self.linear
        std_error, df = covariance.std_error(self.combinations), covariance.df(self.combinations)
        with np.errstate(all="ignore"):
            statistic = np.where(std_error > 0, linear / std_error, np.nan)
        p_value, multiplier = np.empty((2, len(linear)))
        for rows in np.split(np.arange(len(linear)), 1 if adjust == "none" else self.families):
            root = self.combinations[rows] @ covariance.root if adjust != "none" else linear
            found = adjusted(adjust, statistic[rows], df[rows], root, level)
            p_value[rows], multiplier[rows] = found
        return {
            "estimate": self.values(),
            "std_error": self.scale.std_error(linear, std_error),
            **({"df": df} if self.model.shows_df else {}),
            "statistic": statistic,
            "p_value": p_value,
            **self._interval(multiplier, std_error),
        }

    def table(self, level: float, adjust: str = "none") -> pd.DataFrame:
        warn_of_defects(self.model)
        columns = self.columns(level, adjust)
        if not self.model.defect and (lost := np.isnan(columns["std_error"])).any():
            warn(
                f"There is no robust standard error for {listed(self.index[lost], 3)}. Such an "
                "estimate rests on a single cluster, or on groups that do not vary at all, so the "
                "residuals say nothing about its error."
            )
        count = len(self.index) // self.families
        is_adjusted = adjust != "none" and count > 1
        return noted(
            pd.DataFrame(np.array([*columns.values()]).T, self.index, list(columns), copy=False),
            self.scale.name and f"On {self.scale.name}.",
            *self.notes,
            f"Adjusted for {count} comparisons by {TITLES[adjust]}." * is_adjusted,
            self.model.caution,
        )


def as_index(keys: pd.DataFrame) -> pd.Index:
    return pd.MultiIndex.from_frame(keys) if keys.shape[1] > 1 else pd.Index(keys.iloc[:, 0])


def names_in(names: str | Sequence[str] | None) -> list[str]:
    if names is None or isinstance(names, str):
        return [names] if names else []
    if not pd.api.types.is_list_like(names):
        raise ValueError(f"Give a column's name or a list of names, not {names!r}.")
    return list(names)
