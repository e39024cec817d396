"""How to speak of a model's response: as a mean, a rate or a probability."""

import re
from dataclasses import dataclass

import pandas as pd

from ..inference.scales import Scale, ScaleName
from ..inference.table import as_typed
from ..models.model import Model
from .labels import YES, Variable, with_unit

_QUANTITIES = r"numb|count|abund|rich|size|total|score|freq|\b(n|no|num)(\b|_)"


@dataclass
class Outcome:
    variable: Variable
    scale: ScaleName
    """The one on which a reader would give means."""
    noun: str
    """Such as "bill length", or "the probability of death"."""
    mean: str
    """What a marginal mean is: "mean bill length"."""
    compared: str
    """What a comparison is about, with its verb: "the odds of death were"."""
    ratio: str
    """The name of a comparison, if it is a ratio."""
    linear_scale: str
    """The name of the scale on which the model is linear, unless that is the response's own."""
    sign: int
    """−1 if the response falls as the linear predictor rises."""
    definition: str
    """For the methods."""

    @classmethod
    def of(cls, model: Model) -> "Outcome":
        problem, link = model.problem, model.link.name
        formula = problem.require_source("report").formula
        transform = formula.response_transform
        scale: ScaleName = "response" if transform or link != "identity" else None
        chosen = Scale.of(model, scale)
        written = re.sub(r"^I\((.*)\)$", r"\1", chosen.quantity or problem.response_name)
        variable = Variable.of(problem, formula.factor_column.get(written, written.strip("`")))
        ratio = "" if chosen.shift else chosen.ratio
        linear = "" if link == "identity" else link
        if transform and (chosen.shift or linear):
            linear = f"{link}({problem.response_name})" if linear else problem.response_name
        linear = (linear or transform or "").replace("sqrt", "square-root")
        if model.family is not None and model.family.quantity == "probability":
            event, definition = _event(model, variable)
            noun = f"the probability of {event}"
            compared = f"the odds of {event} were" if ratio else f"{noun} was"
            if formula.offsets or problem.offset.any():
                definition += f", with {per_exposure(model)[1]} as an offset, which was held at 0"
            return cls(Variable(event), scale, noun, noun, compared, ratio, linear, 1, definition)
        noun, definition = variable.name, variable.heading
        is_count = model.family is not None and model.family.is_discrete
        if is_count and not variable.unit and not re.search(_QUANTITIES, noun, re.I):
            noun = f"number of {noun}"
        if transform:
            definition += f", analysed on the {linear} scale"
        if formula.offsets or problem.offset.any():
            per, offset = per_exposure(model)
            noun, definition = f"{noun} {per}", f"{definition}, with {offset} as an offset"
            ratio = "rate ratio" if ratio and per.startswith("per") else ratio
        kind = ("geometric mean" if ratio else "back-transformed mean") if transform else "mean"
        mean = noun if kind == "mean" and noun.startswith("mean ") else f"{kind} {noun}"
        mean = f"the {mean}" if transform or noun.startswith("number of") else mean
        sign = -1 if link == "inverse" else 1
        noun = f"the {noun}" if noun.startswith("number of") else noun
        return cls(variable, scale, noun, mean, f"{mean} was", ratio, linear, sign, definition)

    @property
    def heading(self) -> str:
        return Variable(self.noun, self.variable.unit).heading

    @property
    def null(self) -> int:
        """What a comparison comes to if there is no difference."""
        return 1 if self.ratio else 0

    @property
    def difference_unit(self) -> str:
        unit = "" if self.linear_scale else self.variable.unit
        return "percentage points" if unit == "%" else unit


def has_few_values(model: Model) -> bool:
    """Whether the response is like a rating or a yes or no, so that plotted points coincide."""
    most = min(11, model.n / 3)
    if len(pd.unique(model.response[:100])) > most:  # This spares a large table the full count.
        return False
    return 1 < len(pd.unique(model.response)) <= most and not model.problem.offset.any()


def _event(model: Model, variable: Variable) -> tuple[str, str]:
    """What a binomial model gives the probability of, and how the methods define it."""
    problem, name = model.problem, variable.name
    if problem.trials is not None:
        columns = problem.require_source("report").formula.columns_of[problem.response_name]
        counted = problem.response_name.removeprefix("cbind(").partition(",")[0].strip("` ")
        event = Variable.of(problem, counted).name if counted in columns else counted
        total = f"{problem.trials.sum():,.0f} trials in all"
        return event, f"the proportion of successes, which were counted by {event} ({total})"
    if problem.weights is not None and problem.outcomes is None:
        return name, f"{name}, as a proportion of {model.size.sum():,.0f} trials in all"
    failure, success = map(as_typed, problem.outcomes or (0, 1))
    count = f"{model.response @ model.size:,.0f} of {model.size.sum():,.0f}"
    # A label such as "death" names the event, and so does a comparison. A column's name may not.
    is_named = (variable.is_labelled or name not in problem.rows) and success.lower() in YES
    event = name if is_named else f"{name} being “{success}”"
    return event, f"{name}, with “{success}” ({count}) and not “{failure}” as the event modelled"


def per_exposure(model: Model) -> tuple[str, str]:
    """What a mean is per, given that the offset is held at zero; and the offset in words."""
    formula = model.problem.require_source("report").formula
    if not formula.offsets:  # statsmodels was given it as numbers.
        is_rate = model.link.name == "log"
        return "per unit of exposure" if is_rate else "at an offset of 0", "a known quantity"
    written = " + ".join(offset.name() for offset in formula.offsets)
    logged = re.fullmatch(r"(?:np\.)?log\((.+?)(?: / ([\d.]+))?\)", written)
    if model.link.name == "identity" and not formula.response_transform:
        name = Variable.of(model.problem, formula.factor_column.get(written, written)).name
        return f"minus ({name})" if re.search("[-+] ", name) else f"minus {name}", name
    is_logged = "log" in (model.link.name, formula.response_transform)
    if not (is_logged and logged and len(formula.offsets) == 1):
        return f"at {written} = 0", written
    exposure, amount = Variable.of(model.problem, logged[1].strip("`")), logged[2] or "1"
    amount = f"{int(amount):,}" if amount.isdigit() and len(amount) > 4 else amount
    per = with_unit(amount, exposure.unit or "units").removeprefix("1 ")
    per += "" if exposure.unit else f" of {exposure.name}"
    return f"per {per}", f"the logarithm of {exposure.heading}" + f" / {amount}" * (amount != "1")
