"""How steeply a model's mean changes with a numeric predictor."""

import numpy as np
import pandas as pd

from ..inference.estimates import Estimates, as_index, names_in
from ..inference.grid import At, Grid, column_of, how_it_is_cut
from ..inference.scales import Scale
from ..inference.table import as_typed
from ..models.adapter import model_of
from ..models.model import Fit, Model
from .means import Names


def slopes(
    fit: Fit, predictor: str, by: Names | None = None, at: At = None, *, level: float = 0.95
) -> pd.DataFrame:
    """The slope of the fitted mean along ``predictor``, in the columns of :func:`tidy`.

    It is per unit of the column itself, whatever the formula does to it, and on the link's scale.
    Other predictors are treated as in :func:`marginal_means`. A curve's slope is taken at the
    predictor's mean, unless it is in ``at``; it may be in ``by`` too. At a corner it is the slope
    to the right. To ask whether slopes differ, test the interaction.

    >>> from lmbook import lm, load, slopes
    >>> fit = lm("Gas ~ Temp * Insul", load("whiteside"))
    >>> slopes(fit, "Temp", by="Insul")[["estimate", "lower", "upper"]].round(2)
            estimate  lower  upper
    Insul
    Before     -0.39  -0.44  -0.35
    After      -0.28  -0.32  -0.23
    At Temp = 4.875.
    """
    return slope_estimates(model_of(fit), predictor, names_in(by), at).table(level)


def slope_estimates(model: Model, predictor: str, by: list[str], at: At) -> Estimates:
    source = model.problem.require_source("slopes")
    name = column_of(source, predictor)
    if name not in source.formula.predictors:
        raise ValueError(f"{predictor!r} is only in the offset, so its slope is not estimated.")
    if source.has_levels(name):
        raise ValueError(f"{predictor!r} is not a numeric predictor. For a factor, use pairwise.")
    if name in source.thresholded:
        raise ValueError(
            f"{how_it_is_cut(source, name)}, so the mean jumps and has no one slope. "
            f"Compare two values with pairwise(fit, {name!r}, at={{{name!r}: [...]}})."
        )
    seen = source.frame[name]
    grid = Grid.of(model, by, at)
    if name not in grid.given and name not in grid.shown:
        grid.values[name] = [seen.mean()]
    notes, values = grid.notes(), np.array(grid.values[name], dtype=float)
    index = as_index(grid.points) if by else pd.Index([name], name="term")

    if name not in grid.shown:
        grid = Grid(model, source, grid.values, [*grid.shown, name], grid.given)
    change = _derivative(grid, name, values).reshape(len(index), -1, model.p + 1).mean(axis=1)
    return Estimates(model, change[:, :-1], index, Scale.of(model, "link"), change[:, -1], 1, notes)


def _derivative(grid: Grid, name: str, values: np.ndarray) -> np.ndarray:
    """Of X and the offset at each point, from two small steps to one side."""
    seen = grid.source.frame[name]
    step = np.maximum(1e-5 * seen.std(), 1e-11 * np.abs(values))
    if seen.min() >= 0:  # A logarithm or a root bends sharply near zero.
        step = np.where(values > 0, np.minimum(step, 1e-4 * values), step)
    # A spline ends where the data do.
    step = np.where((values <= seen.max()) & (values + 2 * step > seen.max()), -step, step)
    grids = [grid.moved(name, values + k * step) for k in range(3)]
    rise = np.diff([np.column_stack([each.design(), each.offset()]) for each in grids], axis=0)
    run = np.diff([each.points[name].to_numpy() for each in grids], axis=0)[..., None]
    near, far = rise / run
    usual = np.ptp(grid.model.problem.design, axis=0) / np.ptp(seen)
    is_rough = np.abs(far - near)[:, :-1] > 0.01 * np.maximum(np.abs(near[:, :-1]), usual)
    if is_rough.any():
        value = grids[0].points[name][is_rough.any(axis=1)].iloc[0]
        raise ValueError(
            f"The curve has no finite slope at {name} = {as_typed(value)}, where it is vertical "
            "or jumps. Choose another value with at."
        )
    return near - (far - near) * run[0] / run.sum(axis=0)
