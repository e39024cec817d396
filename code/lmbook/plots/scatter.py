"""Draw observations."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pandas.api import types

from ..formula.columns import as_numbers, complete_rows, levels_of
from .canvas import (
    DATA,
    DENSE,
    axes,
    group_style,
    label_for,
    literal,
    name_axes,
    name_levels,
    wrapped,
)

_MOST_GROUPS = 42  # After this many, colour and marker would repeat together.

# Multiples of these irrational numbers fill a square evenly, and need no seed.
ACROSS, UP = 0.618034, 0.414214

_ALWAYS_DRAWN = 20_000
_CELLS, _SOLID = 150, 15  # On a grid this many cells wide, this many points fill a cell with ink.


def points(
    data: pd.DataFrame, x: str, y: str, *, by: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot column ``y`` against column ``x``, with a colour and marker for each level of ``by``.

    If ``x`` is a factor, the points in each level are spread sideways so that they can be seen.

    >>> from lmbook import load, plots
    >>> plots.points(load("penguins"), "body_mass_g", "flipper_length_mm").get_xlabel()
    'Body mass (g)'
    """
    rows = data[complete_rows(data, [x, y])]
    values, groups = as_numbers(y, rows[y]), grouping(rows, by)
    ax = axes(ax)
    if is_numeric(rows[x]):
        across = as_numbers(x, rows[x])
    else:
        across = spread_out(ax, rows[x], levels_of(rows[x]), groups)
    scatter(ax, across, values, groups)
    if by is not None:
        add_legend(ax, label_for(by, data))
    return name_axes(ax, label_for(x, data), label_for(y, data))


def is_numeric(column: pd.Series) -> bool:
    return types.is_numeric_dtype(column) and not types.is_bool_dtype(column)


def grouping(rows: pd.DataFrame, by: str | None) -> pd.Categorical | None:
    if by is None:
        return None
    complete_rows(rows, [by])
    # A subset keeps its unused levels, and so each group keeps its colour.
    groups = pd.Categorical(rows[by])
    if (count := rows[by].nunique()) > _MOST_GROUPS:
        raise ValueError(f"{by!r} has {count} values, and a plot can tell {_MOST_GROUPS} apart.")
    return groups


def dodge(number: Any, count: int) -> Any:
    """How far from its level's tick each of ``count`` groups is drawn."""
    return (number - (count - 1) / 2) * min(0.25, 0.7 / count)


def spread_out(
    ax: Axes, column: pd.Series, levels: list[Any], groups: pd.Categorical | None
) -> np.ndarray:
    name_levels(ax, levels, () if groups is None else groups.categories)
    centre = pd.Index(levels).get_indexer(column).astype(float)
    jitter = _jitter(len(column), ACROSS)
    if groups is None:
        return centre + 0.3 * jitter
    count = len(groups.categories)
    return centre + dodge(groups.codes, count) + jitter * 0.3 / count


def moved_apart(values: np.ndarray, direction: float) -> np.ndarray:
    """Each value within a narrow band of its own, so that ties can be seen and counted."""
    distinct = np.unique(values)
    if not 1 < len(distinct) <= len(values) / 3:
        return values
    width = min(0.4 * np.diff(distinct).min(), 0.1 * np.ptp(distinct))
    return values + width * _jitter(len(values), direction)


def _jitter(count: int, direction: float) -> np.ndarray:
    return np.arange(count) * direction % 1 - 0.5


def scatter(ax: Axes, x: np.ndarray, y: np.ndarray, groups: pd.Categorical | None = None) -> None:
    size, alpha = next(
        (size, alpha)
        for most, size, alpha in [(12, 6.5, 1), (70, 5.2, 0.85), (DENSE, 4, 0.65), (np.inf, 2, 0.3)]
        if len(x) <= most
    )
    style: Any = {"ls": "", "ms": size, "mew": 0, "alpha": alpha, "rasterized": len(x) > DENSE}
    if groups is None:
        shown = visible(x, y)
        ax.plot(x[shown], y[shown], color=DATA, marker="o", **style)
        return
    for code in np.unique(groups.codes):
        color, marker = group_style(code) if code >= 0 else (DATA, "X")
        name = wrapped(groups.categories[code], 22) if code >= 0 else "missing"
        chosen = np.flatnonzero(groups.codes == code)
        chosen = chosen[visible(x[chosen], y[chosen])]
        # The space keeps a level such as _a in the legend.
        ax.plot(x[chosen], y[chosen], color=color, marker=marker, label=f" {name}", **style)


def visible(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A mask that thins a large cloud where it is solid ink, and keeps every isolated point."""
    if len(x) <= _ALWAYS_DRAWN:
        return np.ones(len(x), dtype=bool)

    def cell(values: np.ndarray) -> np.ndarray:
        above = values - float(np.nanmin(values))
        above *= (_CELLS - 1) / (np.nanmax(above) or 1)
        return np.nan_to_num(above, copy=False).astype(np.int32)

    place = cell(x) * _CELLS + cell(y)
    # The second share keeps the cloud's shape if the axes are later zoomed or made logarithmic.
    share = np.maximum(_SOLID / np.bincount(place)[place], _ALWAYS_DRAWN / len(x))
    return np.random.default_rng(0).random(len(x)) < share


def add_legend(ax: Axes, title: str) -> None:
    legend = ax.legend(title=literal(title), loc="upper left", bbox_to_anchor=(1, 1))
    legend.set_alignment("left")
    for handle in legend.get_lines():
        handle.set(alpha=1, markersize=6)
