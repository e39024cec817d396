"""Choose the rows that a model can use, and give each column a safe type."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ..messages import listed, plain
from . import damage
from .reading import Formula
from .tables import missing_column

Columns = dict[str, pd.Series]
"""Typed columns, numbered from 0. A DataFrame would make a new Series at every look-up."""


def complete_rows(data: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A mask of the rows with a value in every one of ``columns``."""
    complete = np.ones(len(data), dtype=bool)
    for name in columns:
        if not types.is_hashable(name):
            raise ValueError(f"Give the name of one column here, not {name!r}.")
        if name not in data.columns:
            raise missing_column(name, data)
        if (column := data[name]).ndim > 1:
            raise ValueError(f"More than one column is called {name!r}. Rename or drop one.")
        complete &= ~np.asarray(pd.isna(column.array))
    return complete


def copy_of_rows(data: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    # Asked for every row, pandas would share their memory.
    return data.copy() if kept.all() else data[kept]


def typed_columns(rows: pd.DataFrame, formula: Formula) -> Columns:
    """The formula's columns of complete ``rows``: floats, booleans and Categoricals."""
    typed = _numbered({name: _typed(name, rows[name], formula) for name in formula.columns}, rows)
    if "trusted" in rows.attrs:
        for column in typed.values():
            column.attrs["trusted"] = rows.attrs["trusted"]
    return typed


def _numbered(arrays: dict[str, Any], rows: pd.DataFrame) -> Columns:
    index = pd.RangeIndex(len(rows))
    return {name: pd.Series(array, index, name=name, copy=False) for name, array in arrays.items()}


def as_labels(name: str, column: pd.Series) -> pd.Categorical:
    """A column that only says which rows belong together, whatever its type."""
    labels = _as_categories(name, column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _without_unused(labels)
    if not damage.is_trusted(name, column):
        damage.check_labels(name, labels.categories)
    return labels


def _typed(name: str, column: pd.Series, formula: Formula) -> Any:
    if name not in formula.in_arithmetic and name not in formula.declared:
        return as_labels(name, column)
    trusted = damage.is_trusted(name, column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _without_unused(column.array)
    if column.dtype == object:
        column = column.infer_objects()
    only_in_c = name not in formula.in_arithmetic
    if types.is_bool_dtype(column):
        return column.to_numpy(dtype=bool)
    if _holds_numbers(column):
        values = as_numbers(name, column)
        if not trusted:
            damage.check_missing_codes(name, values)
        # Floats in arithmetic, because powers of integers overflow without a word.
        return pd.Categorical(np.asarray(column.array)) if only_in_c else values
    if types.infer_dtype(column).startswith(("date", "time", "period")):
        if not only_in_c:
            raise damage.date_error(name, column.iloc[0])
        return _as_categories(name, column)
    levels = _as_categories(name, column)
    if not trusted:
        if not only_in_c:
            damage.check_text(name, levels.categories, np.bincount(levels.codes))
        damage.check_labels(name, levels.categories)
    return levels


def _as_categories(name: str, column: pd.Series) -> pd.Categorical:
    if column.dtype.kind == "c" or not types.is_hashable(column.array[0]):
        raise ValueError(
            f"Column {name!r} must hold one real number or label in each row, but it holds "
            f"{listed(column, 2)}."
        )
    labels = pd.Categorical(column)
    if isinstance(column.dtype, pd.ArrowDtype):  # pandas would list Arrow's times as integers.
        return labels.rename_categories(list(labels.categories))
    return labels


def _without_unused(labels: pd.Categorical) -> pd.Categorical:
    # To find them, pandas would sort every row.
    return labels if _are_used(labels).all() else labels.remove_unused_categories()


def _are_used(labels: pd.Categorical) -> np.ndarray:
    used = np.zeros(len(labels.categories) + 1, dtype=bool)  # The last is for gaps, coded −1.
    used[labels.codes] = True
    return used[:-1]


def _holds_numbers(column: pd.Series) -> bool:
    return types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal")


def as_numbers(name: str, column: pd.Series) -> np.ndarray:
    if len(column) and not _holds_numbers(column):
        words = column[pd.to_numeric(column.astype(str), errors="coerce").isna()]
        raise ValueError(
            f"Column {name!r} must hold numbers, but it holds "
            f"{listed((words if len(words) else column).unique(), 3)}. Correct those values, and "
            "convert it with pd.to_numeric."
        )
    values = column.to_numpy(dtype=float)
    if (infinite := np.isinf(values)).any():
        raise ValueError(
            f"Column {name!r} holds {values[infinite][0]} in row {listed(column.index[infinite])}. "
            "An infinity often comes from log(0) or division by zero. Correct or drop those rows."
        )
    return values


def as_weights(name: str, column: pd.Series) -> np.ndarray:
    values = as_numbers(name, column)
    if (bad := values <= 0).any():
        raise ValueError(
            f"Weights must be positive, but {name!r} is {values[bad][0]:g} in row "
            f"{listed(column.index[bad], 1)}. Correct the weight, or drop the row."
        )
    return values


def typed_like(rows: pd.DataFrame, typed: Columns, formula: Formula, names: list[str]) -> Columns:
    """Some columns of new, complete ``rows``, with the types and levels of the fitted ones."""
    columns = {}
    for name in names:
        if name not in rows.columns:
            raise missing_column(name, rows)
        old, new = typed[name], rows[name]
        if not has_levels(name, typed, formula):
            new = new if types.is_numeric_dtype(new) else new.astype(object).infer_objects()
            columns[name] = as_numbers(name, new)
            continue
        levels = levels_of(old)
        position = {key: code for code, level in enumerate(levels) for key in (level, plain(level))}
        which, given = new.factorize(use_na_sentinel=False)
        distinct = [value if value in position else plain(value) for value in given]
        if unseen := [value for value in distinct if value not in position]:
            raise ValueError(
                f"Column {name!r} holds {listed(unseen)}, which the model has not seen. "
                f"Use one of its levels: {listed(levels, 12)}."
            )
        codes = np.array([position[value] for value in distinct], dtype=int)[which]
        columns[name] = pd.Series(levels).astype(old.dtype).array.take(codes)
    return _numbered(columns, rows)


def has_levels(name: str, typed: Columns, formula: Formula) -> bool:
    return name in formula.declared or typed[name].dtype.kind != "f"


def levels_of(column: pd.Series) -> list[Any]:
    labels = pd.Categorical(column)
    return list(compress(labels.categories.tolist(), _are_used(labels)))
