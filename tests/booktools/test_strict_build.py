"""A fault fails the plain build on a warm cache, and needs no cleaning after."""

import signal
import subprocess
import time

import psutil
import pytest

from booktools.execution.runner import cores
from support.miniature import CHAPTER, FIRST, Miniature, cell, executed

pytestmark = pytest.mark.xdist_group("miniature")
NEVER_ENDS = cell("import threading; threading.Event().wait()")


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    book = Miniature(tmp_path_factory.mktemp("book"))
    book.builds()
    return book


@pytest.mark.parametrize(
    ("addition", "cause"),
    [
        (cell("1 / 0"), "ZeroDivisionError"),
        (cell("import numpy; numpy.log(0)"), "RuntimeWarning"),
        (cell("import warnings; warnings.warn('psst')", ":tags: [remove-cell]\n"), "psst"),
        (cell("quote(gap=f'{float(\"nan\")}')"), "gap is nan"),
        ("\nSee [the third](third.md).", "third"),
        ("\n```{trap} `x`\nText\n```\n" + cell("assert False"), "read as text"),
        ("\n{cite:p}`nobody`", "nobody"),
        ("\n{value}`median`", "median"),
        ("\n$\\frac{1}{2$", "Malformed LaTeX"),
        (cell("import matplotlib.pyplot as plt; plt.plot([1, 2]);"), "no alt text"),
        ("\n```{exercise}\n:label: lonely\nWhy?\n```", "no solution"),
        ("\n```{r-twin} unchecked\nmean(1)\n```", "needs one mirror"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_fault_in_a_chapter(book, addition, cause):
    book.write(CHAPTER, FIRST + addition)
    book.fails(f"first.md.*{cause}")


@pytest.mark.parametrize(
    "addition",
    [cell("assert False"), "\n{value}`median`", "\n$\\frac{1}{2$"],
    ids=["executing", "reading", "writing"],
)
def test_a_fault_fails_the_build_until_it_is_mended(book, addition):
    book.write(CHAPTER, FIRST + addition)
    book.fails("first.md")
    book.fails("first.md")
    book.write(CHAPTER, FIRST)
    book.builds()


@pytest.mark.parametrize(
    ("name", "right", "wrong", "message"),
    [
        ("data/plants.csv", "4.17,ctl", "41.7,ctl", "first.md.*the mean has moved"),
        ("code/lmbook/datasets.py", "return table", "return table[:3]", "first.md.*has moved"),
        (CHAPTER, "(the-claim)=", "(a-claim)=", "second.md.*the-claim"),
        ("_toc.yml", "{file: chapters/first}, ", "", "first.md.*toctree"),
    ],
)
def test_a_change_elsewhere(book, name, right, wrong, message):
    book.edit(name, right, wrong)
    book.fails(message)
    book.fails(message)


def test_a_warning_from_code_that_is_imported_ahead_of_many_chapters(book):
    extras = [f"extra{number}" for number in range(cores())]
    for name in extras:
        book.write(f"chapters/{name}.md", f"# {name}\n{cell(f'print({name!r})')}")
    book.list_chapters("first", "second", *extras)
    source = "code/lmbook/datasets.py"
    book.write(source, book.read(source) + "\nimport warnings\nwarnings.warn('on import')\n")
    book.fails("first.md.*on import")


def test_a_link_to_a_heading_that_is_renamed(book):
    book.write("index.md", "# Miniature\n\nSee [this](chapters/first.md#the-claim).\n")
    book.builds()
    book.edit(CHAPTER, "## The claim", "## A claim")
    book.fails("index.md.*the-claim")


def test_a_cell_that_takes_too_long(book):
    book.edit("_config.yml", "timeout: 120", "timeout: 1")
    book.write(CHAPTER, FIRST + NEVER_ENDS)
    book.fails("first.md.*timed out")


def test_a_library_upgrade(book, tmp_path, monkeypatch):
    def install(version):
        (tmp_path / "gadget.py").write_text(f"VERSION = {version}")
        (tmp_path / "gadget.dist-info").mkdir(exist_ok=True)
        (tmp_path / "gadget.dist-info/METADATA").write_text(f"Name: gadget\nVersion: {version}\n")

    monkeypatch.setitem(book.environment, "PYTHONPATH", f"{book.folder / 'code'}:{tmp_path}")
    book.write(CHAPTER, FIRST + cell("import gadget; assert gadget.VERSION == 1, 'upgraded'"))
    install(1)
    book.builds()
    install(22)
    book.fails("first.md.*upgraded")


def test_only_what_changed_is_executed(book):
    book.edit(CHAPTER, "The mean", "The average")
    other = book.folder / "_build/html/chapters/second.html"
    written = other.stat().st_mtime_ns
    assert executed(book.builds()) == [] and other.stat().st_mtime_ns == written
    page = book.read("_build/html/chapters/first.html")
    assert "The average" in page and ">4.8465<" in page and "<math" in page
    book.edit(CHAPTER, ".4f", ".1f")
    assert executed(book.builds()) == ["first"]
    assert "is 4.8 " in book.read("_build/html/downloads/first.ipynb")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_leaves_nothing_running(book, tmp_path, how):
    started = tmp_path / "started"
    book.write(CHAPTER, FIRST + cell(f"open('{started}', 'w').close()") + NEVER_ENDS)
    build = subprocess.Popen(book.command, cwd=book.folder, env=book.environment)
    while not started.exists():
        assert build.poll() is None
        time.sleep(0.05)
    helpers = psutil.Process(build.pid).children(recursive=True)
    build.send_signal(how)
    assert helpers and build.wait() != 0
    give_up = time.monotonic() + 300
    while any(map(is_alive, helpers)):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    book.write(CHAPTER, FIRST)
    book.builds()
