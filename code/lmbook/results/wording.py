"""Drafts of a paper's methods, results and figure caption."""

from itertools import groupby

import patsy

from ..models.covariance import Test
from .comparisons import Comparison, Comparisons
from .formatting import number, p_clause, places_for, rounded, statistic, test_clause
from .labels import CURRENCIES, capitalised, joined, with_unit
from .outcome import Outcome, has_few_values

_MOST_MEANS, _MOST_DIFFERENCES = 6, 6


def methods(found: Comparisons) -> str:
    focus, outcome = found.focus, found.outcome
    model, formula = focus.model, focus.source.formula
    (fitted, tests), cluster = model.describe(), model.problem.cluster_name
    terms = dict.fromkeys(_term(found, term) for term in formula.terms if term.factors)
    are = "predictors were" if len(terms) > 1 else "predictor was"
    adjusted = ""
    if found.has_levels and len(focus.source.levels(focus.name)) > 2:
        within = joined(found.variable(name).name for name in focus.by)
        adjusted = "Intervals and p-values for pairs of levels were adjusted by Tukey's method"
        adjusted += f", within each level of {within}" * bool(within)
        adjusted += " and for the average over them." if found.averaged else "."
    return _paragraph(
        f"We fitted {fitted} to {_observations(found)}.",
        f"The response was {outcome.definition}.",
        f"The {are} {joined(terms)}.",
        _random_effects(found),
        f"The model formula was {formula.text}.",
        _weights(found),
        not model.has_constant and "The model had no intercept.",
        tests,
        cluster is not None and f"The clusters were the levels of {found.variable(cluster).name}.",
        bool(found.means) and found.held and f"Estimates were made {found.held}.",
        adjusted,
        "[Say what one observation is, and what the checks showed.]",
    )


def results(found: Comparisons) -> str:
    focus, differences = found.focus, found.differences
    summary = focus.model.summary()
    # Through the origin R² is measured from zero, and would be taken for the usual one.
    has_r_squared = "r_squared" in summary and focus.model.has_constant
    if len(differences) == 1 and focus.df == 1:
        overall = test_clause(test := focus.test())
        # A likelihood-ratio test and a Wald interval can disagree, and are then kept apart.
        agree = p_clause(test.p_value) == p_clause(differences[0].row["p_value"])
        inside, (only,) = f"{statistic(test)}, " * agree, differences
        sentence = (
            f"{found.outcome.compared} {_clear(found, only, inside)}"
            if _direction(only, found.outcome)
            else _unclear(found, differences, inside)
        )
        name = found.variable(focus.name).name
        body = [_means(found), _sentence(_adjusting(found), sentence)]
        body.append("" if agree else f"The test of {name} as a term of the model gave {overall}.")
    elif found.averaged and (main_effect := focus.main_effect()):
        body = _factorial(found, found.averaged, main_effect)
    else:
        body = [*_tests(found), _means(found), *_differences(found, differences)]
        if found.moderated and focus.test(2).p_value < 0.05:
            (name,) = (found.variable(column).name for column in found.moderator)
            body += _differences(found, found.moderated, f" at the quartiles of {name}")
    return _paragraph(
        *body,
        _typical(found),
        has_r_squared and f"The model's R² was {summary['r_squared']:.2f}.",
    )


def caption(found: Comparisons) -> str:
    focus = found.focus
    shown = [focus.name, *focus.by[:1], *found.moderator]
    names = [found.variable(name).name for name in shown]
    marks = "Bars" if found.has_levels else "Lines and bands"
    held = found.held_apart_from(shown)
    for name in found.moderator:
        held = f"at the quartiles of {found.variable(name).name}" + f", {held}" * bool(held)
    return _paragraph(
        _sentence("", f"{found.outcome.noun} by {joined(names)}"),
        f"Points are the observations{', moved slightly apart' * has_few_values(focus.model)}.",
        f"{marks} show {found.outcome.mean} according to the model, "
        f"with 95% confidence intervals{f', {held}' * bool(held)}.",
        _typical(found),
    )


def signposts(found: Comparisons, has_figure: bool) -> str:
    """Journals ask that the text refer to every figure and table."""
    contents = ["coefficients", "tests", *["estimated means"] * bool(found.means), "comparisons"]
    tables = joined(f"the {what} in Table {k}" for k, what in enumerate(contents, 1))
    return _paragraph(
        has_figure and "Figure 1 shows the data and the fit.",
        _sentence("", tables.replace(" in ", " are in ", 1)),
    )


def _paragraph(*sentences: str | bool) -> str:
    return " ".join(str(sentence) for sentence in sentences if sentence)


def _sentence(opening: str, clause: str) -> str:
    return capitalised(f"{opening}, {clause}." if opening else f"{clause}.")


def _observations(found: Comparisons) -> str:
    model = found.focus.model
    text, dropped = f"{model.n:,} observations", len(model.problem.kept) - model.n
    if (
        "n_rows" in (rows := model.problem.rows) and "trusted" in rows.attrs
    ):  # As average leaves it.
        sizes = dict.fromkeys(f"{size:.0f}" for size in rows["n_rows"].agg(["min", "max"]))
        text += f", each the mean of {' to '.join(sizes)} measurements"
    return text + f", after omitting {dropped:,} with missing values" * bool(dropped)


def _weights(found: Comparisons) -> str:
    model, name = found.focus.model, found.focus.source.weights_name
    are_trials = model.family is not None and model.family.quantity == "probability"
    if model.problem.weights is None or are_trials:
        return ""
    return f"Observations were weighted by {found.variable(name).name if name else '[say what]'}."


def _term(found: Comparisons, term: patsy.Term) -> str:
    formula, parts = found.focus.source.formula, []
    for factor in term.factors:
        names = [found.variable(column).name for column in formula.columns_of[factor.name()]]
        is_plain = factor.name() in formula.factor_column or len(term.factors) > 1
        parts.append(joined(names) + f" (as {factor.name()})" * (not is_plain))
    return parts[0] if len(parts) == 1 else f"the {' × '.join(parts)} interaction"


def _random_effects(found: Comparisons) -> str:
    model = found.focus.model
    groups_with: dict[str, list[str]] = {}
    for _, same_group in groupby(model.problem.random, lambda term: term.group):
        terms = list(same_group)
        slopes = [p for term in terms if term.names != ["Intercept"] for p in term.predictors]
        kinds = ["intercepts"] * any("Intercept" in term.names for term in terms)
        if slopes:
            kinds.append(
                f"slopes of {joined(found.variable(p).name for p in dict.fromkeys(slopes))}"
            )
        group = " × ".join(found.variable(column).name for column in terms[0].columns)
        apart = "uncorrelated " * (len(terms) > 1)
        groups = groups_with.setdefault(f"{apart}random {' and '.join(kinds)}", [])
        groups.append(f"{group} ({len(terms[0].levels):,} levels)")
    parts = [f"{kind} for {joined(groups)}" for kind, groups in groups_with.items()]
    return f"The model had {', and '.join(parts)}." * bool(parts)


def _typical(found: Comparisons) -> str:
    """Once a link is undone, the mean of a typical group is not the mean over all groups."""
    model, formula = found.focus.model, found.focus.source.formula
    names = [name for name in formula.groups if name not in formula.predictors] or formula.groups
    groups = joined(found.variable(name).name for name in names)
    if not groups or model.link.name == "identity":
        return ""
    return (
        f"These estimates are for a typical {groups} (with random effects of zero), and are not "
        "averages over the population."
    )


def _adjusting(found: Comparisons) -> str:
    focus = found.focus
    others = [n for n in focus.source.formula.predictors if n not in (focus.name, *focus.partners)]
    return f"after adjusting for {joined(found.variable(n).name for n in others)}" * bool(others)


def _factorial(found: Comparisons, averaged: Comparisons, main_effect: Test) -> list[str]:
    """Each level of the other factors if they clearly matter, and otherwise their average."""
    interaction = _sentence(_adjusting(found), _interaction(found, is_first=True))
    if found.focus.test(2).p_value < 0.05:
        return [interaction, _means(found), *_differences(found, found.differences)]
    others = joined(found.variable(name).name for name in found.focus.by)
    return [
        interaction,
        _sentence("", _association(found, main_effect, "main effect: ")),
        f"The estimates that follow are averaged over the levels of {others}.",
        _if_tests_disagree(main_effect, averaged.joint_test()),
        _means(averaged),
        *_differences(averaged, averaged.differences),
    ]


def _if_tests_disagree(main_effect: Test, of_averages: Test) -> str:
    """With unequal numbers these are different hypotheses, and just one may be rejected."""
    first, second = main_effect.p_value, of_averages.p_value
    if not (first < 0.05 <= second or second < 0.05 <= first):
        return ""
    return (
        "They give each level equal weight, which that type II test does not, and their own test "
        f"gave {test_clause(of_averages)}."
    )


def _tests(found: Comparisons) -> list[str]:
    focus = found.focus
    scope = "main effect and interaction together: " * bool(focus.partners)
    sentences = [_sentence(_adjusting(found), _association(found, focus.test(), scope))]
    if focus.partners:
        sentences.append(_sentence("", _interaction(found, is_first=False)))
    if numbers := [name for name in focus.partners if name not in focus.by]:
        held = joined(f"{found.variable(name).name} ({found.mean_of(name)})" for name in numbers)
        sentences.append(f"Unless stated otherwise, estimates are at the mean {held}.")
    return sentences


def _association(found: Comparisons, test: Test, scope: str) -> str:
    verb = "varied with" if found.has_levels else "was associated with"
    claim = f"{found.outcome.noun} {verb} {found.variable(found.focus.name).name}"
    return f"{_if_clear(claim, test.p_value)} ({scope}{test_clause(test)})"


def _interaction(found: Comparisons, is_first: bool) -> str:
    focus, scale = found.focus, found.outcome.linear_scale
    test, partners = focus.test(2), " or ".join(found.variable(n).name for n in focus.partners)
    link = f"between {found.outcome.noun} and" if is_first else "with"
    claim = f"the association {link} {found.variable(focus.name).name} depended on {partners}"
    scope = "interaction" if len(focus.partners) == 1 else "interactions together"
    scope += f" on the {scale} scale" * bool(scale)
    return f"{_if_clear(claim, test.p_value)} ({scope}: {test_clause(test)})"


def _if_clear(claim: str, p: float) -> str:
    return claim if p < 0.05 else f"there was no clear evidence that {claim}"


def _means(found: Comparisons) -> str:
    def quoted(mean: Comparison, is_first: bool) -> str:
        estimate, lower, upper = rounded(mean.row)
        amount = with_unit(estimate, found.outcome.variable.unit)
        interval = f" ({'95% CI ' * is_first}{lower} to {upper})" if lower else ""
        return f"{amount}{interval} for {mean.first}"

    means = found.means
    subject = f"the estimated {found.outcome.mean.removeprefix('the ')}"
    if len(means) > _MOST_MEANS:
        ordered = sorted(means, key=lambda mean: mean.row["estimate"])
        low, high = (
            quoted(mean, mean is ordered[0]) + f" ({mean.where})" * bool(mean.where)
            for mean in (ordered[0], ordered[-1])
        )
        return _sentence("", f"{subject} ranged from {low} to {high}")
    sentences: list[str] = []
    for where, group in groupby(means, lambda mean: mean.where):
        values = joined(quoted(mean, mean is means[0]) for mean in group)
        clause = f"{'it' if sentences else subject} was {values}"
        sentences.append(_sentence(where and f"for {where}", clause))
    return _paragraph(*sentences)


def _differences(found: Comparisons, differences: list[Comparison], among: str = "") -> list[str]:
    sentences = []
    if len(differences) > _MOST_DIFFERENCES:
        clear = [each for each in differences if _direction(each, found.outcome)]
        sentences.append(
            f"Of the {len(differences):,} comparisons{among}, {len(clear) or 'none'} showed "
            f"a clear difference{'; the clearest follows' * (len(clear) > 1)}."
        )
        differences = sorted(clear, key=lambda each: -abs(each.row["statistic"]))[:1]
    for where, group in groupby(differences, lambda each: each.where):
        stratum, opening = list(group), where and f"for {where}"
        if sizes := [_clear(found, each) for each in stratum if _direction(each, found.outcome)]:
            sentences.append(_sentence(opening, f"{found.outcome.compared} {joined(sizes)}"))
        if unclear := [each for each in stratum if not _direction(each, found.outcome)]:
            sentences.append(_sentence("" if sizes else opening, _unclear(found, unclear)))
    return sentences


def _direction(comparison: Comparison, outcome: Outcome) -> int:
    """1 or −1 if the whole interval lies on that side of no difference, and otherwise 0."""
    row = comparison.row
    return int(row["lower"] > outcome.null) - int(row["upper"] < outcome.null)


def _clear(found: Comparisons, each: Comparison, test: str = "") -> str:
    """Such as "2.1 mm longer for A than for B (95% CI 1.0 to 3.2; p < 0.001)"."""
    outcome, ratio = found.outcome, each.row["estimate"]
    direction = _direction(each, outcome)
    word = outcome.variable.higher if direction * outcome.sign > 0 else outcome.variable.lower
    between = f"{word} for {each.first}" + f" than for {each.second}" * bool(each.second)
    if outcome.ratio and 0.05 < ratio < 2:  # Beyond these, per cent is harder to read than a ratio.
        change = 100 * abs(ratio - 1)
        between = f"{number(change, places_for(change))}% {between}"
    if outcome.linear_scale:
        return f"{between} ({_numbers(outcome, each, test)})"
    estimate, *ends = (text.lstrip("−") for text in rounded(each.row, 0))
    near, far = ends[::direction]
    near = with_unit(near, outcome.difference_unit * (outcome.difference_unit in CURRENCIES))
    size, far = (with_unit(text, outcome.difference_unit) for text in (estimate, far))
    return f"{size} {between} (95% CI {near} to {far}; {test}{p_clause(each.row['p_value'])})"


def _unclear(found: Comparisons, comparisons: list[Comparison], test: str = "") -> str:
    outcome, slope = found.outcome, comparisons[0]
    if not slope.second:
        name = found.variable(found.focus.name).name
        numbers = f"for {slope.first}, {_numbers(outcome, slope, test)}"
        return f"there was no clear association between {outcome.noun} and {name} ({numbers})"
    return f"there was no clear difference in {outcome.noun} " + ", or ".join(
        f"for {each.first} compared with {each.second} ({_numbers(outcome, each, test)})"
        for each in comparisons
    )


def _numbers(outcome: Outcome, each: Comparison, test: str) -> str:
    estimate, lower, upper = rounded(each.row, outcome.null)
    scale = f" on the {outcome.linear_scale} scale" * bool(outcome.linear_scale)
    amount = with_unit(estimate, outcome.difference_unit)
    return (
        f"{outcome.ratio or f'difference{scale}'} {amount}, 95% CI {lower} to {upper}; "
        f"{test}{p_clause(each.row['p_value'])}"
    )
