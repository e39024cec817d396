"""Assemble a chapter's teaching notebook from its built page and its stored outputs."""

import re
from base64 import b64encode
from copy import deepcopy
from html import escape
from pathlib import Path
from string import Template, ascii_lowercase
from typing import Any

from bs4 import BeautifulSoup
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_notebook

from lmbook.notebook.answers import AnswerKey

from ..execution.chapters import code_cells
from .notebook_prose import Prose

_INSTALL = Path(__file__).parent / "install_cell.txt"
_SPAN = re.compile(r"</?span[^>]*>")
_FOLDED = {"jupyter": {"source_hidden": True}}


def install_cell(wheel: str, address: str) -> str:
    template = Template(_INSTALL.read_text("utf-8").strip())
    return template.substitute(wheel=repr(wheel), address=repr(address))


def assemble(
    body: str, chapter: NotebookNode, checks: dict[str, Any], install: str, page_address: str
) -> NotebookNode:
    page, prose = BeautifulSoup(_without_decoration(body), "html.parser"), Prose(page_address)
    numbers = {
        str(exercise["id"]): number.get_text().split()[-1]
        for exercise in page.select("div.exercise")
        for number in exercise.select(".caption-number")
    }
    pieces = prose.pieces(page)
    lesson, solutions = (
        [_code(install, metadata=_FOLDED)],
        [_text("## Solutions")],
    )
    cells, number = lesson, ""
    key = {numbers[label]: check for label, check in checks.items()}
    for text, mark in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        kind, _, name = mark.partition(" ")
        if kind == "exercise":
            if key and not number:
                cells.append(_key_cell(key))
            number = numbers[name]
            cells.extend(_workspace(text, number, key.get(number)))
        elif text:
            cells.append(_text(text))
        if kind == "cell":
            cells.append(_code_cell(code_cells(chapter)[int(name)]))
        elif kind == "solution":
            cells = solutions
            cells.append(_text(f"### Solution to exercise {number}"))
        elif kind == "end":
            cells = lesson
    if prose.references:
        listed = "\n".join(f"- {reference}" for reference in prose.references)
        lesson.append(_text(f"## References\n\n{listed}"))
    metadata = {name: chapter.metadata[name] for name in ("kernelspec", "language_info")}
    return new_notebook(cells=_numbered(lesson + solutions * bool(number)), metadata=metadata)


def _text(source: str) -> NotebookNode:
    """nbformat's own makers check each cell slowly, and it checks the whole notebook anyway."""
    return from_dict({"cell_type": "markdown", "source": source, "metadata": {}})


def _code(source: str = "", **more: Any) -> NotebookNode:
    unrun: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    return from_dict(_text(source) | unrun | more)


def _without_decoration(body: str) -> str:
    """Typeset maths and coloured code are most of a page's tags, and slow to parse."""
    body = re.sub(r"<math\b.*?</math>", "", body, flags=re.S)
    return re.sub(r"<pre>.*?</pre>", lambda pre: _SPAN.sub("", pre[0]), body, flags=re.S)


def _code_cell(cell: NotebookNode) -> NotebookNode:
    outputs = deepcopy(cell.outputs)
    for output in outputs:
        if svg := output.get("data", {}).get("image/svg+xml"):
            # Jupyter hides an SVG output until the notebook is trusted, but shows this.
            source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
            alt = cell.metadata.mystnb.image.alt
            image = f'<img alt="{escape(alt)}" src="{source}">'
            output.update(data={"text/html": image, "text/plain": alt}, metadata={})
    folded = _FOLDED if "hide-input" in cell.metadata.tags else {}
    return _code(cell.source, outputs=outputs, metadata=folded)


def _key_cell(key: dict[str, Any]) -> NotebookNode:
    source = (
        "# Run this cell, and check() will mark your answers.\nfrom lmbook import AnswerKey\n\n"
    )
    return _code(f"{source}check = AnswerKey({AnswerKey.encode(key)!r})", metadata=_FOLDED)


def _workspace(text: str, number: str, check: dict[str, Any] | None) -> list[NotebookNode]:
    if check is None:
        return [_text(text), _code()]
    options = zip(ascii_lowercase, check.get("options", []), strict=False)
    listed = "".join(f"\n- ({letter}) {_markdown(option[0])}" for letter, option in options)
    question = f"{text}\n\n**Check yourself.** {_markdown(check['question'])}\n{listed}".strip()
    expected = 'a letter in quotes, such as "a"' if listed else "your number"
    call = f'check("{number}", ...)  # replace the dots with {expected}'
    return [_text(question), _code(), _code(call)]


def _markdown(text: str) -> str:
    """Plain text, except that what is between backticks is code."""
    pieces = re.split("(`[^`]+`)", text)
    pieces[::2] = (Prose("").escape(piece, ()) for piece in pieces[::2])
    return "".join(pieces)


def _numbered(cells: list[NotebookNode]) -> list[NotebookNode]:
    count = 0
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
        if cell.cell_type == "code" and cell.source:
            cell.execution_count = count = count + 1
            for output in cell.outputs:
                if output.output_type == "execute_result":
                    output.execution_count = count
    return cells
