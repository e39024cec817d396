"""The colours and axis handling that every plot shares."""

import re
import textwrap
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..inference.table import as_typed

DATA = "#767676"
FIT = "#0072B2"
RESIDUAL = "#D55E00"
TRUTH = "#222222"
# Okabe and Ito's palette, with the colours that already have a role put last.
GROUPS = ["#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#0072B2", "#D55E00", "#222222"]
MARKERS = ["o", "^", "s", "D", "v", "P"]
DENSE = 1000  # Layers with more marks than this are rasterised.


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    import matplotlib.pyplot as plt

    return ax if ax is not None else plt.subplots(figsize=size, layout="constrained")[1]


def group_style(number: int) -> tuple[str, str]:
    return GROUPS[number % len(GROUPS)], MARKERS[number % len(MARKERS)]


def literal(text: object) -> str:
    """Text that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def label_for(name: str, data: pd.DataFrame) -> str:
    labels = data.attrs.get("labels", {})
    call = re.fullmatch(r"(?:np\.)?(log|log2|log10|sqrt)\((\w+)\)", name)
    if call and call[2] in labels:
        function = call[1].translate(str.maketrans("012", "₀₁₂"))
        return f"{function} of {labels[call[2]][0].lower()}{labels[call[2]][1:]}"
    return str(labels.get(name, name))


def name_axes(ax: Axes, x: str, y: str) -> Axes:
    ax.set(xlabel=literal(x), ylabel=literal(y))
    return ax


def name_levels(ax: Axes, levels: Iterable[object], legend: Iterable[object] = ()) -> None:
    """Names are wrapped if that makes them fit, and otherwise stood on end and thinned."""
    names = [as_typed(level) for level in levels]
    widest = max((min(len(str(entry)), 22) for entry in legend), default=0)
    room = (60 - max(0, widest - 9) * 3 // 2) // len(names)  # In letters, beside any legend.
    lines = [textwrap.wrap(name, max(room, 1), break_long_words=False) or [""] for name in names]
    step = len(names) // 36 + 1
    if max(map(len, lines)) <= 5 and all(len(line) <= room for each in lines for line in each):
        shown = ["\n".join(each) for each in lines]
    else:
        shown = [shortened(name, 22) for name in names]
        ax.tick_params(axis="x", rotation=90)
    ax.set_xticks(range(len(names))[::step], map(literal, shown[::step]))
    ax.set_xlim(-0.5, len(names) - 0.5)


def shortened(text: object, most: int) -> str:
    """Long names often differ only at their ends, so the middle is what goes."""
    text, half = str(text), (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}…{text[-half:]}"


def wrapped(text: object, width: int) -> str:
    return literal(textwrap.fill(shortened(text, 3 * width - 6), width))


def level_name(column: str, value: object) -> str:
    """A line's label. A bare number would not say what it is a number of."""
    return wrapped(value if isinstance(value, str) else f"{column} = {as_typed(value)}", 22)


def panels(
    rows: int, columns: int, size: tuple[float, float], shared: bool = False
) -> tuple[Figure, list[Axes]]:
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=size, layout="constrained")
    grid = figure.subplots(rows, columns, sharex=shared, sharey=shared, squeeze=False)
    return figure, list(grid.flat)
