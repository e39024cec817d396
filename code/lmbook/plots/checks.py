"""One figure of the checks that suit a fit."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from statsmodels.nonparametric.smoothers_lowess import lowess

from ..models.model import Fit, Model
from ..results.residuals import simulated_checks
from .annotations import label
from .canvas import DATA, FIT, RESIDUAL, literal, name_axes, panels, shortened
from .diagnostics import Plotted, against_normal, with_residuals
from .scatter import scatter

_SMOOTHED = 50_000  # More points than this would not move a trend by the width of its line.
_MOST_PANELS = 10
_MEASURES = {"Dispersion": "Pearson's dispersion", "Zeros": "Rows with a response of zero"}


def check_model(fit: Fit) -> Figure:
    """Diagnostic plots, each of which says what a healthy one looks like.

    Least squares gets four. A GLM or ``glmer`` gets *simulated residuals*: each response's rank
    among draws from the fit, on a normal scale, so that they are standard normal if the model is
    right. Its dispersion and its number of zeros are set among those of the same draws. A mixed
    model's random effects get a normal plot each.

    None of them can show that errors are independent: that comes from how the data were collected.

    >>> from lmbook import check_model, lm, load
    >>> [ax.get_title("left") for ax in check_model(lm("Volume ~ Girth", load("trees"))).axes]
    ['Linear mean', 'Equal variance', 'Normal errors', 'Influence']
    """
    model = with_residuals(fit)
    plotted, is_normal = Plotted.of(model), model.family is None
    rows = -(-_count(model) // 2)
    figure, grid = panels(rows, 2, (7.2, 3.1 * rows))
    free = iter(grid)

    def panel(title: str, healthy: str) -> Axes:
        ax = next(free)
        ax.set_title(title, loc="left", pad=20)
        place: Any = {"xycoords": "axes fraction", "textcoords": "offset points"}
        ax.annotate(f"If healthy: {healthy}", (0, 1), (0, 6), size=9, color="#555555", **place)
        return ax

    ax = panel("Linear mean", "no curve about zero")
    ax.axhline(0, color=FIT, lw=1.3)
    _with_trend(ax, plotted, plotted.residual, plotted.name)
    ax = panel("Equal variance" if is_normal else "Variance", "a level trend")
    size = np.sqrt(np.abs(plotted.standardized))
    _with_trend(ax, plotted, size, f"√|{plotted.standardized_name.lower()}|").set_ylim(bottom=0)
    ax = panel("Normal errors" if is_normal else "Distribution", "points along the line")
    against_normal(ax, plotted.standardized, plotted.standardized_name)
    if not model.has_row_effects:
        _influence(panel("Influence", "none past the dashes"), model)
    for title, (observed, drawn) in _simulated(model).items():
        _among_draws(panel(title, "the data among the draws"), observed, drawn, _MEASURES[title])
    for group, name, effects in _random_effects(model):
        ax = panel(literal(shortened(f"{group}: {name}", 32)), "points along the line")
        if effects.std() > 0:
            against_normal(
                ax, (effects - effects.mean()) / effects.std(ddof=1), "Standardised random effect"
            )
        else:
            ax.set_axis_off()
            ax.text(0.5, 0.5, "Estimated not to vary", ha="center")
    for ax in free:
        ax.remove()
    return figure


def _simulated(model: Model) -> dict[str, tuple[float, np.ndarray]]:
    if model.family is None:
        return {}
    checks = simulated_checks(model)
    found = {"Dispersion": checks.dispersion, "Zeros": checks.zeros}
    return {title: each for title, each in found.items() if each is not None}


def _random_effects(model: Model) -> list[tuple[str, str, np.ndarray]]:
    found = [
        (group, str(name), column.to_numpy())
        for group, table in model.group_effects.items()
        for name, column in table.items()
    ]
    return found[:_MOST_PANELS]


def _count(model: Model) -> int:
    return 3 + (not model.has_row_effects) + len(_simulated(model)) + len(_random_effects(model))


def _with_trend(ax: Axes, plotted: Plotted, values: np.ndarray, name: str) -> Axes:
    scatter(ax, plotted.across, values)
    _trend(ax, plotted.across, values)
    return name_axes(ax, plotted.across_name, name)


def _among_draws(ax: Axes, observed: float, drawn: np.ndarray, name: str) -> None:
    bins: Any = 20
    if drawn.dtype.kind == "i":
        width = np.ptp(drawn) // 25 + 1
        bins = np.arange(drawn.min(), drawn.max() + width + 1, width) - 0.5
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.hist(drawn, bins, color=FIT, alpha=0.45)
    ax.axvline(observed, color=RESIDUAL)
    side: Any = "left" if observed > np.mean(ax.get_xlim()) else "right"
    ax.set_ylim(top=1.12 * ax.get_ylim()[1])
    label(ax, observed, 0.95 * ax.get_ylim()[1], "the data", color=RESIDUAL, side=side)
    name_axes(ax, name, "Data sets drawn from the fit")


def _trend(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """Smooth the points, or join their means where the fitted values are few or heavily tied."""
    table = pd.DataFrame({"x": x, "y": y}, copy=False).dropna()
    position = ((table["x"] - x.min()) / (np.ptp(x) or 1)).round(9)
    if position.nunique() <= 10 or position.value_counts(normalize=True).max() > 0.3:
        trend = table.groupby(position.round(1)).mean().to_numpy()
    else:
        table = table.sample(min(len(table), _SMOOTHED), random_state=0)
        trend = lowess(table["y"], table["x"], frac=0.7, it=0, delta=np.ptp(x) / 40)
        trend = trend[:: len(trend) // 2000 + 1]
    ax.plot(*trend.T, color=RESIDUAL, lw=1.6)


def _influence(ax: Axes, model: Model) -> None:
    leverage, standardized = np.asarray(model.leverage), model.standardized
    ax.axhline(0, color=DATA, lw=0.6)
    scatter(ax, leverage, standardized)
    reach = max(3, 1.15 * np.nanmax(np.abs(standardized)))
    ax.set(xlim=(0, min(1.02, 1.2 * leverage.max())), ylim=(-reach, reach))
    along = np.linspace(1e-3, 1, 200) * min(1, ax.get_xlim()[1])
    for sign in (1, -1):  # Where Cook's distance is 0.5.
        ax.plot(along, sign * np.sqrt(0.5 * model.p * (1 / along - 1)), "--", color=RESIDUAL, lw=1)
    distance = np.nan_to_num(model.cooks_distance)
    named: list[int] = []
    for row in np.argsort(-distance)[:3]:
        is_beside = np.abs(leverage[named] - leverage[row]) < 0.4 * leverage.max()
        is_level = np.abs(standardized[named] - standardized[row]) < 0.15 * reach
        if distance[row] > 0.5 and not (is_beside & is_level).any():
            named.append(row)
            name = literal(model.problem.rows.index[row])
            label(ax, leverage[row], standardized[row], f"row {name}", side="left")
    name = "Leverage"
    if alone := int((leverage == 1).sum()):
        name += f" ({alone} at 1, not shown)"
    elif distance.max() < 0.1:
        name += f" (largest Cook's D: {distance.max():.2g})"
    name_axes(ax, name, "Standardised residual")
