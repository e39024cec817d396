"""The one road from a formula and a table to numbers, for every fitter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .columns import as_labels, as_weights, complete_rows, copy_of_rows, typed_columns
from .damage import check_shifted_columns
from .design import build_binomial_response, build_design, build_offset, build_response, plan_design
from .other_rows import check_dropped_rows
from .random_terms import RandomTerm, build_random_terms
from .reading import Formula, read_formula
from .source import Source
from .summary_rows import check_summary_rows
from .tables import as_table

__all__ = ["Problem", "RandomTerm", "Source", "pose", "usable_rows"]


@dataclass
class Problem:
    """What there is to fit. The rank of the design is for the fitter to check."""

    response: np.ndarray
    """For a binomial model, the successes, or 0 and 1."""
    response_name: str
    design: np.ndarray
    names: list[str]
    offset: np.ndarray
    weights: np.ndarray | None
    rows: pd.DataFrame
    """A copy of the user's rows that were used, with all their columns."""
    kept: np.ndarray
    """Which of the user's rows those are."""
    source: Source | None
    trials: np.ndarray | None = None
    """From cbind(successes, failures)."""
    outcomes: tuple[Any, Any] | None = None
    """The labels of failure and success, if the response had labels."""
    clusters: np.ndarray | None = None
    """Each row's cluster, numbered from 0."""
    random: list[RandomTerm] = field(default_factory=list)
    cluster_name: str | None = None

    def require_source(self, task: str) -> Source:
        if self.source is None:
            raise ValueError(f"{task} needs a model made from a formula. Fit it with lm or glm.")
        return self.source


def pose(
    formula: str,
    data: Any,
    outside: Mapping[str, Any],
    *,
    weights: str | None = None,
    cluster: str | None = None,
    binomial: bool = False,
    mixed: bool = False,
) -> Problem:
    """Check a formula and its data, and turn them into a :class:`Problem`.

    ``outside`` holds the caller's functions and constants. Rows that lack a value in any column
    used, including ``weights`` and ``cluster``, are left out.
    """
    for option, name in (("weights", weights), ("cluster", cluster)):
        if name is not None and not isinstance(name, str):
            raise ValueError(
                f"{option} names a column: set data['{option}'] = ..., then pass "
                f"{option}='{option}'."
            )
    data = as_table(data) if isinstance(formula, str) else data
    parsed = read_formula(formula, data, outside, mixed=mixed)
    kept = usable_rows(parsed, data, [name for name in (weights, cluster) if name is not None])
    rows = copy_of_rows(data, kept)
    typed, labels = typed_columns(rows, parsed), rows.index
    if binomial:
        response, trials, outcomes = build_binomial_response(parsed, typed, labels)
    else:
        response, trials, outcomes = build_response(parsed, typed, labels), None, None
    plan = plan_design(parsed, typed)
    return Problem(
        response=response,
        response_name=parsed.response.name(),
        design=build_design(plan, parsed, typed, labels),
        names=plan.column_names,
        offset=build_offset(parsed, typed, typed, labels),
        weights=None if weights is None else as_weights(weights, rows[weights]),
        rows=rows,
        kept=kept,
        source=Source(parsed, plan, typed, weights),
        trials=trials,
        outcomes=outcomes,
        clusters=None if cluster is None else as_labels(cluster, rows[cluster]).codes.astype(int),
        random=build_random_terms(parsed, typed, labels),
        cluster_name=cluster,
    )


def usable_rows(formula: Formula, data: pd.DataFrame, also: list[str]) -> np.ndarray:
    """A mask of the rows that have the formula's columns and those in ``also``."""
    needed = list(dict.fromkeys(formula.columns + also))
    kept = complete_rows(data, needed)
    if len(data):
        check_shifted_columns(data)
    if not kept.any():
        gaps = ", ".join(f"{name!r} lacks {data[name].isna().sum()}" for name in needed)
        raise ValueError(
            f"No rows are left to fit: the table has {len(data)} rows, and {gaps}. "
            "Check any filter, or leave the emptiest column out of the model."
        )
    check_summary_rows(formula, data, kept)
    check_dropped_rows(formula, data, kept)
    return kept
