"""Run cells in this process and collect their outputs, as a Jupyter kernel would."""

import ast
import base64
import io
import os
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, NoReturn

import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .store import Output

_outputs: list[Output] = []
_errors: list[str] = []
_IGNORE_ALL = ("ignore", None, Warning, None, 0)


class CellError(Exception):
    """A cell raised or warned."""


def start() -> InteractiveShell:
    shell = _Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        display_pub_class=_Publisher,
        displayhook_class=_Hook,
    )
    shell.enable_matplotlib("inline")
    # Or each figure would be drawn for a screen, and then again for the page.
    plt.uninstall_repl_displayhook()
    shell.ast_transformers.append(_Claims())
    shell.builtin_trap.auto_builtins[_note_false_claim.__name__] = _note_false_claim
    sys.addaudithook(lambda event, _: _refuse() if event == "os.system" else None)
    return shell


def run(shell: InteractiveShell, source: str) -> list[Output]:
    _outputs.clear()
    _errors.clear()
    with redirect_stdout(_Stdout()), _stderr_as_errors():
        result = shell.run_cell(source, store_history=True)
    if _IGNORE_ALL in warnings.filters:
        _errors.append("Every warning is switched off. Use warnings.catch_warnings where needed.")
    if _errors or not result.success:
        raise CellError("\n".join(_errors) or repr(result))
    return _outputs.copy()


@contextmanager
def _stderr_as_errors() -> Iterator[None]:
    """Compiled code and other programs write to the descriptor, and not to sys.stderr."""
    with tempfile.TemporaryFile() as beneath, redirect_stderr(io.StringIO()) as stderr:
        original = os.dup(2)
        os.dup2(beneath.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
        beneath.seek(0)
        if text := stderr.getvalue() + beneath.read().decode(errors="replace"):
            _errors.append(text.rstrip())


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise RuntimeError("Cells are plain Python: a magic or a shell command can hide a failure.")


def _note_false_claim(claim: str) -> None:
    _errors.append(f"This claim is false: {claim}")


class _Claims(ast.NodeTransformer):
    """Makes a failed assert count even if something catches its exception."""

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        name = ast.Name(_note_false_claim.__name__, ast.Load())
        note = ast.Call(name, [ast.Constant(ast.unparse(node.test))], [])
        node.test = ast.BoolOp(ast.Or(), [node.test, note])
        return node


class _Shell(InteractiveShell):
    run_line_magic = run_cell_magic = system = system_raw = system_piped = getoutput = _refuse

    def enable_gui(self, gui: Any = None) -> None:
        """Inline figures need no event loop."""

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        kind, error, frames = exc_tuple or sys.exc_info()
        lines = traceback.format_exception(kind, error, frames and frames.tb_next)
        _errors.append("".join(lines).rstrip())

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        _errors.append(traceback.format_exc(limit=0).rstrip())


class _Stdout(io.TextIOBase):
    def write(self, text: str) -> int:
        if not text:
            return 0
        if not _outputs or _outputs[-1]["output_type"] != "stream":
            _outputs.append({"output_type": "stream", "name": "stdout", "text": ""})
        _outputs[-1]["text"] += text
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        _add("display_data", data, metadata)


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook shows no prompt in its output."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _add("execute_result", format_dict, md_dict, execution_count=None)


def _add(kind: str, data: dict[str, Any], metadata: Any, **more: Any) -> None:
    data = {
        mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
        for mime, content in data.items()
    }
    _outputs.append({"output_type": kind, "data": data, "metadata": metadata or {}, **more})
