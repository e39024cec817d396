"""Link the chapters' terms to the glossary and the index, and the glossary back to its passages."""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

PAGE = "chapters/glossary"
_GLOSSARY = f"{PAGE}.md"
# A shorter single word, such as error or level, is too often meant in its everyday sense.
_DISTINCTIVE = 11


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _link_terms, priority=200)
    app.connect("doctree-resolved", _link_passages)
    app.connect("env-get-updated", _glossary_if_a_term_moved)


def headwords(book: Path) -> dict[str, str]:
    """The glossary's terms, by their lower-case spellings."""
    return {term.lower(): term for term in _entries(book)}


def _entries(book: Path) -> dict[str, tuple[list[str], str]]:
    """For each term, all the names that share its entry, and their meaning."""
    block = (book / _GLOSSARY).read_text("utf-8").partition("```{glossary}")[2]
    found = re.findall(r"((?:^[^\s:`].*\n)+)((?: .*\n)*)", block, re.M)
    entries = [(names.splitlines(), meaning) for names, meaning in found]
    return {term: entry for entry in entries for term in entry[0]}


def look_up(text: str, terms: dict[str, str]) -> str | None:
    return terms.get(_plain(text)) or terms.get(_plain(text).removesuffix("s"))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split()).rstrip(".")


def _link_terms(app: Sphinx, doctree: nodes.document) -> None:
    if not (Path(app.srcdir) / _GLOSSARY).exists() or f"{app.env.docname}.md" == _GLOSSARY:
        return
    app.env.note_dependency(_GLOSSARY)
    terms, entries = headwords(Path(app.srcdir)), _entries(Path(app.srcdir))
    chapter = f"({Path(app.env.docname).name}.md)"
    taught_here = {term for term, (_, meaning) in entries.items() if chapter in meaning}
    linked: set[str] = set()

    def link(content: nodes.Node, term: str, is_definition: bool) -> nodes.Node:
        names = [name for name in entries[term][0] if name not in linked]
        linked.update(names)
        return _link(app, content, term, names, is_definition)

    for bold in list(doctree.findall(nodes.strong)):
        # A function's parameters are bold too, and its level is not a factor's.
        if isinstance(bold, addnodes.literal_strong) or isinstance(bold.parent, nodes.reference):
            continue
        if term := look_up(bold.astext(), terms):
            bold.replace_self(link(bold.deepcopy(), term, is_definition=True))
    for italic in list(doctree.findall(nodes.emphasis)):
        if (term := look_up(italic.astext(), terms)) and term in taught_here - linked:
            italic.replace_self(link(italic.deepcopy(), term, is_definition=True))
    distinctive = {term for term in entries if " " in term or len(term) >= _DISTINCTIVE}
    unseen = (distinctive | taught_here) - linked
    longest_first = sorted(unseen, key=len, reverse=True)
    spellings = (re.escape(t).replace(r"\ ", r"\s").replace("'", "['’]") for t in longest_first)
    pattern = re.compile(rf"(?<![\w-])({'|'.join(spellings) or '(?!)'})s?(?![\w-])", re.I)
    for text in list(doctree.findall(nodes.Text)):
        if not isinstance(text.parent, nodes.paragraph):
            continue
        pieces: list[nodes.Node] = []
        start = 0
        for found in pattern.finditer(text):
            if (term := look_up(found[1], terms)) and term not in linked:
                pieces.append(nodes.Text(text[start : found.start()]))
                pieces.append(link(nodes.Text(found[0]), term, is_definition=False))
                start = found.end()
        if pieces:
            place = next(k for k, child in enumerate(text.parent) if child is text)
            text.parent[place : place + 1] = [*pieces, nodes.Text(text[start:])]


def _link(
    app: Sphinx, content: nodes.Node, term: str, indexed: list[str], is_definition: bool
) -> nodes.Node:
    anchor = f"use-{app.env.new_serialno('term-use')}"
    _index(app).setdefault(app.env.docname, []).extend(
        ("single", name, anchor, "main" if is_definition else "", None) for name in indexed
    )
    words = nodes.inline("", "", content, classes=["std-term"])
    link = addnodes.pending_xref(
        "", words, refdomain="std", reftype="term", reftarget=term, refexplicit=True, refwarn=True
    )
    return nodes.inline("", "", link, ids=[anchor])


def _index(app: Sphinx) -> dict[str, list[tuple[str, str, str, str, str | None]]]:
    return app.env.domaindata["index"]["entries"]


def _glossary_if_a_term_moved(app: Sphinx, env: BuildEnvironment) -> list[str]:
    places = repr(sorted(_index(app).items()))
    if PAGE not in env.found_docs or env.metadata[PAGE].get("places") == places:
        return []
    env.metadata[PAGE]["places"] = places
    return [PAGE]


def _link_passages(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Make an entry's link to a chapter land where the term is bold, italic or first used."""
    if docname != PAGE:
        return
    places = {
        (app.builder.get_relative_uri(PAGE, page), _plain(name)): anchor
        for page, entries in _index(app).items()
        for _, name, anchor, *_ in entries
    }
    for entry in doctree.findall(nodes.definition_list_item):
        for link in entry.findall(nodes.reference):
            if anchor := places.get((link.get("refuri"), _plain(entry[0].astext()))):
                link["refuri"] += f"#{anchor}"
