"""What a fit says about one predictor, however many terms it is spread over."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import patsy

from ..formula.source import Source
from ..inference.estimates import Estimates
from ..inference.grid import how_it_is_cut
from ..inference.table import as_typed
from ..messages import require_choice
from ..models.covariance import Test
from ..models.model import Model
from ..models.terms import Hypothesis, hypotheses, terms_in_order
from .intercept import apart_from_the_mean, intercept_carrier
from .means import Levels


@dataclass
class Focus:
    """One predictor's place in a model."""

    model: Model
    source: Source
    name: str
    partners: list[str]
    """The predictors that it interacts with."""

    @classmethod
    def of(cls, model: Model, name: str) -> "Focus":
        source = model.problem.require_source("report")
        formula = source.formula
        require_choice("The predictor of interest", name, formula.predictors)
        if name in formula.offset_columns:
            raise ValueError(
                f"{name!r} is in the offset too, so it cannot change while the offset is held "
                "still. Copy it to a second column, use that in offset(), and report again."
            )
        terms = _terms_with(name, source)
        _require_baseline(model, source, name)
        present = [set(), *(set(term.factors) for term in formula.terms)]
        for term in terms:
            if any(set(term.factors) - {part} not in present for part in term.factors):
                raise ValueError(
                    f"To describe {name!r} the model needs every part of an interaction. Write "
                    "a * b in place of a:b or a / b."
                )
            if any(len(formula.columns_of[part.name()]) > 1 for part in term.factors):
                raise ValueError(
                    f"{term.name()} does arithmetic on several columns. Make it a column of the "
                    "data, or use a * b."
                )
        together = {column for term in terms for column in formula.columns_in(term)} - {name}
        return cls(model, source, name, [n for n in formula.predictors if n in together])

    @property
    def by(self) -> list[str]:
        return [name for name in self.partners if self.source.is_factor(name)]

    def columns(self, lowest: int = 1, highest: float = np.inf) -> list[int]:
        """The positions in X of its terms that have this many parts."""
        wanted = [
            {part.name() for part in term.factors}
            for term in _terms_with(self.name, self.source)
            if lowest <= len(term.factors) <= highest
        ]
        return [
            column
            for term, where in self.source.plan.term_slices.items()
            if {part.name() for part in term.factors} in wanted
            for column in range(self.model.p)[where]
        ]

    @property
    def carries_intercept(self) -> bool:
        carrier = intercept_carrier(self.source)
        return carrier is not None and self.name in self.source.formula.columns_in(carrier)

    @property
    def df(self) -> int:
        return len(self.columns()) - self.carries_intercept

    def test(self, lowest: int = 1) -> Test:
        """Of the model against one without its terms that have at least this many parts."""
        model, columns = self.model, self.columns(lowest)
        without = Hypothesis.of_the_rest(np.delete(model.qr.r, columns, axis=1))
        if self.carries_intercept and lowest == 1:
            return model.test(apart_from_the_mean(without, model))
        if not model.problem.random:
            return model.test(without)
        # Satterthwaite's df depend on how a hypothesis is written, so write it as lmerTest does.
        return self._test_of_one_term(columns) or model.joint_test(np.eye(model.p)[columns])

    def main_effect(self) -> Test | None:
        """The type II test of the predictor's own term, if it has just one."""
        return self._test_of_one_term(self.columns(1, 1))

    @property
    def term_tests(self) -> dict[patsy.Term, Test]:
        """Type II, of every term in the model that can be tested."""
        terms, tests = {term.name(): term for term in self.source.plan.terms}, {}
        model, carrier = self.model, intercept_carrier(self.source)
        for name, row in model.term_tests(2).iterrows():
            if carrier and name == carrier.name():
                zeros = hypotheses(model.problem, model.qr, model.root_weights, 2)[carrier.name()]
                tests[carrier] = model.test(apart_from_the_mean(zeros, model))
            elif name in terms:
                df = row.get("df_denominator", model.covariance.df_residual)
                tests[terms[name]] = Test(int(row["df"]), df, row["statistic"], row["p_value"])
        return {term: test for term, test in tests.items() if not np.isnan(test.p_value)}

    def _test_of_one_term(self, columns: list[int]) -> Test | None:
        for term, where in self.source.plan.term_slices.items():
            if list(range(self.model.p)[where]) == columns:
                return self.term_tests.get(term)
        return None

    def quartiles(self, name: str) -> tuple[float, float]:
        """Or the extremes, if the quartiles are equal."""
        values = self.source.frame[name]
        low, high = values.quantile([0.25, 0.75])
        return (values.min(), values.max()) if low == high else (low, high)

    def differences(self) -> Estimates:
        """Between its levels or its quartiles, or per unit of its one column of X."""
        model, name, by = self.model, self.name, self.by
        if self.source.is_factor(name):
            return Levels(model, name, by, None, None).pairs()
        if name in self.source.thresholded:
            raise ValueError(
                f"{how_it_is_cut(self.source, name)}. Make them a column of the data, put "
                "that in the formula, and report on it."
            )
        (low, high), own = self.quartiles(name), self.columns(1, 1)
        change = Levels(model, name, by, {name: [high, low]}, None).pairs()
        steps = change.combinations[:, own]
        if (np.abs(steps) <= 1e-9 * model.problem.design[:, own].std(axis=0)).all():
            raise ValueError(
                f"The formula forces one mean at {as_typed(low)} and {as_typed(high)}, so there "
                f"is no difference to report. Try poly({name}, 2), or make it a factor."
            )
        change = replace(change, index=change.index.droplevel(-1) if by else pd.Index([name]))
        if len(own) > 1:
            return change
        return replace(change, combinations=change.combinations / steps)


def _require_baseline(model: Model, source: Source, name: str) -> None:
    """With no intercept, either one factor takes its place, or the predictor is a number."""
    if patsy.INTERCEPT in source.plan.terms:
        return
    if (carrier := intercept_carrier(source)) and len(carrier.factors) == 1:
        terms_in_order(source, 2)  # This refuses a second factor, and says what to do.
    elif model.has_constant or source.is_factor(name):
        raise ValueError(
            f"To describe {name!r} this model needs its intercept. Take the 0 or -1 out of the "
            "formula, write a * b for a:b, and remove one of any columns that add up to a constant."
        )


def _terms_with(name: str, source: Source) -> list[patsy.Term]:
    return [term for term in source.formula.terms if name in source.formula.columns_in(term)]
