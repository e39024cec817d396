"""Judge one student's answers, by the rules of the book's self-checks."""

from collections.abc import Iterator
from dataclasses import dataclass

from lmbook.notebook.answers import judge

from .collecting import Return
from .roster import Student
from .sets import SETS
from .study import Choice, Number, Study
from .submission import Answer


@dataclass(frozen=True)
class Mark:
    """``outcome`` is right, wrong, blank or unread. ``mistake`` names a known one."""

    given: str
    outcome: str
    mistake: str = ""

    @property
    def points(self) -> int:
        return int(self.outcome == "right")


@dataclass(frozen=True)
class Result:
    """``marks`` is empty unless ``status`` is marked."""

    student: Student
    study: Study
    status: str
    marks: list[Mark]
    in_words: str
    notes: list[str]

    @property
    def score(self) -> int | None:
        return sum(mark.points for mark in self.marks) if self.marks else None


def mark_return(number: int, student: Student, study: Study, returned: Return) -> Result:
    submission, notes, marks = returned.submission, list(returned.notes), []
    if submission is None:
        return Result(student, study, returned.status, [], "", notes)
    for place, question in enumerate(study.questions, 1):
        answers = submission.answers.get(place, [])
        marks.append(_mark(question, answers[-1]) if answers else Mark("", "blank"))
        if place not in submission.answers:
            notes.append(f"Question {place} has lost its my_answer line. Look for the answer.")
        elif answers:
            notes += _doubts(place, question, answers)
        elif any(submission.answers.values()):
            notes.append(f"Question {place} has no answer in its my_answer line.")
    if not any(submission.answers.values()):
        notes.append("No question was answered. Was the notebook saved?")
    if not submission.ending:
        notes.append("The question in words has lost its heading. Look for the answer.")
    in_words = submission.in_words(SETS[number].in_words)
    return Result(student, study, returned.status, marks, in_words, notes)


def _doubts(place: int, question: Number | Choice, answers: list[Answer]) -> Iterator[str]:
    """Why the instructor might want to look at an answer."""
    last, mark = answers[-1], _mark(question, answers[-1])
    if len({answer.text for answer in answers}) > 1:
        yield f"Question {place} has different answers, and the last was marked."
    if mark.outcome == "unread":
        why = "is code that failed, or has no saved output" if last.is_code else "could not be read"
        yield f"Answer {place}, {last.text[:60]!r}, {why}."
    elif last.printed and _mark(question, Answer(last.printed)).points != mark.points:
        yield (
            f"Answer {place} was marked as typed, {last.text[:60]!r}, but its saved output is "
            f"{last.printed[:60]!r}."
        )


def _mark(question: Number | Choice, answer: Answer) -> Mark:
    verdict = judge(question.for_judge(), answer.text)
    if answer.is_code or not verdict.was_read:
        return Mark(answer.text, "unread")
    return Mark(answer.text, "right") if verdict else Mark(answer.text, "wrong", verdict.hint)
