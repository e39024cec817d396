"""Compute one factor of a formula, or say why it cannot be computed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import patsy
import patsy.builtins

from .reasons import in_plain_words


class Factor(patsy.EvalFactor):
    """A patsy factor that keeps the name which the user wrote, and fails under that name."""

    def __init__(
        self, code: str, written: str, uses: Sequence[str] = (), is_column: bool = False
    ) -> None:
        self.code, self.origin = code, None  # It comes from ast.unparse, so needs no tidying.
        self.written = written
        self.uses = uses
        self.column = uses[0] if is_column else None  # Then patsy need not compile it.

    def name(self) -> str:
        return self.written

    def memorize_passes_needed(self, state: Any, eval_env: patsy.EvalEnvironment) -> int:
        if self.column is None:
            return int(super().memorize_passes_needed(state, eval_env))
        state["eval_env"] = eval_env
        return 0

    def memorize_chunk(self, state: Any, which_pass: int, data: Any) -> None:
        with self._explained():
            super().memorize_chunk(state, which_pass, self._inputs(data))

    def memorize_finish(self, state: Any, which_pass: int) -> None:
        with self._explained():
            super().memorize_finish(state, which_pass)

    def eval(self, memorize_state: Any, data: Any) -> Any:
        if self.column is not None and self.column in data:
            return data[self.column]
        with self._explained():
            if self.column is not None:
                raise ValueError("there is no such column")
            result = super().eval(memorize_state, self._inputs(data))
            values = unboxed(result)
            if (values is not result or not is_numeric(values)) and np.any(lost := pd.isna(values)):
                # patsy would drop these rows, or make a category of them.
                had_gaps = np.any([pd.isna(data[name]) for name in self.uses], axis=0)
                if np.any(lost & ~had_gaps):
                    raise ValueError("it gives some rows no category")
            if (matrix := own_contrast(result)) is not None and matrix.ndim != 2:
                raise ValueError(
                    "after the column, C takes a coding such as Treatment('level') or Sum, a "
                    "matrix with a row for each level, or levels=[...]"
                )
            return result

    def _inputs(self, data: Any) -> dict[str, Any]:
        """The columns used, copied in case a function of the user's changes its argument."""
        columns = {name: data[name] for name in self.uses if name in data}
        return {k: v.copy() if isinstance(v, pd.Series) else v for k, v in columns.items()}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"):
                yield
        except Exception as error:  # A term may call any function, which may raise anything.
            reason = in_plain_words(str(error.__cause__ or getattr(error, "message", error)))
            raise ValueError(
                f"{self.written} cannot be computed from these data ({reason}). Check the term's "
                "options and values, or compute it as a column first."
            ) from None


def unboxed(result: Any) -> Any:
    """A factor's values, without the box that C() puts around them."""
    return (
        result.data if not isinstance(result, pd.Series) and hasattr(result, "contrast") else result
    )


def own_contrast(result: Any) -> np.ndarray | None:
    """The matrix that the user gave to C(), if that is how ``result`` is coded."""
    contrast = None if unboxed(result) is result else result.contrast
    if contrast is None or hasattr(contrast, "code_with_intercept"):
        return None
    return np.asarray(getattr(contrast, "matrix", contrast))


def is_numeric(result: Any) -> bool:
    dtype = result.dtype if hasattr(result, "dtype") else np.asarray(result).dtype
    return dtype.kind in "biuf"
