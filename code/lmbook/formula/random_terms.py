"""The numbers behind a mixed model's random terms."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .columns import Columns, complete_rows
from .design import build_design, plan_design
from .reading import Formula
from .source import Source


@dataclass
class RandomTerm:
    """Effects that vary together, from group to group."""

    group: str
    """Such as "site" or "site:plot"."""
    columns: list[str]
    """The grouping columns."""
    names: list[str]
    design: np.ndarray
    codes: np.ndarray
    """Each row's place in ``levels``."""
    levels: pd.Index
    """The groups that occur: a MultiIndex if there are several grouping columns."""
    source: Source = field(repr=False)

    @property
    def predictors(self) -> list[str]:
        """The columns that the effects are computed from."""
        return self.source.formula.columns_in(*self.source.plan.terms)

    def at(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The design and codes of new rows, with -1 for a group that is new or missing."""
        labelled = complete_rows(rows, self.columns)
        codes = np.full(len(rows), -1)
        codes[labelled] = self.levels.get_indexer(_keys(rows[labelled], self.columns))
        return self.design_at(rows), codes

    def design_at(self, rows: pd.DataFrame) -> np.ndarray:
        chosen = [self.source.plan.column_names.index(name) for name in self.names]
        return self.source.design_at(rows)[:, chosen]


def build_random_terms(formula: Formula, typed: Columns, labels: pd.Index) -> list[RandomTerm]:
    terms = []
    for number, part in enumerate(formula.random):
        plan = plan_design(formula, typed, number)
        design, source = build_design(plan, formula, typed, labels), Source(formula, plan, typed)
        frame = source.frame
        groups = frame.groupby(part.groups, observed=True)
        codes = groups.ngroup().to_numpy()
        levels = _keys(frame.iloc[np.unique(codes, return_index=True)[1]], part.groups)
        every = list(range(design.shape[1]))
        for chosen in [every] if part.correlated else [[column] for column in every]:
            names = [plan.column_names[column] for column in chosen]
            group = ":".join(part.groups)
            terms.append(
                RandomTerm(group, part.groups, names, design[:, chosen], codes, levels, source)
            )
    _require_distinct(terms)
    return terms


def _keys(rows: pd.DataFrame, columns: list[str]) -> pd.Index:
    plain = [pd.Index(np.asarray(rows[name]), name=name) for name in columns]
    return pd.MultiIndex.from_arrays(plain) if len(plain) > 1 else plain[0]


def _require_distinct(terms: list[RandomTerm]) -> None:
    seen = set()
    for term in terms:
        for name in term.names:
            if (effect := (frozenset(term.columns), name)) in seen:
                raise ValueError(
                    f"Two random terms let {name} vary by {term.group}. Remove one, and note that "
                    "(x | g) includes an intercept, while (0 + x | g) does not."
                )
            seen.add(effect)
