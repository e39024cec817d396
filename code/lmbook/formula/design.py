"""Turn a formula and its columns into a response and a design matrix."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
from patsy.categorical import CategoricalSniffer

from ..messages import listed, plain
from .assembly import KEEP_NAN, assemble, level_codes
from .columns import Columns, has_levels, levels_of
from .factors import Factor, is_numeric
from .reading import Formula
from .reasons import in_plain_words

MAX_COLUMNS = 5_000
MAX_CELLS = 250_000_000  # 2 GB of floats
_UNDEFINED_WHEN = {
    r"\blog(2|10)?\(": "Logarithms need positive numbers. ",
    r"\bsqrt\(": "Square roots cannot take negative numbers. ",
    r"/": "Nothing can be divided by zero. ",
    r"\b(scale|standardize)\(": "A column that never varies cannot be scaled. ",
    r"\.(shift|diff|rolling|pct_change)\(": "A row at the end has no neighbour to look at. ",
}


class Plan(patsy.DesignInfo):
    """Patsy's recipe for a matrix. Unlike patsy's it can be pickled, by being planned again."""

    def __init__(self, info: patsy.DesignInfo, *planned_from: Any) -> None:
        super().__init__(_readable_names(info), info.factor_infos, info.term_codings)
        self.planned_from = planned_from

    def __reduce__(self) -> tuple[Any, ...]:
        return plan_design, self.planned_from


def _readable_names(info: patsy.DesignInfo) -> list[str]:
    """Patsy would call a date Timestamp('2024-03-01 00:00:00'), and a band Interval(0, 5, ...)."""
    names = info.column_names
    for factor in info.factor_infos.values():
        for level in factor.categories or ():
            if not isinstance(level, str) and isinstance(text := plain(level), str):
                written = f"{level!r}]"
                names = [name.replace(written, f"{text}]") for name in names]
    return names


def learn(factor: Factor, formula: Formula, table: Any) -> Callable[[Any], Any]:
    """``factor`` as a function of a table, once center() and the like have seen ``table``."""
    state: dict[str, object] = {}
    for number in range(factor.memorize_passes_needed(state, _environment(formula))):
        factor.memorize_chunk(state, number, table)
        factor.memorize_finish(state, number)
    return partial(factor.eval, state)


def build_response(formula: Formula, typed: Columns, labels: pd.Index) -> np.ndarray:
    """The left side, where it must be one number for each row."""
    result = learn(formula.response, formula, typed)(typed)
    name = formula.response.name()
    if np.shape(result) == (len(labels), 2):
        raise ValueError(
            f"The response {name!r} has two columns. For successes and failures use "
            "glm(formula, data, 'binomial'). Otherwise fit each response in turn."
        )
    if not is_numeric(result):
        examples = typed[formula.columns_of[name][0]].unique()
        raise ValueError(
            f"The response {name!r} holds text or categories ({listed(examples, 3)}), and this "
            "model needs a number. For two outcomes use glm(formula, data, 'binomial'). Otherwise "
            "convert it with pd.to_numeric, or choose another response."
        )
    return _one_column(result, formula.response, formula, typed, labels)


def build_binomial_response(
    formula: Formula, typed: Columns, labels: pd.Index
) -> tuple[np.ndarray, np.ndarray | None, tuple[Any, Any] | None]:
    """The successes; the trials, if they are given; and the two outcomes, if they have labels."""
    factor, name = formula.response, formula.response.name()
    result = learn(factor, formula, typed)(typed)
    if np.shape(result) == (len(labels), 2):
        counts = np.array([_one_column(part, factor, formula, typed, labels) for part in result.T])
        if (negative := (counts < 0).any(axis=0)).any():
            raise ValueError(
                f"{name} has a negative count in row {listed(labels[negative])}. It takes the "
                "successes and then the failures, as in cbind(alive, total - alive)."
            )
        return counts[0], counts.sum(axis=0), None
    if is_numeric(result):
        values = _one_column(result, factor, formula, typed, labels)
        return values, None, (False, True) if np.asarray(result).dtype == bool else None
    sniffer = CategoricalSniffer(KEEP_NAN)
    sniffer.sniff(result)
    outcomes = sniffer.levels_contrast()[0]
    if len(outcomes) != 2:
        raise ValueError(
            f"A binomial response has two outcomes, but {name!r} has {len(outcomes)} in the rows "
            f"used: {listed(outcomes)}. To set one against the rest, write "
            f"I({name} == {listed(outcomes[-1:])})."
        )
    with _explained(formula):
        return level_codes(result, outcomes).astype(float), None, outcomes


def build_offset(formula: Formula, fitted: Columns, typed: Columns, labels: pd.Index) -> np.ndarray:
    """The sum of the offsets in ``typed``, for a model of the rows in ``fitted``."""
    total = np.zeros(len(labels))
    for factor in formula.offsets:
        result = learn(factor, formula, fitted)(typed)
        if not is_numeric(result):
            raise ValueError(f"An offset is a number, but {factor.name()} holds categories.")
        total += _one_column(result, factor, formula, typed, labels)
    return total


def _one_column(
    result: Any, factor: Factor, formula: Formula, typed: Columns, labels: pd.Index
) -> np.ndarray:
    name, values = factor.name(), np.array(result, dtype=float).ravel()
    if values.size != len(labels):
        raise ValueError(f"{name} must give one number for each row of the data.")
    _require_finite(values, name, formula.columns_of[name], typed, labels)
    return values


def plan_design(formula: Formula, typed: Columns, part: int | None = None) -> Plan:
    """Let patsy choose the columns of X, or of a random ``part``, if they will fit in memory."""
    terms = formula.terms if part is None else formula.random[part].terms
    rows = len(typed[formula.columns[0]])
    counts = {
        factor: len(levels_of(typed[column]))
        for factor, column in formula.factor_column.items()
        if has_levels(column, typed, formula)
    }
    for term in terms:
        for factor in term.factors:
            if counts.get(factor.name()) == 1:
                column = formula.factor_column[factor.name()]
                raise ValueError(
                    f"{column!r} has only one level, {listed(typed[column][:1])}, in the rows "
                    "used, so there is nothing to compare. Remove it from the formula."
                )
        _require_room(term, math.prod(counts.get(f.name(), 1) for f in term.factors), rows)
    with _explained(formula):
        (plan,) = patsy.design_matrix_builders(
            [terms], lambda: iter([typed]), _environment(formula), KEEP_NAN
        )
    widest = max(plan.terms, key=lambda term: sum(s.num_columns for s in plan.term_codings[term]))
    _require_room(widest, len(plan.column_names), rows)
    for factor, info in plan.factor_infos.items():
        if info.type == "categorical" and len(info.categories) == 1:
            raise ValueError(
                f"{factor.name()} has only one level, {listed(info.categories)}, so there is "
                "nothing to compare. Remove it from the formula."
            )
    return Plan(plan, formula, typed, part)


def build_design(
    plan: patsy.DesignInfo, formula: Formula, typed: Columns, labels: pd.Index
) -> np.ndarray:
    with _explained(formula):
        matrix = assemble(plan, typed, len(labels))
    if not np.isfinite(matrix).all():
        for term, where in plan.term_slices.items():
            _require_finite(matrix[:, where], term.name(), formula.columns_in(term), typed, labels)
    return matrix


def _environment(formula: Formula) -> patsy.EvalEnvironment:
    return patsy.EvalEnvironment([formula.namespace])


@contextmanager
def _explained(formula: Formula) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (patsy.PatsyError, TypeError, ValueError) as error:
        reason = str(error.__cause__ or getattr(error, "message", error))
        if type(error) is ValueError and not reason.startswith("Mismatched contrast"):
            raise  # A factor has explained itself.
        raise ValueError(
            f"The formula {formula.text!r} cannot be applied to these data "
            f"({in_plain_words(reason)}). Check each term's options."
        ) from None


def _require_room(term: patsy.Term, columns: int, rows: int) -> None:
    if columns > MAX_COLUMNS or columns * rows > MAX_CELLS:
        raise ValueError(
            f"{term.name()!r} has so many levels that X would have {columns:,} columns and "
            f"{rows:,} rows, too large for memory (the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells). If it is an identifier, remove it or use a mixed model."
        )


def _require_finite(
    values: np.ndarray, term: str, columns: list[str], typed: Columns, labels: pd.Index
) -> None:
    if not (finite := np.isfinite(values)).all():
        bad = np.argwhere(~finite)
        row = bad[0][0]
        cause = " and ".join(f"{name} is {typed[name].iloc[row]}" for name in columns)
        result = "undefined" if np.isnan(values[tuple(bad[0])]) else "infinite"
        hints = [hint for sign, hint in _UNDEFINED_WHEN.items() if re.search(sign, term)]
        raise ValueError(
            f"{term} is {result} in row {listed([labels[row]])}, where {cause}. {''.join(hints)}"
            "Correct the value or change the term. To leave such rows out, drop them from the "
            "data, or compute the term as a column with gaps."
        )
