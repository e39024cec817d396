"""How often the tables find a difference where there is none, in small and awkward designs."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lmbook import FitWarning, anova, glm, lm, pairwise, refit

from .measuring import print_table

REPS = 2000
Draw = Callable[[np.random.Generator], np.ndarray]


def rates(fit: Any, draw: Draw) -> list[str]:
    """For the test of ``group``, and for any of its pairs. A test that is refused finds nothing."""
    rng, found = np.random.default_rng(1), []
    for _ in range(REPS):
        again = refit(fit, draw(rng))
        p_values = anova(again)["p_value"]["group"], pairwise(again, "group")["p_value"].min()
        found.append(np.less(p_values, 0.05))
    return [f"{rate:.1%}" for rate in np.mean(found, axis=0)]


def table(sizes: list[int]) -> pd.DataFrame:
    group = np.repeat(list("abcdefgh"[: len(sizes)]), sizes)
    return pd.DataFrame({"group": group, "y": 1 + np.arange(len(group)) ** 2 % 11})


def unequal(sizes: list[int], spreads: list[float]) -> list[str]:
    fit = lm("y ~ group", table(sizes), robust=True)
    world = f"groups of {', '.join(map(str, sizes))}; sd {', '.join(map(str, spreads))}"
    return [
        "`robust=True`",
        world,
        *rates(fit, lambda rng: rng.normal(0, np.repeat(spreads, sizes))),
    ]


def clustered(sizes: list[int], treated: int, world: str) -> list[str]:
    unit = np.repeat(np.arange(len(sizes)), sizes)
    data = table([sum(sizes[:treated]), sum(sizes[treated:])]).assign(unit=unit)

    def draw(rng: np.random.Generator) -> np.ndarray:
        return rng.normal(rng.normal(0, 0.3**0.5, len(sizes))[unit], 0.7**0.5)

    return ["`cluster=`", world, *rates(lm("y ~ group", data, cluster="unit"), draw)]


def generalized(family: str, groups: int, mean: float, shape: float) -> list[str]:
    def draw(rng: np.random.Generator) -> np.ndarray:
        values = rng.gamma(shape, mean / shape, 3 * groups)
        return values if family == "gamma" else rng.poisson(values)

    fit = glm("y ~ group", table([3] * groups), family, link="log")
    return [f"`{family}`", f"{groups} groups of 3; mean {mean}, shape {shape}", *rates(fit, draw)]


def run() -> None:
    worlds: list[Any] = [
        (unequal, [4, 4, 20, 20], [3, 3, 1, 1]),
        (unequal, [5, 20, 20, 20], [2, 1, 1, 1]),
        (unequal, [3, 6, 30], [4, 2, 1]),
        (unequal, [3, 20, 20, 20, 20, 20], [5, 1, 1, 1, 1, 1]),
        (unequal, [2, 20, 20, 20, 20, 20], [5, 1, 1, 1, 1, 1]),
        (unequal, [5] * 6, [1] * 6),
        (clustered, [10] * 40, 4, "4 of 40 clusters treated"),
        (clustered, ([50] * 2 + [5] * 18) * 2, 20, "40 clusters, 4 of them ten times the rest"),
        *(
            (generalized, family, *world)
            for family in ("quasipoisson", "negative_binomial", "gamma")
            for world in [(6, 10, 3), (3, 30, 2)]
        ),
    ]
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        print_table(
            ["Fit", "World", "`anova`", "`pairwise`"], (row(*rest) for row, *rest in worlds)
        )
