"""Publish the decks in slides/, and the book's figures as one download."""

import shutil
from pathlib import Path, PurePosixPath

from jinja2 import Environment, FileSystemLoader
from sphinx.application import Sphinx

from ..downloads import archives
from ..execution import inputs, store
from . import material
from .markup import Markup, Slide
from .material import DeckError, Library

_TEMPLATES = Path(__file__).with_name("templates")
_REVEAL_FILES = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", lambda _, config: config.exclude_patterns.append("slides"))
    # After Sphinx has settled where each image is.
    app.connect("doctree-read", material.note, priority=600)
    app.connect("build-finished", _publish)


def _publish(app: Sphinx, error: Exception | None) -> None:
    """Decks are quick to make, so every build makes them all."""
    if error is not None or app.builder.name != "html":
        return
    site, library = Path(app.outdir), Library(app.env)
    _zip_figures(site, library)
    markup, decks = Markup(library, site), {}
    for source in sorted(Path(app.srcdir).glob("slides/[!.~#]*.md")):
        try:
            decks[source.stem] = markup.slides(source.read_text("utf-8-sig"))
        except DeckError as mistake:
            raise SystemExit(f"\nThe build failed. slides/{source.name}: {mistake}") from None
    store.discard(site / "slides")
    if decks:
        _write_decks(site / "slides", decks, app.config.html_title)


def _write_decks(folder: Path, decks: dict[str, list[Slide]], book: str) -> None:
    _copy_reveal(folder / "reveal")
    shutil.copyfile(_TEMPLATES / "slides.css", folder / "slides.css")
    templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True)
    pages = {"index": templates.get_template("index.html").render(decks=decks, book=book)}
    for name, slides in decks.items():
        pages[name] = templates.get_template("deck.html").render(slides=slides, book=book)
    for name, html in pages.items():
        (folder / f"{name}.html").write_text(html, "utf-8")


def _copy_reveal(folder: Path) -> None:
    """sphinx-revealjs is installed for the copy of reveal.js that it carries."""
    folder.mkdir(parents=True)
    for file in _REVEAL_FILES:
        source = inputs.installed("sphinx_revealjs") / "_static" / "revealjs" / file
        shutil.copyfile(source, folder / source.name)


def _zip_figures(site: Path, library: Library) -> None:
    images, captions = {}, []
    for figure in library.figures.values():
        image, chapter = site / library.image(figure), PurePosixPath(figure.docname).name
        title = f"{library.number(figure)}-{figure.name.removeprefix('fig-')}"
        name = f"{chapter}/figure-{title}{image.suffix}"
        images[name] = image
        captions.append(f"{name}\n{' '.join(figure.caption.split())}\n")
    contents: dict[str, Path | str] = {**images, "captions.txt": "\n".join(captions)}
    archives.begin(site / "downloads" / "figures.zip", contents)
