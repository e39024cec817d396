"""Execute the chapters whose outputs are out of date, and hand the outputs to myst-nb."""

import atexit
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from . import inputs, runner, store

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _take_over_execution, priority=100)
    started = runner.Runner(inputs.of(app.srcdir).copy)
    atexit.register(started.stop)
    app.connect("env-before-read-docs", partial(_execute_outdated, started))


def parse(text: str) -> NotebookNode:
    return deepcopy(_parse_once(text))


@lru_cache(maxsize=100)
def _parse_once(text: str) -> NotebookNode:
    return read_myst_markdown_notebook(text, add_source_map=True)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_hidden(cell: NotebookNode) -> bool:
    return "remove-cell" in cell.metadata.get("tags", [])


def job_for(chapter: str, notebook: NotebookNode, folder: Path) -> runner.Job:
    starts = zip(notebook.cells, notebook.metadata.source_map, strict=True)
    sources = [cell.source for cell in code_cells(notebook)]
    lines = [line for cell, line in starts if cell.cell_type == "code"]
    return runner.Job(chapter, sources, lines, str(store.entry(folder, sources)))


def read(text: str, folder: str) -> NotebookNode:
    """A chapter with its stored outputs. myst-nb calls this in place of its own reader."""
    notebook = parse(text)
    if cells := code_cells(notebook):
        notebook.metadata.update(
            kernelspec=_KERNEL, language_info={"name": "python", "pygments_lexer": "ipython3"}
        )
        stored = store.load(store.entry(Path(folder), [cell.source for cell in cells]))
        for number, (cell, outputs) in enumerate(zip(cells, stored, strict=True)):
            cell.outputs = nbformat.from_dict(outputs)
            # The tag becomes a class, by which the notebook finds this cell on the page.
            cell.metadata["tags"] = [*cell.metadata.get("tags", []), f"cell-{number}"]
    return notebook


def executed(app: Sphinx, docname: str) -> NotebookNode:
    """The chapter with its outputs. The result is shared, so do not change it."""
    return _read_once(Path(app.env.doc2path(docname)).read_text("utf-8-sig"), _folder(app.config))


def records(app: Sphinx, docname: str, kind: str) -> dict[str, dict[str, Any]]:
    """What the chapter's cells recorded through booktools.cells, by name."""
    found = [
        output["data"][store.RECORD]
        for cell in code_cells(executed(app, docname))
        for output in cell.outputs
        if store.RECORD in output.get("data", {})
    ]
    named = [(each["name"], each) for each in found if each["kind"] == kind]
    if len(dict(named)) < len(named):
        raise SystemExit(f"{docname}: a {kind} is given twice among {[name for name, _ in named]}")
    return dict(named)


_read_once = lru_cache(maxsize=100)(read)


def _folder(config: Config) -> str:
    return config.nb_custom_formats[".md"][1]["folder"]


def _take_over_execution(app: Sphinx, config: Config) -> None:
    folder = Path(app.doctreedir).parent / ".outputs" / inputs.of(app.srcdir).fingerprint
    config.nb_execution_mode = "off"
    config.nb_custom_formats = {".md": [f"{__name__}.read", {"folder": str(folder)}]}


def _execute_outdated(
    started: runner.Runner, app: Sphinx, env: BuildEnvironment, docnames: list[str]
) -> None:
    folder, jobs = Path(_folder(app.config)), []
    folder.mkdir(parents=True, exist_ok=True)
    store.discard(*set(folder.parent.iterdir()) - {folder})
    for docname in docnames:
        name = str(env.doc2path(docname, base=False))
        try:
            job = job_for(name, parse((Path(app.srcdir) / name).read_text("utf-8-sig")), folder)
        except MystMetadataParsingError as error:
            raise SystemExit(f"{name}: {error}") from None
        if job.sources and not store.is_sound(Path(job.entry)):
            jobs.append(job)
    copy = inputs.of(app.srcdir).copy
    if failure := started.execute(jobs, app.config.nb_execution_timeout):
        raise SystemExit(f"\nThe build failed. {failure.replace(str(copy), str(app.srcdir))}")
