"""Note what each chapter has for slides to take, and find it again by name."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any, TypeVar

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..execution.chapters import code_cells, executed, is_hidden

T = TypeVar("T")


class DeckError(Exception):
    """A mistake in a deck."""


@dataclass
class Figure:
    docname: str
    name: str
    uri: str
    alt: str
    caption: str


@dataclass
class Cell:
    source: str
    outputs: list[tuple[str, str]]  # The MIME type and the text of each.


@dataclass
class Material:
    figures: list[Figure]
    equations: dict[str, str]
    values: dict[str, str]
    cells: list[Cell]


def note(app: Sphinx, doctree: nodes.document) -> None:
    """Kept with Sphinx's record of the page, so that it is renewed whenever the page is."""
    docname = app.env.docname
    cells = code_cells(executed(app, docname))
    outputs = [output for cell in cells for output in cell.outputs]
    app.env.metadata[docname]["material"] = Material(
        _figures(docname, doctree),
        _equations(doctree) | _quoted(outputs, "text/latex"),
        {name: ast.literal_eval(text) for name, text in _quoted(outputs, "text/plain").items()},
        [Cell(cell.source, _printed(cell.outputs)) for cell in cells if not is_hidden(cell)],
    )


class Library:
    """The whole book's material. A reference is ``chapter:name``, such as ``3:slope``."""

    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self.chapters: dict[str, Material] = {
            _short_name(docname): env.metadata[docname]["material"]
            for docname in sorted(env.found_docs)
        }
        self.figures = {
            figure.name: figure for each in self.chapters.values() for figure in each.figures
        }

    def figure(self, name: str) -> Figure:
        return _pick(self.figures, name, "figure")

    def image(self, figure: Figure) -> str:
        """Its path within the site."""
        return f"_images/{self._env.images[figure.uri][1]}"

    def number(self, figure: Figure) -> str:
        return ".".join(map(str, self._env.toc_fignumbers[figure.docname]["figure"][figure.name]))

    def equation(self, reference: str) -> str:
        chapter, name = self._split(reference)
        return _pick(chapter.equations, name, "equation")

    def value(self, reference: str) -> str:
        chapter, name = self._split(reference)
        return _pick(chapter.values, name, "value")

    def cell(self, reference: str) -> Cell:
        chapter, piece = self._split(reference)
        return _only([cell for cell in chapter.cells if piece in cell.source], piece, "cells")

    def call(self, reference: str) -> str:
        """The innermost call that contains the piece, as the chapter writes it."""
        chapter, piece = self._split(reference)
        calls = {
            dedent(ast.get_source_segment(source, node, padded=True) or "")
            for source, node in _syntax(chapter.cells, piece)
            if isinstance(node, ast.Call)
        }
        return _only(_shortest(call for call in calls if piece in call), piece, "calls")

    def formula(self, reference: str) -> str:
        """The one formula that contains the piece, or that the others only extend."""
        chapter, piece = self._split(reference)
        texts = {
            node.value
            for _, node in _syntax(chapter.cells, piece)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }
        return _only(_shortest(t for t in texts if piece in t and "~" in t), piece, "formulas")

    def _split(self, reference: str) -> tuple[Material, str]:
        chapter, colon, name = reference.partition(":")
        if not colon:
            raise DeckError(f"Say which chapter {reference!r} is from, as in 3:{reference}.")
        return _pick(self.chapters, chapter, "chapter"), name.strip()


def _pick(among: dict[str, T], name: str, kind: str) -> T:
    if name not in among:
        nearest = ", ".join(get_close_matches(name, among, cutoff=0)) or "none"
        raise DeckError(f"There is no {kind} {name!r}. The nearest: {nearest}.")
    return among[name]


def _only(found: list[T], piece: str, kind: str) -> T:
    if len(found) != 1:
        raise DeckError(f"{len(found)} of the chapter's {kind} contain {piece!r}, and one must.")
    return found[0]


def _syntax(cells: list[Cell], piece: str) -> Iterator[tuple[str, ast.AST]]:
    for cell in cells:
        if piece in cell.source:
            yield from ((cell.source, node) for node in ast.walk(ast.parse(cell.source)))


def _shortest(texts: Iterable[str]) -> list[str]:
    """Those that contain none of the others."""
    found = list(texts)
    return [text for text in found if sum(other in text for other in found) == 1]


def _short_name(docname: str) -> str:
    stem = PurePosixPath(docname).name
    number = stem.partition("-")[0]
    return str(int(number)) if number.isdigit() else stem


def _figures(docname: str, doctree: nodes.document) -> list[Figure]:
    found = []
    for figure in doctree.findall(nodes.figure):
        image, caption = figure.next_node(nodes.image), figure.next_node(nodes.caption)
        if figure["names"] and image is not None and caption is not None:
            name, alt = figure["ids"][0], image.get("alt", "")
            found.append(Figure(docname, name, image["uri"], alt, caption.astext()))
    return found


def _equations(doctree: nodes.document) -> dict[str, str]:
    found, sections = {}, defaultdict(list)
    for block in doctree.findall(nodes.math_block):
        if block.get("label"):
            found[block["label"]] = block.astext()
        section = block.parent
        while section.parent is not None and not isinstance(section, nodes.section):
            section = section.parent
        sections[nodes.make_id(section[0].astext())].append(block.astext())
    for anchor, blocks in sections.items():
        for place, latex in enumerate(blocks, 1):
            # With the count in the name, adding an equation cannot silently shift the others.
            found[f"{anchor} {place}/{len(blocks)}" if len(blocks) > 1 else anchor] = latex
    return found


def _quoted(outputs: list[Any], mime: str) -> dict[str, str]:
    return {
        glue["name"]: output["data"][glue["mime_prefix"] + mime]
        for output in outputs
        if (glue := output.get("metadata", {}).get("scrapbook"))
        and glue["mime_prefix"] + mime in output["data"]
    }


def _printed(outputs: list[Any]) -> list[tuple[str, str]]:
    found = []
    for output in outputs:
        data = output.get("data") or {"text/plain": output.get("text", "")}
        mime = "text/html" if "text/html" in data else "text/plain"
        if mime in data and not any(kind.startswith("image/") for kind in data):
            found.append((mime, data[mime]))
    return found
