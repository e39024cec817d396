"""The reader's own words for variables, their units and their levels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..formula.problem import Problem
from ..formula.tables import as_table
from ..inference.table import as_typed
from ..messages import listed

YES = ("yes", "y", "true", "1", "present")
_ANSWERS = (*YES, "no", "n", "false", "0", "absent", "none", "other")
_AMOUNTS = ("low", "medium", "moderate", "high", "short", "long", "small", "large", "early", "late")
CURRENCIES = ("$", "£", "€")


def with_labels(
    data: pd.DataFrame,
    labels: Mapping[str, str | Sequence[str]],
    levels: Mapping[str, Mapping[Any, str]] | None = None,
) -> pd.DataFrame:
    """The same table, with your words for :func:`report` and the plots to use.

    An entry for a column that is not there is ignored.

    Args:
        data: A table. It is never changed.
        labels: For each column, its name as you would write it in the middle of a sentence, with
            any unit in brackets. For the response you may add your words for "higher" and
            "lower", as in ``("bill length (mm)", "longer", "shorter")``.
        levels: For each column, a name for every one of its values. The column becomes a factor
            with its levels in this order, so the first is the reference, and the second of a
            yes-or-no response is the success.

    >>> from lmbook import load, with_labels
    >>> cats = with_labels(load("cats"), {"Sex": "sex"}, {"Sex": {"M": "males", "F": "females"}})
    >>> list(cats["Sex"].cat.categories)
    ['males', 'females']
    """
    table = as_table(data).copy()
    if not isinstance(labels, Mapping) or not isinstance(levels or {}, Mapping):
        raise ValueError("Labels and levels are dictionaries, such as {'mass': 'body mass (g)'}.")
    for name in filter(table.columns.__contains__, labels):
        given = labels[name]
        entry: Any = (given, "higher", "lower") if isinstance(given, str) else given
        if not isinstance(entry, Sequence) or [type(part) for part in entry] != [str] * 3:
            raise ValueError(
                f"The label of {name!r} must be text, such as 'length (mm)', or three pieces of "
                f"text, such as ('length (mm)', 'longer', 'shorter'), not {given!r}."
            )
        for key, value in (("labels", capitalised(entry[0])), ("words", tuple(entry))):
            table.attrs[key] = table.attrs.get(key, {}) | {name: value}
    for name, names in (levels or {}).items():
        if name in table.columns:
            table[name] = _renamed(name, table[name], names)
            table.attrs["named_levels"] = (*table.attrs.get("named_levels", ()), name)
    return table


def _renamed(name: str, column: pd.Series, names: Mapping[Any, str]) -> pd.Categorical:
    if not isinstance(names, Mapping):
        raise ValueError(f"Name the levels of {name!r} in a dictionary, as in {{'f': 'female'}}.")
    old = {as_typed(key): str(new) for key, new in names.items()}
    values = column.astype(object).map(as_typed, na_action="ignore")
    present = values.dropna().unique()
    if unnamed := [value for value in present if value not in old]:
        raise ValueError(
            f"Column {name!r} holds {listed(unnamed)}, for which there is no name among its "
            "levels. Name every level, or correct the data."
        )
    return pd.Categorical(values.map(old), list(dict.fromkeys(old.values())))


def are_codes(levels: Iterable[object]) -> bool:
    return any(as_typed(level).lower() not in _ANSWERS for level in levels)


def capitalised(text: str) -> str:
    """With a capital, unless it starts with a word such as pH, or a symbol such as δ."""
    return text[0].upper() + text[1:] if re.match(r"[a-zà-ÿ]+\b", text) else text


def joined(parts: Iterable[str]) -> str:
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def with_unit(number: str, unit: str) -> str:
    if unit in CURRENCIES:
        return f"{'−' * number.startswith('−')}{unit}{number.removeprefix('−')}"
    if number == "1" and re.fullmatch(r"[a-z-]{3,}s", unit):
        unit = "inch" if unit == "inches" else unit[:-1]
    unit = f"× {unit}" if unit[:1].isdigit() else unit
    return f"{number}{unit}" if unit in ("", "%", "°") else f"{number} {unit}"


@dataclass
class Variable:
    """How to speak of one column."""

    name: str
    unit: str = ""
    higher: str = "higher"
    lower: str = "lower"
    is_labelled: bool = False
    has_named_levels: bool = False
    has_codes: bool = False
    """Whether a level such as 1 or N is one of several codes, and so not a yes or a no."""

    @classmethod
    def of(cls, problem: Problem, column: str) -> "Variable":
        attrs = problem.rows.attrs
        named = column in attrs.get("named_levels", ())
        if column in attrs.get("words", {}):
            text, higher, lower = attrs["words"][column]
        elif column in attrs.get("labels", {}):
            text = re.sub(r"^[A-Z](?=[a-z]{2})", lambda m: m[0].lower(), attrs["labels"][column])
            higher, lower = cls.higher, cls.lower
        else:
            return cls(column, has_named_levels=named)
        parts = re.fullmatch(r"(.+?) \((.+)\)", text)
        name, unit = parts.groups() if parts else (text, "")
        return cls(name, unit, higher, lower, is_labelled=True, has_named_levels=named)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def value(self, value: object) -> str:
        if isinstance(value, str | bool):
            return str(value)
        text = as_typed(value)
        if isinstance(value, float) and "e" in text:
            text = np.format_float_positional(float(text), trim="-")
        if self.unit in CURRENCIES and re.search(r"\.\d$", text):
            text += "0"
        return with_unit(re.sub("^-", "−", "0" if text == "-0" else text), self.unit)

    def point(self, value: object) -> str:
        return f"{self.name} of {self.value(value)}"

    def level(self, value: object) -> str:
        """A level, with the variable's name where it would mean nothing without it."""
        text = self.value(value)
        if text.lower() in _ANSWERS and not (self.has_codes and len(text) == 1):
            return f"{self.name} = {text}"
        if text.lower() in _AMOUNTS:
            return f"{text} {self.name}"
        is_code = not isinstance(value, str) or re.fullmatch(r"\w\w?|[IVX]+|[^A-Za-z]+", text)
        return f"{self.name} {text}" if is_code else text

    def setting(self, value: object) -> str:
        """A level that opens a sentence about another variable, where "For fixed" would puzzle."""
        text = self.level(value)
        is_bare = text == self.value(value) and not self.has_named_levels
        return f"{self.name} “{text}”" if is_bare else text
