"""Numbers as a paper prints them."""

import numpy as np
import pandas as pd
from scipy import special

from ..inference.table import as_typed
from ..models.covariance import Test


def places_for(size: float, digits: int = 2) -> int:
    """The decimals that give ``size`` this many significant digits."""
    return max(0, digits - 1 - int(np.floor(np.log10(size)))) if 0 < size < np.inf else digits


def number(value: float, places: int) -> str:
    if np.isnan(value):
        return ""
    grouping = "," if abs(value) >= 10_000 else ""
    return f"{value:z{grouping}.{places}f}".replace("-", "−").replace("inf", "∞")


def rounded(row: pd.Series, null: float | None = None) -> list[str]:
    """An estimate and its interval, to the second significant digit of its standard error.

    A ``precision`` in the row takes the standard error's place, so that a set is rounded alike.
    More digits are kept if an end would otherwise look like ``null``, or like zero.
    """
    values = [row["estimate"], row["lower"], row["upper"]]
    places = places_for(row.get("precision", row["std_error"]))
    if np.isnan(row["std_error"]):
        return [number(values[0], places_for(abs(values[0]), 3)), "", ""]
    if null == 1 and values[0] < 10:  # Ratios customarily have two decimals, or three.
        places = max(2, places - (places > 3))
    for edge in {0, null or 0}:
        nearest = min(abs(value - edge) for value in values[1:])
        if round(nearest, places) == 0:
            places = min(places_for(nearest, 1), places + 2)
    return [number(value, places) for value in values]


def interval(lower: str, upper: str) -> str:
    return f"{lower} to {upper}" if lower else ""


def p_value(p: float) -> str:
    if np.isnan(p):
        return ""
    return "< 0.001" if p < 0.001 else "> 0.999" if p > 0.999 else f"{p:.3f}"


def p_clause(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def degrees(df: float) -> str:
    return "" if np.isnan(df) else as_typed(round(float(df), 1))


def statistic(test: Test) -> str:
    if np.isinf(test.df_denominator):
        return f"χ²({test.df}) = {test.statistic:.2f}"
    df = degrees(test.df_denominator)
    usual = special.fdtrc(test.df, test.df_denominator, test.statistic)
    if np.isclose(usual, test.p_value, rtol=1e-6, atol=0):
        return f"F({test.df}, {df}) = {test.statistic:.2f}"
    # The HTZ test shrinks F before it looks up p, so F must not be printed as if on those df.
    return f"Wald F = {test.statistic:.2f}, HTZ test on {test.df} and {df} df"


def test_clause(test: Test) -> str:
    if np.isnan(test.p_value):
        raise ValueError("There are too few clusters or rows to test all of its terms at once.")
    return f"{statistic(test)}, {p_clause(test.p_value)}"
