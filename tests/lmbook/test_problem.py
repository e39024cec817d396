"""From a formula and a table to numbers."""

import copy
import math
import pickle

import numpy as np
import pandas as pd
import patsy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lmbook.formula.problem import pose

X = np.array([1.0, 2, 4, 5, 7, 8, 11, 12])
DATA = pd.DataFrame(
    {
        "y": [3.0, 5, 4, 9, 8, 15, 14, 30],
        "x": X,
        "f": [*"abababab"],
        "site": [999] * 4 + [1] * 4,
        "plot no": ["001", "001", "002", "002"] * 2,
        "day": pd.to_datetime(["2020-01-02", "2020-01-01"] * 4),
    }
)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("(1 | site)", [("site", ["Intercept"])]),
        ("x + (log(x) | day)", [("day", ["Intercept", "log(x)"])]),
        ("(0 + x | site) + x", [("site", ["x"])]),
        ("(x + f || site)", [("site", ["Intercept"]), ("site", ["f[T.b]"]), ("site", ["x"])]),
        ("((x*f) | site)", [("site", ["Intercept", "f[T.b]", "x", "x:f[T.b]"])]),
        ("(1 | site:f)", [("site:f", ["Intercept"])]),
        (
            "(1 | site/`plot no`/f)",
            [(group, ["Intercept"]) for group in ("site", "site:plot no", "site:plot no:f")],
        ),
    ],
)
def test_random_terms(written, expected):
    problem = pose(f"y ~ {written}", DATA, {}, mixed=True)
    assert [(term.group, term.names) for term in problem.random] == expected
    for term in problem.random:
        labels = term.levels[term.codes].to_frame(index=False)
        assert labels.to_numpy().tolist() == DATA[term.columns].to_numpy().tolist()
        design, codes = term.at(DATA.iloc[::-1])
        assert_allclose(design, term.design[::-1])
        assert_array_equal(codes, term.codes[::-1])


@pytest.mark.parametrize("group", ["site", "site:f"])
def test_new_groups(group):
    (term,) = pose(f"y ~ (x | {group})", DATA, {}, mixed=True).random
    design, codes = term.at(pd.DataFrame({"x": [3, 4, 5], "site": [1, 5, None], "f": "a"}))
    assert design.tolist() == [[1, 3], [1, 4], [1, 5]]
    assert codes.tolist() == [0, -1, -1]


def test_offsets_add_up():
    problem = pose("y ~ f + offset(log(x)) + offset(2 * x)", DATA, {})
    assert problem.names == ["Intercept", "f[T.b]"]
    assert (problem.source.formula.predictors, problem.source.formula.offset_columns) == (
        ["f"],
        ["x"],
    )
    assert_allclose(problem.offset, np.log(X) + 2 * X)
    assert_allclose(problem.source.offset_at(pd.DataFrame({"x": [1]})), 2)


@pytest.mark.parametrize(
    ("left", "response", "trials", "outcomes"),
    [
        ("cbind(x, 12 - x)", X, [12] * 8, None),
        ("f", [0, 1] * 4, None, ("a", "b")),
        ("C(f, levels=['b', 'a'])", [1, 0] * 4, None, ("b", "a")),
        ("x > 6", X > 6, None, (False, True)),
    ],
)
def test_binomial_responses(left, response, trials, outcomes):
    problem = pose(f"{left} ~ y", DATA, {}, binomial=True)
    assert_array_equal(problem.response, response)
    assert_array_equal(problem.trials, trials)
    assert problem.outcomes == outcomes


@pytest.mark.parametrize(
    ("left", "transform", "inner"),
    [
        ("np.log(y + 1)", "log", "y"),
        ("np.log1p(y)", "log", "y"),
        ("I(sqrt(y))", "sqrt", "y"),
        ("log10(y)", "log10", "y"),
        ("log(y) + 1", None, None),
    ],
)
def test_the_left_sides_transform(left, transform, inner):
    formula = pose(f"{left} ~ x", DATA, {}).source.formula
    assert (formula.response_transform, formula.response_inner) == (transform, inner)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x + (1 | site)", {}, "lmer or glmer"),
        ("y ~ x", {"mixed": True}, "lm or glm"),
        ("y ~ x + 1 | site", {"mixed": True}, "own parentheses"),
        ("y ~ x * (1 | site)", {"mixed": True}, "Join a random term"),
        ("y ~ (0 | site)", {"mixed": True}, "needs an effect"),
        ("y ~ (1 | site) + (x | site)", {"mixed": True}, "Two random terms"),
        ("y ~ (1 | log(x))", {"mixed": True}, "is not one"),
        ("y ~ (1 | sight)", {"mixed": True}, "Did you mean 'site'"),
        ("y ~ (1 | typed)", {"mixed": True}, "spaces or case"),
        ("y ~ x", {"cluster": "typed"}, "spaces or case"),
        ("cbind(x, y) ~ f", {}, "'binomial'"),
        ("f ~ x", {}, "'binomial'"),
        ("cbind(x, 5 - x) ~ f", {"binomial": True}, "negative count in row 4"),
        ("y ~ f * offset(x)", {}, "term of its own"),
        ("y ~ offset(f)", {}, "An offset is a number"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(ValueError, match=message):
        pose(formula, DATA.assign(typed=[*"aaaAbbbb"]), {}, **options)


@pytest.mark.parametrize(
    "right",
    [
        "1",
        "0 + f:C(site) + x",
        "poly(x, 2) * C(x // 4, Helmert) * bs(y, df=4)",
        "C(x % 3, levels=[2, 0, 1]):C(day, Sum) + I(x > 4):log(y)",
        "np.where(x > 4, 'high', 'low') + pd.cut(x, [0, 3, 6, 12]):f",
    ],
)
def test_the_design_is_the_one_that_patsy_would_build(right):
    problem = pose(f"sqrt(y) ~ {right}", DATA, {"pd": pd})
    (expected,) = patsy.build_design_matrices([problem.source.plan], problem.source.frame)
    assert_array_equal(problem.design, expected)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("x.mean()", "does not give one value for each row"),
        ("C(f.head(3))", "does not give one value for each row"),
        ("y.sort_values()", "Index mismatch"),
        ("C(f.sort_values())", "Index mismatch"),
    ],
)
def test_a_term_must_line_up_with_the_rows(term, message):
    with pytest.raises(ValueError, match=message):
        pose(f"y ~ {term}", DATA, {})


def test_a_function_may_change_its_argument():
    def lowered(values):
        values -= 1
        return values

    problem = pose("y ~ 0 + lowered(x) + x", DATA, {"lowered": lowered})
    assert_array_equal(problem.design.T, [X - 1, X])
    assert_array_equal(problem.rows["x"], X)


def test_a_problem_shares_nothing_with_the_data():
    numbers = np.column_stack([X, X**2])
    problem = pose("y ~ x", pd.DataFrame(numbers, columns=["x", "y"], copy=False), {}, weights="x")
    numbers[:] = 0
    for kept in (problem.rows["x"], problem.source.frame["x"], problem.weights):
        assert_array_equal(kept, X)


def test_one_formula_is_read_afresh_for_each_table_and_scope():
    formula = "y ~ 0 + I(x * k) + `plot no`"
    first = pose(formula, DATA.assign(**{"plot no": 1}), {"k": 2})
    second = pose(formula, DATA.assign(**{"plot no": 5}), {"k": 3})
    assert_array_equal(first.design.T, [2 * X, np.full(8, 1)])
    assert_array_equal(second.design.T, [3 * X, np.full(8, 5)])
    assert pose(formula.replace("plot no", "a b"), DATA.assign(**{"a b": 1}), {"k": 1}).names == [
        "I(x * k)",
        "a b",
    ]


def test_what_counts_as_a_factor():
    formula = "y ~ C(f, levels=['b', 'a']) + two + I(x > 6) + np.where(z > 3, 1, 0) + log(w)"
    source = pose(formula, DATA.assign(two=[0, 0, 5, 5] * 2, z=X[::-1], w=X), {}).source
    assert [source.has_levels(name) for name in ("f", "two", "x")] == [True, False, False]
    assert [source.is_factor(name) for name in ("f", "two", "x")] == [True, True, False]
    assert (source.levels("f"), source.levels("two")) == (["b", "a"], [0, 5])
    assert source.thresholded == ["x", "z"]


@pytest.mark.parametrize("again", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_problem_can_be_saved(again):
    formula = "y ~ poly(x, k) + f + offset(x * math.pi) + (center(x) || site/`plot no`)"
    problem = pose(formula, DATA, {"k": 2, "math": math}, mixed=True)
    saved = again(problem)
    assert_allclose(saved.source.design_at(DATA[:3]), problem.design[:3])
    assert_allclose(saved.source.offset_at(DATA[:3]), X[:3] * math.pi)
    assert_allclose(saved.random[-1].at(DATA[:3])[0][:, 0], (X - X.mean())[:3])
    assert set(saved.source.plan.terms) == set(saved.source.formula.terms)
