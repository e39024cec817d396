"""Write only the pages that can have changed, and on every core."""

import atexit
import gc
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from .runner import cores


def setup(app: Sphinx) -> None:
    # One more than the cores, since Sphinx keeps a process back to hand out the work.
    app.parallel = cores() + 1
    # Page trees are millions of small objects that live long: searching them for cycles is wasted.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    app.connect("builder-inited", _allow_parallel_reading)
    app.connect("env-get-updated", _pages_whose_links_may_have_moved, priority=900)
    app.connect("build-finished", _note_success, priority=900)


def _allow_parallel_reading(app: Sphinx) -> None:
    # It numbers the chapters once all are read, but does not declare that this is safe.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True


def _stamp(app: Sphinx) -> Path:
    return Path(app.doctreedir) / "link-targets.txt"


def _link_targets(env: Any) -> str:
    """Everything that one page can say about another."""
    cited = env.get_domain("cite")
    targets = [
        *(each for domain in env.domains.values() for each in domain.get_objects()),
        *((name, env.metadata[name].get("myst_slugs", {}).keys()) for name in env.found_docs),
        *env.get_domain("math").equations.items(),
        *env.toc_secnumbers.items(),
        *env.toc_fignumbers.items(),
        *((each.key, each.citation_id) for each in cited.citations),
        *cited.bibdata.bibfiles.items(),
    ]
    return "\n".join(sorted(map(repr, targets)))


def _pages_whose_links_may_have_moved(app: Sphinx, env: Any) -> list[str]:
    """A link breaks when another page changes, and Sphinx would not look at it again."""
    stamp = _stamp(app)
    unmoved = stamp.exists() and stamp.read_text("utf-8") == _link_targets(env)
    return [app.config.root_doc] if unmoved else sorted(env.found_docs)


def _note_success(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        _stamp(app).write_text(_link_targets(app.env), "utf-8")
