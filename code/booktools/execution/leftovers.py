"""Reuse an earlier build only if it is whole, and nothing but the text of pages has changed.

Sphinx judges by modification times, trusts what it finds in _build, and never removes a page. So
each successful build records the digests of what it read and wrote, and the next one checks them.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from . import inputs, store
from .runner import cores


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _clear_unless_reusable, priority=50)
    app.connect("env-get-outdated", _edited_pages)
    app.connect("build-finished", _record, priority=990)


def _build(app: Sphinx) -> Path:
    return Path(app.doctreedir).parent


def _folders(app: Sphinx) -> list[Path]:
    made = (".doctrees", Path(app.outdir).name, "jupyter_execute", "twins")
    return [_build(app) / name for name in made]


def _record_path(app: Sphinx) -> Path:
    return Path(app.doctreedir) / "last-build.json"


def _last(app: Sphinx) -> dict[str, Any]:
    try:
        return dict(json.loads(_record_path(app).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _setting(app: Sphinx) -> list[Any]:
    """Everything but the text of the pages."""
    given = inputs.of(app.srcdir)
    files = {
        name: None if name.endswith(".md") and not name.startswith("data/") else content
        for name, content in given.digests.items()
    }
    return [str(app.srcdir), given.libraries, files]


def _written(app: Sphinx) -> dict[str, str]:
    build, record = _build(app), _record_path(app)
    paths = [
        path
        for folder in _folders(app)
        for path in folder.rglob("*")
        if path.is_file() and path != record and path.suffix != ".pdf" and path.name != ".DS_Store"
    ]
    with ThreadPoolExecutor(cores()) as pool:
        digests = pool.map(lambda path: inputs.digest(path.read_bytes()), paths)
    return dict(zip((path.relative_to(build).as_posix() for path in paths), digests, strict=True))


def _sound_outputs(app: Sphinx) -> list[str]:
    return [path.name for path in _build(app).glob(".outputs/*/*.json") if store.is_sound(path)]


def _clear_unless_reusable(app: Sphinx, config: Config) -> None:
    if _build(app).name != "_build" or Path(app.outdir).parent != _build(app):
        raise SystemExit(
            "Build with jupyter-book: the output's folder is emptied when it is stale."
        )
    last = _last(app)
    if not (
        last.get("setting") == _setting(app)
        and last.get("written") == _written(app)
        and set(last.get("outputs", [])) <= set(_sound_outputs(app))
    ):
        store.discard(*_folders(app))
        Path(app.outdir).mkdir()


def _edited(app: Sphinx) -> set[Path]:
    before, now = _last(app).get("read", {}), inputs.of(app.srcdir).digests
    return {Path(app.srcdir, name) for name in now if now[name] != before.get(name)}


def _edited_pages(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
    edited = _edited(app)
    return [
        docname
        for docname in env.found_docs
        for source in (env.doc2path(docname), *env.dependencies.get(docname, ()))
        if Path(app.srcdir, source).resolve() in edited
    ]


def _record(app: Sphinx, error: Exception | None) -> None:
    given = inputs.of(app.srcdir)
    given.require_unchanged()
    if error is not None:
        return
    site, shown = Path(app.outdir), {name for _, name in app.env.images.values()}
    store.discard(*(image for image in site.glob("_images/*") if image.name not in shown))
    if _edited(app):
        store.discard(*site.glob("*.pdf"))
    record = {"setting": _setting(app), "read": given.digests, "written": _written(app)}
    record["outputs"] = _sound_outputs(app)
    _record_path(app).write_text(json.dumps(record), "utf-8")
