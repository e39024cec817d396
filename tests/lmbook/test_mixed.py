"""What lmer and glmer refuse, warn of and draw, and how often their tests raise a false alarm."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import special, stats

import lmbook as lb
from lmbook.models.mixed import search

quietly = pytest.mark.filterwarnings("ignore::lmbook.SingularFitWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def data(rng):
    """Twelve tanks of ten fish, with one diet to a tank."""
    tank, fish = np.divmod(np.arange(120), 10)
    shift, slope = rng.normal(size=(2, 12))[:, tank]
    x, noise = rng.normal(size=(2, 120))
    columns = {"tank": tank, "fish": fish, "row": np.arange(120), "diet": tank % 2, "x": x}
    return pd.DataFrame(columns).assign(
        shift=shift,
        noise=noise,
        y=shift + x * (slope + shift) + noise,
        alive=rng.binomial(1, special.expit(shift)),
        eggs=rng.poisson(np.exp(2 + shift / 2)),
        mites=rng.poisson(np.exp(2 + shift / 2 + noise / 2)),
    )


def fit_any(formula, data, family):
    return lb.glmer(formula, data, family) if family else lb.lmer(formula, data)


@pytest.mark.parametrize(
    ("formula", "family", "cause"),
    [
        ("y ~ x", None, "no random term"),
        ("y ~ x + (1 | lab)", None, "lab has a single group"),
        ("y ~ x + (1 | row)", None, "one row per group.*use lm"),
        ("alive ~ x + (1 | row)", "binomial", "one row per group.*use glm"),
        ("y ~ x + (C(fish) | tank)", None, "120 effects.*only 120 rows"),
        ("eggs ~ x + (x | row)", "poisson", "240 effects"),
        ("y ~ x + (x + I(2 * x) | tank)", None, "cannot be told apart"),
        ("y ~ C(tank) + (1 | tank)", None, "already give each tank its own mean"),
        ("y ~ diet + (1 | diet)", None, "nothing was replicated"),
        ("I(2 * x + 1) ~ x + (1 | tank)", None, "fits every row exactly"),
        ("shift ~ diet + (1 | tank)", None, "does not scatter within the groups"),
        ("I(shift + fish) ~ (1 | tank) + (1 | fish)", None, "does not scatter within the groups"),
        ("I(eggs / 3) ~ x + (1 | tank)", "poisson", "whole numbers"),
        ("I(eggs / 100) ~ x + (1 | tank)", "binomial", "needs its number of trials"),
        ("I(0 * eggs) ~ x + (1 | tank)", "poisson", "same outcome in every row"),
        ("eggs ~ x + (1 | tank)", "negative_binomial", "'binomial' or 'poisson'"),
    ],
)
def test_refusals_name_the_cause(data, formula, family, cause):
    with pytest.raises(ValueError, match=cause):
        fit_any(formula, data.assign(lab="ours"), family)


def test_a_design_past_the_limit_is_refused(rng):
    data = pd.DataFrame(rng.integers(6000, size=(20_000, 3)), columns=["y", "a", "b"])
    with pytest.raises(ValueError, match="cross the largest grouping, and the limit is 5,000"):
        lb.lmer("y ~ (1 | a) + (1 | b)", data)


def test_a_singular_fit_warns_and_is_the_least_squares_one(data):
    data["y"] -= data.groupby("tank")["y"].transform("mean") + data["diet"]
    with pytest.warns(lb.SingularFitWarning, match=r"in \(1 \| tank\)") as caught:
        fit = lb.lmer("y ~ diet + (1 | tank)", data)
    assert caught[0].filename == __file__
    assert fit.singular
    assert lb.variance_components(fit).loc[("tank", "Intercept"), "sd"] == 0
    plain = lb.tidy(lb.lm("y ~ diet", data)).assign(df=118)
    assert_allclose(lb.tidy(fit)[plain.columns], plain, atol=1e-6)
    assert "singular" in repr(fit)
    assert "singular" in lb.report(fit, "diet").methods


@pytest.mark.parametrize("random", ["(1 | tank) + (1 | heater)", "(diet | tank)"])
def test_variances_that_the_data_cannot_separate_warn(data, random):
    with pytest.warns(lb.FitWarning, match="cannot tell some of the random effects apart"):
        lb.lmer(f"y ~ diet + {random}", data.assign(heater=data["tank"] + 100))


def test_a_residual_variance_of_zero_is_singular(rng):
    # Each row links two neighbours in a chain, so the effects alone can fit every row.
    left, right = np.arange(20) // 2, np.arange(1, 21) // 2
    y = rng.normal(size=10)[left] + rng.normal(size=11)[right]
    chain = pd.DataFrame({"left": left, "right": right, "y": y})
    with pytest.warns(lb.SingularFitWarning, match="in the residual"):
        fit = lb.lmer("y ~ (1 | left) + (1 | right)", chain)
    assert_allclose(fit.fittedvalues, y, atol=1e-4)


def test_a_large_singular_covariance_gives_steady_degrees_of_freedom(data):
    data["y"] = 1000 * data["shift"] * (1 + data["x"]) + data["noise"]
    with pytest.warns(lb.SingularFitWarning):
        fits = [lb.lmer("y ~ x + (x + fish | tank)", rows) for rows in (data, data[::-1])]
    assert_allclose(*(lb.tidy(fit)["df"] for fit in fits), 1e-3)


def test_a_search_cut_short_is_never_silent(data, monkeypatch):
    monkeypatch.setattr(search, "_SETTLED", 0)
    with pytest.warns(lb.FitWarning, match="not converged"):
        fit = lb.lmer("y ~ x + (x | tank)", data)
    assert not fit.converged
    for table in (lb.tidy, lb.variance_components):
        with pytest.warns(lb.FitWarning, match="not converged"):
            table(fit)
    with pytest.raises(ValueError, match="not converged"):
        lb.report(fit, "x")


@pytest.mark.parametrize(("response", "family"), [("alive", "binomial"), ("eggs", "poisson")])
def test_separation_takes_away_only_the_errors_that_it_spoils(data, response, family):
    with pytest.warns(lb.FitWarning, match="separated.*'diet' is infinite"):
        fit = lb.glmer(f"I({response} * diet) ~ diet + x + (1 | tank)", data, family)
    rest = lb.glmer(f"{response} ~ x + (1 | tank)", data.query("diet == 1"), family)
    assert fit.bse[["Intercept", "diet"]].isna().all()
    assert_allclose([fit.params["x"], fit.bse["x"]], [rest.params["x"], rest.bse["x"]], 1e-3)


def test_groups_that_never_vary_warn(data):
    with pytest.warns(lb.FitWarning, match="separated by tank"):
        lb.glmer("I(shift > 0) ~ x + (1 | tank)", data, "binomial")


def test_report_refuses_overdispersion_until_its_advice_is_taken(data):
    with pytest.raises(ValueError, match=r"overdispersed.*\(1 \| row\)"):
        lb.report(lb.glmer("mites ~ diet + (1 | tank)", data, "poisson"), "diet")
    for formula in ("mites ~ diet + (1 | tank) + (1 | row)", "eggs ~ diet + (1 | tank)"):
        assert "ratio" in lb.report(lb.glmer(formula, data, "poisson"), "diet").results


def test_dispersion_allows_for_the_fitted_groups(rng):
    pair = np.arange(4000) // 2
    data = pd.DataFrame({"pair": pair, "y": rng.poisson(np.exp(4 + rng.normal(size=2000)[pair]))})
    assert_allclose(lb.glance(lb.glmer("y ~ (1 | pair)", data, "poisson"))["dispersion"], 1, 0.1)


@pytest.mark.parametrize("size", [1, 1e3, 1e5])
def test_a_balanced_design_matches_the_test_on_group_means(data, size):
    data["y"] = size * data["shift"] + data["noise"]
    fit, means = lb.lmer("y ~ diet + (1 | tank)", data), data.groupby("tank").mean()
    plain = lb.tidy(lb.lm("y ~ diet", means)).assign(df=10)
    assert_allclose(lb.tidy(fit)[plain.columns], plain, 1e-3)
    within = data.groupby("tank")["y"].var().mean()
    assert_allclose(lb.glance(fit)["sigma"] ** 2, within, 1e-5)


def test_units_and_origins_change_nothing(data):
    fit = lb.lmer("y ~ x + (x | tank)", data, reml=False)
    moved = data.assign(x=2e9 + 1e5 * data["x"], y=data["y"] / 1e9)
    other = lb.lmer("y ~ x + (x | tank)", moved, reml=False)
    assert_allclose(other.resid * 1e9, fit.resid, atol=1e-6)
    assert_allclose(*(lb.tidy(f).loc["x", ["df", "p_value"]] for f in (fit, other)), 1e-5)


def test_uncorrelated_slopes_find_the_distant_minimum(data):
    # The slopes pivot near x = 500, which (x || tank) can mimic only with two huge variances.
    data = data.assign(x=500 + 100 * data["x"], y=3 * data["shift"] * data["x"] + data["noise"])
    assert_allclose(lb.glance(lb.lmer("y ~ x + (x || tank)", data))["sigma"], 1, 0.2)


def test_nakagawas_r_squared(data):
    fit = lb.lmer("y ~ x + (x | tank)", data)
    table, x = lb.variance_components(fit), data["x"]
    (intercept, slope, residual), correlation = table["sd"], table["corr_Intercept"].iloc[1]
    random = (intercept**2 + 2 * correlation * intercept * slope * x + (slope * x) ** 2).mean()
    fixed = (fit.params["x"] * x).var()
    shares = lb.glance(fit).iloc[0][["marginal_r_squared", "conditional_r_squared"]]
    assert_allclose(shares, np.array([fixed, fixed + random]) / (fixed + random + residual**2))


def test_a_prediction_interval_is_for_a_new_group(data):
    fit = lb.lmer("y ~ 1 + (1 | tank)", data)
    row = lb.predict(fit, {"x": [0]}, interval="prediction").iloc[0]
    variance = lb.variance_components(fit)["variance"].sum() + fit.bse["Intercept"] ** 2
    assert_allclose(row["upper"] - row["fitted"], stats.t.ppf(0.975, 11) * variance**0.5, 1e-5)
    with pytest.raises(ValueError, match="not among those fitted"):
        lb.predict(fit, {"tank": [99]}, groups=True)


def test_random_effects_are_labelled_by_group(data):
    data["site"] = np.where(data["tank"] < 4, "west", np.where(data["tank"] < 8, "east", "north"))
    fit = lb.lmer("I(y + tank) ~ 1 + (1 | site/tank)", data)
    sites, tanks = lb.random_effects(fit, "site"), lb.random_effects(fit, "tank:site")
    own = sites.loc["north", "Intercept"] + tanks.loc[("north", 11), "Intercept"]
    assert_allclose(fit.params["Intercept"] + own, fit.fittedvalues.iloc[-1])
    with pytest.raises(ValueError, match="'site', 'site:tank'"):
        lb.random_effects(fit)
    with pytest.raises(ValueError, match="takes a fit from lmer or glmer"):
        lb.variance_components(lb.lm("y ~ x", data))


@quietly
def test_compare_tests_only_nested_random_parts(data):
    tanks, slopes = lb.lmer("y ~ x + (1 | tank)", data), lb.lmer("y ~ x + (x | fish)", data)
    assert lb.compare(tanks, slopes)["p_value"].isna().all()
    plain, by_ml = lb.lm("y ~ x", data), lb.lmer("y ~ x + (1 | tank)", data, reml=False)
    statistic = 2 * (by_ml.llf - plain.llf)
    tested = lb.compare(tanks, plain).iloc[1][["statistic", "p_value"]]
    assert_allclose(tested, [statistic, stats.chi2.sf(statistic, 1)])


@pytest.mark.parametrize(
    ("response", "family"), [("y", None), ("eggs", "poisson"), ("alive", "binomial")]
)
@quietly
def test_refits_and_copies(data, rng, response, family):
    formula = f"{response} ~ C(diet) + x + (x | tank)"
    fit = fit_any(formula, data, family)
    before, drawn = lb.tidy(fit), lb.draw_responses(fit, rng=rng)[0]
    afresh = fit_any(formula, data.assign(**{response: drawn}), family)
    assert_allclose(lb.tidy(lb.refit(fit, drawn)), lb.tidy(afresh))
    for same in (fit, copy.deepcopy(fit), pickle.loads(pickle.dumps(fit))):
        assert_allclose(lb.tidy(same), before)
        assert_allclose(lb.predict(same, data, groups=True)["fitted"], fit.fittedvalues)
    assert all(part in repr(fit) for part in (formula, "tank 12", f"{fit.params['x']:.5g}"))


def test_draws_have_the_fitted_covariance(data, rng):
    fit = lb.lmer("y ~ x + (x | tank)", data)
    table, drawn = lb.variance_components(fit), lb.draw_responses(fit, rng=rng, reps=20_000)[:20]
    sd, correlation = table["sd"].to_numpy(), table["corr_Intercept"].iloc[1]
    z = np.column_stack([np.ones(20), data["x"][:20]]) * sd[:2]
    expected = (
        z @ [[1, correlation], [correlation, 1]] @ z.T * np.kron(np.eye(2), np.ones((10, 10)))
    )
    expected += sd[2] ** 2 * np.eye(20)
    scale = np.sqrt(expected.diagonal())
    assert_allclose((np.cov(drawn) - expected) / np.outer(scale, scale), 0, atol=0.04)
    assert_allclose(
        (drawn.mean(axis=1) - lb.predict(fit, data[:20])["fitted"]) / scale, 0, atol=0.03
    )


def test_drawn_counts_average_over_new_groups(data, rng):
    fit = lb.glmer("eggs ~ 1 + (1 | tank)", data, "poisson")
    mean = np.exp(fit.params["Intercept"] + lb.variance_components(fit)["variance"].iloc[0] / 2)
    assert_allclose(lb.draw_responses(fit, rng=rng, reps=2000).to_numpy().mean(), mean, 0.01)


def test_drawn_successes_are_counts_out_of_the_trials(data, rng):
    fit = lb.glmer("cbind(eggs, 40 - eggs) ~ 1 + (1 | tank)", data, "binomial")
    drawn = lb.draw_responses(fit, rng=rng, reps=500)
    assert_allclose(drawn.to_numpy().mean(), data["eggs"].mean(), 0.05)
    afresh = lb.glmer("cbind(y, 40 - y) ~ 1 + (1 | tank)", data.assign(y=drawn[0]), "binomial")
    assert_allclose(lb.refit(fit, drawn[0]).llf, afresh.llf)


def test_the_plotted_prediction_band_includes_the_groups(data):
    fit = lb.lmer("y ~ x + (x | tank)", data)
    ax = lb.plots.fit(fit, interval="prediction", ax=Figure().subplots())
    top = max(path.vertices[:, 1].max() for path in ax.collections[-1].get_paths())
    assert_allclose(top, lb.predict(fit, data, interval="prediction")["upper"].max())


def false_alarms(formula, data, draw, reps):
    fit = lb.lmer(formula, data.assign(y=draw()))
    return np.mean([lb.anova(lb.refit(fit, draw()))["p_value"] < 0.05 for _ in range(reps)], axis=0)


@quietly
def test_false_alarms_in_a_split_plot(rng):
    block, variety, feed = np.indices((4, 3, 3)).reshape(3, -1)

    def draw():
        return (
            rng.normal(size=4)[block]
            + rng.normal(size=(4, 3))[block, variety]
            + rng.normal(size=36)
        )

    data = pd.DataFrame({"block": block, "variety": variety, "feed": feed})
    rates = false_alarms("y ~ C(variety) * C(feed) + (1 | block/variety)", data, draw, 400)
    assert 0.025 < rates.min() <= rates.max() < 0.08


@quietly
def test_false_alarms_with_crossed_slopes(rng):
    subject, item, x = np.indices((16, 16, 2)).reshape(3, -1)

    def draw():
        by_subject, by_item = rng.normal(size=(2, 2, 16))
        intercept, slope = by_subject[:, subject] + by_item[:, item]
        return intercept + slope * (x - 0.5) + rng.normal(size=len(x))

    data = pd.DataFrame({"subject": subject, "item": item, "x": x})
    assert 0.02 < false_alarms("y ~ x + (x | subject) + (x | item)", data, draw, 300)[0] < 0.08


@pytest.mark.parametrize(
    ("size", "lmertest", "at_zero"),
    [
        ("litter_size", [35.610828, 1.34675], True),
        ("scale(litter_size)", [21.394544, 15.63171], False),
    ],
)
def test_type_2_takes_only_a_plain_number_at_zero(size, lmertest, at_zero):
    table = lb.anova(lb.lmer(f"weight ~ dose * {size} + (1 | litter)", lb.load("rat_pups")))
    assert_allclose(table.loc["dose", ["df_denominator", "statistic"]], lmertest, rtol=1e-4)
    assert ("is tested where" in repr(table)) == at_zero
