"""Small pieces shared by the error messages."""

from collections.abc import Collection, Hashable, Iterable
from datetime import date, timedelta
from itertools import islice
from numbers import Real

import numpy as np
import pandas as pd


def plain(value: object) -> object:
    """A value as a reader would give it: a NumPy number as Python's, and a date or band as text."""
    if isinstance(value, date | timedelta | pd.Period | pd.Interval):
        return str(value).removesuffix(" 00:00:00")
    return value.item() if isinstance(value, np.generic) else value


def listed(values: Iterable[object], most: int = 6) -> str:
    """The first few values, as Python would print them."""
    first = [plain(value) for value in islice(values, most + 1)]
    return ", ".join(map(repr, first[:most])) + (", …" if len(first) > most else "")


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not isinstance(value, Hashable) or value not in choices:
        raise ValueError(f"{name} must be one of {listed(choices, 30)}, not {value!r}.")


def require_level(level: float) -> None:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95 for 95%, not {level!r}.")
