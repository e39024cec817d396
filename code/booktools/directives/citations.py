"""Cite as scientists' journals do, in round brackets: Dobson (1990)."""

from functools import partial
from typing import Any

import pybtex.plugin
from pybtex.backends.plaintext import Backend
from pybtex.style import FormattedEntry
from pybtex.style.formatting.plain import Style
from sphinx.application import Sphinx
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle


def setup(app: Sphinx) -> None:
    brackets = BracketStyle(left="(", right=")")
    style = partial(
        AuthorYearReferenceStyle, bracket_textual=brackets, bracket_parenthetical=brackets
    )
    register_plugin("sphinxcontrib.bibtex.style.referencing", "round", style)  # type: ignore[arg-type]
    # Or every citation would search all the installed packages for it.
    pybtex.plugin.register_plugin("pybtex.backends", "plaintext", Backend, force=True)
    app.connect("builder-inited", _format_each_source_once)


def _format_each_source_once(app: Sphinx) -> None:
    """The last build's entries still hold, since a change to the references clears it away."""
    cited: Any = app.env.get_domain("cite")
    texts = {each.key: each.formatted_entry.text for each in cited.citations}

    class Remembering(Style):
        def format_entry(self, label: str, entry: Any, bib_data: Any = None) -> FormattedEntry:
            if entry.key not in texts:
                texts[entry.key] = super().format_entry(label, entry, bib_data).text
            return FormattedEntry(entry.key, texts[entry.key], label)

    pybtex.plugin.register_plugin("pybtex.style.formatting", "plain", Remembering, force=True)
