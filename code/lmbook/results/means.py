"""A model's means for the levels of a factor, and comparisons among them."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..inference.estimates import Estimates, as_index, names_in
from ..inference.grid import MAX_CELLS, At, Grid
from ..inference.scales import ScaleName
from ..messages import listed, plain, require_choice
from ..models.adapter import model_of
from ..models.model import Fit, Model

Names = str | Sequence[str]
Adjust = Literal["tukey", "dunnett", "mvt", "holm", "bonferroni", "fdr", "none"]
_ANY_FAMILY = ("mvt", "holm", "bonferroni", "fdr", "none")
MAX_LEVELS = 200


def marginal_means(
    fit: Fit,
    factor: Names,
    by: Names | None = None,
    *,
    at: At = None,
    scale: ScaleName = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """The fitted mean at each level of ``factor``, in the columns of :func:`tidy`.

    As in R's emmeans, other factors are averaged with equal weight on each level, and numeric
    predictors are held at their means (one with only two values counts as a factor). An offset is
    held at zero, so that means are rates per unit of exposure. A note under the table says so.

    Args:
        fit: A fitted model.
        factor: A predictor's name, or a list of names whose levels are combined.
        by: One set of means is given for each level of these.
        at: Values to use instead, as in ``{"age": 20}`` or ``{"age": [20, 28]}``. A numeric
            predictor that is given here may be ``factor`` or ``by``, and is otherwise averaged.
        scale: ``"response"`` undoes the link, and a left side's ``log`` or ``sqrt``; ``"link"``
            undoes nothing. The default is the scale of the formula's left side, which for a GLM
            is the response's. Averages, tests and intervals are always made on the link's scale.
        level: The intervals' coverage.

    >>> from lmbook import lm, load, marginal_means
    >>> fit = lm("flipper_length_mm ~ species + body_mass_g", load("penguins"))
    >>> marginal_means(fit, "species")[["estimate", "lower", "upper"]].round(1)
               estimate  lower  upper
    species
    Adelie        194.2  193.1  195.2
    Chinstrap     199.8  198.3  201.2
    Gentoo        209.8  208.4  211.3
    At body_mass_g = 4201.75.
    """
    return Levels(model_of(fit), factor, by, at, scale).means.table(level)


def pairwise(
    fit: Fit,
    factor: Names,
    by: Names | None = None,
    *,
    control: Any = None,
    at: At = None,
    scale: ScaleName = None,
    adjust: Adjust | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Every difference between the :func:`marginal_means` of ``factor``, first minus second.

    On the response's scale, differences of logarithms become ratios and those of logits odds
    ratios, labelled ``a / b``. Other differences stay on the link's scale. There may be up to 200
    levels.

    Args:
        control: Compare each other level with this one only.
        adjust: How p-values and intervals allow for the number of comparisons within each level
            of ``by``. By default ``"tukey"``, or ``"dunnett"`` with a control. The others are
            ``"holm"``, ``"bonferroni"``, ``"fdr"`` (Benjamini and Hochberg), ``"mvt"`` (the
            multivariate t) and ``"none"``. As in emmeans, Holm's method and the false discovery
            rate get Bonferroni's intervals.

    >>> from lmbook import lm, load, pairwise
    >>> fit = lm("bill_depth_mm ~ species + sex", load("penguins"))
    >>> pairwise(fit, "species")[["estimate", "lower", "upper"]].round(2)
                        estimate  lower  upper
    contrast
    Adelie - Chinstrap     -0.07  -0.36   0.21
    Adelie - Gentoo         3.37   3.13   3.61
    Chinstrap - Gentoo      3.44   3.14   3.74
    Averaged over sex. Adjusted for 3 comparisons by Tukey's method.
    """
    usual = "tukey" if control is None else "dunnett"
    method = usual if adjust is None else adjust
    if method == "dunnett" and control is None:
        raise ValueError("Dunnett's method compares each level with one other. Give control=...")
    require_choice("adjust", method, (usual, *_ANY_FAMILY))
    levels = Levels(model_of(fit), factor, by, at, scale)
    return levels.pairs(control).table(level, method)


def contrast(
    fit: Fit,
    factor: Names,
    weights: Mapping[str, Mapping[Any, float]],
    by: Names | None = None,
    at: At = None,
    *,
    scale: ScaleName = None,
    adjust: Adjust = "none",
    level: float = 0.95,
) -> pd.DataFrame:
    """Planned comparisons among the :func:`marginal_means` of ``factor``.

    ``weights`` names each comparison, and gives a weight for each level in it. They must add up
    to zero. If ``factor`` is a list, a level is a tuple. Scales and adjustments are as for
    :func:`pairwise`, but nothing is adjusted unless you ask.

    >>> from lmbook import contrast, lm, load
    >>> fit = lm("weight ~ group", load("plant_growth"))
    >>> planned = {"treated - control": {"trt1": 1 / 2, "trt2": 1 / 2, "ctrl": -1}}
    >>> contrast(fit, "group", planned)[["estimate", "p_value"]].round(2)
                       estimate  p_value
    contrast
    treated - control      0.06      0.8
    """
    require_choice("adjust", adjust, _ANY_FAMILY)
    levels = Levels(model_of(fit), factor, by, at, scale)
    is_nested = isinstance(weights, Mapping) and all(hasattr(w, "items") for w in weights.values())
    if not is_nested or not weights:
        first, last = levels.keys[0], levels.keys[-1]
        raise ValueError(
            "Name each comparison and give its weights by level, as in "
            f"{{'my contrast': {{{first!r}: 1, {last!r}: -1}}}}."
        )
    matrix = np.zeros((len(weights), len(levels.keys)))
    for row, (name, by_level) in zip(matrix, weights.items(), strict=True):
        for key, weight in by_level.items():
            if not isinstance(weight, Real) or not np.isfinite(float(weight)):
                raise ValueError(
                    f"In {name!r}, {key!r} needs a number as its weight, not {weight!r}."
                )
            row[levels.position(key)] += float(weight)
        if not abs(row.sum()) < 1e-9 * np.abs(row).sum():
            raise ValueError(
                f"The weights of {name!r} must add up to zero, with some on each side, but they "
                f"add up to {row.sum():g}. Write a fraction exactly, as in 1 / 3."
            )
    return levels.contrasted(matrix, list(weights)).table(level, adjust)


class Levels:
    """The means of one factor, or of several combined, within each level of ``by``."""

    def __init__(
        self, model: Model, factor: Names, by: Names | None, at: At, scale: ScaleName
    ) -> None:
        within, compared = names_in(by), names_in(factor)
        if not compared:
            raise ValueError("Name the predictor whose means you want, as in (fit, 'diet').")
        self.grid = Grid.of(model, within + compared, at)
        self.within, self.compared = self.grid.shown[: len(within)], self.grid.shown[len(within) :]
        self.means = self.grid.means(scale, self.grid.size(self.within))
        first_run = self.grid.points[self.compared].iloc[: self.grid.size(self.compared)]
        rows = list(first_run.itertuples(index=False, name=None))
        self.keys = [row if len(row) > 1 else row[0] for row in rows]
        self.labels = [" ".join(str(plain(level)) for level in row) for row in rows]

    def position(self, key: Any) -> int:
        if pd.api.types.is_hashable(key):
            spelled = " ".join(str(plain(k)) for k in (key if isinstance(key, tuple) else [key]))
            for names, name in ((self.keys, key), (self.labels, spelled)):
                if name in names:
                    return names.index(name)
        raise ValueError(
            f"{key!r} is not a level of {' by '.join(self.compared)}, which has "
            f"{listed(self.keys, 12)}."
        )

    def pairs(self, control: Any = None) -> Estimates:
        count, model = len(self.keys), self.means.model
        if count < 2:
            raise ValueError(f"{listed(self.compared)} has one level here. Give at two or more.")
        total = self.means.families * count * (count if control is None else 2) // 2
        if count > MAX_LEVELS or total * model.p > MAX_CELLS:
            raise ValueError(
                f"{listed(self.compared)} has {count:,} levels, and the limit for pairs is "
                f"{MAX_LEVELS}, or fewer with a large by. Choose some with at or contrast, or "
                "treat the factor as a random effect."
            )
        if control is None:
            first, second = np.triu_indices(count, 1)
        else:
            second = np.full(count - 1, self.position(control))
            first = np.delete(np.arange(count), second[0])
        sign = "/" if self.means.scale.ratio else "-"
        names = [
            f"{self.labels[a]} {sign} {self.labels[b]}" for a, b in zip(first, second, strict=True)
        ]
        return self.contrasted(np.eye(count)[first] - np.eye(count)[second], names)

    def contrasted(self, weights: np.ndarray, names: list[str]) -> Estimates:
        starts = np.arange(self.means.families) * len(self.keys)
        keys = self.grid.points[self.within].iloc[starts.repeat(len(names))]
        keys.insert(len(self.within), "contrast", names * len(starts), allow_duplicates=True)
        return self.means.contrasted(weights, as_index(keys))
