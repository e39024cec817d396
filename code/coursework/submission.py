"""Read a returned notebook as text. None of its code is run."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import FORMAT
from .handout import WORDS_HEADING, WORDS_PLACEHOLDER

_FORMAT = re.compile(r"coursework format (\d{1,9}),")
_STAMP = re.compile(r"coursework format \d+, set (\d{1,9}), for ([^\s,]+), data ([0-9a-f]{12})")
_CALL = re.compile(r"^ *my_answer *\( *(\d{1,9}) *,(.*)$", re.MULTILINE)
_PRINTED = re.compile(r"^Answer (\d{1,9}): (.*)$", re.MULTILINE)
_QUOTED = re.compile(r"""["'“‘]([^"'“”‘’]*)["'”’]""")
# Includes what Python rejects but a person means plainly: 0,53 and 76% and 12 mg/h.
_NUMERAL = re.compile(
    r"[-+−]? ?[.,]?\d[\d.,]*(e[-+]?\d+)?( ?/ ?\d+)?( ?%| ?[a-zµμ°][a-zµμ°²³/ ]*)?", re.I
)
# Colab pastes a picture into the text itself.
_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
_ISSUED_OPENINGS = ("# Problem set", "# Installs", "## The study", "# Your data", "## Question")


class Stamp(NamedTuple):
    number: int
    key: str
    fingerprint: str


class Answer(NamedTuple):
    """``is_code`` if the text is an expression whose value was not saved. ``printed`` is the saved
    output beside a typed value."""

    text: str
    is_code: bool = False
    printed: str = ""


@dataclass(frozen=True)
class Submission:
    """``answers`` holds, for each question that has a cell, its answers from the top down.

    ``ending`` runs from the heading of the question in words, and ``prose`` is any text that the
    student put above it.
    """

    stamps: list[Stamp]
    code: str
    answers: dict[int, list[Answer]]
    ending: str
    prose: str

    @property
    def work(self) -> object:
        """What two copies must share, to be marked as one."""
        given = {place: [each.text for each in found] for place, found in self.answers.items()}
        return given, self.ending, self.prose

    def holds(self, text: str) -> bool:
        return "".join(text.split()) in self.code

    def in_words(self, question: str) -> str:
        below = self.ending.replace(question, "").replace(WORDS_HEADING, "").strip()
        above = self.prose and f"[Written elsewhere in the notebook:]\n{self.prose}"
        return f"{below}\n\n{above}".strip()


class Unreadable(Exception):
    """The message completes a sentence that begins with the file's name."""


def find_stamps(content: bytes) -> list[Stamp]:
    """These survive in a notebook that was cut short, or exported as a script or a web page."""
    text = content.decode(errors="replace")
    return _stamps(re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text))


def _stamps(text: str) -> list[Stamp]:
    return [Stamp(int(number), key, data) for number, key, data in _STAMP.findall(text)]


def read_submission(content: bytes) -> Submission:
    try:
        # Not nbformat: a notebook that breaks its schema may still have readable answers.
        cells = json.loads(content)["cells"]
        sources = [_text(cell.get("source", "")) for cell in cells]
        code = [
            (source, "".join(_text(output.get("text", "")) for output in cell.get("outputs") or []))
            for cell, source in zip(cells, sources, strict=True)
            if cell.get("cell_type") == "code"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("is damaged, or is not a notebook") from error
    page = "\n\n".join(sources)
    if others := set(map(int, _FORMAT.findall(page))) - {FORMAT}:
        raise Unreadable(f"has format {min(others)}, and this coursework reads format {FORMAT}")
    answers: dict[int, list[Answer]] = {}
    for source, printed in code:
        for question, _ in _CALL.findall(source):
            answers.setdefault(int(question), [])
        for question, answer in _answers(source, printed).items():
            answers.setdefault(question, []).append(answer)
    own = [
        (source, cell.get("cell_type") == "code")
        for cell, source in zip(cells, sources, strict=True)
        if WORDS_HEADING in source or not _is_issued(source)
    ]
    heading = next((n for n, (source, _) in enumerate(own) if WORDS_HEADING in source), len(own))
    return Submission(
        _stamps(page),
        "".join("".join(source for source, _ in code).split()),
        answers,
        _written(source for source, _ in own[heading:]),
        _written(source for source, is_code in own[:heading] if not is_code),
    )


def _is_issued(source: str) -> bool:
    return source.startswith(_ISSUED_OPENINGS) or "def my_answer(" in source


def _written(sources: Iterable[str]) -> str:
    text = "\n\n".join(filter(None, sources)).replace(WORDS_PLACEHOLDER, "")
    return _PICTURE.sub("a picture: see the notebook", text).strip()


def _text(lines: Any) -> str:
    return "".join(lines).replace("\r\n", "\n").encode(errors="replace").decode()


def _answers(source: str, printed: str) -> dict[int, Answer]:
    """A typed value is read from the source, which may be newer than the output."""
    found = {
        int(question): Answer(value)
        for question, value in _PRINTED.findall(printed)
        if value != "none yet" and re.search(r"^[^#\n]*my_answer", source, re.MULTILINE)
    }
    saved = dict(found)
    for number, rest in _CALL.findall(source):
        question, call = int(number), rest.partition("#")[0].strip().removesuffix(";")
        typed = call.removesuffix(")").strip().removesuffix(",")
        quoted = _QUOTED.fullmatch(typed)
        if typed == "..." or call == ")":
            continue
        if call.endswith(")") and (quoted or _NUMERAL.fullmatch(typed)):
            shown = saved[question].text if question in saved else ""
            found[question] = Answer(quoted[1] if quoted else typed, printed=shown)
        elif question in saved:
            found[question] = saved[question]
        else:
            is_letter = re.fullmatch(r"\(?[a-hA-H]\)?", typed)
            found[question] = Answer(typed or "my_answer(", is_code=not is_letter)
    return found
