"""Join the styles and scripts that every page needs into one sheet and one script."""

import re
from base64 import b64encode
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ..execution import inputs

_LIBRARY_STYLES = (
    "basic.css",
    "styles/pydata-sphinx-theme.css",
    "pygments.css",
    "styles/sphinx-book-theme.css",
    "copybutton.css",
    "mystnb.*.css",
)
_OUR_STYLES = ("book.css", "explorables.css", "print.css")
# Those that add to the page come before those that measure it, so that it is laid out once.
_SCRIPTS = (
    "documentation_options.js",
    "doctools.js",
    "clipboard.min.js",
    "copybutton.js",
    "scripts/sphinx-book-theme.js",
    "downloads.js",
    "narrow.js",
    "book-checks.js",
    "judge.js",
    "progress-store.js",
    "checks.js",
    "progress.js",
    "scripts/bootstrap.js",
    "scripts/pydata-sphinx-theme.js",
)
_OURS = Path(__file__).with_name("static")
_ICONS = "fonts/icons.woff2"
_SOURCE_MAP = re.compile(r"/[/*]# sourceMappingURL=.*")
# The theme sets tab stops by laying out every closed fold. narrow.js waits for each to open.
_TAB_STOPS = re.compile(
    r',"complete"===document\.readyState\?(\w+)\(\):window\.addEventListener\("load",\1\)'
)
_CLASS_ATTRIBUTE = re.compile(rb"""class=\\?["']?([^"'>]+)""")
# Bootstrap puts this name together from pieces, so it is in no page and no script.
_ASSEMBLED_CLASSES = {"bs-tooltip-auto"}
# A rule whose selector holds a comment, an escape or nesting is not matched, and so is kept.
_PLAIN_RULE = re.compile(r"(?<=[{}])([^{}@/\\;]+)\{[^{}]*\}")
_BRACKETED = re.compile(r"\[[^\]]*\]|\([^()]*\)")
_CLASS = re.compile(r"\.([a-zA-Z][\w-]*)")


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _link_bundles, priority=910)
    # After the fonts and the list of self-checks have been written.
    app.connect("build-finished", _write_bundles, priority=600)


def _link_bundles(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    for kind, joined in (("css_files", _LIBRARY_STYLES), ("script_files", _SCRIPTS)):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not any(fnmatch(str(asset.filename), f"_static/{name}") for name in joined)
            and not asset.attributes.get("body", "").startswith("DOCUMENTATION_OPTIONS.")
        ]
    given = inputs.of(app.srcdir)
    theme = [content for name, content in given.digests.items() if "booktools/theme/" in name]
    context["bundle_version"] = inputs.digest("".join([given.libraries, *sorted(theme)]).encode())


def _write_bundles(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    script = _TAB_STOPS.sub("", _joined(static, _SCRIPTS, "\n;"))
    (static / "site.js").write_text(script, "utf-8")

    styles = without_unused_rules(_joined(static, _LIBRARY_STYLES), _classes(app, script))
    # The icons are small, and a browser would not ask for them until it had laid out the page.
    icons = f"data:font/woff2;base64,{b64encode((static / _ICONS).read_bytes()).decode()}"
    styles = styles.replace("url(../", "url(").replace(_ICONS, icons)
    (static / "site.css").write_text(f"{styles}\n{_joined(static, _OUR_STYLES)}", "utf-8")


def _joined(folder: Path, names: tuple[str, ...], separator: str = "\n") -> str:
    texts = [next(folder.glob(name)).read_text("utf-8") for name in names]
    return _SOURCE_MAP.sub("", separator.join(texts))


def _classes(app: Sphinx, script: str) -> set[str]:
    """Every class that a page has, and every word that a script could make into one."""
    attributes = set()
    for page in Path(app.outdir).rglob("*.html"):
        attributes.update(_CLASS_ATTRIBUTE.findall(page.read_bytes()))
    ours = (path.read_text("utf-8") for path in _OURS.glob("[!.]*.js"))
    text = " ".join([b" ".join(attributes).decode(), script, *ours])
    return set(re.findall(r"[\w-]+", text)) | _ASSEMBLED_CLASSES


def without_unused_rules(styles: str, classes: set[str]) -> str:
    """Drop each rule all of whose selectors need a class that is not among these."""

    def if_used(rule: re.Match[str]) -> str:
        # A class inside :not() or :is() is not one that the selector needs.
        selectors, found = rule[1], 1
        while found:
            selectors, found = _BRACKETED.subn(" ", selectors)
        can_match = any(classes.issuperset(_CLASS.findall(each)) for each in selectors.split(","))
        return rule[0] if can_match else ""

    return _PLAIN_RULE.sub(if_used, styles)
