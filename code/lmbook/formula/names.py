"""Read one factor of a formula, sorting its names into columns, functions and constants."""

import ast
import builtins
import keyword
import re
from collections import ChainMap
from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import patsy
import patsy.builtins

from .factors import Factor
from .from_r import natural_spline_error, r_error
from .functions import FUNCTIONS, is_rowwise, named
from .syntax import STRING, restore
from .tables import missing_column

if TYPE_CHECKING:
    from .reading import Formula


def expression(code: str) -> Any:
    """The syntax tree of ``code``. Most factors are bare names, which need no parser."""
    is_name = code.isascii() and code.isidentifier() and not keyword.iskeyword(code)
    return ast.Name(code) if is_name else ast.parse(code, mode="eval").body


def with_plain_names(text: str, columns: Container[str]) -> tuple[str, dict[str, str]]:
    """Swap column names that Python cannot parse for stand-ins that it can."""
    stand_ins: dict[str, str] = {}

    def swap(match: re.Match[str]) -> str:
        word = match[0]
        name = word[1:-1] if word.startswith("`") else word
        # patsy reads a column called inf or nan as a number.
        is_reserved = keyword.iskeyword(name) or name.casefold() in ("inf", "infinity", "nan")
        if name.isidentifier() and name.isascii() and not is_reserved:
            return name
        if word.startswith("`") or (word[0] not in "'\"" and name in columns):
            return stand_ins.setdefault(name, f"_column_{len(stand_ins)}_")
        return word

    python = re.sub(rf"{STRING}|`[^`]*`|(?<![\w.])[^\W\d][\w.]*", swap, text)
    return python, {stand_in: name for name, stand_in in stand_ins.items()}


class FactorReader(ast.NodeTransformer):
    """Sort each name in a factor into column, function or constant."""

    def __init__(
        self,
        formula: "Formula",
        data: pd.DataFrame,
        outside: Mapping[str, Any],
        shown: dict[str, str],
    ) -> None:
        self.formula, self.data, self.shown = formula, data, shown
        self.scope: Mapping[str, Any] = ChainMap(FUNCTIONS, outside, vars(builtins))  # type: ignore[arg-type]
        self.used: list[str] = []
        self.in_option = self.opaque = False
        formula.namespace["_column"] = patsy.builtins.Q

    def read(self, code: str) -> Factor:
        self.used, self.opaque = [], False
        written = restore(code, self.shown)
        tree = expression(code)
        column = self._column(tree.args[0] if is_call(tree, "C") else tree)
        is_name, visited = isinstance(tree, ast.Name), self.visit(tree)
        rewritten = f"_column({column!r})" if is_name else ast.unparse(visited)
        if not self.used:
            names = [node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
            called = {*re.findall(r"(\w+)[.(]", code)} & {*FUNCTIONS}
            if variables := [n for n in names if n not in called and not callable(self.scope[n])]:
                raise self._unknown(variables[-1])
            raise self._unknown(written)
        self.formula.columns_of[written] = list(dict.fromkeys(self.used))
        if column is not None:
            self.formula.factor_column[written] = column
        factor = Factor(rewritten, written, self.used, is_name)
        if self.opaque:
            self.formula.opaque[written] = factor
        return factor

    def read_group(self, code: str) -> str:
        """The column that a random term's grouping names."""
        tree = expression(code)
        column = self._column(tree.args[0] if is_call(tree, "C") else tree)
        if column is None:
            raise ValueError(
                f"After the bar of a random term come columns, as in (1 | site/plot), and "
                f"{self.read(code).name()} is not one. Compute it as a column first."
            )
        return column

    def _column(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Name):
            name = self.shown.get(node.id, node.id)
        elif isinstance(node, ast.Call) and is_call(node, "Q"):
            name = str(getattr(node.args[0], "value", ast.unparse(node.args[0])))
            if name not in self.data.columns:
                raise self._unknown(name)
        else:
            return None
        return name if name in self.data.columns else None

    def _use(self, column: str, role: set[str]) -> ast.expr:
        self.used.append(column)
        role.add(column)
        return ast.Call(ast.Name("_column"), [ast.Constant(column)], [])

    def _borrow(self, name: str, value: object) -> ast.Name:
        # Under another name, so that a column called C or log cannot hide the function.
        if isinstance(value, list | dict | set | np.ndarray | pd.Series):
            value = value.copy()  # The user may change theirs after the fit.
        if name not in FUNCTIONS:
            self.formula.borrowed[name] = value
        self.formula.namespace[f"_outside_{name}"] = value
        return ast.Name(f"_outside_{name}")

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if (column := self._column(node)) is not None:
            return self._use(column, self.formula.in_arithmetic)
        if node.id not in self.scope:
            raise self._unknown(node.id)
        value = self.scope[node.id]
        is_variable = isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | tuple)
        if is_variable and not self.in_option and np.shape(value)[:1] == (len(self.data),):
            raise self._unknown(node.id)
        return self._borrow(node.id, value)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner = node.value
        if isinstance(owner, ast.Name) and not (self._column(owner) or owner.id in self.scope):
            raise self._unknown(ast.unparse(node))
        node.value = self.visit(node.value)
        self.opaque |= not is_rowwise(node, self.formula.namespace)
        return node

    def visit_Lambda(self, node: ast.AST) -> ast.AST:
        raise ValueError(
            "A formula cannot hold a lambda or a loop. Compute the term as a column first."
        )

    visit_ListComp = visit_GeneratorExp = visit_Lambda

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.opaque = True
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if (column := self._column(node)) is not None:
            return self._use(column, self.formula.in_arithmetic)
        declared = self._column(node.args[0]) if is_call(node, "C") else None
        if isinstance(node.func, ast.Name):
            name = node.func.id
            function = self.scope.get(name)
            if not callable(function) and is_call(node, "ns"):
                column = self._column(node.args[0])
                written = restore(ast.unparse(node.args[0]), self.shown, quoted=True)
                raise natural_spline_error(node, written, self.data[column] if column else None)
            if not callable(function):
                raise self._unknown(name, is_function=True)
            node.func = self._borrow(name, function)
        else:
            node.func = self.visit(node.func)
        self.opaque |= not is_rowwise(node.func, self.formula.namespace)
        if (
            named(node.func, self.formula.namespace) is np.log
            and len(node.args) + len(node.keywords) > 1
        ):
            raise ValueError(
                "In Python log takes no base. Write log2(x), log10(x) or I(log(x) / np.log(base))."
            )
        was_option = self.in_option
        for position, argument in enumerate(node.args):
            if position == 0 and declared is not None:
                node.args[0] = self._use(declared, self.formula.declared)
            else:
                node.args[position] = self.visit(argument)
        self.in_option = True
        for option in node.keywords:
            option.value = self.visit(option.value)
        self.in_option = was_option
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Add | ast.Sub):
            # NumPy takes True + True to be True, where R and the reader expect 2.
            self.formula.namespace["_counted"] = _counted
            node.left = ast.Call(ast.Name("_counted"), [node.left], [])
        return node

    def _unknown(self, name: str, is_function: bool = False) -> ValueError:
        name = self.shown.get(name, name)
        if name == "offset" and is_function:
            return ValueError("An offset is a term of its own, as in 'y ~ x + offset(log(time))'.")
        could_be_a_column = not (is_function or self.in_option or "." in name or len(name) > 3)
        if not could_be_a_column and (error := r_error(name)):
            return error
        if is_function:
            remedy = (
                f"Write np.{name}." if hasattr(np, name) else "Check the spelling, or define it."
            )
            return ValueError(f"There is no function called {name!r}. {remedy}")
        return missing_column(name, self.data)


def _counted(values: Any) -> Any:
    return values.astype(float) if getattr(values, "dtype", None) == np.bool_ else values


def is_call(node: ast.expr, function: str) -> bool:
    return (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and node.func.id == function
        and bool(node.args)
    )
