"""Recognise the damage that spreadsheets and typing do to a table."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ..messages import listed
from .tables import as_table, missing_column

_NUMBER = re.compile(
    r"[\s'\"=]*[<>≤≥~(]?\s*[-+−–]?[$€£]?\s*[-+−]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?"
    r"\s*[-%$€£*?)]?[\s'\"]*"
)
_DATE = re.compile(
    r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.](?:\d\d?|[A-Za-z]{3})[-/.]\d{2,4})(?:[ T]\d.*)?"
)
_WITH_UNIT = re.compile(r"-?\d[\d.,]*\s*([^\d\s.,]\S{0,5})")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+", re.I)  # AA, Aa, AaBb: the case is the point.
_ID = re.compile(r"(?:^|[_. ])(?:id|no|number|row|subject|participant|sample|year)$", re.I)
_MOST_DOSES = 12  # Up to this many labels such as 5mg are levels. More are measurements.
_MISSING_MARKS = {
    *["", ".", "..", "...", "?", "-", "--", "–", "—", "n.d.", "N.D.", "n.d", "nd", "n/d"],
    *["NA", "na", "n/a", "N/A", "n.a.", "N.A.", "NaN", "nan", "NULL", "null", "missing"],
    *["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "-999", "-9999"],
}
_MISSING_CODES = (-99, -999, -9999, -99999, 999, 9999, 99999)


def trust(data: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Say that you have checked some columns, and that their odd-looking values are right.

    The fitters refuse what looks like damage: a lone 999, levels that differ only by case, a last
    row that looks like a total. Sometimes the data are right. This returns the same table with a
    note in its ``attrs``, which survives filtering and new columns, though not a merge.

    >>> import pandas as pd
    >>> from lmbook import lm, trust
    >>> sales = pd.DataFrame({"price": [19, 29, 49, 79, 999], "sold": [88, 85, 80, 77, 9]})
    >>> sales = trust(sales, "price")
    >>> print(lm("sold ~ price", sales).params["price"].round(3))
    -0.077
    """
    table = as_table(data).copy()
    if not columns:
        raise ValueError("Name the columns that you have checked, as in trust(data, 'price').")
    for name in columns:
        if not isinstance(name, str) or name not in table.columns:
            raise missing_column(str(name), table)
    table.attrs["trusted"] = sorted({*table.attrs.get("trusted", ()), *columns})
    return table


def is_trusted(name: object, data: pd.DataFrame | pd.Series) -> bool:
    return name in data.attrs.get("trusted", ())


def suspicion(name: object, message: str) -> ValueError:
    """The error of a guard that guesses, which always ends with the way to overrule it."""
    return ValueError(f"{message} If the data are right, say so: data = trust(data, {name!r}).")


def check_text(name: str, levels: pd.Index, counts: np.ndarray) -> None:
    """Refuse text that is probably numbers or dates, and would be fitted as categories."""
    texts = [str(level) for level in levels]
    if all(_DATE.fullmatch(text) for text in texts):
        raise date_error(name, texts[0])
    numeric = np.array([bool(_NUMBER.fullmatch(text)) for text in texts])
    # Alone, <30 and >50 name bands. Among plain numbers they are limits of detection.
    are_bands = all(set(text) & set("<>≤≥") for text in np.array(texts)[numeric])
    if max(numeric.mean(), counts[numeric].sum() / counts.sum()) >= 0.5 and not are_bands:
        unread = pd.to_numeric(pd.Series(texts), errors="coerce").isna()
        culprits = [text for text, bad in zip(texts, unread, strict=True) if bad] or texts
        elsewhere = "" if unread.any() else " The cause may be in an incomplete row, as units are."
        raise suspicion(
            name,
            f"Column {name!r} looks like numbers stored as text, and would be fitted as "
            f"categories: it holds {listed(culprits, 3)}.{elsewhere} Correct the file, or read it "
            "with decimal=',', thousands=',', na_values=[...] or skiprows, whichever fits, or "
            "convert the column with pd.to_numeric.",
        )
    units = {match and match[1] for match in map(_WITH_UNIT.fullmatch, texts)}
    if len(texts) > _MOST_DOSES and len(units) == 1 and (unit := units.pop()):
        raise suspicion(
            name,
            f"Column {name!r} looks like measurements with their unit, and would be fitted as "
            f"categories: it holds {listed(texts, 3)}. Convert it with "
            f"pd.to_numeric(data[{name!r}].str.removesuffix({unit!r})).",
        )


def check_labels(name: str, levels: pd.Index) -> None:
    """Refuse labels among which one stands for a gap, or two for the same thing."""
    if levels.dtype.kind in "biufmM":
        texts = [
            str(code) for code in (-999, -9999) if levels.dtype.kind in "if" and code in levels
        ]
    else:
        texts = [str(level) for level in levels]
    marks = _MISSING_MARKS - {"-", "--", "–"} if "+" in texts else _MISSING_MARKS
    if found := [text for text in texts if text.strip() in marks]:
        raise suspicion(
            name,
            f"Column {name!r} holds {listed(found)}, which looks like a mark for a missing value. "
            f"If it is one, read the file with read_table(path, na_values={{{name!r}: {found}}}).",
        )
    spellings: dict[str, int] = {}
    for place, text in enumerate(texts):
        first = spellings.setdefault(text if _GENOTYPE.fullmatch(text) else _bare(text), place)
        if first != place:
            keep, drop = sorted([texts[first], text], key=len)
            raise suspicion(
                name,
                f"Column {name!r} has the levels {keep!r} and {drop!r}, which differ only by "
                "spaces or case, or by stray marks. If they are one level, merge them: "
                f"data[{name!r}] = data[{name!r}].astype('string').replace({drop!r}, {keep!r}).",
            )
    if padded := [text for text in texts if text != text.strip()]:
        raise suspicion(
            name,
            f"Column {name!r} has stray spaces around {listed(padded, 3)}. "
            f"Remove them: data[{name!r}] = data[{name!r}].str.strip().",
        )


def _bare(text: str) -> str:
    """A level without the differences that typing and pasting leave."""
    seen = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text).casefold()))
    return seen.replace(" ", "").strip('",;').rstrip(".")


def date_error(name: str, example: object) -> ValueError:
    return ValueError(
        f"Column {name!r} holds dates or times, such as {example}. Turn them into a number, as in "
        f"(dates - dates.min()).dt.days with dates = pd.to_datetime(data[{name!r}]), or write "
        f"C({name}) to give each its own mean."
    )


def check_missing_codes(name: str, values: np.ndarray) -> None:
    """Refuse a lone -999 or the like, far from all the other values."""
    for code in {values.min(), values.max()}.intersection(_MISSING_CODES):
        rest = values[values != code]
        if len(rest) < 3 or (spread := np.ptp(rest)) == 0:
            continue
        if np.abs(rest - code).min() > 3 * spread or code < -99 <= 0 <= rest.min():
            raise suspicion(
                name,
                f"Column {name!r} holds {code:.0f}, far from its other values, which looks like a "
                "code for a missing value. If it is one, read the file with "
                f"read_table(path, na_values={{{name!r}: [{code:.0f}]}}).",
            )


def check_shifted_columns(data: pd.DataFrame) -> None:
    """Refuse a table that read_csv shifted left because its rows end in a spare comma."""
    last, index = data.columns[-1], data.index
    if index.name is not None or str(last).startswith("Unnamed") or is_trusted(last, data):
        return
    # Whole labels may be the row numbers that a filter left, unless the identifiers have gone too.
    if index.inferred_type not in ("string", "floating") and not _has_lost_ids(data):
        return
    if data.iloc[:, -1].notna().any():
        return
    raise suspicion(
        last,
        f"The last column, {last!r}, is empty and the row labels look like data "
        f"({listed(index, 3)}), so every column may have shifted one place left. Read the file "
        "with read_table, which is not misled by a comma at the end of each line.",
    )


def _has_lost_ids(data: pd.DataFrame) -> bool:
    if not _ID.search(str(data.columns[0])):
        return False
    first = data.iloc[:, 0]
    return first.dtype.kind == "f" and bool((first % 1 > 0).any())
