"""Read a formula: which columns it uses, and the terms that patsy should build."""

import ast
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from tokenize import TokenError
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
import patsy

from .factors import Factor
from .functions import named
from .names import FactorReader, expression, is_call, with_plain_names
from .syntax import Bar, check_operators, restore, without_bars
from .tables import no_rows
from .terms import expand


@dataclass
class RandomPart:
    """What ``(terms | groups)`` says, for one grouping."""

    terms: list[patsy.Term]
    groups: list[str]
    correlated: bool


@dataclass
class Formula:
    text: str
    response: Factor
    terms: list[patsy.Term]
    """The fixed terms, without the offsets."""
    namespace: dict[str, Any]
    offsets: list[Factor] = field(default_factory=list)
    """What is inside each offset()."""
    random: list[RandomPart] = field(default_factory=list)
    response_transform: str | None = None
    """The outermost function of the left side, if it is log, log2, log10 or sqrt."""
    response_inner: str | None = None
    """What that function is applied to, without ``response_shift``."""
    response_shift: float = 0
    """The constant in a left side such as log(y + 1)."""
    columns_of: dict[str, list[str]] = field(default_factory=dict)
    """The data columns behind each factor, by the factor's name."""
    factor_column: dict[str, str] = field(default_factory=dict)
    """For the factors that are just a column, or C(column): that column."""
    declared: set[str] = field(default_factory=set)
    """Columns that C() declares to be categories."""
    in_arithmetic: set[str] = field(default_factory=set)
    """Columns that a factor uses other than in C()."""
    opaque: dict[str, Factor] = field(default_factory=dict)
    """The factors that call a function which might look at gaps or at other rows."""
    borrowed: dict[str, Any] = field(default_factory=dict)
    """The user's own functions and constants."""

    @property
    def columns(self) -> list[str]:
        in_factors = (name for names in self.columns_of.values() for name in names)
        return _unique([*in_factors, *self.groups])

    @property
    def predictors(self) -> list[str]:
        return self.columns_in(*self.terms)

    @property
    def offset_columns(self) -> list[str]:
        return self.columns_in(patsy.Term(self.offsets))

    @property
    def all_terms(self) -> list[patsy.Term]:
        return [*self.terms, *(term for part in self.random for term in part.terms)]

    @property
    def groups(self) -> list[str]:
        return _unique(name for part in self.random for name in part.groups)

    def columns_in(self, *terms: patsy.Term) -> list[str]:
        return _unique(c for t in terms for f in t.factors for c in self.columns_of[f.name()])

    def __reduce__(self) -> tuple[Any, ...]:
        # Neither patsy's terms nor modules can be pickled, so the text is read again.
        modules = {k: v.__name__ for k, v in self.borrowed.items() if isinstance(v, ModuleType)}
        values = {name: value for name, value in self.borrowed.items() if name not in modules}
        return _read_again, (self.text, self.columns, values, modules, bool(self.random))


def _read_again(
    text: str, columns: list[str], values: dict[str, Any], modules: dict[str, str], mixed: bool
) -> Formula:
    outside = values | {name: import_module(module) for name, module in modules.items()}
    return read_formula(text, no_rows(*columns), outside, mixed=mixed)


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def read_formula(
    text: str, data: pd.DataFrame, outside: Mapping[str, Any], *, mixed: bool = False
) -> Formula:
    """Parse ``text``. Functions and constants may come from ``outside``; variables may not."""
    left, right, bars, shown = _sides(text, data.columns)
    if bars and not mixed:
        raise ValueError(
            f"{restore(next(iter(bars.values())).text, shown)} is a random effect. Fit a mixed "
            "model with lmer or glmer, or enter the grouping column as an ordinary factor."
        )
    if mixed and not bars:
        raise ValueError(
            f"{text!r} has no random term, such as (1 | group). Add one, or fit it with lm or glm."
        )
    formula = Formula(text, Factor("0", ""), [], {})
    reader = FactorReader(formula, data, outside, shown)
    with _readable(text):
        _read_left(left, reader)
        _read_right(right, bars, reader)
    if not formula.terms:
        raise ValueError(f"{text!r} has nothing to estimate. For the mean alone, write 'y ~ 1'.")
    if patsy.Term([formula.response]) in formula.terms:
        raise ValueError(f"{formula.response.name()!r} is on both sides of {text!r}. Remove one.")
    return formula


def count_terms(text: str) -> int:
    """How many terms the right side has, which can be known before there are any data."""
    _, right, _, shown = _sides(text, ())
    with _readable(text):
        return len(expand(right, shown))


def _sides(text: str, columns: Container[str]) -> tuple[str, str, dict[str, Bar], dict[str, str]]:
    """The two sides as Python can parse them, and what their stand-in names stand for."""
    if not isinstance(text, str):
        raise ValueError("The formula comes first, in quotes, as in lm('y ~ x', data).")
    check_operators(text)
    python, shown = with_plain_names(" ".join(text.splitlines()), columns)
    left, right = python.split("~", 1)
    return left.strip(), *without_bars(right.strip()), shown


@contextmanager
def _readable(text: str) -> Iterator[None]:
    try:
        yield
    except (patsy.PatsyError, SyntaxError, TokenError) as error:
        reason = error.message if isinstance(error, patsy.PatsyError) else error.args[0]
        raise ValueError(
            f"The formula {text!r} cannot be read ({reason}). Put arithmetic inside I(), as in "
            "I(mass / 1000), and backticks around a name with spaces, as in `body mass`."
        ) from None
    except RecursionError:
        raise ValueError(
            "One term of the formula is too long to read. Compute it as a column first."
        ) from None


def _read_left(text: str, reader: FactorReader) -> None:
    # As in R, the left side is arithmetic: patsy would read 'after - before' as 'after'.
    formula, code = reader.formula, text if text.isidentifier() else patsy.EvalFactor(text).code
    formula.response = reader.read(code)
    if formula.response.column is not None:
        return
    written, resolved = expression(code), expression(formula.response.code)
    if is_call(written, "I"):
        written, resolved = written.args[0], resolved.args[0]
    if isinstance(written, ast.Call) and len(written.args) == 1:
        function = named(resolved.func, formula.namespace)
        if function in (np.log, np.log1p, np.log2, np.log10, np.sqrt):
            inner, shift = _without_constant(written.args[0], resolved.args[0], formula.namespace)
            formula.response_transform = function.__name__.removesuffix("1p")
            formula.response_inner = restore(ast.unparse(inner), reader.shown)
            formula.response_shift = shift + (function is np.log1p)


def _without_constant(
    written: Any, resolved: Any, namespace: dict[str, Any]
) -> tuple[ast.expr, float]:
    """Take ``y + 1``, ``3 / 8 + y`` or ``y - floor`` apart."""

    def constant(node: ast.expr) -> float | None:
        if any(is_call(part, "_column") for part in ast.walk(node)):  # type: ignore[arg-type]
            return None
        try:
            return float(patsy.EvalEnvironment([namespace]).eval(ast.unparse(node)))
        except Exception:  # Computing the whole response will say what is wrong with it.
            return None

    if isinstance(written, ast.BinOp) and isinstance(written.op, ast.Add | ast.Sub):
        is_sum = isinstance(written.op, ast.Add)
        if (shift := constant(resolved.right)) is not None:
            return written.left, shift if is_sum else -shift
        if is_sum and (shift := constant(resolved.left)) is not None:
            return written.right, shift
    return written, 0


def _read_right(text: str, bars: dict[str, Bar], reader: FactorReader) -> None:
    formula = reader.formula
    for codes in expand(text, reader.shown):
        tree: Any = expression(codes[0]) if len(codes) == 1 else None
        if is_call(tree, "offset") and len(tree.args) == 1 and not tree.keywords:
            formula.offsets.append(reader.read(ast.unparse(tree.args[0])))
        elif not bars.keys() & codes:
            formula.terms.append(patsy.Term([reader.read(code) for code in codes]))
        elif len(codes) == 1:
            formula.random += _read_bar(bars[codes[0]], reader)
        else:
            raise ValueError("Join a random term to the others with +, as in 'y ~ x + (1 | g)'.")


def _read_bar(bar: Bar, reader: FactorReader) -> list[RandomPart]:
    terms = [
        patsy.Term([reader.read(code) for code in codes])
        for codes in expand(bar.effects, reader.shown)
    ]
    groupings = [
        [reader.read_group(code) for code in codes]
        for codes in expand(bar.groups, reader.shown)
        if codes
    ]
    if not (bar.effects and terms and groupings):
        raise ValueError(
            f"{restore(bar.text, reader.shown)} needs an effect before the bar and a grouping "
            "column after it, as in (1 | group) or (1 + x | group)."
        )
    return [RandomPart(terms, groups, bar.correlated) for groups in groupings]
