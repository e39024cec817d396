"""Take results from the scale on which a model is linear to the one that the reader asked for."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..messages import require_choice
from ..models.links import IDENTITY, LINKS, Link
from ..models.model import Model

ScaleName = Literal["response", "link"] | None


@dataclass
class Scale:
    undo: list[Link]
    """Applied in turn."""
    name: str
    """What the results are then, such as "the scale of log(y)"; empty if that is plain."""
    shift: float = 0
    """The constant in a left side such as log(y + 1)."""
    quantity: str = ""
    """What is left once a transformed left side is undone."""

    @classmethod
    def of(cls, model: Model, scale: ScaleName) -> "Scale":
        """By default, the scale of the formula's left side."""
        require_choice("scale", scale, (None, "response", "link"))
        problem = model.problem
        formula = problem.source.formula if problem.source else None
        transform = formula.response_transform if formula else None
        undo = [] if scale == "link" or model.link is IDENTITY else [model.link]
        if not undo and model.link is not IDENTITY:
            inside = f" of {problem.response_name}" if transform else ""
            return cls([], f"the {model.link.name} scale{inside}")
        if scale == "response" and formula and transform:
            name, shift = str(formula.response_inner), formula.response_shift
            return cls(
                [*undo, LINKS[transform]], f"the scale of {name}, back-transformed", shift, name
            )
        if undo and not transform:
            return cls(
                undo, "the probability scale" if _is_binomial(model) else "the response scale"
            )
        if scale == "response" and formula and problem.response_name not in formula.factor_column:
            raise ValueError(
                f"scale='response' can undo log, log2, log10 and sqrt, but the left side is "
                f"{problem.response_name}. Leave scale out to get results on that scale."
            )
        return cls(undo, f"the scale of {problem.response_name}" if transform else "")

    @property
    def ratio(self) -> str:
        return self.undo[0].ratio if len(self.undo) == 1 else ""

    def for_differences(self, model: Model) -> "Scale":
        """Differences of logarithms or logits become ratios. Others stay as they are."""
        if not self.ratio:
            return Scale.of(model, "link")
        logarithm = LINKS["log"] if self.undo[0].name == "logit" else self.undo[0]
        whose = f" of the response {self.shift:+g}" if self.shift else ""
        source = model.problem.source
        if model.link is not IDENTITY and source and source.formula.response_transform:
            whose = f" of {model.problem.response_name}"
        return Scale([logarithm], f"the {self.ratio} scale{whose}")

    def values(self, linear: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", divide="ignore"):
            for link in self.undo:
                linear = link.inverse(linear)
        return linear - self.shift

    def std_error(self, linear: np.ndarray, std_error: np.ndarray) -> np.ndarray:
        """By the delta method."""
        with np.errstate(all="ignore"):
            for link in self.undo:
                linear, std_error = link.inverse(linear), std_error * np.abs(link.slope(linear))
        return std_error

    def interval(self, linear: np.ndarray, margin: np.ndarray) -> dict[str, np.ndarray]:
        ends = self.values(linear - margin), self.values(linear + margin)
        return {"lower": np.minimum(*ends), "upper": np.maximum(*ends)}


def _is_binomial(model: Model) -> bool:
    return model.family is not None and model.family.quantity == "probability"
