"""Where plain statsmodels gives a wrong number. Expected values are R's, or closed forms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import lmbook as lb
from lmbook import anova, augment, compare, glance, lm, load, predict, tidy
from lmbook.inference.estimates import SaturatedModelWarning
from support.outside import REFERENCE


def read(name):
    return pd.read_csv(REFERENCE / "pitfalls" / f"{name}.csv")


def least_squares(y, *columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]).astype(float), y)[0]


@pytest.fixture(params=["lm", "smf"])
def fit_with(request):
    def by_statsmodels(formula, data, weights=None):
        return smf.wls(formula, data, weights=data[weights] if weights else 1.0).fit()

    return lm if request.param == "lm" else by_statsmodels


def test_terms_stay_in_the_order_written(fit_with):
    table = anova(fit_with("cover ~ depth + shore", read("term-order")), type=1)
    assert list(table.index) == ["depth", "shore", "Residual"]
    assert_allclose(table["statistic"][:2], [244.888386, 1.362721], rtol=1e-6)


@pytest.mark.parametrize("fence", ["fence", "C(fence, Sum)", "C(fence, Treatment(1))"])
def test_type_three_ignores_the_coding(fit_with, fence):
    table = anova(fit_with(f"biomass ~ {fence} * soil", read("type3")), type=3)
    assert_allclose(table["p_value"][:2], [8.220907e-4, 2.952677e-3], rtol=1e-6)


def test_tukey_respects_blocks(fit_with):
    table = lb.pairwise(fit_with("gain ~ block + feed", read("tukey-blocks")), "feed")
    assert_allclose(table["p_value"], [0.0013, 0.3378, 0.0051], atol=5e-5)


def test_leverage_respects_weights(fit_with):
    rows = augment(fit_with("density ~ area", read("wls-influence"), weights="n"))
    assert rows["leverage"][0] == pytest.approx(0.4223112, abs=1e-7)


def test_centring_with_missing_values():
    assert_allclose(
        lm("seeds ~ center(rain)", read("center-missing")).params, [11.6, 0.1882784], 1e-6
    )


def test_large_values():
    fit = lm("oxygen ~ cells", read("large-values"))
    assert_allclose(fit.params, [21.07333, -1.025714e-15], rtol=1e-6)
    assert fit.df_resid == 4


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize(
    ("file", "formula", "message"),
    [
        ("caret", "eggs ~ age + I(age^2)", r"I\(age\*\*2\)"),
        ("power-dropped", "growth ~ ph + ph**2", r"I\(ph\*\*2\)"),
        ("nested", "height ~ site + site:plot", "aliased.*average.*lmer"),
        ("empty-cell", "catch ~ lake * season", "No row has lake = .* and season = .*Drop the"),
    ],
)
def test_misleading_models_are_refused(fit_with, file, formula, message):
    with pytest.raises(ValueError, match=message):
        anova(fit_with(formula, read(file)))


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_wrong_statsmodels_fit_is_refused():
    with pytest.raises(ValueError, match="not the least-squares coefficients"):
        tidy(smf.ols("oxygen ~ cells", read("large-values")).fit())


def test_the_remedies_give_rs_answers():
    square = lm("eggs ~ age + I(age**2)", read("caret"))
    assert_allclose(square.params, [-2.625, 4.946429, -0.5297619], rtol=1e-6)
    data = read("nested")
    data["within"] = data.groupby("site")["plot"].transform(lambda s: s.factorize()[0])
    row = anova(lm("height ~ site + site:C(within)", data), type=1).iloc[1]
    assert (row["df"], row["p_value"]) == (2, pytest.approx(4.785347e-3, rel=1e-6))


def test_missing_rows_go_before_a_comparison():
    penguins = load("penguins")
    fit = lm("body_mass_g ~ I(sex == 'male')", penguins)
    means = penguins.groupby("sex", observed=True)["body_mass_g"].mean()
    assert_allclose(fit.params, [means["female"], means["male"] - means["female"]])
    assert glance(fit)[["n", "n_dropped"]].iloc[0].tolist() == [333, 11]
    with pytest.raises(ValueError, match="used 342 rows, but 333"):
        tidy(smf.ols("body_mass_g ~ I(sex == 'male')", penguins).fit())


def test_prediction_keeps_every_row():
    penguins = load("penguins").iloc[::-1]
    table = predict(lm("body_mass_g ~ sex", penguins), penguins, interval="prediction")
    assert table.index.equals(penguins.index)
    assert table["fitted"].isna().equals(penguins["sex"].isna())


X, Y = np.array([12, 20, 31, 45, 60, 77, 90, 120]), np.array([3.0, 5, 4, 9, 8, 15, 14, 30])


@pytest.mark.parametrize("dtype", ["int8", "uint8", "Int8", "Int64", "Float32", "float32", object])
def test_number_types(dtype):
    data = pd.DataFrame({"x": pd.array(X, dtype), "y": pd.array(Y, "Float64")}, index=[7] * 8)
    fit = lm("y ~ x + I(x**2)", data)
    assert_allclose(fit.params, least_squares(Y, X, X**2))
    assert_allclose(predict(fit, data)["fitted"], augment(fit)["fitted"])


def test_overflow_in_a_statsmodels_fit_is_refused():
    with pytest.raises(ValueError, match="overflowed"):
        tidy(smf.ols("y ~ I(x**2)", pd.DataFrame({"x": X.astype("int8"), "y": Y})).fit())


@pytest.mark.parametrize(
    "flag",
    [X > 40, pd.array(X > 40, "boolean"), pd.Categorical(np.where(X > 40, "b", "a"), [*"zab"])],
)
def test_booleans_and_unused_levels(flag):
    assert_allclose(lm("y ~ flag", {"y": Y, "flag": flag}).params, least_squares(Y, X > 40))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("flipper.length", "flipper.length"),
        ("a b", "`a b`"),
        ("class", "`class`"),
        ("C", "C"),
        ("inf", "inf"),
    ],
)
def test_names_as_r_users_have_them(name, written):
    fit = lm(f"y ~ log({written})", {"y": Y, name: X})
    assert_allclose(predict(fit, {name: [1]})["fitted"], least_squares(Y, np.log(X))[0])


def test_arithmetic_on_the_left():
    assert_allclose(lm("y - x ~ 1", {"y": Y, "x": X}).params, (Y - X).mean())


@pytest.mark.parametrize("term", ["poly(x, 2)", "poly(x, 2, raw=True)", "center(x) + I(x**2)"])
def test_a_basis_is_remembered(term):
    fit = lm(f"y ~ {term}", {"y": Y, "x": X})
    assert_allclose(predict(fit, {"x": [200]})["fitted"], np.polyval(np.polyfit(X, Y, 2), 200))


def test_a_transform_that_forgets_is_refused():
    with pytest.raises(ValueError, match="whole column"):
        predict(lm("y ~ I(x - x.mean())", {"y": Y, "x": X}), {"x": [200]})


@pytest.mark.parametrize(
    "levels", [pd.Categorical(["AA", "Aa", "aa", "AA"] * 2), ["5mg", "10mg", "20mg", "5mg"] * 2]
)
def test_ordinary_levels_are_accepted(levels):
    assert len(lm("y ~ g", {"y": Y, "g": levels}).params) == 3


@pytest.mark.parametrize(
    ("formula", "columns", "message"),
    [
        ("y ~ x", {"x": [f"{v},5" for v in X]}, "'x'.*'12,5'.*decimal"),
        ("y ~ x", {"x": [*map(str, X[:-1]), "n.d."]}, "'x'.*'n.d.'.*na_values"),
        ("y ~ g", {"g": ["a", "a ", "b", "b"] * 2}, "'g'.*'a '.*replace"),
        ("y ~ g", {"g": ["a", "A", "b", "b"] * 2}, "'g'.*'A'.*replace"),
        ("g ~ x", {"g": ["a", "b"] * 4}, "response 'g'.*'a'"),
        ("y ~ day", {"day": pd.date_range("2020-01-01", periods=8)}, "'day'.*dates.*days"),
        ("y ~ log(x)", {"x": X - 12}, r"log\(x\) is infinite.*x is 0"),
        ("sqrt(y) ~ x", {"y": Y - 4}, r"sqrt\(y\) is undefined.*y is -1"),
        ("y ~ x", {"x": [*X[:-1], np.inf]}, "'x' holds inf"),
        ("y ~ x", {"x": [np.nan] * 8}, "No rows are left.*'x' lacks 8"),
        ("y ~ mas", {"mass": X}, "'mas' is not a column.*Did you mean 'mass'"),
        ("y ~ X", {}, "'X' is not a column"),
        ("y ~ x + twice", {"twice": 2 * X}, "'twice', 'x' of X are aliased.*Remove"),
        ("y ~ x + (1 | g)", {"g": ["a", "b"] * 4}, "random effect"),
        ("y ~ factor(x)", {}, r"C\(column\)"),
        ("y ~ x * x", {}, r"I\(x \* x\)"),
        ("y ~ x - z", {"z": Y}, r"I\(x - z\)"),
    ],
)
def test_refusals_name_the_cause_and_change_nothing(formula, columns, message):
    data = pd.DataFrame({"y": Y, "x": X} | columns)
    before = data.copy()
    with pytest.raises(ValueError, match=message):
        lm(formula, data)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("weight", [0, -1])
def test_weights_must_be_positive(weight):
    with pytest.raises(ValueError, match=f"'w' is {weight} in row 7"):
        lm("y ~ x", {"y": Y, "x": X, "w": [1] * 7 + [weight]}, weights="w")


def test_an_identifier_would_exhaust_memory():
    with pytest.raises(ValueError, match="'id' has so many levels"):
        lm("y ~ id", {"y": np.arange(30_000.0), "id": [f"s{k}" for k in range(30_000)]})


def test_an_unseen_level():
    with pytest.raises(ValueError, match=r"'group' holds 'Trt'.*'ctl', 'trt'"):
        predict(lm("weight ~ group", load("plants")), {"group": ["Trt"]})


@pytest.mark.parametrize(
    ("formula", "weights", "message"),
    [
        ("body_mass_g ~ sex", None, "different rows"),
        ("log(body_mass_g) ~ species", None, "different responses"),
        ("body_mass_g ~ species", "bill_depth_mm", "different weights"),
    ],
)
def test_comparisons_need_the_same_data(formula, weights, message):
    penguins = load("penguins")
    with pytest.raises(ValueError, match=message):
        compare(lm("body_mass_g ~ 1", penguins), lm(formula, penguins, weights=weights))


def test_fits_that_are_not_nested_get_no_test():
    trees = load("trees")
    table = compare(lm("Volume ~ Height", trees), lm("Volume ~ poly(Girth, 2)", trees))
    assert table["p_value"].isna().all() and table["aic"].notna().all()


def test_a_weighted_prediction_interval_needs_weights():
    fit = lm("density ~ area", read("wls-influence"), weights="n")
    with pytest.raises(ValueError, match="new rows' weights"):
        predict(fit, {"area": [2]}, interval="prediction")


def test_a_saturated_model_says_why_it_has_no_errors():
    with pytest.warns(SaturatedModelWarning, match="no residual degrees of freedom"):
        table = tidy(lm("y ~ x", {"y": [1, 5], "x": [0, 2]}))
    assert_allclose(table["estimate"], [1, 2])
    assert table["std_error"].isna().all()


def test_a_robust_covariance_is_honoured_or_refused():
    fit = smf.ols("Volume ~ Girth + Height", load("trees")).fit(cov_type="HC3", use_t=True)
    assert_allclose(tidy(fit)["p_value"], fit.pvalues)
    assert_allclose(glance(fit)["statistic"], fit.fvalue)
    with pytest.raises(ValueError, match="robust"):
        predict(fit, load("trees"), interval="prediction")


def test_a_fit_without_a_formula():
    fit = sm.OLS(Y, sm.add_constant(X)).fit()
    assert_allclose(tidy(fit)["estimate"], least_squares(Y, X))
    with pytest.raises(ValueError, match="formula"):
        anova(fit)


@pytest.mark.parametrize(
    "fit_other",
    [
        lambda data: smf.glm("count ~ spray", data).fit(),
        lambda data: smf.poisson("count ~ spray", data).fit(disp=False),
        lambda data: smf.rlm("count ~ spray", data).fit(),
        lambda data: smf.gls("count ~ spray", data).fit(),
        lambda data: smf.quantreg("count ~ spray", data).fit(),
        lambda data: smf.mixedlm("count ~ 1", data, groups="spray").fit(),
        lambda data: smf.ols("count ~ spray", data).fit_regularized(alpha=1),
    ],
)
def test_other_models_are_never_treated_as_least_squares(fit_other):
    fit = fit_other(load("insect_sprays"))
    for helper in (tidy, glance, augment, anova, lb.boxcox, lb.check_model, lb.plots.fit):
        with pytest.raises(ValueError, match=r"takes a fit from lm|Fit it again with lm"):
            helper(fit)
    for helper in (lb.marginal_means, lb.pairwise):
        with pytest.raises(ValueError, match=r"takes a fit from lm|Fit it again with lm"):
            helper(fit, "spray")


def test_later_changes_to_the_data_do_not_reach_a_fit():
    data = pd.DataFrame({"y": Y, "x": X})
    fit = lm("y ~ x", data)
    data.loc[0, "y"] = 1000
    assert_allclose(augment(fit)["y"], Y)


@pytest.mark.parametrize("statistic", ["Total", "Average"])
def test_a_spreadsheets_subtotals_are_refused(statistic):
    cars = pd.read_csv(REFERENCE / "datasets" / "mtcars.csv")[["cyl", "mpg", "wt"]]
    pieces = []
    for cyl, rows in cars.astype({"cyl": str}).groupby("cyl"):
        summary = rows[["mpg", "wt"]].agg(["sum" if statistic == "Total" else "mean"])
        pieces += [rows, summary.assign(cyl=f"{cyl} {statistic}")]
    sheet = pd.concat(pieces, ignore_index=True)
    with pytest.raises(ValueError, match=r"drop\(index=\[11, 19, 34\]\)"):
        lm("mpg ~ wt", sheet)
    assert lm("mpg ~ wt", sheet.assign(mpg=sheet["mpg"].to_numpy()[::-1])).nobs == 35


def test_a_first_count_that_equals_the_rest_by_chance_is_no_total():
    tanks = pd.DataFrame(
        {"alive": [70, 22, 5, 2, 6, 4, 9, 7, 7, 8], "dead": [30, 72, 5, 8, 4, 6, 7, 3, 3, 2]}
    )
    assert lm("alive ~ dead", tanks).nobs == 10


@pytest.mark.parametrize("label", ["Mittelwert", "Moyenne", "Promedio", "Média"])
def test_a_row_of_means_is_refused_in_other_languages(label):
    cars = pd.read_csv(REFERENCE / "datasets" / "mtcars.csv")[["mpg", "wt"]]
    sheet = pd.concat([cars, cars.agg(["mean"])], ignore_index=True)
    sheet.insert(0, "car", [*(f"car {k}" for k in cars.index), label])
    with pytest.raises(ValueError, match=r"drop\(index=\[32\]\)"):
        lm("mpg ~ wt", sheet)
    assert lm("mpg ~ wt", sheet.assign(mpg=sheet["mpg"].to_numpy()[::-1])).nobs == 33


def test_a_total_in_the_first_row_is_refused():
    cars = pd.read_csv(REFERENCE / "datasets" / "mtcars.csv")[["mpg", "wt"]]
    with pytest.raises(ValueError, match=r"0 \(the sum of the rows below"):
        lm("mpg ~ wt", pd.concat([cars.agg(["sum"]), cars], ignore_index=True))


def test_the_advised_separator_is_the_files_own():
    with pytest.raises(ValueError, match=r"sep='\\t'"):
        lm("y ~ x", pd.DataFrame({"x\ty": ["1\t2", "2\t5"]}))
