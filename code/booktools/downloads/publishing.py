"""Publish what readers take away: notebooks, R scripts, the data and the wheel."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxRole
from sphinx.util.nodes import split_explicit_title
from sphinx.util.osutil import relative_uri

from ..directives import twins
from ..execution import inputs, store
from ..execution.chapters import code_cells, executed, records
from . import archives, notebooks

_NOTEBOOKS_ZIP, _DATA_ZIP = "notebooks.zip", "data.zip"


class Published(SphinxRole):
    """A link to one of the downloads: {published}`text <notebooks.zip>`, or ``<wheel>``."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        _, text, name = split_explicit_title(self.text)
        name = _wheel(self.env.app).name if name == "wheel" else name
        uri = relative_uri(f"{self.env.docname}.html", f"downloads/{name}")
        return [nodes.reference("", text, refuri=uri, published=name)], []


def setup(app: Sphinx) -> None:
    app.add_role("published", Published())
    app.connect("config-inited", _set_address)
    app.connect("builder-inited", _build_wheel)
    app.connect("doctree-read", _note_data)
    app.connect("html-page-context", _publish_chapter, priority=400)
    app.connect("build-finished", _zip)


def _set_address(app: Sphinx, config: Config) -> None:
    address = os.environ.get("BOOK_ADDRESS") or config.html_baseurl
    config.html_baseurl = f"{address.rstrip('/')}/" if address else ""
    if address:
        app.tags.add("published")


def _folder(app: Sphinx) -> Path:
    return Path(app.outdir) / "downloads"


def _wheel(app: Sphinx) -> Path:
    return next(_folder(app).glob("*.whl"))


def _build_wheel(app: Sphinx) -> None:
    # Any change to what it holds has cleared the site.
    if any(_folder(app).glob("*.whl")):
        return
    from hatchling.builders.wheel import WheelBuilder

    builder = WheelBuilder(str(inputs.of(app.srcdir).copy))
    next(iter(builder.build(directory=str(_folder(app)), versions=["standard"], clean=True)))


def _note_data(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["published"] = records(app, app.env.docname, "file")


def _publish_data(app: Sphinx) -> None:
    folder = _folder(app) / "data"
    store.discard(folder)
    for source in ("data", "LICENSES"):
        shutil.copytree(inputs.of(app.srcdir).copy / source, folder, dirs_exist_ok=True)
    for docname in sorted(app.env.found_docs):
        for file, content in app.env.metadata[docname]["published"].items():
            path = folder / file
            if path.exists() and path.read_text("utf-8") != content["text"]:
                raise SystemExit(f"{docname}: a different data/{file} is published already.")
            path.write_text(content["text"], "utf-8")


def _publish_chapter(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if doctree is None or app.builder.name != "html":
        return
    chapter, name = executed(app, docname), Path(docname).name
    endings = ("ipynb", "ipynb.js", "R", "R.js")
    store.discard(*(_folder(app) / f"{name}.{ending}" for ending in endings))
    if "kernelspec" not in chapter.metadata or docname == app.config.root_doc:
        return
    if all({"remove-cell", "remove-input"} & set(c.metadata.tags) for c in code_cells(chapter)):
        return
    address, folder = app.config.html_baseurl, _folder(app)
    notebook = notebooks.assemble(
        context["body"],
        chapter,
        records(app, docname, "check"),
        notebooks.install_cell(_wheel(app).name, address),
        address and f"{address}{docname}.html",
    )
    _offer(folder / f"{name}.ipynb", nbformat.writes(notebook) + "\n")
    context["ipynb_source"] = f"../downloads/{name}.ipynb"
    links = {f"{name}.ipynb": "Notebook"}
    if script := twins.script(app, docname, doctree):
        _offer(folder / f"{name}.R", script)
        links |= {f"{name}.R": "R script", _DATA_ZIP: "Data"}
    bar = " ".join(
        f'<a href="{context["pathto"](f"downloads/{file}", 1)}" download>{text}</a>'
        for file, text in links.items()
    )
    bar = f'</h1><p class="chapter-downloads"><span>Download</span> {bar}</p>'
    context["body"] = context["body"].replace("</h1>", bar, 1)


def _offer(path: Path, text: str) -> None:
    """Write a download, and the script by which a page opened from disk saves it."""
    path.write_text(text, "utf-8")
    Path(f"{path}.js").write_text(f"saveDownload(...{json.dumps([path.name, text])});", "utf-8")


def _zip(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.name != "html":
        return
    folder = _folder(app)
    _publish_data(app)
    contents = {
        _NOTEBOOKS_ZIP: [*sorted(folder.glob("*.ipynb")), _wheel(app)],
        _DATA_ZIP: sorted(folder.glob("data/*")),
    }
    for name, paths in contents.items():
        archives.begin(folder / name, {path.relative_to(folder).as_posix(): path for path in paths})
