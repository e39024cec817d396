"""What students really do in an answer cell."""

from copy import deepcopy

import pytest

from support.solutions import solve
from support.students import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, 1).set()


def marked(course, notebook):
    notebook.save(course.returned)
    return course.mark()["007"]


@pytest.mark.parametrize(
    ("typed", "printed", "points", "note"),
    [
        ("{right}", None, 1, ""),
        ("{right}", "99", 1, "its saved output is '99'"),
        ("99", "{right}", 0, "marked as typed"),
        ("{right},", "{right}", 1, ""),
        ("{right} chirps/°C", None, 1, ""),
        ("{comma}", None, 1, ""),
        ("“{right}”", None, 1, ""),
        ("{right} chirps", None, 1, ""),
        ("slope", "{right}", 1, ""),
        ('round(fit.params["temperature"], 2)', "{right}", 1, ""),
        ("\n    slope\n", "{right}", 1, ""),
        ("slope", "99", 0, ""),
        ("slope", None, 0, "no saved output"),
        ("{right}/n", None, 0, "no saved output"),
        ("slope", "nan", 0, "could not be read"),
        ("{right}, 99", None, 0, "no saved output"),
        ("...", "none yet", 0, "Question 3 has no answer"),
    ],
)
def test_a_number(course, typed, printed, points, note):
    notebook = course.notebook("007").solve()
    right = f"{solve(1, notebook.text)[2]:.2f}"
    fill = {"right": right, "comma": right.replace(".", ",")}
    row = marked(course, notebook.type(3, typed.format(**fill), printed and printed.format(**fill)))
    assert (row["q3"], row["score"]) == (points, 4 + points)
    assert note in row["notes"] if note else not row["notes"]


@pytest.mark.parametrize("form", ["{}", "'({})'", '"{}."'])
def test_a_letter(course, form):
    notebook = course.notebook("007")
    letter = notebook.as_asked(1, "meadow").strip('"').upper()
    assert marked(course, notebook.type(1, form.format(letter)))["q1"] == 1


@pytest.mark.parametrize(("later", "points", "is_noted"), [("...", 1, False), ("99", 0, True)])
def test_of_duplicated_cells_the_last_answered_counts(course, later, points, is_noted):
    notebook = course.notebook("007").solve()
    copy = deepcopy(notebook.cell("my_answer(2,")) | {"source": f"my_answer(2, {later})"}
    notebook.cells.insert(-2, copy)
    row = marked(course, notebook)
    assert (row["q2"], "the last was marked" in str(row["notes"])) == (points, is_noted)


def test_a_lost_answer_line_is_reported(course):
    notebook = course.notebook("007").solve()
    notebook.cell("my_answer(2,")["source"] = "33.6"
    assert "Question 2 has lost" in marked(course, notebook)["notes"]


def test_no_metadata_is_needed(course):
    notebook = course.notebook("007").solve()
    notebook.cell("Double-click")["source"] = "First thought."
    notebook.cells.append({"cell_type": "markdown", "source": "Second thought."})
    notebook.name, notebook.content = "Copy of Untitled.ipynb", {}
    notebook.content["cells"] = [
        {"cell_type": cell["cell_type"], "source": cell["source"].replace("\n", "\r\n")}
        for cell in notebook.cells
    ]
    assert marked(course, notebook)["score"] == 5
    assert course.sheet("in words")[0]["answer"] == "First thought.\n\nSecond thought."


def test_an_answer_in_words_is_found_above_its_heading(course):
    notebook = course.notebook("007").solve()
    picture = f"![plot](data:image/png;base64,{'iVBO+/' * 9000}==)"
    notebook.cell("Double-click")["source"] = f"{picture} Nothing went wrong."
    notebook.cells.reverse()
    assert marked(course, notebook)["score"] == 5
    assert course.sheet("in words")[0]["answer"].splitlines()[-2:] == [
        "[Written elsewhere in the notebook:]",
        "![plot](a picture: see the notebook) Nothing went wrong.",
    ]


def test_an_answer_in_words_may_be_given_like_the_others(course):
    notebook = course.notebook("007").solve()
    notebook.cells[-1] = {"cell_type": "code", "source": 'my_answer(6, "Nothing went wrong.")'}
    assert marked(course, notebook)["score"] == 5
    assert "Nothing went wrong." in course.sheet("in words")[0]["answer"]


def test_a_students_code_is_not_run(course, tmp_path):
    trace = tmp_path / "ran"
    row = marked(course, course.notebook("007").type(2, f"open({str(trace)!r}, 'w').close()"))
    assert row["q2"] == 0 and not trace.exists()
