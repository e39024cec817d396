"""Say why a design has no unique fit, in terms of the user's own data."""

import re
from collections.abc import Sequence
from itertools import permutations, product

import numpy as np
import pandas as pd

from ..messages import listed
from .columns import has_levels, levels_of
from .damage import is_trusted, suspicion
from .decomposition import Decomposition
from .reading import Formula
from .source import Source

# Successive powers of one number are less and less distinct, but by smaller steps than this.
_SUDDEN_DROP = 1e-4


def require_full_rank(
    decomposition: Decomposition, names: Sequence[str], source: Source | None = None
) -> None:
    aliased = [names[column] for column in decomposition.aliased()]
    if not aliased:
        if source is not None:
            _refuse_repeated_measurement(decomposition.r, names, source)
        return
    if len(aliased) == 1:
        problem = f"The column {aliased[0]!r} of X is all zeros, so it is aliased."
    else:
        problem = (
            f"The columns {listed(aliased[::-1], 8)} of X are aliased: one can be computed from "
            "the others, so their coefficients cannot be told apart."
        )
    cause = None
    if source is not None:
        formula, frame = source.formula, source.frame
        involved = list(dict.fromkeys(c for name in aliased for c in _behind(name, formula)))
        cause = _nesting(involved, formula, frame) or _empty_cell(formula, frame)
    rows, columns = len(decomposition.q), len(names)
    if cause is None and rows < columns:
        cause = f"There are {columns} parameters and only {rows} rows. Remove terms or add data."
    remedy = (
        "Remove one of these terms, or any unused level. If they are high powers of one "
        "predictor, use poly()."
    )
    raise ValueError(f"{problem} {cause or remedy}")


def _behind(name: str, formula: Formula) -> list[str]:
    """The data columns behind a column of X, whose name is like ``g[T.b]:poly(x, 2)[0]``."""
    parts = [name] if name in formula.columns_of else re.split(r":(?![^\[(]*[\])])", name)
    columns = []
    for part in parts:
        starts = (part[: mark.start()] for mark in re.finditer(r"\[|$", part))
        columns += next(filter(None, map(formula.columns_of.get, starts)), [])
    return columns


def _refuse_repeated_measurement(r: np.ndarray, names: Sequence[str], source: Source) -> None:
    """Refuse numeric columns of which one is the others but for rounding, as inches are cm."""
    formula = source.formula
    numeric = {name for name in formula.predictors if not source.has_levels(name)}
    if len(numeric) < 2:
        return
    # The columns of R have the same angles as those of X. Each measurement gets an orthonormal
    # block, so that its own powers, however alike, do not count against it.
    places: dict[str | None, list[int]] = {}
    for place, name in enumerate(names):
        if len(behind := numeric.intersection(_behind(name, formula))) < 2:
            places.setdefault(next(iter(behind), None), []).append(place)
    means = np.linalg.qr(r[:, places.pop(None, [])])[0]
    owners = [str(name) for name, block in places.items() for _ in block]
    if len(places) < 2:
        return
    centred = r - means @ (means.T @ r)
    blocks = np.hstack([np.linalg.qr(centred[:, block])[0] for block in places.values()])
    _, sizes, directions = np.linalg.svd(blocks, full_matrices=False)
    for drop in np.flatnonzero(sizes[1:] < _SUDDEN_DROP * sizes[:-1]):
        shares = np.abs(directions[drop + 1])
        twins = list(dict.fromkeys(owners[place] for place in np.flatnonzero(shares > 1e-3)))
        if not any(is_trusted(name, source.typed[name]) for name in twins):
            raise suspicion(
                twins[-1],
                f"The columns {listed(twins)} hold one measurement twice: but for rounding, one "
                "can be computed from the rest, so they are aliased and their coefficients would "
                "mean nothing. Remove one of them.",
            )


def _nesting(involved: list[str], formula: Formula, frame: pd.DataFrame) -> str | None:
    for outer, inner in permutations(involved[:8], 2):
        if not has_levels(inner, frame, formula) or frame[inner].is_unique:
            continue
        within = frame.groupby(inner, observed=True)[outer].nunique()
        if within.max() == 1 and 1 < frame[outer].nunique() < len(within):
            return (
                f"Each {inner} has only one {outer}, so the replicates for {outer} are the levels "
                f"of {inner}, and not the rows. Take {inner} out of the formula. Then either fit "
                f"average(formula, data, by={inner!r}), or add (1 | {inner}) and fit a mixed "
                "model with lmer."
            )
    return None


def _empty_cell(formula: Formula, frame: pd.DataFrame) -> str | None:
    for term in sorted(formula.terms, key=lambda term: len(term.factors)):
        factors = [name for name in formula.columns_in(term) if has_levels(name, frame, formula)]
        if len(factors) < 2:
            continue
        seen = set(frame[factors].drop_duplicates().itertuples(index=False, name=None))
        cells = product(*(levels_of(frame[name]) for name in factors))
        if (empty := next((cell for cell in cells if cell not in seen), None)) is None:
            continue
        cell = " and ".join(f"{n} = {v!r}" for n, v in zip(factors, empty, strict=True))
        return _nesting(factors, formula, frame) or (
            f"No row has {cell}, and {term.name()} needs that empty cell. Drop the interaction, "
            "leave out the incomplete level, or combine the factors into one column."
        )
    return None
