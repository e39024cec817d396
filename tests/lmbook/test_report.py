"""A report's numbers, against R's recorded values and closed forms."""

import json
import pickle
import re
import shutil
import subprocess

import docx
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.genmod.families import Poisson

from lmbook import (
    FitWarning,
    anova,
    glm,
    glmer,
    lm,
    lmer,
    load,
    pairwise,
    plots,
    report,
    with_labels,
)
from support.outside import REFERENCE

R = {a["formula"]: a for a in json.loads((REFERENCE / "analyses.json").read_text())["analyses"]}


@pytest.mark.parametrize("fit_with", [lm, lambda *given: smf.ols(*given).fit()])
def test_a_slope_for_each_group(fit_with):
    data = load("whiteside")
    found = report(fit_with("Gas ~ Temp * Insul", data), "Temp")
    slopes = [
        np.polyfit(rows["Temp"], rows["Gas"], 1)[0]
        for _, rows in data.groupby("Insul", observed=True)
    ]
    assert_allclose(found.differences["estimate"], slopes)
    assert f"For insulation “After”, mean gas used was {-slopes[1]:.3f} " in found.results
    interaction = R["Gas ~ Temp * Insul"]["anova"][0]["values"][2][2]
    assert f"on insulation (interaction: F(1, 52) = {interaction:.2f}, p < 0.001" in found.results


def test_a_factor_with_a_covariate():
    found = report(lm("Longevity ~ Thorax + Treatment", load("fruit_flies")), "Treatment")
    expected = R["Longevity ~ Thorax + Treatment"]
    sizes = np.sort(np.abs(np.array(expected["pairs"]["tukey"])[:, 0]))
    assert_allclose(np.sort(found.differences["estimate"].abs()), sizes)
    assert f"F(4, 119) = {expected['anova'][1]['values'][1][2]:.2f}" in found.results
    assert "Tukey" in found.methods and found.variables["read_as"].tolist()[1:] == [
        "number",
        "factor",
    ]


def test_robust_errors_are_kept():
    data, formula = load("insect_sprays"), "count ~ spray"
    found = report(lm(formula, data).get_robustcov_results("HC3", use_t=True), "spray")
    # For group means, HC3 is each group's own variance over one less than its size.
    groups = data.groupby("spray", observed=True)["count"]
    means, weights = groups.mean(), (groups.size() - 1) / groups.var()
    f = (weights * (means - np.average(means, weights=weights)) ** 2).sum() / 5
    assert f"Wald F = {f:.2f}, HTZ test on 5 and" in found.results and "HC3" in found.methods
    assert_allclose(found.differences["std_error"]["A - B"], (1 / weights[:2]).sum() ** 0.5)


def test_a_curve_and_a_logarithm():
    trees = load("trees")
    curve = np.polyval(
        np.polyfit(trees["Girth"], trees["Volume"], 2), trees["Girth"].quantile([0.25, 0.75])
    )
    assert_allclose(
        report(lm("Volume ~ poly(Girth, 2)", trees), "Girth").differences["estimate"],
        np.diff(curve),
    )
    found = report(lm("Volume ~ log(Girth)", trees), "Girth")
    assert_allclose(
        found.differences["estimate"], np.polyfit(np.log(trees["Girth"]), trees["Volume"], 1)[0]
    )
    assert "each doubling of diameter" in found.results


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Volume ~ Height", "must be one of 'Height'"),
        ("Volume ~ Girth:Height", "every part of an interaction"),
        ("Volume ~ I(Girth * Height)", "several columns"),
        ("I(2 * Girth) ~ Girth", "fits every row exactly"),
    ],
)
def test_what_it_would_describe_wrongly_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        report(lm(formula, load("trees")), "Girth")


def test_the_readers_words_units_and_levels():
    cats = load("cats")
    labels = {"Hwt": ("heart mass (g)", "heavier", "lighter"), "absent": "ignored"}
    data = with_labels(cats, labels, {"Sex": {"M": "males", "F": "females"}, "absent": {}})
    gap = np.diff(cats.groupby("Sex", observed=True)["Hwt"].mean()).item()
    found = report(lm("Hwt ~ Sex", data), "Sex")
    assert f"Mean heart mass was {gap:.2f} g lighter for females than for males" in found.results
    assert found.table.index[1] == "Sex: females vs males"
    assert cats.equals(load("cats")) and cats.attrs == load("cats").attrs
    with pytest.raises(ValueError, match="holds 'F'"):
        with_labels(cats, {}, {"Sex": {"M": "males"}})


def test_no_direction_is_claimed_without_the_interval():
    said = report(lm("weight ~ group", load("plants")), "group").results
    assert "no clear difference" in said and "difference −0.37, 95% CI −1.03 to 0.28" in said
    assert not re.search("higher|lower", said)


def test_a_negative_difference_has_its_interval_turned_too():
    fit = lm("Gas ~ Temp", load("whiteside"))
    far, near = -fit.conf_int().loc["Temp"]
    assert re.search(f"lower .*CI {near:.3f} to {far:.3f}", report(fit, "Temp").results)


@pytest.mark.parametrize("logarithm", ["log", "log2", "log10"])
def test_a_logged_response_gives_per_cent_but_keeps_its_tables(logarithm):
    cats = load("cats")
    ratio = np.exp(np.diff(np.log(cats["Hwt"]).groupby(cats["Sex"], observed=True).mean())).item()
    found = report(lm(f"{logarithm}(Hwt) ~ Sex", cats), "Sex")
    assert f"geometric mean heart mass was {100 * (ratio - 1):.0f}% higher" in found.results
    assert found.table["Ratio (95% CI)"].iloc[1].startswith(f"{ratio:.3f}")
    assert_allclose(found.differences["estimate"], -getattr(np, logarithm)(ratio))


@pytest.mark.parametrize(
    ("left", "family"), [("log(Hwt + 1)", None), ("sqrt(Hwt)", None), ("Hwt", "gamma")]
)
def test_other_scales_give_the_right_direction_and_no_ratio(left, family):
    formula, cats = f"{left} ~ Sex", load("cats")
    said = report(glm(formula, cats, family) if family else lm(formula, cats), "Sex").results
    assert "higher for Sex M than for Sex F (difference on the" in said and "ratio" not in said


def test_probabilities_and_which_outcome():
    trial = load("indomethacin")
    risks = trial.groupby("treatment", observed=True)["pancreatitis"].mean()
    data = with_labels(trial, {}, {"pancreatitis": {1: "ill", 0: "well"}})
    found = report(glm("pancreatitis ~ treatment", data, "binomial"), "treatment")
    assert f"of pancreatitis being “well” was {1 - risks.iloc[0]:.3f}" in found.results
    odds = (1 - risks) / risks
    assert f"odds ratio {odds.iloc[1] / odds.iloc[0]:.2f}" in found.results


@pytest.mark.parametrize(
    ("exposure", "per", "size"), [("area", "ha", 1), ("area / 10", "10 ha", 10)]
)
def test_rates_name_their_exposure(exposure, per, size):
    trawls = load("trawls")
    totals = trawls.groupby("period", observed=True)[["fish", "area"]].sum().iloc[0]
    fit = glm(f"fish ~ period + offset(log({exposure}))", trawls, "quasipoisson")
    found = report(fit, "period")
    rate = float(re.search(f"fish caught per {per} was ([0-9.]+)", found.results)[1])
    assert_allclose(rate, size * totals["fish"] / totals["area"], 5e-3)
    assert "rate ratio" in found.results and found.axis_label.endswith(f"per {per}")


def test_mixed_models_name_their_groups():
    sleep = with_labels(load("sleepstudy"), {"Days": "time (days)", "Subject": "driver"})
    found = report(lmer("Reaction ~ Days + (Days | Subject)", sleep), "Days")
    assert "random intercepts and slopes of time for driver (18 levels)" in found.methods
    assert found.methods.count("random") == 1 and "Satterthwaite" in found.methods
    assert "10.5 ms higher for each increase of 1 day in time" in found.results
    assert "intercepts for driver, 24.7" in found.table.note and "typical" not in found.results
    slow = glmer("I(Reaction > 300) ~ Days + (1 | Subject)", sleep, "binomial")
    assert "for a typical driver" in report(slow, "Days").results


@pytest.mark.parametrize("formula", ["y ~ flag", "y ~ poly(day, 2)", "y ~ day", "y ~ tiny"])
def test_numbers_are_written_as_a_person_would(formula):
    k = np.arange(20.0)
    data = pd.DataFrame({"flag": k % 2, "day": 20240301 + k, "tiny": k / 1e8, "y": k + np.sin(k)})
    found = report(lm(formula, data), re.search("flag|day|tiny", formula)[0])
    assert not re.search(r"\de[+-]\d|[01]\.0 - |= [01]\.0\b", found.results + found.to_latex())


def test_unsound_glms_are_refused():
    with pytest.raises(ValueError, match="overdispersed"):
        report(glm("fish ~ period", load("trawls"), "poisson"), "period")
    with pytest.warns(FitWarning):
        fit = glm("I(Girth > 12) ~ Girth", load("trees"), "binomial")
    with pytest.raises(ValueError, match="separated"):
        report(fit, "Girth")


@pytest.mark.parametrize(
    "formula",
    ["body_mass_g ~ sex + island", "log(body_mass_g) ~ sex * species + bill_depth_mm + island"],
)
def test_the_figure_shows_the_means_in_the_text(formula):
    fit = lm(formula, load("penguins"))
    found = report(fit, "sex")
    ax = plots.fit(fit, "sex", **found.view)
    drawn = np.concatenate([bars.lines[0].get_ydata() for bars in ax.containers])
    plt.close(ax.figure)
    quoted = re.findall(r"(\d+) g \((?:95% CI )?\d+ to \d+\) for", found.results)
    assert_allclose(drawn.astype(float), np.array(quoted, float), atol=0.5)


def test_the_figure_of_a_slope_passes_through_the_probabilities_in_the_text():
    births = load("birthwt")
    fit = glm("low ~ lwt + smoke", births, "binomial")
    found = report(fit, "lwt")
    ax = plots.fit(fit, "lwt", **found.view)
    (line,) = (line for line in ax.lines if line.get_linestyle() == "-")
    plt.close(ax.figure)
    quoted = re.findall(r"([\d.]+) \([^)]+\) for mother's weight of (\d+) lb", found.results)
    heights, weights = np.array(quoted, float).T
    assert_allclose(np.interp(weights, *line.get_data()), heights, atol=6e-4)


def test_each_coefficient_has_its_own_label():
    fit = lm(
        "len ~ C(dose, Treatment(2)) * supp", with_labels(load("tooth_growth"), {"dose": "dose"})
    )
    table = report(fit, "supp").table
    shown = table.loc["Dose (1 vs 2) × supplement (VC vs OJ)", "Estimate"].replace("−", "-")
    assert shown == f"{fit.params['C(dose, Treatment(2))[T.1.0]:supp[T.VC]']:.1f}"


def cells_of(found, folder, table):
    rows = docx.Document(found.to_word(folder / "paper.docx")).tables[table].rows
    return [[cell.text.replace("−", "-") for cell in row.cells] for row in rows]


def test_without_a_clear_interaction_the_text_gives_the_main_effect(tmp_path):
    oats = load("oats")
    found = report(lmer("harvest ~ variety * C(nitrogen) + (1 | block/variety)", oats), "variety")
    # The main-plot stratum of Yates's analysis.
    assert "(main effect: F(2, 10) = 1.49, p = 0.272)" in found.results
    means = oats.groupby("variety", observed=True)["harvest"].mean()
    quoted = re.findall(r"([\d.]+)[^()\d]* \([^)]+\) for", found.results)
    assert_allclose(np.array(quoted, float), means, atol=0.05)
    heading, *rows = cells_of(found, tmp_path, 2)
    assert heading[1:] == ["Variety", "Estimate", "95% CI"] and len(rows) == 15
    assert [row[:3] for row in rows[12:]] == [["Average", k, f"{v:.1f}"] for k, v in means.items()]
    assert found.variables.loc["variety", "read_as"] == "factor"
    assert found.methods.count("random intercepts") == 1


def test_with_a_clear_interaction_the_text_takes_each_level_in_turn():
    teeth = load("tooth_growth")
    said = report(lm("len ~ supp * C(dose)", teeth), "supp").results
    cells = teeth.groupby(["dose", "supp"], observed=True)["len"].mean()
    assert all(f" {mean:.1f} " in said for mean in cells) and "averaged" not in said


def test_a_numeric_interaction_is_spelt_out_at_the_quartiles(tmp_path):
    fit = lm("Ozone ~ Temp * Wind", air := load("airquality").dropna(subset="Ozone"))
    found, winds = report(fit, "Temp"), air["Wind"].quantile([0.25, 0.75]).round(1)
    slopes = fit.params["Temp"] + fit.params["Temp:Wind"] * winds
    assert all(f"was {slope:.2f} " in found.results for slope in slopes)
    assert [row[2] for row in cells_of(found, tmp_path, 2)[2:]] == [f"{s:.2f}" for s in slopes]
    ax = plots.fit(fit, "Temp", **found.view)
    drawn = [np.polyfit(*line.get_data(), 1)[0] for line in ax.lines if len(line.get_xdata()) > 99]
    plt.close(ax.figure)
    assert_allclose(drawn[-2:], slopes)


def test_a_mixed_models_text_and_table_have_the_same_degrees_of_freedom():
    pups = load("rat_pups").iloc[::5]
    fit = lmer("weight ~ dose + sex + (1 | litter)", pups)
    df = anova(fit).loc["dose", "df_denominator"]
    assert f"F(2, {round(df, 1):g})" in report(fit, "dose").results


def test_money_large_exposures_and_even_rounding():
    rng, group = np.random.default_rng(0), np.repeat(["a", "b"], [300, 12])
    data = pd.DataFrame({"g": group, "tax": rng.uniform(0, 1, 312), "people": 10**5})
    data = with_labels(data.assign(y=rng.poisson(20, 312)), {"tax": "tax ($)"})
    fit = glm("y ~ g + tax + offset(log(people / 100000))", data, "poisson")
    said = report(fit, "tax").results
    assert "increase of $0.10 in tax" in said and "per 100,000 units of people" in said
    decimals = re.findall(r"\.(\d+) \([^)]+\) for g", report(fit, "g").results)
    assert list(map(len, decimals)) == [2, 2]


def test_the_word_file_cites_its_tables_and_keeps_statistics_whole(tmp_path):
    found = report(lm("Hwt ~ Bwt", load("cats")), "Bwt")
    document = docx.Document(found.to_word(tmp_path / "paper.docx"))
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert re.findall(r"in Table (\d)", text) == ["1", "2", "3"] and len(document.tables) == 3
    assert "Figure" not in text and "F(1,\xa0142)\xa0=\xa0259.83, p\xa0<\xa00.001" in text


ODD = ["R&D_50% #1", "$x^2$ {a} ~b", r"\textbf{c} \\", "<b>d</b> | é μ", "[e]\x07\n\nf"]


@pytest.fixture
def odd():
    data = pd.DataFrame({"g": pd.Categorical(ODD * 4, ODD), "y": np.sin(np.arange(20))})
    return report(lm("y ~ g", with_labels(data, {"g": "*kind_1", "y": "cover (%)"})), "g")


def test_a_report_can_be_pickled(odd):
    assert pickle.loads(pickle.dumps(odd)).to_latex() == odd.to_latex()


def test_labels_stay_text_in_a_notebook(odd):
    assert "&lt;b&gt;d&lt;/b&gt;" in odd._repr_html_()


def test_labels_stay_text_in_word(odd, tmp_path):
    table = docx.Document(odd.to_word(tmp_path / "odd.docx")).tables[0]
    expected = [f"*kind_1: {level} vs {ODD[0]}" for level in [*ODD[1:4], "[e]? f"]]
    assert [cell.text for cell in table.columns[0].cells[2:]] == expected


def test_labels_stay_text_in_latex(odd, tmp_path):
    rows = [line for line in odd.to_latex().splitlines() if line.endswith(r" \\")]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [5] * 6
    assert r"\$x\textasciicircum{}2\$ \{a\} \textasciitilde{}b vs R\&D\_50\% \#1" in rows[2]
    assert r"\textbackslash{}textbf\{c\}" in rows[3] and rows[5].startswith(r"{*}kind\_1")
    if latex := shutil.which("pdflatex"):
        page = rf"\documentclass{{article}}\begin{{document}}{odd.to_latex()}\end{{document}}"
        (tmp_path / "odd.tex").write_text(page, "utf-8")
        command = [latex, "-halt-on-error", "-no-shell-escape", "odd.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)


def test_no_word_file_is_ever_replaced(odd, tmp_path):
    first = odd.to_word(tmp_path / "paper.docx")
    assert odd.to_word(first) == first
    edited = docx.Document(first)
    edited.add_paragraph("My discussion.")
    edited.save(first)
    (tmp_path / "paper_2.docx").write_text("Not even a Word file.")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert odd.to_word(first).name == odd.to_word(first).name == "paper_3.docx"
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize(
    "fit_with",
    [lm, lambda *given: lm(*given, robust=True), lambda *given: glm(*given, "gamma", link="log")],
)
@pytest.mark.parametrize("right", ["Insul", "Temp * Insul"])
def test_a_mean_for_each_group_is_described_as_the_usual_coding_is(fit_with, right):
    cells, usual = (
        report(fit_with(f"Gas ~ {start} + {right}", load("whiteside")), "Insul") for start in "01"
    )
    assert cells.results == usual.results
    assert not any(cells.table.filter(like="Ratio").iloc[:2].to_numpy().ravel())


def test_a_line_through_the_origin():
    trees = load("trees")
    found, (x, y) = (
        report(lm("Volume ~ 0 + Girth", trees), "Girth"),
        trees[["Girth", "Volume"]].T.values,
    )
    assert found.differences["estimate"].item() == pytest.approx(x @ y / (x @ x))
    assert "F(1, 30) = 373.12" in found.results  # R's summary
    assert "no intercept" in found.methods and "R²" not in found.results
    with pytest.raises(ValueError, match="Take the 0 or -1 out"):
        report(lm("Volume ~ 0 + cr(Girth, df=3)", trees), "Girth")


def test_clusters_are_named_and_a_missing_interval_is_left_out():
    data = with_labels(pd.read_csv(REFERENCE / "datasets" / "npk.csv"), {"block": "field"})
    with pytest.warns(FitWarning, match="no robust standard error"):
        found = report(lm("log(yield) ~ C(block) + N", data, cluster="block"), "N")
        printed = found.results + found.to_latex()
    assert "The clusters were the levels of field." in found.methods
    assert "nan" not in printed and "95% CI" in found.results


def test_an_offset_is_part_of_the_responses_name():
    data = pd.read_csv(REFERENCE / "pitfalls" / "offset-compare.csv")
    assert "after minus before" in report(lm("after ~ sex + offset(before)", data), "sex").results
    counts = pd.DataFrame({"y": [2, 6, 9, 21], "hours": [1, 3, 2, 4], "g": [*"aabb"]})
    rates = smf.glm("y ~ g", counts, family=Poisson(), exposure=counts["hours"]).fit()
    assert "per unit of exposure was 2.00" in report(rates, "g").results


def test_a_predictor_that_is_in_the_offset_too():
    trawls = load("trawls")
    with pytest.raises(ValueError, match="in the offset too"):
        report(glm("fish ~ log(area) + offset(log(area))", trawls, "quasipoisson"), "area")
    fit = glm("fish ~ log(area) + offset(log(b))", trawls.assign(b=trawls["area"]), "quasipoisson")
    assert f"rate ratio {2 ** fit.params['log(area)']:.3f}," in report(fit, "area").results


def test_a_main_effect_that_the_averages_do_not_share():
    said = report(lm("bwt ~ C(smoke) * C(ui)", load("birthwt")), "smoke").results
    # car's Anova, of types II and III.
    assert "main effect: F(1, 185) = 6.27" in said and "own test gave F(1, 185) = 1.32" in said
    assert (
        "own test" not in report(lm("time ~ C(poison) * treat", load("poisons")), "treat").results
    )


def test_the_methods_name_weights_offsets_and_the_event():
    cats = load("cats").assign(w=1 + np.arange(144) % 2)
    assert "weighted by w." in report(lm("Hwt ~ Bwt", cats, weights="w"), "Bwt").methods
    fit = glm("Sex ~ Hwt + offset(Bwt / 10)", cats, "binomial", weights="w")
    said, males = report(fit, "Hwt").methods, cats["w"][cats["Sex"] == "M"].sum()
    assert f"“M” ({males} of 216)" in said and "an offset, which was held at 0" in said
    known = smf.ols("Hwt ~ Bwt", cats).fit(cov_type="fixed scale")
    assert "took the error variance as known" in report(known, "Bwt").methods


def test_a_link_on_top_of_a_logarithm():
    fit = glm("log(Hwt) ~ Sex", load("cats"), "gamma", link="log")
    assert "difference on the log(log(Hwt)) scale" in report(fit, "Sex").results
    assert "On the ratio scale of log(Hwt)." in repr(pairwise(fit, "Sex"))


def test_codes_and_zero_are_written_plainly():
    data = pd.DataFrame({"diet": [1, 2, 3] * 3, "y": [1, 5, 9, 2, 7, 8, 3, 5, 12]})
    data["x"] = np.arange(-4, 5) - 1e-12
    found = report(lm("y ~ C(diet) + x", data), "diet")
    assert "for diet 1," in found.results and "the mean x (0)" in found.methods
