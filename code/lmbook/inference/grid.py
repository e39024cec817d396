"""The reference grid: the predictor values at which a model's means are taken."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..formula.source import Source
from ..messages import listed
from ..models.model import Model
from .estimates import Estimates, as_index
from .scales import Scale, ScaleName
from .table import as_typed

At = Mapping[str, Any] | None
MAX_CELLS = 50_000_000


@dataclass
class Grid:
    """Each combination of the ``shown`` columns' values is a row. The rest are averaged over."""

    model: Model
    source: Source
    values: dict[str, list[Any]]
    """For every predictor, and for the offset's columns if they were given."""
    shown: list[str]
    given: list[str]

    @classmethod
    def of(cls, model: Model, shown: Sequence[str], at: At = None) -> "Grid":
        """As in emmeans, factors take all their levels and numbers their means, unless ``at``."""
        source = model.problem.require_source("Comparing means")
        given = values_in(at, source)
        names = [column_of(source, name) for name in shown]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f"{name!r} is named twice. Use it as the factor or in by, not both."
                )
            if name not in given and not (
                name in source.formula.predictors and source.is_factor(name)
            ):
                raise ValueError(
                    f"{name!r} is numeric in this model, so it has no levels. Choose values with "
                    f"at={{{name!r}: [...]}}, or write C({name}) to make it a factor."
                )
        usual = {n: given.get(n) or _reference(source, n) for n in source.formula.predictors}
        return cls(model, source, usual | given, names, list(given))

    @cached_property
    def points(self) -> pd.DataFrame:
        return self._crossed(self.shown)[self.shown]

    def size(self, names: Sequence[str]) -> int:
        return math.prod(len(self.values[name]) for name in names)

    def means(self, scale: ScaleName, families: int = 1) -> Estimates:
        index = as_index(self.points) if self.shown else pd.RangeIndex(1)
        chosen, offset = Scale.of(self.model, scale), self.offset()
        return Estimates(self.model, self.design(), index, chosen, offset, families, self.notes())

    def moved(self, name: str, values: np.ndarray) -> "Grid":
        return replace(self, values=self.values | {name: list(values)})

    def design(self) -> np.ndarray:
        """A row of X for each point."""
        source, count = self.source, self.size(self.shown)
        # Term by term, because crossing every factor at once can take billions of rows.
        needs: dict[tuple[str, ...], list[slice]] = {}
        for term, where in source.plan.term_slices.items():
            involved = source.formula.columns_in(term)
            needs.setdefault(tuple(n for n in self.averaged if n in involved), []).append(where)
        rows = count * sum(map(self.size, needs))
        if rows * self.model.p > MAX_CELLS:
            raise ValueError(
                f"That asks for {count:,} means of a model with {self.model.p:,} coefficients, "
                f"which is past the limit of {MAX_CELLS:,} numbers. Choose some levels with at."
            )
        blocks = [self._crossed([*self.shown, *names]) for names in needs]
        matrix = source.design_at(pd.concat(blocks, ignore_index=True))
        design = np.empty((count, self.model.p))
        pieces = np.split(matrix, np.cumsum([len(block) for block in blocks]))
        for piece, slices in zip(pieces, needs.values(), strict=False):
            for where in slices:
                design[:, where] = piece.reshape(count, -1, self.model.p)[..., where].mean(axis=1)
        return design

    def offset(self) -> np.ndarray:
        if not self.has_offset:
            return np.zeros(self.size(self.shown))
        columns = self.source.formula.offset_columns
        grid = self._crossed([*self.shown, *(name for name in self.averaged if name in columns)])
        return self.source.offset_at(grid).reshape(self.size(self.shown), -1).mean(axis=1)

    @property
    def has_offset(self) -> bool:
        """Whether ``at`` gives the offset. If not it is zero, and means are rates per unit."""
        formula = self.source.formula
        lacking = [name for name in formula.offset_columns if name not in self.given]
        if lacking and set(self.given) - set(formula.predictors):
            raise ValueError(f"The offset needs {listed(lacking)} in at as well.")
        return bool(formula.offsets) and not lacking

    @property
    def averaged(self) -> list[str]:
        return [n for n, values in self.values.items() if len(values) > 1 and n not in self.shown]

    def notes(self) -> list[str]:
        def described(name: str) -> str:
            return f"{name} = {', '.join(map(as_typed, self.values[name]))}"

        held = [described(n) for n in self.values if n not in (*self.shown, *self.averaged)]
        if self.model.problem.offset.any() and not self.has_offset:
            held.append("an offset of 0")
        averaged = [described(name) if name in self.given else name for name in self.averaged]
        return [
            f"At {' and '.join(held)}." * bool(held),
            f"Averaged over {' and '.join(averaged)}." * bool(averaged),
        ]

    def _crossed(self, names: Sequence[str]) -> pd.DataFrame:
        """Every combination of these columns, with the others at their first values."""
        count, columns = self.size(names), {}
        shape = [len(self.values[name]) for name in names]
        codes = dict(zip(names, np.indices(shape).reshape(len(names), count), strict=True))
        for name, values in self.values.items():
            columns[name] = pd.Index(values).take(codes.get(name, np.zeros(count, dtype=int)))
        return pd.DataFrame(columns, pd.RangeIndex(count))


def column_of(source: Source, written: str) -> str:
    formula = source.formula
    name = formula.factor_column.get(written, written) if isinstance(written, str) else None
    if name is None or name not in (*formula.predictors, *formula.offset_columns):
        is_formula = isinstance(written, str) and any(sign in written for sign in ":*|~")
        hint = " Combine factors in a list, ['a', 'b'], or take one within another with by."
        raise ValueError(
            f"{written!r} is not a predictor in this model, which has {listed(formula.predictors)}."
            + hint * is_formula
        )
    return name


def values_in(at: At, source: Source) -> dict[str, list[Any]]:
    """What ``at`` asks for, checked, under the columns' names and as the model holds its levels."""
    if at is not None and not isinstance(at, Mapping):
        raise ValueError(f"at takes a dictionary, such as at={{'x': [20, 28]}}, not {at!r}.")
    given = {}
    for written, asked in (at or {}).items():
        name = column_of(source, written)
        asked = asked.tolist() if isinstance(asked, np.ndarray) else asked
        values = list(asked) if is_list_like(asked) else [asked]
        is_usable = bool(values) and not any(is_list_like(v) or pd.isna(v) for v in values)
        if is_usable and not source.has_levels(name) and any(isinstance(v, str) for v in values):
            raise ValueError(f"{name!r} is numeric, so at must hold numbers for it, not {values}.")
        if is_usable:
            table = pd.DataFrame({name: values})
            typed = source.typed_like(table, [name])
            values = (typed if source.has_levels(name) else table)[name].tolist()
        if not is_usable or len(set(values)) < len(values):
            raise ValueError(f"at needs one or more different values of {name!r}: {values}.")
        given[name] = values
    return given


def how_it_is_cut(source: Source, name: str) -> str:
    """The start of a refusal, for a column in ``source.thresholded``."""
    formula = source.formula
    parts = dict.fromkeys(part.name() for term in formula.terms for part in term.factors)
    terms = [p for p in parts if name in formula.columns_of[p] and p not in formula.factor_column]
    return f"The formula cuts {name!r} into categories (see {', '.join(terms)})"


def _reference(source: Source, name: str) -> list[Any]:
    if source.is_factor(name):
        return source.levels(name)
    if name in source.thresholded:
        raise ValueError(
            f"{how_it_is_cut(source, name)}, so holding it at its mean would describe "
            "just one of them. Make the categories a column of the data and put that in the "
            f"formula, or choose a value with at={{{name!r}: ...}}."
        )
    return [source.frame[name].mean()]
