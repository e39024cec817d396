"""A simulated class of 80, from the list to the marks."""

from io import StringIO

import numpy as np
import pandas as pd
from scipy import stats

from support.students import Course

NAMES = [
    "=1+1",
    "../x",
    "Zoë Ng",
    "Zoë Ng",
    "李 雷",
    "O'Neil, Pat",
    "@SUM(A1)",
    "NA",
    "<b>*",
    "...",
]
CLASS = [(f"{n:04}", NAMES[n] if n < len(NAMES) else f"Student {n}") for n in range(80)]


def test_a_class_of_80(tmp_path, capsys):
    course = Course(tmp_path, 3, CLASS).set()
    assert len(list(course.issued.iterdir())) == len(list(tmp_path.rglob("*.ipynb"))) == 80
    ids, returned = [each for each, _ in CLASS], course.returned
    work = [course.notebook(each).solve() for each in ids]
    expected = dict.fromkeys(ids, ("marked", 5))

    for n in range(40, 60):
        data = pd.read_csv(StringIO(work[n].text))
        line = stats.linregress(np.log(data["mass"]), np.log(data["oxygen"]))
        work[n].type(3, f"{line.slope + 1.96 * line.stderr:.3f}")
        if n >= 50:
            work[n].type(4, f"{2 * line.slope:.2f}").type(5, "...")
        expected[ids[n]] = ("marked", 4 if n < 50 else 2)
    work[0].cell("Double-click")["source"] = "=A1\x07 is no formula"
    work[60].name = "my homework (1).ipynb"
    work[61].name = f"Student 61_assignsubmission/lms_99_{work[61].name}"
    work[62].save(returned, "copy.ipynb")
    course.notebook(ids[63]).save(returned, "first try.ipynb")
    work[64].save(returned, f".ipynb_checkpoints/{work[64].name}")
    work[65].cell("# Your data")["source"] = work[1].cell("# Your data")["source"]
    work[2].save(returned, work[66].name)
    work[67].cells.remove(work[67].cell("# Your data"))
    work[68] = course.notebook(ids[68])
    work[69].cells.clear()
    for n in {*range(80)} - {66, 70, 71}:
        work[n].save(returned)
    cut = returned / work[72].name
    cut.write_bytes(cut.read_bytes()[:900])
    for n, content in {73: b"", 74: b"%PDF-\xff\xfe", 75: b"[]", 76: b'{"cells": [3]}'}.items():
        (returned / work[n].name).write_bytes(content)
    Course(tmp_path / "week 2", 2, [CLASS[71]]).set().notebook(ids[71]).save(returned)
    (returned / "notes.docx").write_bytes(b"PK")
    failures = {63: "doubled", 65: "other data", 66: "other data", 70: "missing", 71: "other set"}
    failures |= dict.fromkeys([69, 72, 73, 74, 75, 76], "damaged")
    expected |= {ids[n]: (status, None) for n, status in failures.items()}
    expected[ids[68]] = ("marked", 0)

    capsys.readouterr()
    marks, report = course.mark(), capsys.readouterr().out
    assert {each: (row["status"], row["score"]) for each, row in marks.items()} == expected
    assert [(row["id"], row["name"]) for row in marks.values()] == CLASS
    reported = [n for n in range(80) if f"{CLASS[n][1]} ({ids[n]}): " in report]
    assert reported == sorted([*failures, *range(50, 60), 60, 62, 67, 68])
    assert "notes.docx is damaged" in report and "69 of 80 marked" in report
    assert "data of ../x (0001)" in marks["0065"]["notes"]
    assert "0001" not in course.feedback("0065") and "answer is" not in course.feedback("0070")
    assert [marks["0055"][f"q{n}"] for n in range(1, 6)] == [1, 1, 0, 0, 0]
    for words in ("uses 1.96", "2 times the slope", "You gave no answer", "The true slope was 0."):
        assert words in course.feedback("0055")
    assert "not right" not in course.feedback("0003")
    assert [row["answer"] for row in course.sheet("in words")[:2]] == ["=A1  is no formula", None]
    commonest = course.sheet("mistakes")[0]
    assert (commonest["question"], commonest["students"]) == (3, 20)
