"""Read a class list, and name each student's files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path, PurePath
from typing import Any

import openpyxl
import pandas as pd

from lmbook import read_table


@dataclass(frozen=True)
class Student:
    id: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"

    @property
    def key(self) -> str:
        """The id as it is written in file names and notebooks."""
        return _safe(self.id)

    def file_stem(self, number: int) -> str:
        return f"set{number:02}_{self.key}_{_safe(self.name) or 'student'}"

    def is_named_in(self, path: PurePath, number: int) -> bool:
        """A learning platform may have added to either end of the name."""
        name = unicodedata.normalize("NFC", path.name).casefold()
        return f"set{number:02}_{self.key}_".casefold() in name

    def may_be(self, key: str) -> bool:
        """Whether this is the student's key, but for capitals and leading zeros."""
        return key.casefold().lstrip("0") == self.key.casefold().lstrip("0")

    def respelling(self, key: str) -> str:
        return (
            f"was set for the id {key}, and the list now has {self.id}. A spreadsheet may have "
            "changed it. Restore the id in the list"
        )


def added_names(path: PurePath, students: Iterable[Student]) -> list[Student]:
    """Whose full names are in a path, outside the name that the file was issued under.

    Moodle writes Ana Roy_12_assignsubmission_file, and Canvas writes royana_12_34.
    """
    added = re.sub(r"set\d\d_[^_/]+_[^_/. ]*", "", str(path))
    words = _words(added)
    runs = {"".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)}
    return [each for each in students if runs & _spellings(each.name)]


@cache
def _spellings(name: str) -> set[str]:
    """With the surname first or last. One word, or digits, could be in a path by chance."""
    words = _words(name)
    if len(words) < 2 or "".join(words).isdigit():
        return set()
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}


def _words(text: str) -> list[str]:
    """Without capitals or accents, which a learning platform may drop."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _safe(text: str) -> str:
    """Letters and digits of any script, joined by hyphens, and short enough for a file name."""
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    return "-".join(words).encode()[:90].decode(errors="ignore")


def read_class(
    path: Path, id_column: str = "id", name_columns: Sequence[str] = ("name",), **options: Any
) -> list[Student]:
    """``options`` are for ``read_table``."""
    try:
        table = read_table(path, dtype=str, keep_default_na=False, **options)
    except ValueError as error:
        flags = "Here the options are written --sep, --skiprows and --encoding."
        advice = re.sub(r" If [^.]*index_col=0\.", "", str(error))  # There is no such option here.
        raise ValueError(f"{advice} {flags}" if path.is_file() else error) from None
    table = table.astype(object).where(table.notna(), "")
    ids, *names = (_column(table, name, path) for name in (id_column, *name_columns))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        ids = ids.replace(_padded_ids(path, str(ids.name)))
    students: dict[str, Student] = {}
    for student_id, *parts in zip(ids, *names, strict=True):
        if re.search("\n.*[,;\t]", "".join(parts)):
            raise ValueError(
                f"In {path}, the name with the id {student_id!r} runs on into the rows below. "
                "Look for a quotation mark that is not closed."
            )
        student = Student(student_id, " ".join(" ".join(parts).split()))
        if problem := _fault(student, students.get(student.key.casefold()), str(ids.name)):
            raise ValueError(f"In {path}, {problem}")
        students[student.key.casefold()] = student
    if not students:
        raise ValueError(f"{path} has a header but no students.")
    return list(students.values())


def _column(table: pd.DataFrame, wanted: str, path: Path) -> pd.Series:
    # pandas adds .1 to the second column of the same name.
    pattern = re.compile(rf"{re.escape(wanted)}(\.\d+)?", re.IGNORECASE)
    found = list(filter(pattern.fullmatch, table.columns))
    if len(found) > 1:
        raise ValueError(f"{path} has more than one column called {wanted!r}. Rename the others.")
    if found:
        return table[found[0]]
    header = "".join(table.columns)
    advice = (
        "Name yours with --id-column and --name-column. If there is a title above the header, "
        "give --skiprows. Only the first sheet of a workbook is read."
    )
    for mark, spelling in {";": '";"', "\t": "tab", "|": '"|"'}.items():
        if mark in header:
            advice = f"They seem to need --sep {spelling}."
    if "\0" in header:
        advice = "It seems to need --encoding utf-16."
    raise ValueError(f"{path} has no column {wanted!r}, only {list(table.columns)}. {advice}")


def _padded_ids(path: Path, header: str) -> dict[str, str]:
    """A workbook can store 42 and show 0042. The id is what it shows."""
    columns = openpyxl.load_workbook(path, data_only=True).worksheets[0].iter_cols()
    return {
        str(cell.value): str(cell.value).zfill(len(cell.number_format))
        for column in columns
        if any(str(cell.value).strip() == header for cell in column)
        for cell in column
        if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format)
    }


def _fault(student: Student, earlier: Student | None, header: str) -> str:
    if not student.key:
        return f"the row for {student.name!r} has no id. Give it one, or delete the row."
    if not student.name:
        return f"the row with the id {student.id!r} has no name. Give it one, or delete the row."
    if student.id == header:
        return "the header appears again among the students. Delete that row."
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student.id, re.IGNORECASE):
        return f"a spreadsheet has rounded an id to {student.id}. Format the ids as text."
    if any(unicodedata.category(c) in ("Cc", "Cf") for c in student.id):
        return f"the id {student.id!r} holds an invisible character. Type it again."
    if earlier:
        return (
            f"{earlier} and {student} have the same id, apart from any capitals and punctuation. "
            "Each student needs one row and an id of their own."
        )
    return ""
