"""Tables for a paper, in which every cell is finished text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import patsy

from ..formula.source import Source
from ..inference.estimates import Estimates
from ..inference.scales import Scale
from .comparisons import Comparison, Comparisons
from .formatting import degrees, interval, number, p_value, places_for, rounded, statistic
from .intercept import intercept_carrier
from .labels import capitalised, joined
from .term_tests import where_tested


@dataclass
class PaperTable:
    caption: str
    cells: pd.DataFrame
    note: str = ""
    text_columns: int = 1
    """How many columns, from the left, name the rows."""


def coefficients(found: Comparisons) -> PaperTable:
    model, outcome = found.focus.model, found.outcome
    source = found.focus.source
    linear = Estimates(model, np.eye(model.p), pd.Index(model.problem.names), Scale([], ""))
    table = linear.table(0.95)
    letter = "z" if np.isinf(model.covariance.df_residual) and not model.shows_df else "t"
    estimates = [rounded(row, 0) for _, row in table.iterrows()]
    cells = {
        "Term": list(map(capitalised, _column_labels(found, source))),
        "Estimate": [estimate for estimate, _, _ in estimates],
        "SE": [number(error, places_for(error)) for error in table["std_error"]],
        "95% CI": [interval(lower, upper) for _, lower, upper in estimates],
    }
    if outcome.ratio:
        scale = Scale.of(model, "response").for_differences(model)
        ratios = replace(linear, scale=scale).table(0.95)
        del cells["95% CI"]
        baseline = source.plan.term_slices.get(intercept_carrier(source) or patsy.INTERCEPT)
        not_ratios = model.problem.names[baseline] if baseline else []
        cells[f"{capitalised(outcome.ratio)} (95% CI)"] = [
            "" if name in not_ratios else _ratio(row) for name, row in ratios.iterrows()
        ]
    if model.shows_df:
        cells["df"] = list(map(degrees, table["df"]))
    cells[letter] = [number(value, 2) for value in table["statistic"]]
    cells["p"] = list(map(p_value, table["p_value"]))
    notes = [f"n = {model.n:,}."]
    if table["std_error"].isna().any():
        notes.append("Where an estimate has no standard error, the data cannot give a robust one.")
    if outcome.linear_scale:
        notes.append(f"Estimates and standard errors (SE) are on the {outcome.linear_scale} scale.")
    if any(len(term.factors) > 1 for term in source.formula.terms):
        notes.append(
            "A term that is also part of an interaction is estimated with the other variables in "
            "that interaction at zero or, for factors, by default at their reference levels."
        )
    caption = f"Coefficients of the model of {outcome.heading}."
    return PaperTable(caption, pd.DataFrame(cells).fillna(""), " ".join(notes + _spreads(found)))


def term_tests(found: Comparisons) -> PaperTable:
    rows = []
    for term, test in found.focus.term_tests.items():
        parts = [_factor_label(found, found.focus.source, part, False) for part in term.factors]
        rows.append((capitalised(" × ".join(parts)), statistic(test), p_value(test.p_value)))
    cells = pd.DataFrame(rows, columns=["Term", "Test", "p"])
    return PaperTable("Type II tests of each term.", cells, where_tested(found.focus.model, 2))


def means(found: Comparisons) -> PaperTable:
    unit = found.outcome.variable.unit
    rows = found.means + (_as_average(found, found.averaged.means) if found.averaged else [])
    names = [found.variable(name).name for name in (*found.focus.by, found.focus.name)]
    caption = f"Estimated {found.outcome.mean.removeprefix('the ')}{f' ({unit})' * bool(unit)}."
    notes = [f"Estimated {found.held}."] * bool(found.held) + _average_note(found)
    return PaperTable(
        caption, _estimates(rows, names, "Estimate", None), " ".join(notes), len(names)
    )


def differences(found: Comparisons) -> PaperTable:
    outcome, rows = found.outcome, found.differences
    count = sum(each.cells[:-1] == rows[0].cells[:-1] for each in rows)
    if found.averaged:
        rows = rows + _as_average(found, found.averaged.differences)
    for name in found.moderator:
        mean = f"{found.mean_of(name)} (mean)"
        rows = [replace(each, cells=(mean, *each.cells)) for each in rows] + found.moderated
    names = [found.variable(name).name for name in (*found.moderator, *found.focus.by)]
    names.append(found.variable(found.focus.name).name if rows[0].second else "comparison")
    scale = outcome.linear_scale and f"{outcome.linear_scale} scale"
    unit = scale or outcome.difference_unit
    measure = outcome.ratio or "difference" + f" ({unit})" * bool(unit)
    cells = _estimates(rows, names, measure, outcome.null)
    cells.insert(cells.shape[1], "p", [p_value(each.row["p_value"]) for each in rows], True)
    tukey = f"Intervals and p-values are adjusted by Tukey's method, in sets of {count}."
    note = " ".join([tukey] * (count > 1) + _average_note(found))
    return PaperTable(f"Comparisons of {outcome.noun}.", cells, note, len(names))


def _as_average(found: Comparisons, rows: list[Comparison]) -> list[Comparison]:
    return [replace(each, cells=("Average",) * len(found.focus.by) + each.cells) for each in rows]


def _average_note(found: Comparisons) -> list[str]:
    names = joined(found.variable(name).name for name in found.focus.by)
    scale = f", on the {found.outcome.linear_scale} scale" * bool(found.outcome.linear_scale)
    return [f"Averages give equal weight to each level of {names}{scale}."] * bool(found.averaged)


def _estimates(
    rows: list[Comparison], names: list[str], measure: str, null: int | None
) -> pd.DataFrame:
    cells = []
    for each in rows:
        estimate, lower, upper = rounded(each.row, null)
        cells.append((*each.cells, estimate, interval(lower, upper)))
    return pd.DataFrame(cells, columns=[*map(capitalised, [*names, measure]), "95% CI"])


def _ratio(row: pd.Series) -> str:
    """A ratio per unit can be astronomical if the unit is far larger than the data's range."""
    if np.isnan(row["std_error"]):
        return rounded(row)[0]
    if not 1e-6 < row["lower"] <= row["upper"] < 1e9:
        return "see the estimate"
    return "{} ({} to {})".format(*rounded(row, 1))


def _spreads(found: Comparisons) -> list[str]:
    """The standard deviations and correlations of any random effects."""
    model, parts = found.focus.model, []
    if not model.problem.random:
        return []
    table = model.variance_components()  # type: ignore[attr-defined]
    for term in model.problem.random:
        group = " × ".join(found.variable(column).name for column in term.columns)
        labels = _column_labels(found, term.source)
        names = dict(zip(term.source.plan.column_names, labels, strict=True))
        for name in term.names:
            row = table.loc[term.group, name]
            links = [
                f"with {names[other]} {number(row[f'corr_{other}'], 2)}"
                for other in term.names
                if pd.notna(row.get(f"corr_{other}"))
            ]
            correlations = f" (correlation {joined(links)})" * bool(links)
            kind = "intercepts" if name == "Intercept" else f"slopes of {names[name]}"
            parts.append(f"{kind} for {group}, {_sd(row['sd'])}{correlations}")
    if "Residual" in table.index:
        parts.append(f"residual, {_sd(table['sd'].iloc[-1])}")
    return [f"Standard deviations of the random effects: {'; '.join(parts)}."]


def _sd(value: float) -> str:
    return number(value, places_for(value, 3)) if value else "0"


def _column_labels(found: Comparisons, source: Source) -> Iterator[str]:
    for subterms in source.plan.term_codings.values():
        for subterm in subterms:
            parts = [_coded(found, source, subterm, factor) for factor in subterm.factors]
            # In patsy's order of columns, the first factor changes fastest.
            for backwards in product(*reversed(parts)):
                yield " × ".join(reversed(backwards)) or "intercept"


def _coded(
    found: Comparisons, source: Source, subterm: patsy.SubtermInfo, factor: patsy.EvalFactor
) -> list[str]:
    """A label for each of the columns that one factor brings to a term."""
    info = source.plan.factor_infos[factor]
    label = _factor_label(found, source, factor, info.type == "numerical")
    if info.type == "numerical":
        count = info.num_columns
        return [label] if count == 1 else [f"{label}, part {k + 1}" for k in range(count)]
    coding = subterm.contrast_matrices[factor]
    variable = found.variable(source.formula.factor_column.get(factor.name(), ""))
    levels, matrix = [variable.value(level) for level in info.categories], coding.matrix
    if not (np.isin(matrix, (0, 1)).all() and (matrix.sum(axis=0) == 1).all()):
        return [f"{label}, contrast {suffix.strip('.[]')}" for suffix in coding.column_suffixes]
    reference = "".join(f" vs {levels[k]}" for k in np.flatnonzero(~matrix.any(axis=1)))
    pattern = "{}: {}" if len(subterm.factors) == 1 else "{} ({})"
    return [pattern.format(label, levels[k] + reference) for k in matrix.argmax(axis=0)]


def _factor_label(
    found: Comparisons, source: Source, factor: patsy.EvalFactor, with_unit: bool
) -> str:
    written, columns = factor.name(), source.formula.columns_of[factor.name()]
    if len(columns) != 1:
        return written
    variable = found.variable(columns[0])
    label = variable.heading if with_unit else variable.name
    if written in source.formula.factor_column:
        return label
    function, _, rest = written.removeprefix("np.").partition("(")
    if rest.replace("`", "") == f"{columns[0]})":
        return f"{function} of {label}"
    return f"{label}, as {written}"
