"""Simulate whole studies, in which the predictors are drawn afresh too."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..formula.decomposition import Triangle
from ..formula.design import learn
from ..formula.functions import remembers
from ..formula.reading import count_terms, read_formula
from ..formula.scope import callers_names
from ..formula.tables import no_rows
from ..messages import listed
from .errors import Shape
from .process import require_generator
from .replicates import Simulation, in_chunks

World = Callable[[Any, Shape], Mapping[str, np.ndarray]]


def simulate_studies(
    formula: str,
    world: World,
    *,
    n: int,
    reps: int,
    rng: Any,
    truth: Mapping[str, float] | None = None,
) -> Simulation:
    """Draw ``reps`` whole data sets of ``n`` rows, and fit ``formula`` to each.

    Use this where the predictors are random: confounding, measurement error, missing data, or a
    case bootstrap. Where they are fixed, :func:`simulate` is faster.

    Args:
        formula: As for ``lm``, with terms that are numbers computed row by row, such as
            ``log(x)`` or ``I(x**2)``. Make any other regressor in ``world``.
        world: A function of a generator and a shape that returns a dictionary of numeric arrays
            of that shape, with one data set to a row. A case with a NaN in a variable that the
            formula uses is left out of its data set.
        n: The rows in each data set.
        reps: How many data sets.
        rng: A generator, such as ``np.random.default_rng(1)``.
        truth: The values to judge coefficients against, by name.

    >>> import numpy as np
    >>> from lmbook import simulate_studies
    >>> def world(rng, shape):
    ...     x = rng.normal(size=shape)
    ...     return {"measured": rng.normal(x, 1), "y": rng.normal(2 * x, 1)}
    >>> rng = np.random.default_rng(1)
    >>> result = simulate_studies("y ~ measured", world, n=50, reps=10_000, rng=rng)
    >>> print(result.estimate["measured"].mean().round(1))
    1.0
    """
    require_generator(rng)
    outside, terms = callers_names(), max(1, count_terms(formula))
    if not callable(world) or not isinstance(n, int | np.integer) or n < 1:
        raise ValueError("world must be a function of (rng, shape), and n a positive whole number.")
    model: _Model | None = None

    def fit_some(count: int) -> tuple[np.ndarray, ...]:
        nonlocal model
        drawn = world(rng, (count, n))
        model = model or _Model(formula, drawn, outside, truth or {})
        return _fit_each(model.columns(drawn, (count, n)), model.truth.index)

    estimate, std_error, sigma2, df = in_chunks(fit_some, reps, n * terms, terms)
    assert model is not None
    return Simulation.of(estimate, std_error, sigma2, model.truth, df)


class _Model:
    """A formula, applied to a whole stack of data sets at once."""

    def __init__(
        self, text: str, drawn: Any, outside: Mapping[str, Any], truth: Mapping[str, float]
    ) -> None:
        if not isinstance(drawn, Mapping):
            raise ValueError("world must return a dictionary of arrays, such as {'x': x, 'y': y}.")
        self.formula = formula = read_formula(text, no_rows(*drawn), outside)
        factors = [
            formula.response,
            *formula.offsets,
            *(f for t in formula.terms for f in t.factors),
        ]
        learners = [name for name, value in formula.namespace.items() if remembers(value)]
        for factor in factors:
            if factor.name() in formula.opaque or any(name in factor.code for name in learners):
                raise _unsuited(factor.name())
        self.computed = {
            factor.name(): learn(factor, formula, drawn)
            for factor in factors
            if factor.name() not in drawn
        }
        names = [term.name() for term in formula.terms]
        if unknown := set(truth) - set(names):
            raise ValueError(f"truth names {sorted(unknown)}, but the model has {names}.")
        self.truth = pd.Series([truth.get(name, np.nan) for name in names], names, dtype=float)

    def columns(self, drawn: Mapping[str, Any], shape: Shape) -> np.ndarray:
        """Each data set's regressors in rows, then its response, with NaN in incomplete cases."""
        formula = self.formula
        values = {name: _numbers(name, drawn, shape) for name in formula.columns}
        for name, compute in self.computed.items():
            result = compute(values)
            if np.shape(result) != shape or result.dtype.kind not in "iuf":
                raise _unsuited(name)
            gaps = np.isnan([values[column] for column in formula.columns_of[name]]).any(axis=0)
            if not (np.isfinite(result) | gaps).all():
                raise ValueError(
                    f"{name} is undefined or infinite for some simulated values. Keep them in "
                    "range in world, or make them NaN there to leave those cases out."
                )
            values[name] = np.where(gaps, np.nan, result)
        columns = np.ones((shape[0], len(formula.terms) + 1, shape[1]))
        for place, term in enumerate(formula.terms):
            for factor in term.factors:
                columns[:, place] *= values[factor.name()]
        columns[:, -1] = values[formula.response.name()]
        for offset in formula.offsets:
            columns[:, -1] -= values[offset.name()]
        return columns


def _numbers(name: str, drawn: Mapping[str, Any], shape: Shape) -> np.ndarray:
    try:
        values = np.asarray(drawn[name], dtype=float)
        return values if values.shape == shape else np.broadcast_to(values, shape)
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"world must give {name!r} as numbers of the shape that it is passed, here {shape}. "
            "Code a group as 0 and 1."
        ) from None


def _unsuited(name: str) -> ValueError:
    return ValueError(
        f"simulate_studies cannot compute {name}: it takes only numbers made row by row, with "
        "arithmetic or functions such as log. Make this regressor in world, under its own name."
    )


def _fit_each(columns: np.ndarray, names: pd.Index) -> tuple[np.ndarray, ...]:
    """Fit a stack of data sets, each with its regressors in rows and its response last."""
    complete = ~np.isnan(columns).any(axis=1, keepdims=True)
    df = complete.sum(axis=(1, 2)) - len(names)
    if df.min() < 1:
        raise ValueError("A simulated data set had too few complete rows for the model. Raise n.")
    if np.isinf(columns).any():
        raise ValueError("A simulated data set held an infinity. Check the arithmetic in world.")
    np.copyto(columns, 0, where=~complete)
    # With the response as a last column, R holds Q'y and the length of the residuals as well.
    full: Any = np.linalg.qr(columns.mT, mode="r")
    triangle, effects = Triangle(full[:, :-1, :-1]), full[:, :-1, -1:]
    if aliased := triangle.aliased():
        raise ValueError(
            f"In a simulated data set the columns {listed(names[aliased])} were aliased, as when "
            "every case falls in one group. Raise n, or remove a term."
        )
    sigma2 = full[:, -1, -1] ** 2 / df
    std_error = triangle.unit_errors * np.sqrt(sigma2)[:, None]
    return (triangle.r_inverse @ effects)[..., 0], std_error, sigma2, df
