"""Keep small what Sphinx stores between builds, since every build loads all of it."""

from docutils import nodes
from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _forget_other_trees, priority=990)


def _forget_other_trees(app: Sphinx, doctree: nodes.document) -> None:
    """A stored node takes with it the whole tree in which it was made."""
    for node in doctree.findall():
        node.document = doctree
    # sphinx-exercise lists every exercise and solution, and needs only their titles.
    for entry in getattr(app.env, "sphinx_exercise_registry", {}).values():
        if entry["docname"] == app.env.docname:
            titled = entry["node"].copy()
            titled += entry["node"][0].deepcopy()
            for node in titled.findall():
                node.document = None
            entry["node"] = titled
