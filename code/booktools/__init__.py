"""The Sphinx extension that builds the book. Readers never import it."""

from importlib import import_module
from typing import Any

_PARTS = [
    "execution.chapters",
    "execution.strictness",
    "execution.leftovers",
    "execution.rebuilds",
    "execution.pickles",
    "directives.maths",
    "directives.exercises",
    "directives.folds",
    "directives.twins",
    "directives.interactive",
    "directives.glossary",
    "directives.citations",
    "downloads.publishing",
    "downloads.archives",
    "theme.pages",
    "theme.progress",
    "theme.search",
    "theme.fonts",
    "theme.bundles",
    "slides.decks",
]


def setup(app: Any) -> dict[str, Any]:
    # Imported here so that a chapter's cells can use booktools.cells without loading Sphinx.
    for part in _PARTS:
        import_module(f"{__name__}.{part}").setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
