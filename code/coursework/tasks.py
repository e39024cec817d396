"""Set and mark for a whole class. Each task returns the lines of its report."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from .collecting import collect
from .drawing import study_for
from .feedback import feedback
from .handout import handout
from .marking import mark_return
from .roster import Student
from .study import Study
from .submission import Unreadable, find_stamps, read_submission
from .workbook import workbook


def set_work(
    number: int,
    students: Sequence[Student],
    secret: str,
    out: Path,
    *,
    overwrite: bool = False,
    book_address: str = "",
) -> list[str]:
    """Notebooks that are there already are kept, so that a late addition writes just one."""
    present, files = sorted(out.glob("*.ipynb")), {}
    if not overwrite:
        _check_ids(number, students, present)
    for student in students:
        study = study_for(number, student.id, secret)
        earlier = next((path for path in present if student.is_named_in(path, number)), None)
        if earlier is None or overwrite:
            path = earlier or out / f"{student.file_stem(number)}.ipynb"
            files[path] = handout(number, student, study, book_address).encode()
        elif not _has_data(earlier, study):
            raise ValueError(
                f"{earlier} exists, without the data that this secret gives. Nothing was written. "
                "Check the secret, choose another --out, or give --overwrite."
            )
    _write(files)
    kept = len(students) - len(files)
    lines = [f"Set {number}: {len(files)} written to {out}, and {kept} there already."]
    return lines + [f"New: {path.name}" for path in files if kept]


def mark_work(
    number: int,
    students: Sequence[Student],
    secret: str,
    returned: Path,
    out: Path,
    *,
    overwrite: bool = False,
) -> list[str]:
    if out.resolve().is_relative_to(returned.resolve()):
        raise ValueError(f"Choose an --out that is outside {returned}, the returned notebooks.")
    studies = {student: study_for(number, student.id, secret) for student in students}
    returns, strays = collect(returned, number, studies)
    results = [mark_return(number, each, studies[each], returns[each]) for each in students]
    table = out / f"set{number:02}_marks.xlsx"
    files = {table: workbook(number, results, strays)}
    for result in results:
        path = out / "feedback" / f"{result.student.file_stem(number)}.txt"
        files[path] = feedback(number, result).encode()
    if not overwrite and (taken := [path for path in files if path.exists()]):
        raise ValueError(
            f"{taken[0]} exists, and may hold marks of yours. Nothing was written. Choose another "
            "--out, or give --overwrite."
        )
    _write(files)
    lines = [
        " ".join([f"{result.student}: {result.status}.", *result.notes])
        for result in results
        if result.notes or not result.marks
    ]
    count = sum(bool(result.marks) for result in results)
    return [*lines, *strays, f"Set {number}: {count} of {len(results)} marked. See {table}."]


def _check_ids(number: int, students: Sequence[Student], present: Sequence[Path]) -> None:
    """Adding a late student in a spreadsheet can strip the zeros from everyone else's id."""
    issued = {
        stamp.key: path
        for path in present
        for stamp in find_stamps(path.read_bytes())
        if stamp.number == number
    }
    unlisted = sorted(issued.keys() - {student.key for student in students})
    for student, key in product(students, unlisted):
        if student.key not in issued and student.may_be(key):
            raise ValueError(f"{issued[key]} {student.respelling(key)}. Nothing was written.")


def _has_data(path: Path, study: Study) -> bool:
    try:
        return read_submission(path.read_bytes()).holds(study.text)
    except Unreadable:
        return False


def _write(files: dict[Path, bytes]) -> None:
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
