"""The means and comparisons that a paper would quote for one predictor, each with its name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from ..inference.grid import Grid
from ..inference.table import as_typed
from ..models.covariance import Test
from .focus import Focus
from .formatting import places_for
from .labels import Variable, are_codes, joined
from .means import Levels
from .outcome import Outcome


@dataclass
class Comparison:
    where: str
    """The levels of the factors that the predictor interacts with."""
    first: str
    second: str
    """``first`` is compared with this. For a slope it is empty, and ``first`` is the step."""
    row: pd.Series
    cells: tuple[str, ...]
    """The same names for a table, whose headings say which variables they belong to."""


@dataclass
class Comparisons:
    focus: Focus
    outcome: Outcome

    def variable(self, column: str) -> Variable:
        source = self.focus.source
        is_factor = column in source.formula.predictors and source.has_levels(column)
        has_codes = is_factor and are_codes(source.levels(column))
        return replace(Variable.of(self.focus.model.problem, column), has_codes=has_codes)

    @property
    def has_levels(self) -> bool:
        return self.focus.source.is_factor(self.focus.name)

    @cached_property
    def averaged(self) -> "Comparisons | None":
        """A factor's main effect, if it interacts with other factors and with nothing else."""
        focus = self.focus
        if self.has_levels and focus.by and focus.by == focus.partners:
            return replace(self, focus=replace(focus, partners=[]))
        return None

    def joint_test(self) -> Test:
        """Of a factor's means all being equal, where it interacts with no other factor."""
        levels = Levels(self.focus.model, self.focus.name, None, None, "link")
        return self.focus.model.joint_test(levels.pairs(levels.keys[0]).combinations)

    @cached_property
    def moderator(self) -> dict[str, tuple[float, ...]]:
        """If the predictor interacts with one number and nothing else, that number's quartiles."""
        partners = self.focus.partners
        if len(partners) != 1 or self.focus.by:
            return {}
        return {partners[0]: self._round_quartiles(partners[0])}

    @cached_property
    def means(self) -> list[Comparison]:
        """At each level. A ratio is hard to picture alone, so it gets them at the quartiles."""
        focus, at = self.focus, {}
        variable = self.variable(focus.name)
        if self.has_levels:
            values, say = tuple(focus.source.levels(focus.name)), variable.level
        elif self.outcome.linear_scale:
            # Those of a curve stay exact, since its comparison is between them.
            is_curve = bool(self.differences[0].second)
            values = (focus.quartiles if is_curve else self._round_quartiles)(focus.name)
            at, say = {focus.name: values}, variable.point
        else:
            return []
        means = Levels(focus.model, focus.name, focus.by, at, self.outcome.scale).means
        names = [(say(value), "", variable.value(value)) for value in values]
        return self._named(names, means.table(0.95), {})

    @cached_property
    def differences(self) -> list[Comparison]:
        """Each later level against each earlier one, so that a control is the baseline."""
        return self._differences({})

    @cached_property
    def moderated(self) -> list[Comparison]:
        """The differences again, at each of the moderator's quartiles."""
        points = [{name: value} for name, values in self.moderator.items() for value in values]
        return [each for point in points for each in self._differences(point)]

    def _differences(self, point: dict[str, float]) -> list[Comparison]:
        focus, variable = self.focus, self.variable(self.focus.name)
        at: dict[str, Any] = dict(point)
        if self.has_levels:
            names = [
                _pair(variable, variable.level, later, early)
                for early, later in combinations(focus.source.levels(focus.name), 2)
            ]
        else:
            low, high, step = self._step()
            at[focus.name] = [low, high]
            names = [(step, "", step) if step else _pair(variable, variable.point, high, low)]
        scale = "response" if self.outcome.ratio else "link"
        pairs = Levels(focus.model, focus.name, focus.by, at, scale).pairs()  # type: ignore[arg-type]
        pairs = replace(pairs, combinations=-pairs.combinations)
        return self._named(names, pairs.table(0.95, "tukey"), point)

    @property
    def held(self) -> str:
        """What was done with the other predictors, as a phrase that follows "estimated"."""
        return self.held_apart_from([self.focus.name, *self.focus.by])

    def held_apart_from(self, shown: list[str]) -> str:
        source, numbers, factors = self.focus.source, [], []
        for name in source.formula.predictors:
            if name not in shown and source.is_factor(name):
                factors.append(self.variable(name).name)
            elif name not in shown:
                numbers.append(f"{self.variable(name).name} ({self.mean_of(name)})")
        return joined(
            [f"at the mean {joined(numbers)}"] * bool(numbers)
            + [f"with equal weight on each level of {joined(factors)}"] * bool(factors)
        )

    def mean_of(self, name: str) -> str:
        column = self.focus.source.frame[name]
        return self.variable(name).value(round(column.mean(), places_for(column.std(), 3)))

    def _round_quartiles(self, name: str) -> tuple[float, ...]:
        exact, places = self.focus.quartiles(name), places_for(self.focus.source.frame[name].std())
        short = tuple(round(value, places) for value in exact)
        return exact if short[0] == short[1] else short

    def _named(
        self, names: list[tuple[str, str, str]], table: pd.DataFrame, point: dict[str, float]
    ) -> list[Comparison]:
        errors = table["std_error"]
        if errors.max() < 10 * errors.min():
            table = table.assign(precision=errors.min())
        columns = [*point, *self.focus.by]
        variables = [self.variable(name) for name in columns]
        strata = product(
            *([point[n]] if n in point else self.focus.source.levels(n) for n in columns)
        )
        say, named = Variable.point if point else Variable.setting, []
        rows = zip(product(strata, names), table.iterrows(), strict=True)
        for (stratum, (first, second, brief)), (_, row) in rows:
            cells = (*map(Variable.value, variables, stratum), brief)
            named.append(
                Comparison(joined(map(say, variables, stratum)), first, second, row, cells)
            )
        return named

    def _step(self) -> tuple[float, float, str]:
        """A step that means the same wherever it is taken, and its name; or else the quartiles."""
        variable, values = self.variable(self.focus.name), self.focus.source.frame[self.focus.name]
        start, spread = values.min(), values.std()
        if self._is_straight(np.linspace(start, values.max(), 12)):
            step = 1.0 if 0.5 <= spread < 50 else 10 ** np.floor(np.log10(spread))
            size = variable.value(float(as_typed(step)))
            return start, start + step, f"each increase of {size} in {variable.name}"
        if start > 0 and self._is_straight(np.geomspace(start, values.max(), 12)):
            return start, 2 * start, f"each doubling of {variable.name}"
        return *self.focus.quartiles(self.focus.name), ""

    def _is_straight(self, points: np.ndarray) -> bool:
        """Whether each step along these values of the predictor changes X alike."""
        focus = self.focus
        if len(focus.columns(1, 1)) > 1:
            return False
        rows = Grid.of(focus.model, [*focus.by, focus.name], {focus.name: points}).design()
        steps = np.diff(rows.reshape(-1, len(points), rows.shape[1]), axis=1)
        slack = 1e-6 * np.abs(steps).max(axis=1) + 1e-12 * np.abs(rows).max(axis=0)
        return bool((np.ptp(steps, axis=1) <= slack).all())


def _pair(
    variable: Variable, say: Callable[[object], str], first: object, second: object
) -> tuple[str, str, str]:
    return say(first), say(second), f"{variable.value(first)} vs {variable.value(second)}"
