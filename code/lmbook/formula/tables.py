"""Accept any kind of table, and say when it lacks a column."""

import difflib
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from ..messages import listed


def as_table(data: Any) -> pd.DataFrame:
    """A pandas table from a pandas, polars or Arrow one, or from a dictionary of columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        return _from_columns(data)
    table = nw.from_native(data, pass_through=True)
    if isinstance(table, nw.DataFrame):
        # Column by column, because to_pandas needs pyarrow.
        return pd.DataFrame({column.name: _values(column) for column in table.iter_columns()})
    if isinstance(table, nw.LazyFrame):
        remedy = "Compute it first, with .collect()."
    elif isinstance(data, str | Path):
        remedy = "Read the file first, with read_table."
    else:
        remedy = "Make one with pd.DataFrame({'x': [1, 2, 3]}) or read_table."
    raise ValueError(
        f"The data must be a table with named columns, not a {type(data).__name__}. {remedy}"
    )


def _values(column: nw.Series[Any]) -> Any:
    if isinstance(column.dtype, nw.Enum):
        return pd.Categorical(column.to_list(), column.dtype.categories, ordered=True)
    return column.to_numpy()


def _from_columns(columns: Mapping[str, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame(columns, index=[0] if all(map(np.isscalar, columns.values())) else None)
    except (TypeError, ValueError):
        shapes = (f"{name!r} has {np.array(v, object).shape}" for name, v in columns.items())
        raise ValueError(
            "Every column must be a flat list of the same length, with the same row labels if it "
            f"has any. Of their shapes, {', '.join(shapes)}."
        ) from None


@lru_cache
def no_rows(*columns: str) -> pd.DataFrame:
    """A table that only names its columns, which is enough to read a formula. It is shared."""
    return pd.DataFrame(np.empty((0, len(columns))), columns=list(columns))


def missing_column(name: str, data: pd.DataFrame, maybe_misread: bool = True) -> ValueError:
    """The error for a name that is not a column, with the likeliest cause."""
    columns = [str(column) for column in data.columns]
    message = f"{name!r} is not a column of the data, whose columns are {listed(columns, 12)}. "
    if mark := re.search("[;\t|]", "".join(column for column in columns if name in column)):
        return ValueError(
            message + f"They have run together: read the file with its separator (sep={mark[0]!r})."
        )
    if name in (column.strip() for column in columns):
        return ValueError(message + "Remove the spaces: data.columns = data.columns.str.strip().")
    folded = {column.casefold(): column for column in columns}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return ValueError(message + f"Did you mean {folded[close[0]]!r}?")
    message += "Check the spelling, or add it as a column."
    lacks_header = len(columns) == 1 or any(column.startswith("Unnamed: ") for column in columns)
    if maybe_misread and lacks_header:
        message += " If the file has a title above its header, read it with skiprows."
        message += " If the table is on a later sheet, give sheet_name."
    return ValueError(message)
