"""Write what one student is told, as plain text."""

from textwrap import fill

from .marking import Mark, Result
from .sets import SETS

# These name no other student, and give no answers to someone who may yet hand in.
_NOT_MARKED = {
    "missing": "No notebook of yours was found.",
    "damaged": "Your file could not be read as the notebook that you were given.",
    "doubled": "You handed in more than one notebook, and their answers differ.",
    "other data": "Your notebook holds data that were not issued to you.",
    "other secret": "Your notebook's data are not those on record for you.",
    "other set": "Your notebook belongs to another problem set.",
}
_UNREAD = (
    "It could not be read as one number or letter. A variable or a calculation counts only if you "
    "run its cell, with no error, and then save the notebook."
)


def feedback(number: int, result: Result) -> str:
    heading = f"Problem set {number}: {SETS[number].title}\nFeedback for {result.student}"
    if result.marks:
        paragraphs = _on_the_answers(number, result)
    else:
        paragraphs = [f"Not marked. {_NOT_MARKED[result.status]} Please tell your instructor."]
    lines = "\n\n".join(paragraphs).replace("`", "").splitlines()
    return "\n".join([heading, "", *map(_wrapped, lines), ""])


def _wrapped(line: str) -> str:
    indent = "  " if line.startswith("- ") else ""
    return fill(line, 88, subsequent_indent=indent, break_on_hyphens=False)


def _on_the_answers(number: int, result: Result) -> list[str]:
    study, problem_set = result.study, SETS[number]
    paragraphs = [
        f"You have {result.score} of {len(result.marks)} right. Your instructor marks the question "
        "in words separately."
    ]
    for place, (question, mark) in enumerate(zip(study.questions, result.marks, strict=True), 1):
        paragraphs += [
            f"QUESTION {place}\n{question.wording}",
            f"{_verdict(mark)}\nThe answer is {question.solution}",
        ]
    rubric = "\n".join(f"- {point}" for point in problem_set.rubric)
    return [
        *paragraphs,
        f"THE QUESTION IN WORDS\n{problem_set.in_words}",
        f"A full answer does these things.\n{rubric}",
        f"THE TRUTH BEHIND YOUR DATA\n{study.truth.world}",
        study.truth.comparison,
    ]


def _verdict(mark: Mark) -> str:
    if mark.outcome == "blank":
        return "You gave no answer."
    endings = {"right": "That is right.", "wrong": "That is not right.", "unread": _UNREAD}
    return f"You answered {mark.given[:200]}. {endings[mark.outcome]} {mark.mistake}".strip()
