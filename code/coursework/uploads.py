"""List what was handed in, through folders and zip files."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

# A learning platform's zip file may hold a student's own.
_DEEPEST_ZIP = 2
_LARGEST_MB = 200


class Upload(NamedTuple):
    """``problem``, if there is one, completes a sentence that begins with the path."""

    path: PurePosixPath
    content: bytes = b""
    problem: str = ""


def uploads(returned: Path) -> Iterator[Upload]:
    if returned.is_dir():
        top, files = returned, sorted(path for path in returned.rglob("*") if path.is_file())
    elif returned.is_file() and returned.suffix.lower() == ".zip":
        top, files = returned.parent, [returned]
    else:
        raise ValueError(f"{returned} is not a folder or a zip file. Check its name.")
    for file in files:
        path = PurePosixPath(file.relative_to(top).as_posix())
        if _is_hidden(path):
            continue
        try:
            content = file.read_bytes()
        except OSError as error:
            yield Upload(path, problem=f"cannot be opened ({error.strerror})")
        else:
            yield from _unzipped(Upload(path, content), _DEEPEST_ZIP)


def _is_hidden(path: PurePosixPath) -> bool:
    """Hidden folders hold Jupyter's checkpoints, which would look like second copies."""
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _unzipped(upload: Upload, depth: int) -> Iterator[Upload]:
    if upload.path.suffix.lower() != ".zip" or not depth:
        yield upload
        return
    try:
        with ZipFile(BytesIO(upload.content)) as archive:
            for member in archive.infolist():
                path = upload.path / member.filename.replace("\\", "/").lstrip("/")
                if member.is_dir() or _is_hidden(path):
                    continue
                if member.file_size > _LARGEST_MB * 1e6:
                    yield Upload(path, problem=f"is larger than {_LARGEST_MB} MB")
                else:
                    yield from _unzipped(Upload(path, archive.read(member)), depth - 1)
    except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error):
        yield Upload(upload.path, problem="is a zip file that is damaged or needs a password")
