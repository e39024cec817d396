"""Fill in the matrix that patsy has planned.

patsy's own builder gives the same numbers. But it stores X row by row, where LAPACK works column
by column, copies every factor, and looks up the level of each row of a C() in a Python loop.
"""

from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
import patsy
import patsy.builtins
from patsy.categorical import categorical_to_int

from .columns import Columns
from .factors import Factor, unboxed

# Incomplete rows are already gone, so a NaN here was made by a transform and must not be dropped.
KEEP_NAN = patsy.NAAction(NA_types=[])


def assemble(plan: patsy.DesignInfo, typed: Columns, rows: int) -> np.ndarray:
    # In a plan from statsmodels, a function that changes its argument would change our column.
    is_ours = all(isinstance(factor, Factor) for factor in plan.factor_infos)
    table = typed if is_ours else pd.DataFrame(typed, copy=False)
    values = {factor: _values(info, table, rows) for factor, info in plan.factor_infos.items()}
    matrix = np.ones((rows, len(plan.column_names)), order="F")
    columns = iter(matrix.T)
    for part in chain.from_iterable(plan.term_codings.values()):
        codings = part.contrast_matrices
        blocks = [codings[f].matrix if f in codings else values[f] for f in part.factors]
        # In an interaction, the first factor's columns change fastest.
        for chosen in product(*(block.T for block in reversed(blocks))):
            column = next(columns)
            for factor, numbers in zip(part.factors, reversed(chosen), strict=True):
                column *= numbers.take(values[factor]) if factor in codings else numbers
    return matrix


def _values(info: patsy.FactorInfo, table: Columns | pd.DataFrame, rows: int) -> np.ndarray:
    """A numeric factor's columns, or each row's place among a categorical one's levels."""
    result, name = info.factor.eval(info.state, table), info.factor.name()
    given = unboxed(result)
    if np.shape(given)[:1] != (rows,):
        raise patsy.PatsyError(f"{name} does not give one value for each row")
    if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(pd.RangeIndex(rows)):
        raise patsy.PatsyError(f"Index mismatch between data.index and {name}")
    if info.type == "numerical":
        if (numbers := np.asarray(result).reshape(rows, -1)).shape[1] != info.num_columns:
            raise patsy.PatsyError(f"{name} does not give the columns that it gave in the fit")
        return numbers
    if (codes := level_codes(result, info.categories)).min() < 0:
        raise patsy.PatsyError(f"{name} gives some rows no category")
    return codes


def level_codes(result: Any, levels: tuple[Any, ...]) -> np.ndarray:
    if isinstance(getattr(result, "dtype", None), pd.CategoricalDtype):
        return categorical_to_int(getattr(result, "array", result), levels, KEEP_NAN).astype(int)
    which, distinct = pd.Series(unboxed(result)).factorize(use_na_sentinel=False)
    labels = patsy.builtins.C(distinct.tolist(), levels=getattr(result, "levels", None))
    return categorical_to_int(labels, levels, KEEP_NAN)[which]
