"""Draw a fitted model over its data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..formula.columns import as_numbers, complete_rows, levels_of
from ..formula.source import Source
from ..inference.grid import At, Grid, values_in
from ..inference.scales import ScaleName
from ..messages import listed, require_choice
from ..models.adapter import model_of
from ..models.model import Fit, Model
from ..results.outcome import has_few_values
from ..results.prediction import Interval, band
from .annotations import label_line_ends
from .canvas import (
    DATA,
    DENSE,
    FIT,
    RESIDUAL,
    TRUTH,
    axes,
    group_style,
    label_for,
    level_name,
    name_axes,
)
from .responses import observed, response_label
from .scatter import (
    ACROSS,
    UP,
    add_legend,
    dodge,
    grouping,
    is_numeric,
    moved_apart,
    scatter,
    spread_out,
    visible,
)


def fit(
    fit: Fit,
    x: str | None = None,
    *,
    by: str | None = None,
    at: At = None,
    scale: ScaleName = None,
    interval: Interval = "confidence",
    level: float = 0.95,
    extend: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The data, the fitted mean along ``x``, and its pointwise band.

    Predictors other than ``x`` and ``by`` are held as :func:`lmbook.marginal_means` holds them,
    while the points stay as observed. With an offset, both are per unit of exposure. If the
    response has few values, as a rating or a yes or no has, tied points are moved slightly apart.

    Args:
        fit: A fitted model.
        x: The column along the horizontal axis. By default, the first numeric predictor. A factor,
            or a number with two values, gets a mean and an error bar for each level.
        by: A column to colour by. If it is in the model, each of its levels gets a line. By
            default, the model's one other factor, if it has just one. A numeric predictor gets a
            line at each of its values in ``at``, or else at its mean and a standard deviation
            either side.
        at: Values at which to hold other predictors. Rows at a factor's other levels are not drawn.
        scale: As for :func:`lmbook.marginal_means`.
        interval: ``"confidence"``, ``"prediction"`` or ``None``.
        level: The interval's coverage.
        extend: Continue the line, dashed, to these two values of ``x``, and shade the data's range.
        ax: Where to draw.

    >>> from lmbook import lm, load, plots
    >>> ax = plots.fit(lm("Gas ~ Temp * Insul", load("whiteside")))
    >>> sorted(text.get_text() for text in ax.texts)
    ['After', 'Before']
    """
    require_choice("interval", interval, (None, "confidence", "prediction"))
    model = model_of(fit)
    source, rows = model.problem.require_source("plots.fit"), model.problem.rows
    at = values_in(at, source)
    if interval == "prediction" and model.family is None and model.problem.weights is not None:
        raise ValueError(
            "A weighted fit has no one prediction band, since each row's interval depends on its "
            "weight. Draw interval='confidence', or use predict for rows of known weight."
        )
    x, predictors = x or _default_x(source), source.formula.predictors
    factors = [n for n in predictors if n != x and n not in at and source.is_factor(n)]
    by = by or (factors[0] if len(factors) == 1 and rows[factors[0]].nunique() <= 8 else None)
    is_moderator = by in predictors and by != x and not source.is_factor(str(by))
    groups, ax = None if is_moderator else grouping(rows, by), axes(ax)
    across = _horizontal(ax, model, x, groups)
    reference = Grid.of(model, [], at | _anywhere(source, [x, by], at))
    heights = observed(reference, x, scale)
    shown = np.isfinite(heights)
    for column in filter(source.is_factor, set(at) & set(predictors) - {x}):
        shown &= rows[column].isin(reference.values[column]).to_numpy()
    _draw_data(ax, model, across[shown], heights[shown], None if groups is None else groups[shown])

    def curve(values: Any, held: dict[str, Any], kind: Interval) -> list[np.ndarray]:
        along = {x: values} if x in predictors or (x in at and reference.has_offset) else {}
        means = Grid.of(model, list(along), at | held | along).means(scale)
        places = means.index.to_frame(index=False).assign(**held)
        ends = {} if kind is None else band(means, kind, level, places, None)
        found = [means.scale.values(means.linear), *ends.values()]
        return [np.broadcast_to(each, len(values)) for each in found]

    lines: list[tuple[Any, int | None]] = [(None, None)]
    if is_moderator:
        lines = [(value, k) for k, value in enumerate(_moderator_values(source, str(by), at))]
    elif groups is not None and by != x and by in predictors:
        wanted = at.get(str(by), groups.categories)
        lines = [(groups.categories[k], k) for k in np.unique(groups.codes)]
        lines = [(value, k) for value, k in lines if value in wanted]
    interval, ends = None if np.isnan(model.dispersion) else interval, []
    for value, code in lines:
        color, held = (FIT, {}) if code is None else (group_style(code)[0], {str(by): value})
        name = "" if code is None else level_name(str(by), value)
        if _has_ticks(model, x):
            mean, *limits = curve(_levels(model, x), held, interval)
            count = len(lines) if groups is None else len(groups.categories)
            places = np.arange(len(mean)) + (0 if code is None else dodge(code, count))
            ink = color if groups is None or code is None else TRUTH
            margins = np.abs(np.array(limits) - mean) if limits else None
            named = name if is_moderator else None
            ax.errorbar(
                places,
                mean,
                margins,
                fmt="_",
                ms=min(20, 200 / (len(mean) * count)),
                mew=2,
                color=ink,
                zorder=3,
                label=named,
            )
            continue
        seen = across if groups is None or code is None else across[groups.codes == code]
        along = _grid(seen.min(), seen.max())
        mean, *limits = curve(along, held, interval)
        ax.plot(along, mean, color=color, zorder=3)
        if limits:
            ax.fill_between(along, limits[0], limits[1], color=color, alpha=0.2, lw=0)
        end = along[-1], mean[-1]
        for start, stop in [(extend[0], seen.min()), (seen.max(), extend[1])] if extend else []:
            if start < stop:
                (mean,) = curve(along := _grid(start, stop), held, None)
                ax.plot(along, mean, color=color, ls=(0, (3, 2)), lw=1.5)
                end = max(end, (along[-1], mean[-1]))
        if code is not None:
            ends.append((*end, name, color))
    if extend:
        ax.axvspan(across.min(), across.max(), color=DATA, alpha=0.08, lw=0, zorder=0)
    label_line_ends(ax, ends)
    if by is not None and not ends:
        add_legend(ax, label_for(by, rows))
    return name_axes(ax, label_for(x, rows), response_label(reference, scale))


def _draw_data(ax: Axes, model: Model, x: np.ndarray, y: np.ndarray, groups: Any) -> None:
    if has_few_values(model):
        x, y = moved_apart(x, ACROSS), moved_apart(y, UP)
    scatter(ax, x, y, groups)


def residual_segments(fit: Fit, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The data and the fit, with a vertical segment from each point to its fitted value.

    >>> from lmbook import lm, load, plots
    >>> plots.residual_segments(lm("Volume ~ Girth", load("trees"))).get_ylabel()
    'Timber volume (ft³)'
    """
    model = model_of(fit)
    source, rows = model.problem.require_source("plots.residual_segments"), model.problem.rows
    x, ax = x or _default_x(source), axes(ax)
    across = _horizontal(ax, model, x, None)
    # One broken line, which draws far faster than a segment for each row.
    shown = visible(across, model.response) | visible(across, model.residual)
    heights = np.column_stack([model.fitted, model.response, np.full(model.n, np.nan)])[shown]
    width = 1.3 if model.n < 100 else 0.6
    places = across[shown].repeat(3)
    ax.plot(places, heights.ravel(), color=RESIDUAL, lw=width, rasterized=model.n > DENSE)
    scatter(ax, across, model.response)
    is_one_curve = not (model.problem.random or model.problem.offset.any())
    if set(source.formula.predictors) <= {x} and is_one_curve and not _has_ticks(model, x):
        along = _grid(across.min(), across.max())
        linear = source.design_at(pd.DataFrame({x: along})) @ model.estimate
        ax.plot(along, model.link.inverse(linear), color=FIT)
    else:
        ax.plot(
            across[shown], heights[:, 0], "_", color=FIT, ms=10, mew=2, rasterized=model.n > DENSE
        )
    return name_axes(ax, label_for(x, rows), label_for(model.problem.response_name, rows))


def _default_x(source: Source) -> str:
    predictors = source.formula.predictors
    if not predictors:
        raise ValueError("This model has no predictor, so say which column to plot along: x='...'.")
    return min(predictors, key=source.is_factor)


def _anywhere(source: Source, drawn: list[str | None], at: dict[str, Any]) -> dict[str, Any]:
    """Some value of each drawn predictor, for a grid in which their values do not matter."""
    predictors = source.formula.predictors
    return {n: source.frame[n].iloc[0] for n in drawn if n and n in predictors and n not in at}


def _moderator_values(source: Source, name: str, at: dict[str, Any]) -> list[float]:
    if name in at:
        return list(at[name])
    column = source.frame[name]
    places = 1 - int(np.floor(np.log10(column.std())))
    usual = np.round(column.mean() + column.std() * np.array([-1, 0, 1]), places)
    return np.unique(np.clip(usual, column.min(), column.max())).tolist()


def _has_ticks(model: Model, x: str) -> bool:
    source = model.problem.require_source("Plotting")
    if x in source.formula.predictors:
        return source.is_factor(x)
    return not is_numeric(model.problem.rows[x])


def _levels(model: Model, x: str) -> list[object]:
    source = model.problem.require_source("Plotting")
    return source.levels(x) if x in source.formula.predictors else levels_of(model.problem.rows[x])


def _horizontal(ax: Axes, model: Model, x: str, groups: pd.Categorical | None) -> np.ndarray:
    rows = model.problem.rows
    if not (complete := complete_rows(rows, [x])).all():
        raise ValueError(
            f"{x!r} is missing in row {listed(rows.index[~complete], 3)}, which the model "
            "used. Plot along another column, or drop those rows before fitting."
        )
    if _has_ticks(model, x):
        return spread_out(ax, rows[x], _levels(model, x), groups)
    return as_numbers(x, rows[x])


def _grid(start: float, stop: float) -> np.ndarray:
    even = np.unique(np.linspace(start, stop, 120))
    # A range that spans powers of ten is likely to be drawn on a logarithmic axis.
    return np.union1d(even, np.geomspace(start, stop, 60)) if 0 < 20 * start < stop else even
