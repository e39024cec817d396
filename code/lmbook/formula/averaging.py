"""Average the rows of each group, once they have been checked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..messages import listed
from .columns import Columns, as_labels, complete_rows, has_levels, typed_columns
from .damage import trust
from .problem import usable_rows
from .reading import Formula, read_formula
from .scope import callers_names
from .tables import as_table


def average(formula: str, data: pd.DataFrame, *, by: str | Sequence[str]) -> pd.DataFrame:
    """One row for each group, ready for ``lm(formula, ...)``.

    Use this when a treatment was given to a whole plant or tank that was then measured several
    times. Unlike ``groupby(...).mean()``, it first checks the rows as ``lm`` would, since an
    average hides a -999. Columns are averaged as they are, so ``log(y)`` in the formula becomes
    the logarithm of each group's mean.

    The result has the ``by`` columns, the formula's columns, and ``n_rows``, the number of complete
    rows behind each mean. A group with none stays, with gaps, so that a fit counts it as dropped.

    Args:
        formula: The model that you mean to fit. A factor must not vary within a group, and a
            numeric predictor must vary more between groups than within them.
        data: A table with one row per measurement. It is never changed.
        by: The column that names each row's group, or several that do so together.

    >>> from lmbook import average
    >>> fish = {"tank": [1, 1, 2, 2], "diet": ["a", "a", "b", "b"], "mass": [4, 6, 9, None]}
    >>> average("mass ~ diet", fish, by="tank")
       tank  mass diet  n_rows
    0     1   5.0    a       2
    1     2   9.0    b       1
    """
    data = as_table(data) if isinstance(formula, str) else data
    parsed = read_formula(formula, data, callers_names())
    keys = [by] if isinstance(by, str) else by
    if not (isinstance(keys, Sequence) and keys and all(isinstance(key, str) for key in keys)):
        raise ValueError("by names the column of groups, as in by='tank' or by=['site', 'plot'].")
    keys = list(dict.fromkeys(keys))
    if "n_rows" in [*keys, *parsed.columns]:
        raise ValueError("average makes a column called 'n_rows'. Rename yours.")
    labelled, kept = complete_rows(data, keys), usable_rows(parsed, data, [])
    if (lost := kept & ~labelled).any():
        raise ValueError(
            f"Row {listed(data.index[lost])} has no {' or '.join(keys)}, so it belongs to no "
            "group. Fill in the label, or drop the row on purpose."
        )
    typed = typed_columns(data[kept], parsed)
    for key in keys:
        as_labels(key, data[key][labelled])
    codes = data[labelled].groupby(keys, observed=True).ngroup().to_numpy()
    table = data[labelled][keys].iloc[np.unique(codes, return_index=True)[1]].reset_index(drop=True)
    groups = codes[kept[labelled]]
    for name in parsed.columns:
        if name not in keys:
            table[name] = _one_value_each(name, data[name][kept], typed, groups, parsed, keys)
    table["n_rows"] = np.bincount(groups, minlength=len(table))
    return trust(table, *parsed.columns)


def _one_value_each(
    name: str,
    original: pd.Series,
    typed: Columns,
    groups: np.ndarray,
    formula: Formula,
    keys: list[str],
) -> pd.Series:
    values = typed[name]
    within = values.groupby(groups)
    if within.nunique().max() == 1 and name in formula.predictors:
        return original.groupby(groups).first()
    is_factor = has_levels(name, typed, formula) or values.nunique() == 2
    if name not in formula.predictors:
        if values.dtype.kind in "biuf":
            return within.mean()
        raise ValueError(f"{name!r} holds text or categories, which cannot be averaged.")
    if not is_factor and within.transform("mean").var() > values.var() / 2:
        return within.mean()
    group = ":".join(keys)
    other_remedy = (
        f"If one label is reused for different groups, give by={[name, *keys]}."
        if is_factor
        else f"If only its group means matter, replace it by those first, with "
        f"data.groupby({keys})[{name!r}].transform('mean')."
    )
    raise ValueError(
        f"{name!r} varies within a {group}, and averaging would lose that comparison. Keep the "
        f"rows, add (1 | {group}) to the formula, and fit it with lmer. {other_remedy}"
    )
