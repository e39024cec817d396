"""Draw what a fit says about its terms."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from ..inference.grid import At, column_of, values_in
from ..inference.scales import Scale, ScaleName
from ..messages import require_choice
from ..models.adapter import least_squares_of, model_of
from ..models.model import Fit
from ..results import means
from ..results.slopes import slope_estimates
from ..results.tables import tidy
from .annotations import label_line_ends
from .canvas import (
    DATA,
    DENSE,
    FIT,
    axes,
    group_style,
    label_for,
    level_name,
    name_axes,
    name_levels,
    wrapped,
)
from .responses import response_label
from .scatter import dodge, scatter


def coefficients(
    fit: Fit,
    *,
    level: float = 0.95,
    intercept: bool = False,
    scale: ScaleName = "link",
    ax: Axes | None = None,
) -> Axes:
    """Each estimate with its confidence interval. The intercept is left out unless asked for.

    With ``scale="response"``, ratios and odds ratios are drawn on a logarithmic axis. There may
    be up to 300 coefficients.

    >>> from lmbook import lm, load, plots
    >>> ax = plots.coefficients(lm("weight ~ group", load("plant_growth")))
    >>> [tick.get_text() for tick in ax.get_yticklabels()]
    ['group[T.trt1]', 'group[T.trt2]']
    """
    table, model = tidy(fit, level, scale=scale), model_of(fit)
    ratio = Scale.of(model, scale or "link").ratio
    if len(table) > 300:
        raise ValueError(f"{len(table):,} coefficients cannot be read in one plot. Use tidy.")
    if not intercept and len(table) > 1:
        table = table.drop(index=["Intercept", "const"], errors="ignore")
    names = [wrapped(name, 34) for name in table.index]
    pitch = (0.2 if len(names) < 25 else 0.06) + 0.15 * max(name.count("\n") + 1 for name in names)
    ax, rows = axes(ax, (6.4, 1.1 + pitch * len(table))), np.arange(len(table))
    ax.axvline(1 if ratio else 0, color=DATA, lw=1)
    ax.hlines(rows, table["lower"], table["upper"], color=FIT)
    ax.plot(table["estimate"], rows, "o", color=FIT)
    if ratio:  # Only now, or matplotlib 3.9 takes the wrong limits from hlines.
        _as_ratio_axis(ax, min(1, table["lower"].min()), max(1, table["upper"].max()))
    ax.set_yticks(rows, names)
    ax.set_ylim(len(table) - 0.5, -0.5)
    return name_axes(
        ax, f"{ratio.capitalize() or 'Estimate'} and {100 * level:g}% confidence interval", ""
    )


def _as_ratio_axis(ax: Axes, lowest: float, highest: float) -> None:
    """Logarithmic, with several plain numbers however narrow it is."""
    ax.set_xscale("log")
    if highest < 4 * lowest:
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.minorticks_off()
    elif highest < 300 * lowest:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())


def marginal_means(
    fit: Fit,
    factor: means.Names,
    by: means.Names | None = None,
    *,
    at: At = None,
    scale: ScaleName = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The marginal means of ``factor`` with their intervals.

    With ``by`` this is an interaction plot: one line for each of its levels, which are parallel
    if the two factors are additive.

    >>> from lmbook import lm, load, plots
    >>> fit = lm("len ~ C(dose) * supp", load("tooth_growth"))
    >>> sorted(text.get_text() for text in plots.marginal_means(fit, "dose", by="supp").texts)
    ['OJ', 'VC']
    """
    compared = means.Levels(model_of(fit), factor, by, at, scale)
    table, rows, ax = compared.means.table(level), compared.means.model.problem.rows, axes(ax)
    within, levels = (
        compared.within,
        compared.keys if len(compared.compared) == 1 else compared.labels,
    )
    name_levels(ax, levels)
    count, ends = len(table) // len(levels), []
    for number in range(count):
        part = table.iloc[number * len(levels) :][: len(levels)]
        color, marker = group_style(number) if within else (FIT, "o")
        across = np.arange(len(levels)) + dodge(number, count) / 4
        ax.vlines(across, part["lower"], part["upper"], color=color, lw=1.5)
        ax.plot(across, part["estimate"], color=color, marker=marker, ls="-" if within else "")
        if within:
            name = ", ".join(map(level_name, within, part.index[0]))
            ends.append((len(levels) - 0.92, part["estimate"].iloc[-1], name, color))
    label_line_ends(ax, ends)
    title = " and ".join(label_for(name, rows) for name in compared.compared)
    return name_axes(ax, title, response_label(compared.grid, scale))


def slopes(
    fit: Fit,
    predictor: str,
    moderator: str,
    *,
    at: At = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The slope along ``predictor`` against its ``moderator``, with pointwise intervals.

    Ticks along the bottom show where a numeric moderator was observed. For a curve, the moderator
    may be the predictor itself.

    >>> from lmbook import lm, load, plots
    >>> plots.slopes(lm("Volume ~ Girth * Height", load("trees")), "Girth", "Height").get_xlabel()
    'Height (ft)'
    """
    model, ax = model_of(fit), axes(ax)
    source, rows = model.problem.require_source("plots.slopes"), model.problem.rows
    name = column_of(source, moderator)
    if source.is_factor(name):
        table = slope_estimates(model, predictor, [name], at).table(level)
        name_levels(ax, table.index)
        ax.vlines(range(len(table)), table["lower"], table["upper"], color=FIT, lw=1.5)
        ax.plot(table["estimate"].to_numpy(), "o", color=FIT)
    else:
        seen = np.unique(source.frame[name])
        places = np.linspace(seen[0], seen[-1], 120)
        if seen[0] == 0 and name == column_of(source, predictor):
            places = places[1:]  # A root is vertical at zero.
        along = {name: places} | values_in(at, source)
        table = slope_estimates(model, predictor, [name], along).table(level)
        ax.plot(table.index, table["estimate"], color=FIT)
        ax.fill_between(table.index, table["lower"], table["upper"], color=FIT, alpha=0.2, lw=0)
        ticks = seen[:: len(seen) // DENSE + 1]
        ax.plot(ticks, 0 * ticks + 0.02, "|", color=DATA, transform=ax.get_xaxis_transform())
    ax.axhline(0, color=DATA, lw=1)
    response = model.problem.response_name
    of = response if model.family is None else f"{model.link.name}({response})"
    return name_axes(ax, label_for(name, rows), f"Slope of {of}\nper unit of {predictor}")


def added_variable(fit: Fit, term: str, *, ax: Axes | None = None) -> Axes:
    """The response against one regressor, after the other regressors are removed from both.

    The line through the origin has the slope of that regressor's coefficient.

    >>> from lmbook import lm, load, plots
    >>> plots.added_variable(lm("Volume ~ Girth + Height", load("trees")), "Height").get_xlabel()
    'Height (ft), given the others'
    """
    model = least_squares_of(fit, "added_variable")
    names, rows = model.problem.names, model.problem.rows
    require_choice("term", term, names)
    column = names.index(term)
    # Row j of R⁻¹Qᵀ is what the others leave of column j, divided by its squared length.
    row = model.qr.r_inverse[column]
    x = model.qr.q @ row / (row @ row) / model.root_weights
    slope, ax, reach = model.estimate[column], axes(ax), np.array([x.min(), x.max()])
    scatter(ax, x, slope * x + model.residual)
    ax.plot(reach, slope * reach, color=FIT)
    return name_axes(
        ax,
        f"{label_for(term, rows)}, given the others",
        f"{label_for(model.problem.response_name, rows)},\ngiven the others",
    )
