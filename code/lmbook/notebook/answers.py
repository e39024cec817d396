"""Check answers to the exercises in a downloaded notebook.

The pages' judge.js follows the same rules, and tests/support/answers.py holds both to one list.
"""

import base64
import json
import re
from dataclasses import dataclass, replace
from typing import Any

_DIGITS = r"(?:[0-9][0-9.,]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
_ANSWER = re.compile(
    rf"([-+]?) ?({_DIGITS})(?: ?(?:/|in|out of) ?({_DIGITS}))? ?(%|per ?cent\b)? ?"
    r"((?:[a-z]\^?[23]\b|[a-zµμ°×²³/ ])*)"
)
_ASKS_FOR_SCALE = re.compile(
    r"\b(per ?cent(?:age)?s?)\b|\bin (%)|\b(?:proportion|share|fraction)\b"
)
# Each row measures one kind of thing, and each entry is one unit's spellings.
_UNITS = [
    ["mg milligram milligrams", "g gram grams", "kg kilogram kilograms", "lb lbs pound pounds"],
    ["mm millimetres", "cm centimetres", "m metre metres", "km", "inch inches", "ft foot feet"],
    ["ms milliseconds", "s second seconds", "min minute minutes", "h hour hours", "day days"],
]
_MULTIPLIERS = ["k thousand thousands", "hundred hundreds", "million millions"]


@dataclass(repr=False)
class Verdict:
    """``hint`` names the mistake, if it is a known one. An unread answer is never right."""

    right: bool
    message: str
    hint: str = ""
    was_read: bool = True

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message


class AnswerKey:
    """A chapter's answers. Each downloaded notebook makes one, and calls it ``check``.

    An answer in quotes may have a per cent sign, a fraction bar, units or thousands marks. The key
    is encoded only so that it does not give the answers away at a glance.

    >>> from lmbook import AnswerKey
    >>> key = {"1.1": {"value": 0.759, "tolerance": 0.005, "wrong": [[0.871, "That is r."]]}}
    >>> check = AnswerKey(AnswerKey.encode(key))
    >>> check("1.1", "0,76"), check("1.1", "76%"), check("1.1", 0.87)
    (Right., Right., Not yet. That is r.)
    """

    def __init__(self, encoded: str) -> None:
        self._questions = json.loads(base64.b64decode(encoded))

    @staticmethod
    def encode(questions: dict[str, Any]) -> str:
        return base64.b64encode(json.dumps(questions).encode()).decode()

    def __call__(self, exercise: str, answer: object) -> Verdict:
        from ..messages import require_choice  # It needs pandas, which the build does without.

        require_choice("The exercise, in quotes,", exercise, list(self._questions))
        if answer is ...:
            return Verdict(False, "Put your answer in place of the three dots.")
        if getattr(answer, "size", None) == 1:
            answer = answer.item()  # type: ignore[attr-defined]
        verdict = judge(self._questions[exercise], str(answer))
        return replace(verdict, message=verdict.message.replace("`", ""))


def judge(question: dict[str, Any], answer: str) -> Verdict:
    """Judge typed text. A question has ``options``, or a ``value``, ``tolerance`` and ``wrong``."""
    check = _check_choice if "options" in question else _check_number
    return check(with_scale(question), " ".join(answer.lower().split()))


def with_scale(question: dict[str, Any]) -> dict[str, Any]:
    """Add what the question's wording says: whether it wants a percentage, and in which units."""
    if "options" in question:
        return question
    wording = question.get("question", "").lower()
    scales = _ASKS_FOR_SCALE.findall(wording)
    named = set(re.findall(r"\b(?:in|per) (?:cubic |square )?([a-z]+)", wording))
    mentioned = set(re.findall("[a-z]+", wording))
    kinds = [kind for kind in _UNITS if named & set(" ".join(kind).split())]
    units = [unit.split() for kind in (*kinds, _MULTIPLIERS) for unit in kind]
    return question | {
        "percent": any(scales[-1]) if scales else abs(question["value"]) > 1,
        "named_scale": bool(scales),
        "other_units": [word for unit in units if not mentioned & set(unit) for word in unit],
    }


def _check_choice(question: dict[str, Any], text: str) -> Verdict:
    letter, letters = text.strip("()."), list("abcdefgh"[: len(question["options"])])
    if letter not in letters:
        request = f"Answer with one letter in quotes, from 'a' to {letters[-1]!r}."
        return Verdict(False, request, was_read=False)
    _, right, remark = question["options"][letters.index(letter)]
    return Verdict(right, f"{'Right.' if right else 'Not yet.'} {remark}".strip(), remark)


def _check_number(question: dict[str, Any], text: str) -> Verdict:
    parts = _ANSWER.fullmatch(_tidied(text))
    numbers = _meanings(parts, question) if parts else []
    if not parts or not numbers:
        return Verdict(False, "Give one number, such as 0.76, 76% or 3/4.", was_read=False)
    if set(re.findall("[a-z]+", parts[5])) & set(question["other_units"]):
        request = "Give the number in the units that the question asks for."
        return Verdict(False, request, request)

    def near(value: float, factor: float = 1) -> bool:
        return any(abs(number * factor - value) <= question["tolerance"] for number in numbers)

    if near(question["value"]):
        return Verdict(True, "Right.")
    hints = [hint for value, hint in question["wrong"] if near(value)]
    if question["named_scale"] and not parts[4]:
        if question["percent"] and abs(numbers[0]) < 1 and near(question["value"], 100):
            hints.append("That looks like a proportion. Give it as a percentage.")
        if not question["percent"] and abs(numbers[0]) > 1 and near(question["value"], 0.01):
            hints.append("If that is a percentage, add the % sign.")
    if hints:
        return Verdict(False, f"Not yet. {hints[0]}", hints[0])
    return Verdict(False, "Not yet. Check your working and your rounding, or open the solution.")


def _tidied(text: str) -> str:
    text = re.sub("[−‐‑‒–—]", "-", text)
    text = re.sub(r"^(?:[a-z²]* ?[=≈~]|about) ?|[$£€]|\.$", "", text)
    text = re.sub(r" ?[x×*] ?10 ?(?:\^|\*\*) ?", "e", text)
    return re.sub(r"(?<=[0-9])[ '’_](?=[0-9]{3}(?![0-9]))", "", text)


def _meanings(parts: re.Match[str], question: dict[str, Any]) -> list[float]:
    """What the answer could mean, on the question's scale."""
    sign, top, bottom, percent, _ = parts.groups()
    factor = -1.0 if sign == "-" else 1.0
    if percent and not question["percent"]:
        factor /= 100
    elif bottom and not percent and question["percent"] and question["named_scale"]:
        factor *= 100
    return [factor * a / b for a in _readings(top) for b in _readings(bottom or "1") if b]


def _readings(digits: str) -> list[float]:
    """1,900 has two, since a comma marks thousands in some countries and decimals in others."""
    spellings = [digits.replace(",", ".")]
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?", digits):
        spellings.append(digits.replace(",", ""))
    if re.fullmatch(r"[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+|\.[0-9]{3})", digits):
        spellings.append(digits.replace(".", "").replace(",", "."))
    return [float(each) for each in spellings if each.count(".") <= 1]
