"""Turn a deck's Markdown into the HTML of its slides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .material import DeckError, Library

_NOTES, _RIGHT = "Notes:", "[x] "


@dataclass
class Slide:
    title: str
    body: str
    notes: str


class Markup:
    def __init__(self, library: Library, site: Path) -> None:
        self._library, self._site, self._maths = library, site, LatexToMathML()
        self._markdown = MarkdownIt("js-default", {"typographer": True})
        self._markdown.disable(["replacements", "code"])
        self._markdown.use(myst_role_plugin).use(dollarmath_plugin, allow_digits=False)
        self._directives: dict[str, Callable[[str, str], str]] = {
            "figure": lambda name, _: self._figure(name),
            "tall-figure": lambda name, _: self._figure(name, "tall"),
            "equation": lambda name, _: self._equation(name),
            "code": lambda piece, _: _python(library.cell(piece).source),
            "call": lambda piece, _: _brief(_python(library.call(piece))),
            "formula": lambda piece, _: _brief(_verbatim(library.formula(piece))),
            "output": lambda piece, _: self._output(piece),
            "vote": lambda _, content: self._vote(content),
            "later": lambda _, content: _later(self._markdown.render(content)),
        }
        self._on("fence", self._fence)
        self._on("myst_role", self._role)
        self._on("link_open", self._link)
        self._on("math_inline", lambda token: self._mathml(token.content, is_block=False))
        for kind in ("math_block", "math_block_label"):
            self._on(kind, lambda _: _refuse("Take a displayed equation from its chapter."))
        self._on("image", lambda _: _refuse("Take a figure from its chapter."))

    def slides(self, text: str) -> list[Slide]:
        """Each heading of the first or second level begins one."""
        tokens = self._markdown.parse(text)
        starts = [i for i, token in enumerate(tokens) if _begins_slide(token)]
        if not tokens or tokens[0].tag != "h1":
            raise DeckError("A deck begins with its title: # Week 1.")
        ends = [*starts[1:], len(tokens)]
        return [self._slide(tokens[start:end]) for start, end in zip(starts, ends, strict=True)]

    def _slide(self, tokens: list[Token]) -> Slide:
        title, notes = tokens[1].content, []
        for place, token in enumerate(tokens):
            if token.level == 1 and token.children and token.content.startswith(_NOTES):
                token.children[0].content = token.children[0].content.removeprefix(_NOTES)
                tokens, notes = tokens[: place - 1], tokens[place - 1 :]
                break
        try:
            return Slide(title, self._render(tokens), self._render(notes))
        except DeckError as error:
            raise DeckError(f'In the slide "{title}": {error}') from None

    def _on(self, kind: str, render: Callable[[Token], str]) -> None:
        def rule(_: Any, tokens: Sequence[Token], place: int, *rest: Any) -> str:
            return render(tokens[place])

        self._markdown.add_render_rule(kind, rule)

    def _render(self, tokens: list[Token]) -> str:
        return self._markdown.renderer.render(tokens, self._markdown.options, {})

    def _fence(self, token: Token) -> str:
        if "```" in token.content and len(token.markup) == 3:
            raise DeckError("A fence is not closed. One that holds another needs four backticks.")
        directive = re.fullmatch(r"\{(.*?)\}\s*(.*)", token.info.strip())
        if directive is None:
            return (_python if token.info == "python" else _verbatim)(token.content)
        name, argument = directive.groups()
        if name not in self._directives:
            raise DeckError(f"{{{name}}} is not one of {', '.join(self._directives)}.")
        if argument and token.content.strip():
            raise DeckError(f"{{{name}}} takes a name or some content, never both.")
        return self._directives[name](argument, token.content)

    def _role(self, token: Token) -> str:
        if token.meta["name"] == "own":
            return escape(token.content)
        if token.meta["name"] != "value":
            raise DeckError(f"The roles are {{value}} and {{own}}, not {{{token.meta['name']}}}.")
        return escape(self._library.value(token.content))

    def _link(self, token: Token) -> str:
        href = str(token.attrs["href"])
        target = urlsplit(href)
        if not target.scheme:
            target = target._replace(path=re.sub(r"\.md$", ".html", target.path))
            page = (self._site / "slides" / target.path).resolve()
            if not page.is_file() or (
                target.fragment and f'id="{target.fragment}"' not in page.read_text("utf-8")
            ):
                raise DeckError(f"The link {href} leads nowhere.")
        return f'<a href="{escape(target.geturl())}" target="_blank">'

    def _mathml(self, latex: str, is_block: bool) -> str:
        try:
            return self._maths.convert_with_local_state(latex.strip(), displaystyle=is_block)
        except LatexError as error:
            raise DeckError(f"Malformed LaTeX in {latex}: {error}") from None

    def _equation(self, reference: str) -> str:
        mathml = self._mathml(self._library.equation(reference), is_block=True)
        return f'<div class="equation">{mathml}</div>'

    def _figure(self, name: str, shape: str = "wide") -> str:
        figure = self._library.figure(name)
        image = f'<img src="../{self._library.image(figure)}" alt="{escape(figure.alt)}">'
        link = f'<a href="../{figure.docname}.html#{name}" target="_blank">'
        source = f"<figcaption>{link}Figure {self._library.number(figure)}</a></figcaption>"
        return f'<figure class="{shape}">{image}{source}</figure>'

    def _output(self, reference: str) -> str:
        outputs = self._library.cell(reference).outputs
        if not outputs:
            raise DeckError(f"The cell {reference!r} prints nothing.")
        shown = ""
        for mime, run in groupby(outputs, key=lambda output: output[0]):
            text = "".join(text for _, text in run)
            shown += text if mime == "text/html" else _verbatim(text)
        return f'<div class="printed">{shown}</div>'

    def _vote(self, content: str) -> str:
        listed, _, reason = content.strip().partition("\n\n")
        before, *options = re.split(r"^- ", listed, flags=re.M)
        if before or len(options) < 2 or sum(each.startswith(_RIGHT) for each in options) != 1:
            raise DeckError("A vote is a list of options, with [x] before exactly one.")
        items = ""
        for option in options:
            # One step of the slide shows both the mark and the reason.
            mark = ' class="fragment custom right" data-fragment-index="0"'
            text = self._markdown.renderInline(option.removeprefix(_RIGHT).strip())
            items += f"<li{mark * option.startswith(_RIGHT)}><span>{text}</span></li>"
        reason = self._markdown.render(reason)
        answer = f'<div class="fragment reason" data-fragment-index="0">{reason}</div>'
        return f'<ol class="vote">{items}</ol>{answer}'


def _begins_slide(token: Token) -> bool:
    return token.type == "heading_open" and token.level == 0 and token.tag in ("h1", "h2")


def _later(html: str) -> str:
    return f'<div class="fragment later">{html}</div>'


def _brief(html: str) -> str:
    return f'<div class="brief">{html}</div>'


def _python(source: str) -> str:
    return highlight(source, PythonLexer(), HtmlFormatter())


def _verbatim(text: str) -> str:
    return f"<pre>{escape(text.rstrip())}</pre>"


def _refuse(advice: str) -> str:
    raise DeckError(advice)
