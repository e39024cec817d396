"""Say in plain words why patsy, pandas or NumPy could not compute a term."""

import re

_REASONS = {
    "Categorical|dtype category|non-numeric|convert string": (
        "it does arithmetic on a column of text or categories"
    ),
    "outermost knots": "a B-spline has no value outside the range that it was fitted to",
    "truth value|'r?(and|or)_'|bitwise|for [&|]": (
        "join conditions with & or |, each in its own parentheses, as in (a > 1) & (b > 2)"
    ),
    "Mismatched contrast": "a contrast matrix has one row for each level of its factor",
    "observation with value (.*) does not match": r"levels=[...] leaves out \1",
    r"specified level ('\d{4}-\d\d-\d\d') not found": (
        r"the factor has no level \1 in the rows used; for a date, write pd.Timestamp(\1)"
    ),
    "specified level (.*) (not found|is out)": r"the factor has no level \1 in the rows used",
    "_Poly.memorize_chunk": "poly takes one column and a degree, as in poly(x, 2)",
}


def in_plain_words(reason: str) -> str:
    for sign, plain in _REASONS.items():
        if match := re.search(sign, reason):
            return match.expand(plain)
    return reason.rstrip(".")
