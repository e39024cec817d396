"""Files as learning platforms deliver them, and whose they are taken to be."""

import shutil
import unicodedata
from zipfile import ZipFile

import pytest

from support.students import Course

CLASS = [("007", "Zoë Ng"), ("é8", "Sam O`Roy"), ("9", "=1+1"), ("10", "Zoë Ng")]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, 1, CLASS).set()


def statuses(marks):
    return {each: row["status"] for each, row in marks.items() if row["status"] != "missing"}


@pytest.mark.parametrize(
    "form",
    [
        "Zoë Ng_11_assignsubmission_file/{}",
        "Zoe Ng_11_assignsubmission_file_homework.ipynb",
        "ngzoe_LATE_11_52_{}",
        "week 11/homework (1) (1).ipynb.txt",
    ],
)
def test_a_platforms_name_does_no_harm(course, form):
    notebook = course.notebook("10").solve()
    notebook.save(course.returned, unicodedata.normalize("NFD", form.format(notebook.name)))
    marks = course.mark()
    assert statuses(marks) == {"10": "marked"} and marks["10"]["score"] == 5


@pytest.mark.parametrize(
    "form", ["Sam O`Roy_12_assignsubmission_file/{}", "oroysam_12_53_{}", "Sam O'Roy.ipynb"]
)
def test_a_classmates_notebook_counts_against_whoever_handed_it_in(course, form):
    notebook = course.notebook("007").solve()
    notebook.save(course.returned)
    notebook.type(2, "99").save(course.returned, form.format(notebook.name))
    marks = course.mark()
    assert statuses(marks) == {"007": "marked", "é8": "other data"}
    assert marks["007"]["score"] == 5 and "data of Zoë Ng (007)" in marks["é8"]["notes"]
    assert "Feedback for Sam O`Roy" in course.feedback("é8")


def test_a_file_both_renamed_and_damaged_is_reported_by_name(course):
    cut = course.notebook("é8").solve().save(course.returned, "homework.ipynb")
    cut.write_bytes(cut.read_bytes()[:2000])
    assert statuses(course.mark()) == {"é8": "damaged"}


def test_the_data_alone_say_whose_a_notebook_is(course):
    notebook = course.notebook("9").solve()
    for cell in notebook.cells:
        cell["source"] = cell["source"].replace("coursework format", "")
    notebook.save(course.returned, "homework.ipynb")
    assert course.mark()["9"]["score"] == 5


def test_zip_files_are_searched(course, tmp_path):
    course.notebook("007").solve().save(course.returned)
    with ZipFile(course.returned / "mine.zip", "w") as archive:
        archive.write(course.notebook("9").solve().save(tmp_path), "work/final.ipynb")
        archive.write(course.notebook("9").save(tmp_path), "work/.ipynb_checkpoints/final.ipynb")
    (course.returned / "Sam O`Roy.zip").write_bytes(b"PK\x03\x04")
    course.returned = shutil.make_archive(tmp_path / "all", "zip", course.returned)
    marks = course.mark()
    assert statuses(marks) == {"007": "marked", "9": "marked", "é8": "damaged"}
    assert marks["007"]["score"] == marks["9"]["score"] == 5
