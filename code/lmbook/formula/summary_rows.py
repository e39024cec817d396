"""Recognise a spreadsheet's rows of totals, means and the like."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..messages import listed
from .damage import is_trusted, suspicion
from .reading import Formula

Statistic = Callable[[np.ndarray], Any]

_LAST_ROWS = 12  # Looking at few rows keeps the check quick, whatever the table's size.
_SD = partial(np.std, ddof=1)
_STATISTICS: dict[str, Statistic] = {
    "totals?|sums?|summe|gesamt|somme|suma|soma|totale|totaal": np.sum,
    "means?|averages?|avg|mittelwert|moyenne|m[eé]dia|promedio|gemiddelde": np.mean,
    "median": np.median,
    "sd|st(?:d|andard)? ?(?:dev|deviation)?": _SD,
    "sem?|st(?:d|andard)? ?err(?:or)?": lambda values: _SD(values) / np.sqrt(len(values)),
    "var(?:iance)?": partial(np.var, ddof=1),
    "min(?:imum)?": np.min,
    "max(?:imum)?": np.max,
    "n|count": len,
}
_LABEL = re.compile(
    "(?:grand|sub|overall|group|column)?[ -]?(?:" + "|".join(f"({s})" for s in _STATISTICS) + ")"
)
_OF_A_GROUP = re.compile(r"(?:.+ )?(?:(total|sum)|mean|average)(?: .+)?", re.I)  # "Site A Total"
_NEVER_A_NAME = re.compile("total|sum|mean|median|dev")  # Unlike Max, SD (a state) or average.


def check_summary_rows(formula: Formula, data: pd.DataFrame, kept: np.ndarray) -> None:
    """Refuse to fit a row that summarises the others."""
    used = formula.columns
    columns = {name: data[name] for name in used if name in formula.in_arithmetic}
    names = [name for name, column in columns.items() if _is_number(column)]
    if len(data) < 4 or not names or is_trusted(names[0], data):
        return
    numbers = np.array([columns[name].to_numpy(dtype=float, na_value=np.nan) for name in names])
    highest = int(np.fmax(numbers[0], -np.inf).argmax())  # A total, wherever it stands.
    ends = sorted({0, highest, *range(max(0, len(data) - _LAST_ROWS), len(data))})
    sheet = _Sheet(data, numbers, used)
    table = data.take(ends).to_numpy(dtype=object)
    stand_out = pd.isna(table).any(axis=1) | sheet.are_large(ends)
    found: dict[int, str] = {}
    for row, cells, stands_out in zip(ends, table, stand_out, strict=True):
        above = list(found)
        if labelled := sheet.labelled(row, cells, above) or sheet.by_group(cells, above):
            found |= labelled
        elif stands_out:
            found |= sheet.unlabelled(row, cells, above)
    top, below = numbers[:, 0], numbers[:, 1:]
    if highest == 0 and len(data) > 7 and _is_sum(top, below) and _equal(top, below, np.sum).all():
        found.setdefault(0, "the sum of the rows below")
    if found and kept[rows := sorted(found)].any():
        labels = data.index[rows].tolist() if data.index.is_unique else rows
        whole = "data" if data.index.is_unique else "data.reset_index(drop=True)"
        reasons = ", ".join(dict.fromkeys(found.values()))
        raise suspicion(
            names[0],
            f"Some rows look like a summary of the others and not like observations: "
            f"{listed(labels, 12)} ({reasons}). If they are, leave them out: "
            f"data = {whole}.drop(index={labels}).",
        )


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


class _Sheet:
    """The evidence is a row's label, its blank cells, and the model's numbers in it."""

    def __init__(self, data: pd.DataFrame, numbers: np.ndarray, used: list[str]) -> None:
        self.data, self.numbers, self.used = data, numbers, used
        early = numbers[:, : max(3, len(data) - _LAST_ROWS)]
        self.largest = np.fmax(np.fmax.reduce(early, axis=1), -np.fmin.reduce(early, axis=1))

    def are_large(self, rows: list[int]) -> np.ndarray:
        return np.any(np.abs(self.numbers[:, rows].T) > 1.5 * self.largest, axis=1)

    def labelled(self, row: int, cells: np.ndarray, summaries: list[int]) -> dict[int, str]:
        """The rows that share this one's label, if it marks summaries: each group may have one."""
        for place, cell in enumerate([self.data.index[row], *cells], start=-1):
            if not isinstance(cell, str):
                continue
            word = cell.casefold().replace(".", "").strip(" :=")
            if not (label := _LABEL.fullmatch(word)):
                continue
            column = self.data.index if place < 0 else self.data.iloc[:, place]
            alike = np.flatnonzero(column.isin([cell])).tolist()
            if len(alike) > len(self.data) / 3 or (np.diff(alike) == 1).any():
                continue  # An ordinary level.
            is_prominent = place <= 0 or self.data.columns[place] in self.used
            is_plain, is_lone = bool(_NEVER_A_NAME.search(word)), len(alike) == 1
            statistic = list(_STATISTICS.values())[(label.lastindex or 1) - 1]
            # An observation may well be the largest of all, or equal the number of rows.
            is_telling = is_prominent or statistic not in (np.min, np.max, np.median, len)
            if (
                (is_lone and ((is_prominent and is_plain) or row - 1 in summaries))
                or (
                    (is_prominent or is_plain)
                    and self._has_odd_blanks(row, cells, summaries + alike)
                )
                or (is_telling and self._all_match(alike, statistic, summaries))
            ):
                return dict.fromkeys(alike, cell)
        return {}

    def by_group(self, cells: np.ndarray, summaries: list[int]) -> dict[int, str]:
        """The rows that close each group, if labelled with its name, as Excel's subtotals are."""
        for place, cell in enumerate(cells):
            if not isinstance(cell, str) or not (label := _OF_A_GROUP.fullmatch(cell)):
                continue
            column = self.data.iloc[:, place]
            marks = filter(_OF_A_GROUP.fullmatch, map(str, column.unique()))
            named = [mark for mark in marks if not _LABEL.fullmatch(mark.casefold())]
            rows = np.flatnonzero(column.isin(named)).tolist()
            statistic = np.sum if label[1] else np.mean
            if len(named) == len(rows) > 1 and self._all_match(rows, statistic, summaries):
                return {row: column.iloc[row] for row in rows}
        return {}

    def unlabelled(self, row: int, cells: np.ndarray, summaries: list[int]) -> dict[int, str]:
        """This row, if its numbers alone show it to be a summary."""
        values = self.numbers[:, row]
        is_bare = self._has_odd_blanks(row, cells, summaries)
        if row < 3 or not (is_bare or self.are_large([row]).any()):
            return {}
        above = self._body(np.arange(row), summaries)
        adds_up = _equal(values, above, np.sum)
        if _is_sum(values, above) and (row > 6 or adds_up.all()):
            return {row: "the sum of the rows above"}
        if not is_bare:
            return {}
        if adds_up.all() or (_towers(values, above).all() and row == len(self.data) - 1):
            return {row: "a total with no label"}
        if len(values) > 1 and _equal(values, above, np.mean).all():
            return {row: "the mean of the rows above"}
        return {row: "more figures beneath"} if row - 1 in summaries else {}

    def _all_match(self, rows: list[int], statistic: Statistic, summaries: list[int]) -> bool:
        """Whether each of ``rows`` holds that statistic of the rows since the one before."""
        for start, row in pairwise([-1, *rows]):
            body = np.arange(start + 1, row) if row else np.arange(1, len(self.data))
            if not _equal(self.numbers[:, row], self._body(body, summaries), statistic).all():
                return False
        return True

    def _body(self, rows: np.ndarray, summaries: list[int]) -> np.ndarray:
        return self.numbers[:, rows[~np.isin(rows, summaries)]]

    def _has_odd_blanks(self, row: int, cells: np.ndarray, summaries: list[int]) -> bool:
        """Whether ``row`` lacks a label or date that every observation above it has."""
        for place in np.flatnonzero(pd.isna(cells)):
            above = self.data.iloc[:row, place]
            if (place == 0 or not _is_number(above)) and row > 2:
                gaps = np.flatnonzero(above.isna())
                if np.isin(gaps, summaries).all():
                    return True
        return False


def _towers(values: np.ndarray, body: np.ndarray) -> np.ndarray:
    return np.abs(values) > 3 * np.fmax.reduce(np.abs(body), axis=1, initial=0)


def _is_sum(values: np.ndarray, body: np.ndarray) -> bool:
    # Centred columns sum to zero, and a few small counts can add up by chance.
    is_small_count = (values == values.round()) & (np.abs(values) < 25)
    could_be = _towers(values, body) & ~is_small_count
    return bool(_equal(values[could_be], body[could_be], np.sum).any())


def _equal(values: np.ndarray, body: np.ndarray, statistic: Statistic) -> np.ndarray:
    """For each column, whether its value is that statistic of ``body``, as a sheet shows it."""
    equal = np.zeros(len(values), dtype=bool)
    for place, (value, column) in enumerate(zip(values, body, strict=True)):
        if len(known := column[np.isfinite(column)]) > 1 and np.isfinite(value):
            shown = len(np.format_float_positional(value, trim="-").partition(".")[2])
            last_digit = min(0.5 * 10.0**-shown, 0.05 * np.std(known))
            slack = 1e-3 * abs(value) if statistic is np.sum else 1e-9 * abs(value)
            equal[place] = abs(value - statistic(known)) <= last_digit + slack
    return equal
