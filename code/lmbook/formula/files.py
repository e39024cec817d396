"""Read a table as people save it."""

import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from pandas.api import types

from .tables import missing_column

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_ONLY_FOR_TEXT = ("sep", "delimiter", "encoding", "quotechar")


def read_table(path: Any, **options: Any) -> pd.DataFrame:
    """Read a CSV file or the first sheet of an Excel workbook (``.xlsx``).

    Spaces around names and cells are removed, and so are rows that are wholly empty. Only blank
    cells, ``NA`` and a workbook's error cells are missing, so a level called ``None`` is safe. A
    comma at the end of every line does no harm. Nothing is guessed: say what else is special about
    the file in ``options``.

    Args:
        path: The file.
        options: For ``pd.read_csv`` or ``pd.read_excel``, such as ``sep=";"``, ``decimal=","``,
            ``skiprows=1``, ``encoding="cp1252"`` or ``sheet_name="June"``. ``na_values`` adds marks
            for a missing value: a list, or a dictionary of lists by column.
            ``keep_default_na=False`` makes ``NA`` an ordinary label.

    >>> from io import StringIO
    >>> from lmbook import read_table
    >>> read_table(StringIO("diet, mass\\nNone , 12.5,\\nrich, -999,\\n,,\\n"), na_values=[-999])
       diet  mass
    0  None  12.5
    1  rich   NaN
    """
    marks = ["", "NA"] if options.pop("keep_default_na", True) else [""]
    extra = options.pop("na_values", None)
    by_column = extra if isinstance(extra, Mapping) else {}
    marks += [] if isinstance(extra, Mapping) else _as_list(extra)
    options |= {"keep_default_na": False, "na_values": marks}
    with _explained(path):
        if Path(str(path)).suffix.lower() in _WORKBOOKS:
            wanted = {name: value for name, value in options.items() if name not in _ONLY_FOR_TEXT}
            table = pd.read_excel(path, **({"engine": "openpyxl"} | wanted))
        else:
            table = pd.read_csv(path, **({"index_col": False, "skipinitialspace": True} | options))
    if not isinstance(table, pd.DataFrame):
        raise ValueError("read_table reads one whole table. Name a single sheet, and no chunks.")
    typed = options.get("dtype", {})
    for place, name in enumerate(table.columns):
        column_marks = marks + _as_list(by_column.get(_plain(str(name))))
        is_free = isinstance(typed, Mapping) and name not in {
            **typed,
            **options.get("converters", {}),
        }
        table.isetitem(place, _tidied(table.iloc[:, place], column_marks, options, is_free))
    table.columns = [_plain(str(name)) for name in table.columns]
    for name in by_column.keys() - set(table.columns):
        raise missing_column(str(name), table)
    filled = table.notna()
    is_spare = table.columns.str.fullmatch(r"(Unnamed: \d+)?") & ~filled.any().to_numpy()
    return table.loc[filled.any(axis=1), ~is_spare].copy()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())  # An é can be stored in two ways.


def _as_list(marks: Any) -> list[Any]:
    return [] if marks is None else list(marks) if types.is_list_like(marks) else [marks]


def _tidied(
    column: pd.Series, marks: list[Any], options: Mapping[str, Any], may_convert: bool
) -> pd.Series:
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        column = column.map(lambda cell: _plain(cell) if isinstance(cell, str) else cell)
        column = column.mask(column.isin([str(mark) for mark in marks]))
        if may_convert:
            column = _as_numbers_if_all_are(column, options)
    if types.is_numeric_dtype(column) and not types.is_bool_dtype(column):
        codes = pd.to_numeric(pd.Series(marks, dtype=object), errors="coerce").dropna()
        column = column.mask(column.isin(codes))
    return column


def _as_numbers_if_all_are(column: pd.Series, options: Mapping[str, Any]) -> pd.Series:
    decimal, thousands = options.get("decimal", "."), options.get("thousands")
    # Where the decimal mark is a comma, a stray point must not be read as one.
    spelling = str.maketrans({".": "?", decimal: "."} | ({thousands: ""} if thousands else {}))
    cells = column.map(lambda cell: cell.translate(spelling) if isinstance(cell, str) else cell)
    numbers = pd.to_numeric(cells.astype(str), errors="coerce")
    return numbers if numbers.count() == column.count() else column


@contextmanager
def _explained(path: Any) -> Iterator[None]:
    name = repr(str(path)) if isinstance(path, str | Path) else "The file"
    layout = (
        "If there is a title above the header, give skiprows. If the columns are not separated by "
        "commas, give sep (and decimal). If a value holds a comma, put it in double quotes."
    )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Length of header", pd.errors.ParserWarning)
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Types are settled afterwards.
            yield
        return
    except FileNotFoundError:
        problem = f"was not found, looking from {Path.cwd()}. Check its name and its folder."
    except OSError as error:
        problem = f"cannot be opened ({error.strerror or error})."
    except UnicodeError:
        problem = (
            "is not text in the expected encoding. Save it as 'CSV UTF-8', or give its encoding, "
            "such as encoding='cp1252' or 'utf-16'. A workbook's name must end in .xlsx."
        )
    except pd.errors.EmptyDataError:
        problem = "has no header and no rows. Check the file, and any skiprows."
    except pd.errors.ParserWarning:
        problem = (
            f"has more values in a row than names in its header. {layout} If each row starts with "
            "a label that has no name, give index_col=0. If rows end in several spare commas, "
            "give the header as many."
        )
    except pd.errors.ParserError as error:
        reason = str(error).rpartition("error: ")[2].strip()
        if "EOF inside string" in reason:
            problem = f"has a quotation mark that is never closed, near row {reason.split()[-1]}."
        else:
            problem = f"has rows of different lengths ({reason}). {layout}"
    except BadZipFile:
        problem = "is not a workbook that can be read. Save it as .xlsx or as 'CSV UTF-8'."
    except (LookupError, TypeError, ValueError) as error:
        problem = f"cannot be read with these options ({error}). Check them against the file."
    raise ValueError(f"{name} {problem}")
