"""The class list, the secret, and what is and is not written."""

import json
import shutil
import subprocess
import sys

import nbformat
import openpyxl
import pytest

from coursework import secret
from coursework.drawing import study_for
from coursework.roster import Student, read_class
from coursework.sets import SETS
from coursework.study import Number
from support.outside import ROOT
from support.students import SECRET, Course

SAMPLE = ROOT / "tests" / "reference" / "coursework-format-1"
PAIR = [Student("007", "Zoë Ng"), Student("008", "NA")]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, 1)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("number", SETS)
def test_format_1_keeps_its_data_and_its_answers(number):
    """If a set must change, raise FORMAT: notebooks that are out with students depend on this."""
    stored = json.loads((SAMPLE / "studies.json").read_text("utf-8"))[str(number)]
    for student_id, (fingerprint, answers) in stored.items():
        study = study_for(number, student_id, SECRET)
        assert study.fingerprint == fingerprint
        assert [each.solution.partition(". ")[0] for each in study.questions] == answers


def test_a_stored_notebook_of_format_1_is_marked(tmp_path):
    course = Course(tmp_path, 3)
    shutil.copy(SAMPLE / "returned.ipynb", course.returned)
    assert course.mark()["007"]["score"] == 5


def test_a_later_format_is_refused(course):
    notebook = course.set().notebook("007").solve()
    notebook.cells[0]["source"] = notebook.cells[0]["source"].replace("format 1", "format 2")
    notebook.save(course.returned)
    assert "has format 2" in course.mark()["007"]["notes"]


@pytest.mark.parametrize("number", SETS)
def test_a_notebook_is_valid_and_gives_nothing_away(tmp_path, number):
    course = Course(tmp_path, number, [("007", "Zoë")]).set()
    text, study = next(course.issued.iterdir()).read_text("utf-8"), study_for(number, "007", SECRET)
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    page = "\n".join(cell.source for cell in notebook.cells).replace(study.text, "")
    hidden = [SECRET, study.truth.world[:30], *SETS[number].rubric]
    for question in study.questions:
        hidden.append(question.solution.partition(". ")[2])
        if isinstance(question, Number) and question.decimals > 1:
            hidden.append(question.solution.partition(". ")[0])
    assert [each for each in hidden if each in page] == []
    assert "simulated" in study.story and list(notebook.metadata) == ["kernelspec"]


def test_the_order_of_the_list_does_not_matter(tmp_path, course):
    other = Course(tmp_path / "other", 1, [("008", "Sam Roy"), ("1", "Al"), ("007", "Zoë Ng")])
    other.secret.write_bytes(f"\ufeff{SECRET}\r\n".encode())
    assert contents(course.set().issued).items() < contents(other.set().issued).items()


def test_a_late_addition_writes_one_notebook(course, capsys):
    course.set().notebook("007").solve().save(course.issued)
    before = contents(course.issued)
    course.enrol([("009", "Late Lee"), ("007", "Zoe Ng-Roy"), ("008", "Sam Roy")])
    after = contents(course.set().issued)
    assert before.items() < after.items() and len(after) == 3
    assert "New: set01_009_Late-Lee.ipynb" in capsys.readouterr().out


def test_another_secret_is_noticed(course):
    course.set().notebook("007").solve().save(course.returned)
    before = contents(course.issued)
    course.secret.write_text(SECRET.upper())
    course.enrol([("009", "Late Lee"), ("007", "Zoë Ng")])
    with pytest.raises(SystemExit, match="Check the secret"):
        course.set()
    with pytest.raises(SystemExit, match="right secret"):
        course.mark()
    assert contents(course.issued) == before and not course.marked.exists()
    name = course.notebook("007").name
    assert contents(course.set("--overwrite").issued)[name] != before[name]


def test_another_week_is_noticed(course):
    course.set().notebook("007").solve().save(course.returned)
    course.number = 2
    with pytest.raises(SystemExit, match=r"right set number\? Zoë Ng \(007\).* is set 1"):
        course.mark()
    assert not course.marked.exists()


def test_ids_that_have_lost_their_zeros_are_noticed(course):
    course.set().notebook("007").solve().save(course.returned)
    before = contents(course.issued)
    course.enrol([("7", "Zoë Ng"), ("8", "Sam Roy"), ("9", "Late Lee")])
    for command in course.set, course.mark:
        with pytest.raises(SystemExit, match="set for the id 007, and the list now has 7"):
            command()
    assert contents(course.issued) == before


def test_marks_are_replaced_only_on_request(course):
    assert course.set().mark()["007"]["status"] == "missing"
    before = contents(course.marked)
    course.notebook("007").solve().save(course.returned)
    with pytest.raises(SystemExit, match="--overwrite"):
        course.mark()
    assert contents(course.marked) == before
    assert course.mark("--overwrite")["007"]["score"] == 5


def test_a_student_who_has_left_the_list_is_reported(course):
    course.set().notebook("008").save(course.returned)
    course.enrol([("007", "Zoë Ng")])
    course.mark()
    assert "008, who is not on the list" in course.sheet("about")[-1]["value"]


def test_the_secret_can_be_typed(monkeypatch):
    typed = iter([SECRET, SECRET, SECRET, "a slip", "short"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(secret, "getpass", lambda prompt: next(typed))
    assert secret.read_secret(None, confirm=True) == SECRET
    with pytest.raises(ValueError, match="differ"):
        secret.read_secret(None, confirm=True)
    with pytest.raises(ValueError, match="16 characters"):
        secret.read_secret(None, confirm=False)


def test_it_runs_as_a_module_and_needs_a_secret(course):
    command = [sys.executable, "-m", "coursework", "set", "1", course.list, "--out", course.issued]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.endswith("Give --secret-file.\n")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeffName , ID\r\nZoe\u0308  Ng, 007 \r\n,\r\nNA,008\r\n", {}),
        ("Class\nid;name\n007;Zoë Ng\n008;NA\n", {"sep": ";", "skiprows": 1}),
        ("no,a,b\n007,Zoë,Ng\n008,NA,\n", {"id_column": "No", "name_columns": ["a", "b"]}),
    ],
)
def test_a_list_as_a_spreadsheet_saves_it(course, text, options):
    course.list.write_bytes(text.encode())
    assert read_class(course.list, **options) == PAIR


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "name"), ("007", "Zoë Ng"), (8, "NA"), (None, None), (9, "Al")]:
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(tmp_path / "class.xlsx")
    assert read_class(tmp_path / "class.xlsx") == [*PAIR, Student("9", "Al")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id;name\n1;Al\n", '--sep ";"'),
        (b"Class of 2027,\nid,name\n1,Al\n", "--skiprows"),
        (b"id,name\n1,Zo\xeb\n", "--encoding"),
        (b"id;name\n1;Al\n2;Roy, Sam\n", "not separated by commas.*--sep"),
        ("id\tname\n1\tAl\n".encode("utf-16"), "utf-16"),
        ("id\tname\n1\tAl\n".encode("utf-16-le"), "--encoding utf-16"),
        (b"Table 1\nid,name\n1,Al\n", "^(?!.*index_col).*title above the header"),
        (b'id,name\n1,"Al\n2,Bo\n3,"Cy" Ng\n', "id '1' runs on"),
        (b"id,name\n1E+11,Al\n", "rounded an id"),
        (b"id,name\n", "no students"),
        (b"id,name,name\n1,Al,Ng\n", "more than one column"),
        (b"id,name\n,Al\n", "'Al' has no id"),
        (b"id,name\n1,Al\nTotal,\n", "'Total' has no name"),
        (b"id,name\nab1,Al\nAB1,Bo\n", r"Al \(ab1\) and Bo \(AB1\) have the same id"),
        (b"id,name\n1.23457E+11,Al\n", "rounded an id"),
        (b"id,name\n1,Al\nid,name\n", "header appears again"),
    ],
)
def test_a_faulty_list_is_explained(course, content, cause):
    course.list.write_bytes(content)
    with pytest.raises(SystemExit, match=cause):
        course.set()
    assert not course.issued.exists()


@pytest.mark.parametrize("name", ["../x", "=1+1", "a\\b:c?", "李" * 300, "*"])
def test_a_name_makes_one_plain_file_name(course, name):
    course.enrol([(f"../1{name}", name)])
    (path,) = course.set().issued.iterdir()
    assert all(c.isalnum() or c in "-_" for c in path.stem) and path.suffix == ".ipynb"
