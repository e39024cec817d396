"""Keep pages light, steady and usable from the keyboard."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

_HERE = Path(__file__).parent
# Jupyter Book always loads these, and the book uses none of them.
_UNUSED = re.compile(
    r"thebe|togglebutton|design-tabs|sphinx-design|sphinx_highlight|exercise\.css", re.I
)
_SVG_SIZE = re.compile(r'width="([\d.]+)pt" height="([\d.]+)pt"')
_PIXELS_PER_POINT = 1.5
_COLUMNS = re.compile(r"\S  +\S|^ +\S|\t", re.M)
_SIZED = re.compile(r'(<img [^>]*)class="size-(\d+)x(\d+)"')
_ENLARGE = '<button type="button" class="enlarge pst-js-only">Enlarge</button>'
_SCROLLING = re.compile(r'<(pre|div class="output text_html")(?=>)')


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _add_paths)
    app.connect("html-page-context", _lighten, priority=900)
    app.connect("doctree-resolved", _size_figures)
    app.connect("doctree-resolved", _mark_printed_columns)


def _add_paths(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(_HERE / "static"))
    config.templates_path.insert(0, str(_HERE / "templates"))


def _size_figures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for image in doctree.findall(nodes.image):
        path = Path(app.srcdir) / image["uri"]
        if path.suffix == ".svg" and (size := _SVG_SIZE.search(path.read_text("utf-8"))):
            width, height = (round(float(points) * _PIXELS_PER_POINT) for points in size.groups())
            image["classes"] += [f"size-{width}x{height}"]
            image["loading"] = "lazy" if app.builder.name == "html" else "link"


def _mark_printed_columns(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A printed sentence may wrap, but a printed table would lose its columns."""
    for block in doctree.findall(nodes.literal_block):
        text = block.astext().strip("\n")
        if "stream" in block["classes"] and "\n" in text and _COLUMNS.search(text):
            block["classes"].append("columns")


def _lighten(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not _UNUSED.search(f"{asset.filename} {asset.attributes.get('body')}")
            and "toggleHint" not in asset.attributes.get("body", "")
            and "toggleOpen" not in asset.attributes.get("body", "")
        ]
    if "body" in context:
        # Width and height attributes reserve a figure's space, and Sphinx has no way to set them.
        body = _SIZED.sub(rf'{_ENLARGE}\1width="\2" height="\3"', context["body"])
        # Sphinx calls the references a list, but does not make them list items.
        body = body.replace('role="doc-biblioentry"', 'role="listitem"')
        context["body"] = _SCROLLING.sub(r'<\1 tabindex="0"', body)
