"""Covariances, adjustments, scales and effect sizes, against closed forms, SciPy and R."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import lmbook as lb
from lmbook import FitWarning, anova, compare, glance, lm, marginal_means, pairwise, tidy
from lmbook.inference import distributions
from support.outside import REFERENCE


def read(name, folder="pitfalls"):
    return pd.read_csv(REFERENCE / folder / f"{name}.csv")


CHICKS, CARS, GROWTH = (read(name, "datasets") for name in ("chickwts", "mtcars", "ChickWeight"))


@pytest.mark.parametrize(("means", "df"), [(3, 1), (3, 2.5), (6, 24), (40, 7), (200, np.inf)])
def test_the_studentised_range(means, df):
    tail, exact = distributions.all_pairs(means), stats.studentized_range(means, df)
    t = np.array([0, 0.7, 2.5, 4.5, 9])
    assert_allclose(tail(t, np.full(5, float(df))), exact.sf(t * np.sqrt(2)), atol=2e-7)
    cut = distributions.critical_value(tail, np.array([df], float), 0.05, means * (means - 1) // 2)
    assert exact.sf(cut[0] * np.sqrt(2)) == pytest.approx(0.05, abs=2e-7)


@pytest.mark.parametrize("df", [1, 4, 300, 1e6])
def test_the_range_of_two_is_students_t_far_into_the_tail(df):
    t = np.array([1.0, 8, 30])
    assert_allclose(distributions.all_pairs(2)(t, np.full(3, df)), 2 * stats.t.sf(t, df), 1e-5)


@pytest.mark.parametrize("count", [2, 4, 12, 40])
def test_the_largest_of_independent_normals(count):
    t = np.array([1.0, 2, 3])
    found = distributions.correlated(np.eye(count))(t, np.full(3, np.inf))
    assert_allclose(found, 1 - (1 - 2 * stats.norm.sf(t)) ** count, atol=2e-3)


@pytest.mark.parametrize(
    "fit_with", [lm, lambda *given: smf.ols(given[0], pd.DataFrame(given[1])).fit()]
)
@pytest.mark.parametrize(
    ("formula", "data"),
    [
        ("survival ~ tank", read("constant-response")),
        ("y ~ x + tank", {"x": (x := np.arange(40) / 7), "y": 2 * x + 1, "tank": [*"ab"] * 20}),
    ],
)
def test_an_exact_fit_gets_no_test(fit_with, formula, data):
    fit, smaller = fit_with(formula, data), fit_with(formula.split("~")[0] + "~ 1", data)
    tables = [tidy, glance, anova, lambda f: pairwise(f, "tank"), lambda f: compare(smaller, f)]
    for table in tables:
        with pytest.warns(FitWarning, match="fits every row exactly"):
            assert table(fit)["p_value"].isna().all()
    for refusing in (lb.effect_sizes, lb.check_model, lambda f: lb.report(f, "tank")):
        with pytest.raises(ValueError, match="exactly"):
            refusing(fit)
    assert lm(formula, data).pvalues.isna().all()


def test_small_errors_on_a_large_mean_are_not_an_exact_fit():
    moved = tidy(lm("I(1e9 + mpg / 1000) ~ wt", CARS))
    assert moved["statistic"]["wt"] == pytest.approx(-9.559044, rel=1e-4)


def test_a_threshold_is_not_held_at_one_level():
    fit = lm("cover ~ soil + I(slope > 10)", read("threshold-report"))
    for call in (marginal_means, lb.report):
        with pytest.raises(ValueError, match="cuts 'slope' into categories"):
            call(fit, "soil")
    jump = pairwise(fit, "slope", at={"slope": [20, 5]})
    assert jump["estimate"].item() == pytest.approx(-15.38846, abs=1e-5)


def test_an_offset_is_a_nested_model():
    data = read("offset-compare")
    fixed, free = lm("after ~ offset(before)", data), lm("after ~ before", data)
    assert compare(fixed, free)["statistic"].iloc[1] == pytest.approx(48.45392, rel=1e-6)
    assert compare(fixed, lm("after ~ sex", data))["p_value"].isna().all()
    assert_allclose(fixed.predict(data), data["before"] + (data["after"] - data["before"]).mean())
    robust = lm("after ~ before", data, robust=True)
    t = (robust.params["before"] - 1) / robust.bse["before"]
    found = compare(lm("after ~ offset(before)", data, robust=True), robust)
    assert found["statistic"].iloc[1] == pytest.approx(t**2)


def test_statsmodels_hc_fits_get_the_careful_tests_but_keep_their_summary():
    data, formula = read("robust-anova"), "gain ~ diet + sex"
    theirs, ours = smf.ols(formula, data).fit(cov_type="HC3"), lm(formula, data, robust=True)
    assert_allclose(anova(theirs)["statistic"], [7.708466, 1.038193], rtol=1e-6)
    assert_allclose(anova(theirs), anova(ours))
    assert_allclose(pairwise(theirs, "diet"), pairwise(ours, "diet").drop(columns="df"))
    assert_allclose(tidy(theirs)["p_value"], theirs.pvalues)
    whole = glance(theirs).iloc[0]  # It was fitted for z, so the whole model gets χ².
    assert_allclose(whole[["statistic", "p_value"]], [f := theirs.fvalue, stats.chi2.sf(3 * f, 3)])


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2"])
def test_other_hc_errors_are_kept(kind):
    fit = smf.ols("mpg ~ wt + hp", CARS).fit(cov_type=kind)
    assert lb.slopes(fit, "wt")["std_error"].item() == pytest.approx(fit.bse["wt"])


def test_statsmodels_clusters_keep_their_degrees_of_freedom():
    options = {"cov_type": "cluster", "cov_kwds": {"groups": CARS["carb"]}, "use_t": True}
    row = tidy(smf.ols("mpg ~ wt", CARS).fit(**options)).loc["wt"]
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(row["statistic"]), 6 - 1))


def test_hc_errors_may_be_named_in_lower_case():
    theirs = smf.ols("weight ~ feed", CHICKS).fit(cov_type="hc3")
    ours = lm("weight ~ feed", CHICKS, robust=True)
    assert_allclose(pairwise(theirs, "feed"), pairwise(ours, "feed").drop(columns="df"))


def test_a_covariance_with_negative_variances_is_refused():
    groups = CARS[["cyl", "gear"]].to_numpy()
    fit = smf.ols("mpg ~ wt + hp + qsec", CARS).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert np.linalg.eigvalsh(fit.cov_params())[0] < -1e-4
    with pytest.raises(ValueError, match="negative variance"):
        tidy(fit)


def test_the_mean_of_one_of_statsmodels_clusters_has_no_error():
    data = CARS.assign(six=CARS["cyl"] == 6)
    fit = smf.ols("mpg ~ six", data).fit(cov_type="cluster", cov_kwds={"groups": data["cyl"]})
    with pytest.warns(FitWarning, match="single cluster"):
        errors = marginal_means(fit, "six")["std_error"]
    assert_allclose(errors, [fit.bse["Intercept"], np.nan])


def test_an_estimate_from_one_cluster_has_no_error():
    fit = lm("weight ~ Time + I(Chick == 7)", GROWTH, cluster="Chick")
    with pytest.warns(FitWarning, match="single cluster"):
        assert tidy(fit)["std_error"].isna().tolist() == [False, True, False]
    with pytest.warns(FitWarning, match="too few clusters"):
        assert anova(lm("weight ~ C(Time)", GROWTH, cluster="Diet"))["p_value"].isna().all()
    with pytest.raises(ValueError, match="same in every row"):
        lm("mpg ~ wt", CARS.assign(site="a"), cluster="site")


def test_groups_that_do_not_vary_get_no_robust_test():
    data = {"y": [0, 0, 0, 1, 1, 1, 2, 5, 3], "g": [*"aaabbbccc"]}
    with pytest.warns(FitWarning, match="do not vary"):
        table = pairwise(lm("y ~ g", data, robust=True), "g")
    assert table["p_value"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("options", [{"robust": True}, {"cluster": "site"}])
def test_robust_errors_need_no_square_matrix(options):
    rng, n = np.random.default_rng(1), 60_000
    data = pd.DataFrame(
        {"y": rng.normal(size=n), "x": rng.normal(size=n), "site": np.arange(n) % 3}
    )
    tracemalloc.start()
    tidy(lm("y ~ x", data, **options))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * n


@pytest.mark.parametrize("weights", [None, "hp"])
def test_statsmodels_can_work_on_from_our_fit(weights):
    formula = "mpg ~ wt + C(cyl)"
    ours = pickle.loads(pickle.dumps(lm(formula, CARS, weights=weights)))
    theirs = smf.wls(formula, CARS, weights=CARS[weights] if weights else 1).fit(cov_type="HC3")
    assert_allclose(ours.HC3_se, theirs.bse)
    assert_allclose(tidy(ours.model.fit(cov_type="HC3"))["std_error"], theirs.bse)
    assert ("WLS" if weights else "OLS") + " Regression Results" in str(ours.summary())


def test_the_readers_fit_is_left_alone():
    fit = smf.ols("mpg ~ wt", CARS).fit()
    before = set(vars(fit.model)), set(vars(fit.model.data))
    tidy(fit)
    assert (set(vars(fit.model)), set(vars(fit.model.data))) == before
    assert_allclose(tidy(pickle.loads(pickle.dumps(fit))), tidy(fit))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda fit: pickle.loads(pickle.dumps(fit))])
@pytest.mark.parametrize("options", [{}, {"cluster": "carb"}, {"family": "gamma", "link": "log"}])
def test_a_fit_can_be_copied(duplicate, options):
    fitter = lb.glm if "family" in options else lm
    fit = fitter("mpg ~ poly(wt, 2) + C(am) + offset(log(qsec))", CARS, **options)
    other = duplicate(fit)
    assert_allclose(marginal_means(other, "am"), marginal_means(fit, "am"))
    assert_allclose(other.predict(CARS), fit.fittedvalues)


def test_type_two_needs_its_margins():
    with pytest.raises(ValueError, match="Without the intercept"):
        anova(lm("mpg ~ 0 + C(am) + C(cyl)", CARS))


def test_a_table_says_how_it_was_made():
    fit = lm("log(mpg) ~ C(cyl) + wt + C(am)", CARS)
    table = pairwise(fit, "cyl", at={"wt": 3}, scale="response")
    shown = repr(table[["estimate"]].round(2))
    assert all(words in shown for words in ("4 / 6", "ratio", "wt = 3", "over am", "Tukey"))
    assert "ratio" not in repr(np.log(table[["estimate"]]))
    assert "log(mpg)" in repr(marginal_means(fit, "cyl"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: marginal_means(f, "wt"), "numeric in this model"),
        (lambda f: marginal_means(f, "cyl", at={"weight": 3}), "'weight' is not a predictor"),
        (lambda f: marginal_means(f, "cyl", at={"cyl": [5]}), "has not seen"),
        (lambda f: marginal_means(f, "cyl", at={"wt": [np.nan]}), "different values"),
        (lambda f: marginal_means(f, "cyl", at={"wt": "heavy"}), "must hold numbers"),
        (lambda f: marginal_means(f, "cyl", scale="response"), "can undo log"),
        (lambda f: pairwise(f, "cyl", control=5), "5 is not a level"),
        (lambda f: pairwise(f, "cyl", control=4, adjust="tukey"), "'dunnett'"),
        (lambda f: lb.contrast(f, "cyl", {"c": {4: 0.33, 6: 0.66, 8: -1}}), "add up to zero"),
        (lambda f: lb.contrast(f, "cyl", {4: 1, 6: -1}), "Name each comparison"),
        (lambda f: lb.slopes(f, "cyl"), "use pairwise"),
        (lambda f: anova(f, f), r"use compare\(small, large\)"),
        (lambda f: pairwise(f, "cyl", adjust="dunnett"), "Give control="),
        (lambda f: pairwise(f, "cyl", adjust=False), "'none', not False"),
        (lambda f: marginal_means(f, "cyl:wt"), "Combine factors in a list"),
        (lambda f: compare(f, lm("I(1 / mpg) ~ wt", CARS, robust=True)), "the same way"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(lm("I(1 / mpg) ~ C(cyl) + wt", CARS))


def test_too_many_pairs_are_refused():
    data = {"y": np.sin(np.arange(600)), "g": [f"g{k % 300}" for k in range(600)]}
    with pytest.raises(ValueError, match="limit for pairs is 200"):
        pairwise(lm("y ~ g", data), "g")


def test_letters_are_shared_exactly_by_the_pairs_that_do_not_differ():
    fit = lm("weight ~ feed", CHICKS)
    found = lb.letters(fit, "feed")["letters"]
    for pair, p in pairwise(fit, "feed")["p_value"].items():
        first, second = pair.split(" - ")
        assert bool(set(found[first]) & set(found[second])) == (p >= 0.05)
    assert found["horsebean"] == "a" and len(set("".join(found))) == 3


def test_effect_sizes():
    row = lb.effect_sizes(lm("weight ~ feed", CHICKS), level=0.9).iloc[0]
    between, within, f = 231129.1621, 195556.0210, 15.36479977  # R's anova
    assert row["partial_eta_squared"] == pytest.approx(between / (between + within))
    omega = (between - 5 * within / 65) / (between + within + within / 65)
    assert row["partial_omega_squared"] == pytest.approx(omega)
    ends = row[["lower", "upper"]].to_numpy()
    assert_allclose(stats.ncf.cdf(f, 5, 65, 71 * ends / (1 - ends)), [0.95, 0.05])


def test_cohens_d():
    manual, automatic = (CARS["mpg"][CARS["am"] == k] for k in (1, 0))
    t, root = stats.ttest_ind(automatic, manual).statistic, np.sqrt(1 / 13 + 1 / 19)
    d, lower, upper = lb.cohens_d(lm("mpg ~ C(am)", CARS), "am").iloc[0]
    assert d == pytest.approx(t * root)
    assert_allclose(stats.nct.cdf(t, 30, np.array([lower, upper]) / root), [0.975, 0.025])
    with pytest.raises(ValueError, match="ordinary standard errors"):
        lb.cohens_d(lm("mpg ~ C(am)", CARS, robust=True), "am")


def test_a_logarithms_slope_near_zero():
    x = np.geomspace(1e-3, 1e6, 20)
    fit = lm("y ~ log(x)", {"x": x, "y": np.log(x) + np.sin(x)})
    found = lb.slopes(fit, "x", "x", {"x": [0.01, 1e5]})["estimate"]
    assert_allclose(found, fit.params["log(x)"] / np.array([0.01, 1e5]), rtol=1e-6)


def test_a_table_says_when_a_term_is_tested_at_zero():
    fit, said = lm("mpg ~ wt * C(am)", CARS), "tested where wt is 0"
    assert said in repr(anova(fit, type=3)) and said not in repr(anova(fit))
    assert "Time is 0" in repr(anova(lb.lmer("weight ~ Time * C(Diet) + (1 | Chick)", GROWTH)))


def test_a_root_has_no_slope_at_zero():
    fit = lm("weight ~ sqrt(Time)", GROWTH)
    with pytest.raises(ValueError, match="no finite slope at Time = 0"):
        lb.slopes(fit, "Time", at={"Time": 0})
    near = lb.slopes(fit, "Time", at={"Time": 1e-4})["estimate"].item()
    assert near == pytest.approx(fit.params["sqrt(Time)"] / (2 * np.sqrt(1e-4)))


def test_a_named_constant_is_taken_off_again():
    floor = 9.5
    fit = lm("log(mpg - floor) ~ C(am)", CARS)
    expected = np.exp(np.log(CARS["mpg"] - floor).groupby(CARS["am"]).mean()) + floor
    assert_allclose(marginal_means(fit, "am", scale="response")["estimate"], expected)


def test_coefficients_that_cannot_be_back_transformed_say_so():
    assert "scale of sqrt(mpg)" in tidy(lm("sqrt(mpg) ~ wt", CARS), scale="response").note


def test_a_test_against_zero_is_not_passed_off_as_one_of_differences():
    fit = lm("weight ~ 0 + feed", CHICKS)
    assert "all its levels being zero" in anova(fit).note
    with pytest.raises(ValueError, match="Take the 0 or -1 out"):
        lb.effect_sizes(fit)


def test_compare_says_why_it_has_no_test():
    small, large = (lm(f, CARS, cluster="gear") for f in ("mpg ~ 1", "mpg ~ wt * hp + qsec"))
    with pytest.warns(FitWarning, match="too few clusters"):
        assert compare(small, large)["p_value"].isna().all()


def test_dates_and_bands_are_named_as_they_are_written():
    day = pd.Timestamp("2024-03-01") + pd.to_timedelta(CARS["am"], unit="D")
    fit = lm("mpg ~ C(day) + band", CARS.assign(day=day, band=pd.cut(CARS["hp"], [0, 120, 400])))
    names = ["Intercept", "C(day)[T.2024-03-02]", "band[T.(120, 400]]"]
    assert list(tidy(fit).index) == list(fit.params.index) == names
