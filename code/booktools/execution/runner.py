"""Execute chapters side by side, each in a process of its own.

Starting a kernel and importing the libraries would take longer than most chapters do. So they are
imported once, while Sphinx is starting, and on Linux each chapter's process is forked from here
with them already loaded.
"""

import gc
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from . import store

_PRELOAD = ["booktools.execution.shell", "matplotlib.pyplot", "scipy.stats", "booktools.cells"]


@dataclass
class Job:
    chapter: str
    sources: list[str]
    lines: list[int]
    entry: str


@dataclass
class _Running:
    job: Job
    process: Any
    began: float
    cell_began: float
    line: int = 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Runner:
    """A process that starts importing at once, and executes one batch of jobs."""

    def __init__(self, book: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        settings = {
            "PYTHONPATH": os.pathsep.join(
                filter(None, [str(book / "code"), os.getenv("PYTHONPATH")])
            ),
            "PYTHONIOENCODING": "utf-8",
            "PYTHONWARNINGS": "",
            "PYTHONOPTIMIZE": "",  # It would switch the claims off.
            "PYTHONHASHSEED": "0",
            "IPYTHONDIR": self._scratch.name,
            "MPLBACKEND": "agg",
            "TQDM_DISABLE": "1",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=self._scratch.name,
            env=os.environ | settings,
        )

    def execute(self, jobs: list[Job], timeout: float) -> str:
        """Store each job's outputs. Returns what went wrong, or an empty string."""
        request = {"jobs": list(map(asdict, jobs)), "timeout": timeout, "parent": os.getpid()}
        try:
            if not jobs:
                return ""
            failure = self._process.communicate(json.dumps(request))[1]
        finally:
            self.stop()
        return (failure or "The chapters' runner was stopped.") if self._process.returncode else ""

    def stop(self) -> None:
        with self._scratch, self._process:
            self._process.terminate()  # Asked and not killed, so that it can stop the chapters.


def _import_lmbook() -> None:
    """If it raises or warns, it is left for a chapter to import, so that the failure is told."""
    with suppress(Exception), warnings.catch_warnings(action="error"):
        package = import_module("lmbook")
        for name in package.__all__:
            getattr(package, name)


def _run_chapter(job: Job, pipe: Connection) -> None:
    from . import shell

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.chdir(tempfile.mkdtemp(dir="."))
    session, outputs = shell.start(), []
    try:
        for source, line in zip(job.sources, job.lines, strict=True):
            pipe.send(line)
            outputs.append(shell.run(session, source))
    except shell.CellError as error:
        pipe.send(f"raised or warned:\n{error}")
    else:
        store.save(Path(job.entry), outputs)
        pipe.send(None)


def _supervise(jobs: list[Job], timeout: float, parent: int) -> str:
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting = sorted(jobs, key=lambda job: sum(map(len, job.sources)))
    running: dict[Any, _Running] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores():
                job, (ours, theirs) = waiting.pop(), context.Pipe(duplex=False)
                process = context.Process(target=_run_chapter, args=(job, theirs))
                process.start()
                theirs.close()
                running[ours] = _Running(job, process, time.monotonic(), time.monotonic())
            ready = wait(list(running), timeout=0.2)
            if os.name == "posix" and os.getppid() != parent:
                return "The build was stopped."
            for pipe, each in list(running.items()):
                news = _news(pipe, each, timeout, pipe in ready)
                if isinstance(news, str):
                    return f"{each.job.chapter}:{each.line}: the cell {news}"
                if news:
                    running.pop(pipe).process.kill()
                    count = f"{len(jobs) - len(waiting) - len(running)}/{len(jobs)}"
                    seconds = time.monotonic() - each.began
                    print(f"executed [{count}] {each.job.chapter} in {seconds:.1f} s", flush=True)
    finally:
        for each in running.values():
            each.process.kill()
    return ""


def _news(pipe: Connection, each: _Running, timeout: float, ready: bool) -> str | bool:
    """What went wrong with a chapter, or else whether it has finished."""
    if not ready:
        late = 0 < timeout < time.monotonic() - each.cell_began
        return f"timed out after {timeout:g} s." if late else False
    try:
        message = pipe.recv()
    except EOFError:
        return "killed its Python process."
    if isinstance(message, int):
        each.line, each.cell_began = message, time.monotonic()
        return False
    return message or True


if __name__ == "__main__":
    gc.disable()  # Nothing that is imported becomes garbage.
    for module in _PRELOAD:
        import_module(module)
    request = json.load(sys.stdin)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The build was stopped."))
    queue = [Job(**job) for job in request["jobs"]]
    if len(queue) > cores():
        _import_lmbook()
    gc.freeze()  # Or each chapter would copy, and search for cycles, all that was imported.
    gc.set_threshold(50_000)  # By default, searching for cycles would take longer.
    gc.enable()
    sys.stderr.write(failure := _supervise(queue, request["timeout"], request["parent"]))
    sys.stderr.flush()
    os._exit(bool(failure))  # Unloading the libraries would take a third of a second.
