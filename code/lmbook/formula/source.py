"""Where a model's numbers came from, and how to make them for new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import patsy

from .columns import Columns, has_levels, levels_of, typed_like
from .contrasts import check_contrasts
from .design import build_design, build_offset, learn
from .other_rows import depends_on_other_rows
from .reading import Formula


@dataclass
class Source:
    formula: Formula
    plan: patsy.DesignInfo
    typed: Columns
    """The formula's columns in the rows used."""
    weights_name: str | None = None

    def __post_init__(self) -> None:
        check_contrasts(self.formula, self.plan, self.typed)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The same columns as a table."""
        return pd.DataFrame(self.typed, copy=False)

    def design_at(self, grid: pd.DataFrame) -> np.ndarray:
        """Rows of X for ``grid``, which has a value of every predictor in every row."""
        self._require_rowwise([factor.name() for factor in self.plan.factor_infos])
        typed = self.typed_like(grid, self.formula.columns_in(*self.plan.terms))
        if not len(grid):  # A spline cannot be computed for no rows.
            return np.empty((0, len(self.plan.column_names)))
        return build_design(self.plan, self.formula, typed, grid.index)

    def offset_at(self, grid: pd.DataFrame) -> np.ndarray:
        """The total offset for ``grid``, which has all of ``formula.offset_columns``."""
        if not self.formula.offsets:
            return np.zeros(len(grid))
        self._require_rowwise([factor.name() for factor in self.formula.offsets])
        typed = self.typed_like(grid, self.formula.offset_columns)
        return build_offset(self.formula, self.typed, typed, grid.index)

    def has_levels(self, name: str) -> bool:
        """Whether the model takes a column as categories."""
        return has_levels(name, self.typed, self.formula)

    def is_factor(self, name: str) -> bool:
        """Whether a column has levels, or is a number with only two values."""
        return self.has_levels(name) or _has_two_values(self.typed[name].to_numpy())

    def levels(self, name: str) -> list[Any]:
        """A factor's levels in the model's order, which C(..., levels=[...]) may have set."""
        for factor, info in self.plan.factor_infos.items():
            if info.type == "categorical" and self.formula.factor_column.get(factor.name()) == name:
                return list(info.categories)
        return levels_of(self.typed[name])

    @cached_property
    def thresholded(self) -> list[str]:
        """The numeric columns that a term turns into categories, as I(x > 10) and x // 5 do."""
        found = []
        for factor in dict.fromkeys(f for term in self.formula.terms for f in term.factors):
            if (name := factor.name()) in self.formula.factor_column:
                continue
            info = next(i for f, i in self.plan.factor_infos.items() if f.name() == name)
            numbers = [c for c in self.formula.columns_of[name] if not self.is_factor(c)]
            if info.type == "categorical":
                found += numbers
            elif info.num_columns == 1 and name not in self._tied_to_the_data:
                compute = learn(factor, self.formula, self.frame)
                found += [c for c in numbers if _moves_in_steps(compute, self.frame, c)]
        return list(dict.fromkeys(found))

    def typed_like(self, grid: pd.DataFrame, names: list[str]) -> Columns:
        return typed_like(grid, self.typed, self.formula, names)

    @cached_property
    def _tied_to_the_data(self) -> set[str]:
        return {
            name
            for name, factor in self.formula.opaque.items()
            if depends_on_other_rows(factor, self.formula, self.frame)
        }

    def _require_rowwise(self, factors: list[str]) -> None:
        for name in self._tied_to_the_data.intersection(factors):
            raise ValueError(
                f"{name} depends on the whole column, so it would mean something else for new "
                "data. Use center(), scale() or poly(), which remember the fitted data, or "
                "compute it as a column before fitting."
            )


def _has_two_values(values: np.ndarray) -> bool:
    return bool(((values == values.min()) != (values == values.max())).all())


def _moves_in_steps(compute: Callable[[Any], Any], frame: pd.DataFrame, name: str) -> bool:
    """Whether a term is flat on both sides of every row, as the column ``name`` changes."""
    column, here = frame[name], np.asarray(compute(frame), dtype=float)

    def moved(step: float) -> np.ndarray:
        nearby = (column + step * column.std()).clip(column.min(), column.max())
        return np.asarray(compute(frame.assign(**{name: nearby})), dtype=float)

    for step in (1e-5, -1e-5):
        near = moved(step)
        # Of two small steps, one may cross a jump.
        if not ((near == here) | (near == moved(2 * step))).all():
            return False
    return True
