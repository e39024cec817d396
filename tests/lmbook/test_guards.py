"""Each guard refuses its whole kind of fault, and lets ordinary data through. Values are R's."""

import re

import narwhals as nw
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from lmbook import lm, predict, tidy, trust
from lmbook.formula.problem import pose
from support.outside import REFERENCE

SMALL = pd.DataFrame(
    {
        "y": [3, 5, 4, 9, 8, 15, 14, 30, 22],
        "x": [1, 2, 4, 5, 7, 8, 11, 12, 15],
        "z": [5, 3, 8, 1, 9, 2, 7, 4, 6],
        "g": [*"abc"] * 3,
    }
)
GAPPY = SMALL.assign(x=SMALL["x"].mask(SMALL.index == 2), g=SMALL["g"].mask(SMALL.index == 4))


def read(name):
    return pd.read_csv(REFERENCE / "pitfalls" / f"{name}.csv")


def posed(formula, data):
    return pose(formula, data, {"pd": pd, "filled": lambda values: values.fillna(0) > 3})


def refusal(formula, data, fit=posed):
    with pytest.raises(ValueError) as caught:
        fit(formula, data)
    return str(caught.value)


@pytest.mark.parametrize(
    "term",
    [
        *["x.fillna(0)", "np.nan_to_num(x)", "x.isna()", "np.isnan(x)", "x.interpolate()"],
        *["I(x.fillna(0) > 3)", "filled(x)", "np.fmax(x, 0)", "g.fillna('a')", "C(g.notna())"],
        *["np.where(z > 7, 0, x)", "np.nanmean([x, z], axis=0)", "poly(x.fillna(0), 2)"],
        *[
            "z.shift()",
            "z.diff()",
            "z.rank(ascending=False)",
            "z.cumsum()",
            "I(z - z.mean())",
            "np.cumsum(z)",
        ],
        *["pd.qcut(z, 2)", "I(z / z.max())", "I(z - z[2])", "offset(z.cumsum())"],
    ],
)
def test_terms_that_look_at_gaps_or_dropped_rows_are_refused(term):
    message = refusal(f"y ~ x + g + {term}", GAPPY)
    assert term.removeprefix("offset(")[:-1] in message and "as a column" in message


@pytest.mark.parametrize(
    "term",
    [
        *["I(x > 3)", "np.where(x > 3, 1, 0)", "g.isin(['a'])", "x.clip(3, 9)", "x.astype(int)"],
        *["np.clip(center(x), 0, 3)", "pd.cut(x, [0, 6, 20])", "I((x > 3).astype(int))"],
        *["g.str.upper()", "np.round(x / 3)", "x.between(2, 8)", "I(x * np.pi)"],
    ],
)
def test_terms_that_take_each_row_alone_are_accepted(term):
    problem = posed(f"y ~ {term}", GAPPY)
    assert_allclose(problem.design, posed(f"y ~ {term}", GAPPY[problem.kept]).design)
    assert_allclose(problem.source.design_at(problem.rows[-1:]), problem.design[-1:])


@pytest.mark.parametrize(
    "term",
    [
        *["x.rank()", "x.cumsum()", "x.diff().fillna(0)", "I(x / x.max())", "I(x > x.median())"],
        *["pd.cut(x, 2)", "x.clip(upper=x.quantile(0.9))", "z.groupby(x > 5).transform('mean')"],
    ],
)
def test_terms_tied_to_the_data_fit_but_do_not_predict(term):
    source = posed(f"y ~ {term}", SMALL).source
    with pytest.raises(ValueError, match="whole column"):
        source.design_at(SMALL[:2])


def test_filling_gaps_in_a_column_gives_rs_slope():
    data = read("fillna-dropped")
    assert "manure.fillna(0) gives a value" in refusal("crop ~ manure.fillna(0)", data)
    assert lm("crop ~ manure", data.fillna(0)).params["manure"] == pytest.approx(0.5624224)


@pytest.mark.parametrize(
    "right",
    [
        "C(dose, [[-1], [0], [1]])",
        "0 + C(dose, [[-1, 1], [0, -2], [1, 1]])",
        "log(gain):C(dose, [[-1, 1], [0, -2], [1, 1]])",
    ],
)
def test_a_partial_contrast_is_refused(right):
    assert "smaller model" in refusal(f"gain ~ {right}", read("partial-contrast"))


def test_a_complete_contrast_gives_rs_test():
    fit = lm("gain ~ C(dose, [[-1, 1], [0, -2], [1, 1]])", read("partial-contrast"))
    assert fit.pvalues.iloc[1] == pytest.approx(7.438661e-5)


@pytest.mark.parametrize(("has_gap", "expected"), [(False, 39.58695964), (True, 35.33391868)])
def test_the_advice_for_ns_gives_rs_curve(has_gap, expected):
    data = read("ns-advice")
    data["length"] = data["length"].mask(has_gap & (data["age"] == data["age"].max()))
    advice = re.search(r"write (cr\(.*?\))\.", refusal("length ~ ns(age, df=3)", data))[1]
    curve = predict(lm(f"length ~ {advice}", data), {"age": [20]})
    assert curve["fitted"].item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("in_r", "advice", "in_python", "second_coefficient"),
    [
        ("as.factor(g)", "C(column)", "C(g)", 5.666667),
        ("ordered(g)", "C(column, Poly)", "C(g, Poly)", 3.535534),
        ("relevel(g, 'b')", "Treatment('level')", "C(g, Treatment('b'))", -5.666667),
        ("ifelse(x > 5, z, 0)", "np.where", "np.where(x > 5, z, 0)", 1.110112),
        ("pmin(x, z)", "np.minimum", "np.minimum(x, z)", 1.228972),
        ("pmax(x, z)", "np.maximum", "np.maximum(x, z)", 1.842256),
        ("cut(x, c(0, 5, 10, 20))", "pd.cut", "pd.cut(x, [0, 5, 10, 20])", 6.25),
        ("C(g, contr.sum)", "Sum", "C(g, Sum)", -3.555556),
        ("C(g, contr.helmert)", "Helmert", "C(g, Helmert)", 2.833333),
        ("(x*z)^2", "~ (x*z)**2", "(x*z)**2", 3.479018),
        ("g + x %in% g", "a/b", "g/x", -5.719298),
        ("log(x, 3)", "log(x) / np.log(base)", "I(log(x) / np.log(3))", 8.826115),
    ],
)
def test_advice_gives_rs_model(in_r, advice, in_python, second_coefficient):
    assert advice in refusal(f"y ~ {in_r}", SMALL)
    assert lm(f"y ~ {in_python}", SMALL).params.iloc[1] == pytest.approx(second_coefficient)


@pytest.fixture
def measured():
    rng = np.random.default_rng(1)
    y, z, w = rng.normal([10, 170, 60], 10, (40, 3)).T
    return pd.DataFrame({"y": y, "z": z, "w": w, "g": [*"ab"] * 20})


@pytest.mark.parametrize("digits", [4, 6, 8])
@pytest.mark.parametrize(
    ("right", "copy"),
    [
        ("z + twin", "z / 2.54"),
        ("0 + g + z + w + twin", "z * 1.8 + 32"),
        ("z + w + twin", "z + w"),
        ("poly(z, 2) + twin", "z / 2.54"),
        ("g * z + g * twin", "z / 2.54"),
        ("log(z) + log(twin)", "z / 2.54"),
    ],
)
def test_one_measurement_twice_is_refused(measured, right, copy, digits):
    data = measured.assign(twin=measured.eval(copy).round(digits))
    assert re.search("'z'.*'twin' hold one measurement twice", refusal(f"y ~ {right}", data, lm))
    assert lm(f"y ~ {right}", trust(data, "twin")).nobs == 40


def test_powers_and_close_relatives_are_not_one_measurement(measured):
    year = np.arange(1981.0, 2021)
    data = measured.assign(t=year, t2=year**2, t3=year**3, close=(measured["z"] / 2.54).round(1))
    curve = lm("y ~ poly(t, 3) + z + close", data).fittedvalues
    for powers in ("t + t2 + t3", "t + I(t**2) + I(t**3)"):
        assert_allclose(lm(f"y ~ {powers} + z + close", data).fittedvalues, curve, rtol=1e-5)


@pytest.mark.parametrize("right", ["warm/tank", "warm + tank", "tank * warm", "degrees + tank"])
def test_a_treatment_given_to_whole_tanks(measured, right):
    tank = np.repeat(range(4), 10)
    data = measured.assign(tank=[f"t{k}" for k in tank], degrees=15 + tank // 2 * 5)
    data["warm"] = np.where(data["degrees"] > 15, "yes", "no")
    message = refusal(f"y ~ {right}", data, lm)
    assert "average(formula, data, by='tank')" in message and "(1 | tank)" in message


@pytest.mark.parametrize(("file", "rows"), [("summary-rows", [24, 25, 26, 27]), ("total", [24])])
@pytest.mark.parametrize("columns", [slice(None), ["mass", "growth", "date"]])
def test_summary_rows_are_named(file, rows, columns):
    data = read(f"sheet-{file}").loc[:, columns]
    assert f"data.drop(index={rows})" in refusal("growth ~ mass", data)
    assert posed("growth ~ mass", data.drop(rows)).rows.index[-1] == 23
    assert posed("growth ~ mass", trust(data, "growth")).rows.index[-1] == rows[-1]


@pytest.mark.parametrize("formula", ["growth ~ mass", "log(growth) ~ 1"])
@pytest.mark.parametrize(
    ("label", "statistic"),
    [
        *[("TOTAL:", "sum"), ("Gesamt", "sum"), ("Average", "mean"), ("Std. Dev.", "std")],
        *[("Max", "max"), ("SEM", "sem"), ("median", "median"), ("n", "count")],
    ],
)
def test_any_summary_is_recognised_without_blank_cells(formula, label, statistic):
    data = read("sheet-total").loc[:23, ["name", "mass", "growth"]]
    data.loc[24] = [label, *data[["mass", "growth"]].agg(statistic).round(2)]
    assert "drop(index=[24])" in refusal(formula, data)


def test_a_total_that_sorting_has_moved():
    data = read("sheet-total").fillna({"name": "Total", "date": "2024-03-05"})
    assert "drop(index=[24])" in refusal("growth ~ mass", data.sort_values("date"))


def test_a_mean_beneath_each_group():
    blocks = read("sheet-total")[:24].groupby("diet")[["name", "mass", "growth"]]
    parts = [
        pd.concat([rows, rows.mean(numeric_only=True).to_frame().T.assign(name="Mean")])
        for _, rows in blocks
    ]
    assert "reset_index(drop=True).drop(index=[8, 17, 26])" in refusal(
        "growth ~ mass", pd.concat(parts)
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.assign(note=[None] * 23 + ["average"]),
        lambda data: data.assign(note=["good"] * 23 + ["total"]),
        lambda data: data.assign(name=[*data["name"][:23], "Max"]),
        lambda data: data.assign(name=["mean", "median", "sum"] * 8),
        lambda data: data.assign(date=[*data["date"][:23], None]),
        lambda data: data.assign(alive=[*"YYYN"] * 6, date=[*data["date"][:23], None]),
        lambda data: data.assign(mass=2.0 ** np.arange(24)),
        lambda data: pd.concat([data, data]).assign(note=np.nan),
        lambda data: data[data["mass"] > 1000].assign(note=np.nan),
        lambda data: data.assign(note=np.nan).iloc[1:],
    ],
)
def test_ordinary_tables_are_not_suspected(change):
    assert posed("growth ~ mass", change(read("sheet-summary-rows")[:24])).kept.all()


def test_bands_are_levels():
    data = read("banded-levels")
    assert lm("grip ~ band", data).fvalue == pytest.approx(28.24560)
    assert lm("grip ~ band", data.replace("30-50", "30 to 50")).fvalue == pytest.approx(28.24560)
    assert "stored as text" in refusal("grip ~ band", data.replace("30-50", "41"))


def test_a_true_999_can_be_trusted():
    data = read("real-999")
    assert "data = trust(data, 'price')" in refusal("sold ~ price", data)
    checked = trust(data, "price").assign(shop="a").query("sold > 0")
    assert lm("sold ~ price", checked).params["price"] == pytest.approx(-0.07636571)
    assert not data.attrs


@pytest.mark.parametrize("term", ["g", "C(g)"])
def test_levels_in_which_case_matters(term):
    assert len(lm(f"y ~ {term}", SMALL.assign(g=["AA", "Aa", "aa"] * 3)).params) == 3
    sounds = SMALL.assign(g=["s", "S", "z"] * 3)
    assert "trust(data, 'g')" in refusal(f"y ~ {term}", sounds)
    assert len(lm(f"y ~ {term}", trust(sounds, "g")).params) == 3


def test_another_librarys_table():
    assert_allclose(lm("y ~ x + g", nw.from_native(GAPPY)).params, lm("y ~ x + g", GAPPY).params)


def test_another_librarys_ordered_levels_can_be_compared():
    data = SMALL.assign(g=pd.Categorical(SMALL["g"], [*"cab"], ordered=True))
    fit = lm("y ~ I(g > 'c')", nw.from_native(data))
    assert fit.params["Intercept"] == pytest.approx((4 + 15 + 22) / 3)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("I(1 / (x - 1))", "divided by zero"),
        ("x.shift()", "no neighbour"),
        ("pd.cut(x, [0, 5, 10])", "no category"),
        ("log(g)", "arithmetic on a column of text"),
        ("I(x > 1 & z > 2)", "its own parentheses"),
        ("C(g, 'b')", "Treatment"),
        ("C(g, [[1, 0, -1]])", "one row for each level"),
        ("C(g, Treatment('d'))", "no level 'd'"),
        ("C(g, levels=['a', 'b'])", "leaves out 'c'"),
        ("x.mean()", "one value for each row"),
    ],
)
def test_errors_name_the_true_cause(term, cause):
    message = refusal(f"y ~ {term}", SMALL)
    assert cause in message and "Logarithms" not in message


def test_long_formulas_work_up_to_a_limit():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(5, 1002))).add_prefix("x")
    names = list(data.columns[1:])
    assert_allclose(posed("x0 ~ 0 + " + " + ".join(names[:500]), data).design, data[names[:500]])
    for right in (" + ".join(names), f"({' + '.join(names[:20])})**20", " * ".join(names[:20])):
        assert "more than 1,000 terms" in refusal(f"x0 ~ {right}", data)
    assert "up to 10" in refusal("x0 ~ " + ":".join(names[:20]), data)


@pytest.mark.parametrize(
    ("file", "formula", "message", "trusted"),
    [
        ("fillna-dropped", "crop ~ manure.fillna(0)", "manure.fillna(0) gives a value", None),
        ("partial-contrast", "gain ~ C(dose, [[-1], [0], [1]])", "smaller model", None),
        ("sheet-total", "growth ~ mass", "summary", "growth"),
        ("real-999", "sold ~ price", "999", "price"),
    ],
)
def test_statsmodels_fits_meet_the_same_guards(file, formula, message, trusted):
    assert message in refusal(formula, read(file), lambda *both: tidy(smf.ols(*both).fit()))
    if trusted:
        fit = smf.ols(formula, trust(read(file), trusted)).fit()
        assert_allclose(tidy(fit)["estimate"], fit.params)


@pytest.mark.parametrize("term", ["g", "C(g, Sum)"])
def test_statsmodels_own_predictions_keep_their_gaps(term):
    predicted = lm(f"y ~ {term}", GAPPY).predict(GAPPY)
    assert_allclose(predicted, GAPPY.groupby("g")["y"].transform("mean"))
