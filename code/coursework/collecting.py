"""Decide whose each returned file is, and which can be marked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .roster import Student, added_names
from .study import Study
from .submission import Stamp, Submission, Unreadable, find_stamps, read_submission
from .uploads import Upload, uploads


@dataclass
class Return:
    """What came back from one student. ``submission`` is the notebook to mark, if there is one."""

    status: str = "missing"
    submission: Submission | None = None
    notes: list[str] = field(default_factory=list)
    file: str = ""


def collect(
    returned: Path, number: int, studies: Mapping[Student, Study]
) -> tuple[dict[Student, Return], list[str]]:
    """Each student's return, and a sentence on each file that is no one's."""
    files: dict[Student, list[Return]] = {student: [] for student in studies}
    strays = []
    for upload in uploads(returned):
        owner, found = _identify(upload, number, studies)
        if owner:
            files[owner].append(found)
        else:
            strays += found.notes
    _check_the_command(files)
    return {student: _settle(returns) for student, returns in files.items()}, strays


def _check_the_command(files: Mapping[Student, list[Return]]) -> None:
    """If nothing can be marked, the slip is probably the instructor's."""
    examples = {
        found.status: f"{student}: {' '.join(found.notes)}"
        for student, returns in files.items()
        for found in returns
    }
    questions = {"other secret": "the right secret and list", "other set": "the right set number"}
    for status, question in questions.items():
        if status in examples and "marked" not in examples:
            raise ValueError(
                f"No notebook can be marked, so nothing was written. Did you give {question}? "
                f"{examples[status]}"
            )


def _identify(
    upload: Upload, number: int, studies: Mapping[Student, Study]
) -> tuple[Student | None, Return]:
    name, stamps = str(upload.path), find_stamps(upload.content)
    owner = _owner(upload.path, stamps, number, studies)
    if upload.problem:
        return owner, Return("damaged", notes=[f"{name} {upload.problem}."])
    try:
        submission = read_submission(upload.content)
    except Unreadable as problem:
        return owner, Return("damaged", notes=[f"{name} {problem}."])
    owner = owner or next((each for each in studies if submission.holds(studies[each].text)), None)
    if owner is None:
        whose = f"is for {stamps[0].key}, who is not on the list" if stamps else "is no problem set"
        return None, Return(notes=[f"{name} {whose}."])
    if refusal := _refusal(submission, owner, number, studies):
        return owner, Return(refusal[0], notes=[f"{name} {refusal[1]}."])
    is_renamed = not owner.is_named_in(upload.path, number)
    notes = [f"{name} was renamed, and was recognised by its contents."] if is_renamed else []
    if not submission.holds(studies[owner].text):
        notes.append(f"{name} has lost or changed its data, and is held to the data as issued.")
    return owner, Return("marked", submission, notes, name)


def _owner(
    path: PurePosixPath, stamps: list[Stamp], number: int, students: Collection[Student]
) -> Student | None:
    """Who handed a file in. A name that was added to its path outranks the one that it was issued
    under, which outranks the stamp inside it."""
    claims = [each for each in students if each.is_named_in(path, number)]
    for stamp in stamps:
        claims += [each for each in students if each.key == stamp.key]
        claims += [each for each in students if each.may_be(stamp.key)]
    senders = added_names(path, students)
    if agreed := [each for each in claims if each in senders]:
        return agreed[0]
    return senders[0] if len(senders) == 1 else next(iter(claims), None)


def _refusal(
    submission: Submission, owner: Student, number: int, studies: Mapping[Student, Study]
) -> tuple[str, str] | None:
    stamps, study = submission.stamps, studies[owner]
    if stamps and all(stamp.number != number for stamp in stamps):
        return "other set", f"is set {stamps[0].number}"
    keys = {stamp.key for stamp in stamps} - {owner.key}
    for other, theirs in studies.items():
        if other != owner and (other.key in keys or submission.holds(theirs.text)):
            return "other data", f"has the data of {other}"
    if respelt := sorted(filter(owner.may_be, keys)):
        return "other secret", owner.respelling(respelt[0])
    if keys:
        return "other data", f"has the data of {min(keys)}, who is not on the list"
    if not submission.holds(study.text):
        if not stamps:
            return "damaged", "has neither its heading nor its data"
        if study.fingerprint not in {stamp.fingerprint for stamp in stamps}:
            return "other secret", "was set with another secret, or another spelling of the id"
    return None


def _settle(returns: list[Return]) -> Return:
    notes = [note for found in returns for note in found.notes]
    usable = [found for found in returns if found.submission]
    if not usable:
        return Return(returns[0].status, notes=notes) if returns else Return()
    if len(usable) > 1:
        names = " and ".join(found.file for found in usable)
        first, *rest = [found.submission.work for found in usable if found.submission]
        if any(other != first for other in rest):
            notes.append(f"{names} have different answers. Keep one, and mark again.")
            return Return("doubled", notes=notes)
        notes.append(f"{names} have the same answers, which were marked once.")
    return Return("marked", usable[0].submission, notes)
