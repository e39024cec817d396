"""Put the observed responses, and their axis label, on the scale of the means drawn over them."""

import numpy as np

from ..inference.grid import Grid
from ..inference.scales import Scale, ScaleName
from ..results.outcome import per_exposure
from .canvas import label_for


def observed(grid: Grid, x: str, scale: ScaleName) -> np.ndarray:
    """Each response at the grid's offset. A zero on a log scale is infinite."""
    model, chosen = grid.model, Scale.of(grid.model, scale)
    # An offset that changes along x is part of the drawn curve, so the points keep theirs.
    is_drawn = grid.has_offset and x in grid.source.formula.offset_columns
    moved = 0 if is_drawn else grid.offset().mean() - model.problem.offset
    with np.errstate(all="ignore"):
        return chosen.values(model.link.forward(model.response) + moved)


def response_label(grid: Grid, scale: ScaleName) -> str:
    problem, link = grid.model.problem, grid.model.link
    formula, chosen = grid.source.formula, Scale.of(grid.model, scale)
    text = label_for(chosen.quantity or problem.response_name, problem.rows)
    if link.name in ("logit", "probit", "cloglog"):
        event = text
        if problem.trials is not None:
            event = label_for(formula.columns_of[problem.response_name][0], problem.rows)
        elif problem.outcomes is not None and problem.outcomes != (False, True):
            event = f"{text} = {problem.outcomes[1]}"
        text = f"Probability: {event}"
    if problem.offset.any() and not grid.has_offset:
        text += f"\n{per_exposure(grid.model)[0]}"
    return text if chosen.undo or link.name == "identity" else f"{text}\n({link.name} scale)"
