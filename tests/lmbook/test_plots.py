"""Plots put their marks at the right coordinates."""

import io
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from lmbook import Process, check_model, glm, glmer, lm, load, plots, simulate

TREES = load("trees")
GIRTH, VOLUME = TREES["Girth"].to_numpy(), TREES["Volume"].to_numpy()
LINE = np.polyfit(GIRTH, VOLUME, 1)
RESIDUALS = VOLUME - np.polyval(LINE, GIRTH)


@pytest.fixture
def fit():
    return lm("Volume ~ Girth", TREES)


@pytest.fixture
def simulation():
    process = Process(pd.DataFrame({"Intercept": 1, "x": range(10)}), [2, 0.5])
    return simulate(process, reps=400, rng=np.random.default_rng(1))


@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_the_line_and_its_band(fit, interval):
    given = plt.subplots()[1]
    assert plots.fit(fit, interval=interval, ax=given) is given
    points, line = given.lines
    assert_allclose(points.get_xydata(), TREES[["Girth", "Volume"]])
    assert_allclose(line.get_ydata(), np.polyval(LINE, line.get_xdata()))
    x, edge = given.collections[0].get_paths()[0].vertices.T
    spread = 1 / 31 + (x - GIRTH.mean()) ** 2 / (31 * GIRTH.var()) + (interval == "prediction")
    margin = stats.t.ppf(0.975, 29) * np.sqrt(spread * (RESIDUALS**2).sum() / 29)
    assert_allclose(abs(edge - np.polyval(LINE, x)), margin)


def test_extrapolation_is_dashed(fit):
    dashed = [line for line in plots.fit(fit, extend=(0, 30)).lines if line.is_dashed()]
    assert [tuple(line.get_xdata()[[0, -1]]) for line in dashed] == [(0, 8.3), (20.6, 30)]


def test_each_group_gets_its_own_line():
    data = load("whiteside")
    lines = plots.fit(lm("Gas ~ Temp * Insul", data)).lines[2:]
    for line, (_, rows) in zip(lines, data.groupby("Insul", observed=True), strict=True):
        own = np.polyfit(rows["Temp"], rows["Gas"], 1)
        assert_allclose(line.get_ydata(), np.polyval(own, line.get_xdata()))
        assert line.get_xdata()[-1] == rows["Temp"].max()


def test_group_means_and_interactions():
    data = load("tooth_growth")
    ax = plots.marginal_means(lm("len ~ C(dose) * supp", data), "dose", by="supp")
    means = data.groupby(["supp", "dose"], observed=True)["len"].mean().unstack()
    assert_allclose([line.get_ydata() for line in ax.lines], means)
    bars = plots.fit(lm("len ~ supp", data)).containers[0][0]
    assert_allclose(bars.get_xydata()[:, 1], means.mean(axis=1))


def test_residuals(fit):
    ends = plots.residual_segments(fit).lines[0].get_ydata().reshape(-1, 3)
    assert_allclose(ends[:, 1] - ends[:, 0], RESIDUALS)
    drawn = plots.residuals(fit).lines[1].get_xydata().T
    assert_allclose(drawn, [VOLUME - RESIDUALS, RESIDUALS])


def test_coefficients(fit):
    ax = plots.coefficients(fit, level=0.9)
    assert_allclose(ax.collections[0].get_segments()[0][:, 0], fit.conf_int(0.1).loc["Girth"])


def test_added_variable():
    ax = plots.added_variable(lm("Volume ~ Girth + Height", TREES), "Height")
    height = TREES["Height"] - np.polyval(np.polyfit(GIRTH, TREES["Height"], 1), GIRTH)
    assert_allclose(ax.lines[0].get_xydata().T, [height, RESIDUALS])


def test_design_matrix():
    ax = plots.design_matrix(lm("y ~ g", {"y": [1, 2, 4], "g": [*"aab"]}))
    assert [text.get_text() for text in ax.texts] == [*"101011"]


def test_simulation_plots(simulation):
    ax = plots.sampling_distribution(simulation, "x")
    assert ax.patches[0].get_data().values.sum() == 400 and ax.lines[0].get_xdata()[0] == 0.5
    hits, misses = plots.coverage(simulation, "x", count=400).collections
    assert all(low <= 0.5 <= high for (low, _), (high, _) in hits.get_segments())
    assert not any(low <= 0.5 <= high for (low, _), (high, _) in misses.get_segments())
    assert len(hits.get_segments()) + len(misses.get_segments()) == 400


def test_a_lineup_hides_the_real_residuals_once(fit):
    hidden = plots.lineup(fit, rng=np.random.default_rng(1))
    panels = [ax.lines[1].get_ydata() for ax in hidden.figure.axes]
    assert [k + 1 for k, y in enumerate(panels) if np.allclose(y, RESIDUALS)] == [hidden.real]
    assert_allclose(np.linalg.norm(panels, axis=1), np.linalg.norm(RESIDUALS))


def test_check_model(fit):
    _, _, shape, influence = check_model(fit).axes
    expected = fit.get_influence()
    standardized = expected.resid_studentized_internal
    assert_allclose(shape.lines[1].get_ydata(), np.sort(standardized))
    assert_allclose(influence.lines[1].get_xydata().T, [expected.hat_matrix_diag, standardized])
    assert "row 30" in [text.get_text() for text in influence.texts]


def test_text_from_data_stays_text():
    data = pd.DataFrame({"$y^$": VOLUME, "x": GIRTH, "g": np.where(GIRTH > 12, r"$\bad$", "_<b>")})
    fit = lm("`$y^$` ~ x + g", data)
    drawn = [plots.fit(fit), plots.fit(fit, "g"), plots.residuals(fit, by="g")]
    for ax in [*drawn, plots.coefficients(fit), plots.design_matrix(fit)]:
        with plt.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(svg := io.StringIO(), format="svg")
        assert "<b>" not in svg.getvalue() and "_&lt;b&gt;" in svg.getvalue()


def test_a_huge_cloud_is_thinned_but_keeps_its_outliers():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(400_000, 2)), columns=["x", "y"])
    drawn = plots.points(data, "x", "y").lines[0].get_xydata()
    far = np.hypot(data["x"], data["y"]) > 3.5
    assert len(drawn) < len(data) / 3
    assert (np.hypot(*drawn.T) > 3.5).sum() == far.sum() > 500


def test_the_normal_band_and_cooks_contour(fit):
    _, _, shape, influence = check_model(fit).axes
    edge = shape.collections[0].get_paths()[0].vertices
    # The smallest of 31 normal values lies below z with chance 1 − (1 − Φ(z))³¹.
    lowest = np.unique(edge[edge[:, 0] == edge[:, 0].min(), 1])
    assert_allclose(1 - stats.norm.sf(lowest) ** 31, [0.025, 0.975])
    leverage, residual = next(line for line in influence.lines if line.is_dashed()).get_data()
    assert_allclose(residual**2 * leverage / (2 * (1 - leverage)), 0.5)


def test_a_fit_on_the_responses_scale():
    points, line = plots.fit(lm("log(Volume) ~ log(Girth)", TREES), scale="response").lines
    logs = np.polyfit(np.log(GIRTH), np.log(VOLUME), 1)
    assert_allclose(points.get_ydata(), VOLUME)
    assert_allclose(line.get_ydata(), np.exp(np.polyval(logs, np.log(line.get_xdata()))))


def test_counts_with_an_exposure_are_drawn_as_rates():
    data = pd.DataFrame({"y": [2, 6, 9, 21], "hours": [1, 3, 2, 4], "g": [*"aabb"]})
    ax = plots.fit(glm("y ~ g + offset(log(hours))", data, "poisson"))
    assert_allclose(ax.lines[0].get_ydata(), data["y"] / data["hours"])
    assert_allclose(ax.containers[0][0].get_ydata().astype(float), [2, 5])
    assert "per unit of hours" in ax.get_ylabel()


def test_a_numeric_moderator():
    both = lm("Volume ~ Girth * Height", TREES)
    a, b, c, d = both.params
    ax = plots.fit(both, "Girth", by="Height", at={"Height": [65, 85]})
    for line, height in zip(ax.lines[1:], [65, 85], strict=True):
        assert_allclose(line.get_ydata(), a + c * height + (b + d * height) * line.get_xdata())
    assert {text.get_text() for text in ax.texts} == {"Height = 65", "Height = 85"}
    height, slope = plots.slopes(both, "Girth", "Height").lines[0].get_xydata().T
    assert_allclose(slope, b + d * height)


def test_simulated_checks_tell_a_right_family_from_a_wrong_one():
    rng = np.random.default_rng(1)
    x = rng.uniform(size=3000)
    data = {"x": x, "y": rng.poisson(rng.gamma(1, np.exp(x)))}
    right = plots.residuals(glm("y ~ x", data, "negative_binomial")).lines[1].get_ydata()
    assert stats.kstest(right, "norm").pvalue > 0.01
    panels = {ax.get_title("left"): ax for ax in check_model(glm("y ~ x", data, "poisson")).axes}
    for title in ("Dispersion", "Zeros"):
        assert panels[title].lines[0].get_xdata()[0] > panels[title].patches[-1].get_bbox().x1
    assert panels["Zeros"].lines[0].get_xdata()[0] == (data["y"] == 0).sum()


@pytest.mark.parametrize("count", [4, 60])
def test_long_and_many_names_leave_room_for_the_data(count):
    names = [f"nitrogen and phosphorus added in the early spring of year {k}" for k in range(count)]
    long = lm("y ~ g", {"y": np.sin(np.arange(3 * count)), "g": names * 3})
    for ax in (plots.fit(long), plots.marginal_means(long, "g"), plots.coefficients(long)):
        ax.figure.draw_without_rendering()
        assert min(ax.get_position().size) > 0.4
        for ticks in (ax.get_xticklabels(), ax.get_yticklabels()):
            boxes = [tick.get_window_extent() for tick in ticks]
            assert not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_an_effect_for_each_row_does_not_make_the_data_look_too_tidy():
    rng = np.random.default_rng(1)
    x = rng.uniform(size=600)
    data = {"x": x, "row": range(600), "y": rng.poisson(np.exp(rng.normal(1 + x, 0.8)))}
    mixed = glmer("y ~ x + (1 | row)", data, "poisson")
    assert stats.kstest(plots.residuals(mixed).lines[1].get_ydata(), "norm").pvalue > 0.01
    assert not {"Dispersion", "Influence"} & {
        ax.get_title("left") for ax in check_model(mixed).axes
    }


def test_holding_a_factor_draws_only_its_rows():
    data = load("whiteside")
    points, _ = plots.fit(lm("Gas ~ Temp * Insul", data), at={"Insul": "After"}).lines
    assert_allclose(points.get_xydata(), data[data["Insul"] == "After"][["Temp", "Gas"]])


@pytest.mark.parametrize("top", [1, 6])
def test_tied_points_are_moved_apart_but_stay_by_their_values(top):
    data = pd.DataFrame({"x": np.arange(140) % 5, "y": np.arange(140) // 3 % (top + 1)})
    drawn = plots.fit(lm("y ~ x", data)).lines[0].get_xydata()
    assert len(np.unique(drawn.round(3), axis=0)) == 140
    assert_allclose(drawn, data, atol=0.2)


def test_long_names_do_not_collide_beside_a_wide_legend():
    data = pd.DataFrame({"y": np.sin(np.arange(30))})
    data["a"] = [f"on the tenure track with contract number {k % 3}" for k in range(30)]
    data["b"] = [f"members of the teaching staff in college {k % 2}" for k in range(30)]
    ax = plots.fit(lm("y ~ a + b", data), "a")
    ax.figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in ax.get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))


def test_a_narrow_ratio_axis_has_plain_numbers_on_both_sides_of_its_estimates():
    ax = plots.coefficients(lm("log(Volume) ~ Girth + Height", TREES), scale="response")
    ax.figure.draw_without_rendering()
    assert {"1", "1.05", "1.1", "1.15"} <= {tick.get_text() for tick in ax.get_xticklabels()}
