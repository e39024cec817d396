"""Put what a fit says about one predictor into words, tables and a Word file."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from ..inference.table import as_typed, noted
from ..models.adapter import model_of
from ..models.model import Fit
from . import paper_tables, wording
from .comparisons import Comparisons
from .documents import as_latex, as_word, save_beside
from .focus import Focus
from .labels import capitalised
from .means import marginal_means
from .outcome import Outcome


@dataclass(repr=False)
class Report:
    """The result of :func:`report`."""

    variables: pd.DataFrame
    """How each of the model's columns was read."""
    by: list[str]
    """The factors that the predictor interacts with."""
    means: pd.DataFrame | None
    """The marginal means, if the predictor is a factor, on the scale of the formula's left side."""
    differences: pd.DataFrame
    """The estimates behind the results, on that scale and in the columns of :func:`tidy`."""
    methods: str
    """A draft of the methods."""
    results: str
    """A draft of the results."""
    view: dict[str, Any]
    """``plots.fit(fit, predictor, **view)`` draws the model as the tables describe it."""
    _found: Comparisons = field(compare=False)

    def __repr__(self) -> str:
        return f"{fill(self.methods, 72)}\n\n{fill(self.results, 72)}"

    def _repr_html_(self) -> str:
        drafts = "".join(f"<p>{escape(text)}</p>" for text in (self.methods, self.results))
        return f'<blockquote class="tex2jax_ignore mathjax_ignore">{drafts}</blockquote>'

    @property
    def dropped(self) -> np.ndarray:
        """A mask of the data's rows that were left out for a missing value."""
        return ~self._found.focus.model.problem.kept

    @property
    def axis_label(self) -> str:
        """The response in the words of the drafts, with its unit."""
        return capitalised(self._found.outcome.heading.removeprefix("the "))

    @property
    def table(self) -> pd.DataFrame:
        """The regression table, with readable labels and its numbers as text."""
        table = paper_tables.coefficients(self._found)
        return noted(table.cells.set_index("Term"), table.note)

    def to_latex(self) -> str:
        """The regression table as LaTeX, which needs no package."""
        return as_latex(paper_tables.coefficients(self._found))

    def to_word(self, path: str | Path, figure: Any = None) -> Path:
        """Save the drafts, the tables and a matplotlib ``figure``, and return the file's name.

        No file is ever replaced. If ``paper.docx`` is there and holds anything else, such as your
        edits, the new one is ``paper_2.docx``.
        """
        if not isinstance(path, str | Path) or Path(path).suffix.lower() != ".docx":
            raise ValueError(f"A Word file's name ends in .docx, and {str(path)!r} does not.")
        figure = getattr(figure, "figure", figure)
        if figure is not None and not hasattr(figure, "savefig"):
            raise ValueError("figure is what plots.fit returns, or another matplotlib figure.")
        found = self._found
        tables = [paper_tables.coefficients(found), paper_tables.term_tests(found)]
        if found.means:
            tables.append(paper_tables.means(found))
        tables.append(paper_tables.differences(found))
        sections = {
            "Methods": [self.methods],
            "Results": [self.results, wording.signposts(found, figure is not None)],
        }
        return save_beside(Path(path), as_word(sections, tables, figure, wording.caption(found)))


def report(fit: Fit, predictor: str) -> Report:
    """Estimates for one predictor, with drafts of a paper's methods and results.

    A factor, or a number with two values, gets its :func:`pairwise` differences. A number with one
    coefficient gets its slope. A curve gets the difference in means between the predictor's
    quartiles. Each is given for every level of the factors that it interacts with, and with
    other predictors held as :func:`marginal_means` holds them. Intervals are 95%. A fit with a
    robust covariance keeps it. One that is overdispersed, separated or not converged is refused.
    ``y ~ 0 + group`` is described as ``y ~ group`` is, and a line through the origin gets no R².

    The drafts use the words given to :func:`with_labels`. They compare each level with those
    before it, turn logarithms and logits into ratios, and give a slope for a round step or for a
    doubling. They name a direction only where the whole interval agrees on it. If factors interact
    with p < 0.05, the results take each level of the others in turn, and otherwise their average.
    The Word file's tables have both.

    >>> from lmbook import lm, load, report
    >>> print(report(lm("Hwt ~ Bwt", load("cats")), "Bwt").results)
    Mean heart mass was 0.403 g higher for each increase of 0.1 kg in body mass
    (95% CI 0.354 to 0.453 g; F(1, 142) = 259.83, p < 0.001). The model's R² was 0.65.
    """
    model = model_of(fit)
    if model.defect or model.caution:
        raise ValueError(f"This fit is not sound enough to report. {model.defect or model.caution}")
    focus = Focus.of(model, predictor)
    table = focus.differences().table(0.95, "tukey")
    if table["std_error"].isna().any():
        raise ValueError(f"There is nothing to report, since {predictor} has no standard error.")
    found = Comparisons(focus, Outcome.of(model))
    means = marginal_means(fit, predictor, focus.by) if found.has_levels else None
    drafts = wording.methods(found), wording.results(found)
    return Report(_variables(focus), focus.by, means, table, *drafts, _view(found), found)


def _view(found: Comparisons) -> dict[str, Any]:
    focus, source = found.focus, found.focus.source
    shown = [focus.name, *focus.by[:1]]
    others = [name for name in source.formula.predictors if name not in shown]
    # Naming every level averages over a factor, where plots.fit might draw a line for each.
    at = {name: source.levels(name) for name in others if source.is_factor(name)}
    by = next(iter(focus.by or found.moderator), None)
    return {"by": by, "at": at | found.moderator, "scale": found.outcome.scale}


def _variables(focus: Focus) -> pd.DataFrame:
    source, rows = focus.source, {}
    for name, column in source.frame.items():
        if name in source.formula.groups and name not in source.formula.predictors:
            rows[name] = "grouping", f"{column.nunique()} groups"
        elif source.has_levels(name) or (
            name in source.formula.predictors and source.is_factor(name)
        ):
            counts = column.value_counts()
            rows[name] = (
                "factor",
                ", ".join(f"{as_typed(v)} ({counts[v]})" for v in source.levels(name)),
            )
        else:
            rows[name] = "number", f"{as_typed(column.min())} to {as_typed(column.max())}"
    return pd.DataFrame.from_dict(rows, orient="index", columns=["read_as", "values"])
