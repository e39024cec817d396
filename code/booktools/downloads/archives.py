"""Write zip files on another core, while the build goes on."""

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sphinx.application import Sphinx

_pool = ThreadPoolExecutor()
_begun: list[Future[None]] = []


def setup(app: Sphinx) -> None:
    app.connect("build-finished", _finish, priority=800)


def begin(path: Path, contents: Mapping[str, Path | str]) -> None:
    """Each name in the archive is given a file to copy, or a text."""
    _begun.append(_pool.submit(_write, path, contents))


def _write(path: Path, contents: Mapping[str, Path | str]) -> None:
    with ZipFile(path, "w") as archive:
        for name, content in contents.items():
            entry = ZipInfo(name, time.localtime()[:6])
            entry.external_attr = 0o644 << 16  # Or only whoever unpacks it could read it.
            whole = content.read_bytes() if isinstance(content, Path) else content
            archive.writestr(entry, whole, ZIP_DEFLATED, compresslevel=3)


def _finish(app: Sphinx, error: Exception | None) -> None:
    while _begun:
        _begun.pop().result()
