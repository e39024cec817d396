"""What a build is made from. It works on a copy, so that an edit meanwhile cannot get into it."""

import hashlib
import json
import shutil
import sys
import tempfile
from fnmatch import fnmatch
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = ("code/**/*", "data/**/*", "pyproject.toml", "LICENSE*", "LICENSES/*")
_TEXT = ("index.md", "_config.yml", "_toc.yml", "chapters/**/*")
# What editors, file managers and Python leave lying about.
_STRAYS = (".*", "[~#]*", "*~", "*.bak", "*.orig", "*.tmp", "__pycache__", "Thumbs.db", "*.ini")
_NOT_EXECUTED = (".css", ".js", ".html", ".md")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def installed(package: str) -> Path:
    """The folder of a package whose files we need, found without the cost of importing it."""
    found = find_spec(package)
    if found is None or found.origin is None:
        raise SystemExit(f"The build needs {package}: pip install -r requirements.txt")
    return Path(found.origin).parent


class Inputs:
    """The book's files as they were when the build began."""

    def __init__(self, book: Path) -> None:
        self._book = book
        self._stamps = self._stamp()
        self.digests = {name: digest((book / name).read_bytes()) for name in self._stamps}
        versions = sorted(f"{each.name} {each.version}" for each in metadata.distributions())
        self.libraries = digest(json.dumps([sys.version, versions]).encode())
        self._scratch = tempfile.TemporaryDirectory()
        self.copy = Path(self._scratch.name)
        for name in self._files(_PACKAGE):
            (self.copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(book / name, self.copy / name)
        self.require_unchanged()

    @property
    def fingerprint(self) -> str:
        """A digest of all that a cell's outputs can depend on, besides the cells."""
        used = [
            (name, content)
            for name, content in self.digests.items()
            if name.startswith(("code/", "data/")) and not name.endswith(_NOT_EXECUTED)
        ]
        return digest(json.dumps([self.libraries, used]).encode())

    def require_unchanged(self) -> None:
        if changed := {name for name, _ in self._stamp().items() ^ self._stamps.items()}:
            names = ", ".join(sorted(changed))
            raise SystemExit(f"\nThe build failed. {names} changed while it ran: build again.")

    def _stamp(self) -> dict[str, tuple[int, int]]:
        # The time of the last change of status also moves when a file is edited and put back.
        statuses = {name: (self._book / name).stat() for name in self._files(_PACKAGE + _TEXT)}
        return {name: (each.st_mtime_ns, each.st_ctime_ns) for name, each in statuses.items()}

    def _files(self, patterns: tuple[str, ...]) -> list[str]:
        found = (path for pattern in patterns for path in self._book.glob(pattern))
        names = (path.relative_to(self._book) for path in found if path.is_file())
        return sorted(name.as_posix() for name in names if not _is_stray(name))


@cache
def of(book: Path) -> Inputs:
    return Inputs(Path(book))


def _is_stray(name: Path) -> bool:
    return any(fnmatch(part, pattern) for part in name.parts for pattern in _STRAYS)
