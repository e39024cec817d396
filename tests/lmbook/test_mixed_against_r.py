"""lmer and glmer, against what record_mixed.R took from lme4, lmerTest, car and emmeans."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lmbook as lb
from lmbook.results.focus import Focus
from support.outside import REFERENCE, ROOT
from support.r_names import in_r_order, python

R = json.loads((REFERENCE / "mixed.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore::lmbook.SingularFitWarning")


def fit_as_r(case, formula, reml=True):
    data = pd.read_csv(ROOT / f"{case['data']}.csv")
    if case["family"]:
        return lb.glmer(python(formula), data, case["family"])
    return lb.lmer(python(formula), data, reml=reml)


def close(found, expected, rtol=1e-4, atol=0):
    assert_allclose(np.asarray(found, float), np.array(expected, float), rtol, atol)


def same_table(table, estimate, std_error, df, p_value):
    close((table["estimate"] - estimate) / std_error, 0, atol=1e-4)
    close(table["std_error"], std_error)
    close(table["p_value"], p_value, 1e-3, 1e-5)
    if "df" in table:
        close(table["df"], df, 1e-3)


@pytest.fixture(scope="module", params=R["analyses"], ids=lambda case: case["formula"])
def case(request):
    return request.param


@pytest.fixture(scope="module")
def fit(case):
    return fit_as_r(case, case["formula"], case["reml"])


def test_coefficients_and_criteria(case, fit):
    table, r = in_r_order(lb.tidy(fit), case["term"]), np.array(case["coefficients"])
    assert ("df" in table) == (case["family"] is None)
    same_table(table, r[:, 0], r[:, 1], r[:, 2], r[:, -1])
    own = pd.concat([fit.params, fit.bse, fit.tvalues, fit.pvalues], axis=1)
    close(own, lb.tidy(fit)[["estimate", "std_error", "statistic", "p_value"]], 1e-9)
    close(np.diag(fit.cov_params()), fit.bse**2, 1e-9)
    row = lb.glance(fit).iloc[0]
    close(row[["log_likelihood", "aic", "bic"]], case["criteria"], 0, 1e-6)
    close([fit.llf, fit.aic, fit.bic], case["criteria"], 0, 1e-6)
    assert (row["n"], fit.singular, fit.converged) == (case["n"], case["singular"], True)


def test_the_random_part(case, fit):
    # lme4 lists the groupings with most levels first, so sizes are compared in order of size.
    table = lb.variance_components(fit)
    close(np.sort(table["sd"]), np.sort(case["sd"]), 1e-4, 1e-6)
    close(table["variance"], table["sd"] ** 2, 1e-12)
    correlations = table.filter(like="corr_").to_numpy()
    close(np.sort(correlations[~np.isnan(correlations)]), np.sort(case["correlation"]), 0, 1e-4)
    groups = table.index.unique("group").drop("Residual", errors="ignore")
    sizes = np.concatenate([np.linalg.norm(lb.random_effects(fit, g), axis=0) for g in groups])
    close(np.sort(sizes), np.sort(case["effect_sizes"]), 1e-4, 1e-6)


def test_fitted_values_and_predictions(case, fit):
    rows = lb.augment(fit).iloc[case["some"]]
    close(rows["fitted"], case["fitted"])
    close(fit.fittedvalues.iloc[case["some"]], case["fitted"])
    close(lb.predict(fit, rows, groups=True)["fitted"], case["fitted"])
    close(lb.predict(fit, rows)["fitted"], case["population"])
    if "leverage" in case:
        close(rows["leverage"], case["leverage"])


def test_terms(case, fit):
    assert bool(case["anova"]) != lb.anova(fit).empty
    for r in case["anova"] or []:
        close(in_r_order(lb.anova(fit, type=r["type"]), r["term"]), r["values"], 1e-3, 1e-5)


@pytest.mark.parametrize(
    "case", [c for c in R["analyses"] if c["factor"]], ids=lambda c: c["formula"]
)
def test_means_pairs_and_slopes(case):
    fit, factor, by = fit_as_r(case, case["formula"], case["reml"]), case["factor"], case["by"]
    scale = "link" if case["family"] else None
    found = {
        "means": lb.marginal_means(fit, factor, by, scale=scale),
        "pairs": lb.pairwise(fit, factor, by, scale=scale),
    }
    if case["trend"]:
        found["slopes"] = lb.slopes(fit, case["trend"], factor)
    for name, table in found.items():
        estimate, std_error, df, _, p_value = np.array(case[name], float).T
        same_table(table, estimate, std_error, df, p_value)


@pytest.mark.parametrize(
    "case", [c for c in R["analyses"] if "joint" in c], ids=lambda c: c["formula"]
)
def test_the_joint_test_of_all_a_factors_terms(case):
    model = fit_as_r(case, case["formula"], case["reml"]).lmbook_model
    close([Focus.of(model, case["factor"]).test()], case["joint"], 1e-3, 1e-5)


def test_a_factor_is_tested_over_all_levels_of_one_nested_in_it():
    crossed = "crop ~ variety * feed + (1 | block/variety)"
    case = next(c for c in R["analyses"] if c["formula"] == crossed)
    fit = fit_as_r(case, crossed.replace("*", "/"))
    for r in case["anova"]:
        close(lb.anova(fit, type=r["type"]).loc["variety"], r["values"][0], 1e-3)


@pytest.mark.parametrize("case", R["nested"], ids=lambda case: case["formulas"][-1])
def test_compare_refits_by_maximum_likelihood(case):
    table = lb.compare(*(fit_as_r(case, formula) for formula in reversed(case["formulas"])))
    columns = ["parameters", "log_likelihood", "aic", "statistic", "p_value"]
    close(table[columns], case["values"], 1e-5, 1e-6)


def test_hard_random_slopes_reach_the_best_criterion():
    sets = pd.read_csv(REFERENCE / "mixed" / "hard.csv").groupby("set")
    criteria = np.array([-2 * lb.lmer("y ~ x + (x | g)", rows).llf for _, rows in sets])
    assert len(criteria) == 100
    assert (criteria - R["hard"]).max() < 1e-6
    assert np.median(R["hard"] - criteria) < 1e-6


@pytest.mark.parametrize("case", R["rugged"], ids=lambda case: case["formula"])
def test_the_lowest_of_several_minima_is_found(case):
    rows = pd.read_csv(REFERENCE / "mixed" / "rugged.csv").groupby("set").get_group(case["set"])
    close(-2 * lb.lmer(case["formula"], rows, reml=case["reml"]).llf, case["criterion"], 0, 1e-6)


@pytest.mark.parametrize("response", R["edge"])
@pytest.mark.parametrize(("seed", "unit"), [(0, 1), (1, 1e-6), (2, 37)])
def test_a_variance_at_zero_gives_one_answer_and_one_warning(response, seed, unit):
    rows = pd.read_csv(REFERENCE / "mixed" / "edge.csv").sample(frac=1, random_state=seed)
    with pytest.warns(lb.SingularFitWarning, match=r"in \(1 \| rack\),"):
        fit = lb.lmer("y ~ 1 + (1 | rack/tray)", rows.assign(y=rows[response] * unit))
    estimate, std_error, df, _, p_value = np.array(R["edge"][response]).T
    same_table(lb.tidy(fit), estimate * unit, std_error * unit, df, p_value)


def test_the_cases_where_statsmodels_misleads():
    tanks, plots = (pd.read_csv(REFERENCE / "mixed" / f"mixed-{n}.csv") for n in ("z", "nested"))
    close(
        lb.tidy(lb.lmer("mass ~ diet + (1 | tank)", tanks)).iloc[1][["df", "p_value"]],
        [4, 0.0594],
        1e-3,
    )
    close(lb.lmer("height ~ 1 + (1 | site/plot)", plots).bse, [1.17729], 1e-5)
