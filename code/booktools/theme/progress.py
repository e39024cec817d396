"""Give the pages what their scripts need to show a reader's progress."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from ..execution.chapters import records

_LIST = "book-checks.js"
_BOOK = (
    '<p class="book-progress" hidden><a></a> <span></span> '
    '<button type="button">Clear my progress</button></p>'
)
_CHAPTER = '<p class="chapter-progress"><span></span> <button type="button">Clear them</button></p>'
_EXERCISE = '<div class="exercise admonition"'


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _note_checks)
    # After the notebook has been made from the page.
    app.connect("html-page-context", _add_panels, priority=600)
    app.connect("build-finished", _list_checks)


def _note_checks(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["checks"] = list(records(app, app.env.docname, "check"))


def _add_panels(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if page == app.config.root_doc:
        context["body"] = context["body"].replace("</h1>", f"</h1>{_BOOK}", 1)
    if app.env.metadata.get(page, {}).get("checks"):
        context["body"] = context["body"].replace(_EXERCISE, _CHAPTER + _EXERCISE, 1)


def _list_checks(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        labels = {page: app.env.metadata[page]["checks"] for page in sorted(app.env.found_docs)}
        listed = json.dumps({page: each for page, each in labels.items() if each})
        (Path(app.outdir) / "_static" / _LIST).write_text(f"const bookChecks = {listed};", "utf-8")
