"""Whatever an earlier build left behind, the next one publishes what the sources now say."""

import os
import re
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from support.miniature import CHAPTER, FIRST, Miniature, cell, executed

pytestmark = pytest.mark.xdist_group("leftovers")
DRAWN = cell(
    "import lmbook, matplotlib.pyplot as plt; lmbook.use_style(); plt.plot([1, 2]);",
    "---\nmystnb: {image: {alt: A line.}}\n---\n",
)
RECORDED = cell(
    "import booktools.cells as c; c.mirror('one', {'one': 1}); c.publish('made.csv', 'x')",
    ":tags: [remove-cell]\n",
)
EXTRAS = f"""{DRAWN}
Quaggas are extinct.

```{{r-twin}} one
one <- 1
```
{RECORDED}"""


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    book = Miniature(tmp_path_factory.mktemp("warm"))
    book.write(CHAPTER, FIRST + EXTRAS)
    book.builds()
    return book


def built(book, pattern):
    return sorted(book.folder.glob(f"_build/{pattern}"))


def search_index(book):
    return book.read("_build/html/passages.js")


def backdate(book, name):
    os.utime(book.folder / name, (1e9, 1e9))


def test_a_chapter_replaced_by_an_older_file(book):
    book.edit(CHAPTER, "The mean", "The average")
    backdate(book, CHAPTER)
    assert executed(book.builds()) == []
    assert "The average" in book.read("_build/html/chapters/first.html")
    book.edit(CHAPTER, "4.8 <", "4.9 <")
    backdate(book, CHAPTER)
    book.fails("first.md.*the mean has moved")


def test_references_and_styles_replaced_by_older_files(book):
    book.edit("chapters/references.bib", "Dobson, ", "Dobsen, ")
    book.edit("code/booktools/theme/static/book.css", "#00659f", "#00659e")
    for name in ("chapters/references.bib", "code/booktools/theme/static/book.css"):
        backdate(book, name)
    assert executed(book.builds()) == []
    assert "Dobsen" in book.read("_build/html/chapters/first.html")
    assert "#00659e" in book.read("_build/html/_static/book.css")


def test_code_and_data_edited_during_a_build_and_put_back(book):
    meddling = f"""
from pathlib import Path
import lmbook
book = Path({str(book.folder)!r})
code, data = book / "code/gadget.py", book / "data/plants.csv"
before = code.read_text(), data.read_text()
code.write_text("VALUE = 666")
data.write_text(before[1].replace("4.17,", "66.6,"))
import gadget
print("seen:", gadget.VALUE, lmbook.load("plants")["weight"][0])
code.write_text(before[0]), data.write_text(before[1]);"""
    book.write("code/gadget.py", "VALUE = 1")
    book.write(CHAPTER, FIRST + cell(meddling))
    book.fails("code/gadget.py, data/plants.csv changed while it ran")
    book.builds()
    assert "seen: 1 4.17" in book.read("_build/html/chapters/first.html")


def test_a_renamed_chapter_that_loses_its_extras(book):
    (book.folder / CHAPTER).unlink()
    book.write("chapters/renamed.md", FIRST)
    book.list_chapters("renamed", "second")
    book.builds()
    assert built(book, "**/first*") == built(book, "html/_images/*") == []
    assert built(book, "**/made.csv") == []
    assert "chapters/first" not in search_index(book)
    with ZipFile(*built(book, "html/downloads/notebooks.zip")) as archive:
        assert archive.namelist()[:-1] == ["renamed.ipynb", "second.ipynb"]


def test_a_chapter_that_loses_its_extras(book):
    extras = ["_images/*", "downloads/first.R", "downloads/data/made.csv", "*.pdf"]
    book.write("_build/html/printed.pdf", "The book as it was.")
    assert all(built(book, f"html/{pattern}") for pattern in extras)
    assert "quagga" in search_index(book).lower()
    book.write(CHAPTER, FIRST)
    book.builds()
    assert not any(built(book, f"html/{pattern}") for pattern in extras)
    assert "quagga" not in search_index(book).lower()


def test_a_new_version(book):
    book.edit("pyproject.toml", '\nversion = "', '\nversion = "9')
    assert executed(book.builds()) == []
    (wheel,) = built(book, "html/downloads/*.whl")
    assert wheel.name.startswith("lmbook-9")
    assert wheel.name in book.read("_build/html/downloads/second.ipynb")


def test_stray_files_change_nothing_and_are_not_published(book):
    strays = [".DS_Store", "._plants.csv", "plants.csv~", "~$plants.xlsx", "._first.md"]
    for folder in ("code/lmbook", "data", "chapters", "_build/.outputs"):
        for name in strays:
            book.write(f"{folder}/{name}", "\0")
    (book.folder / "chapters/.#first.md").symlink_to("an editor's lock")
    assert "0 added, 0 changed" in (log := book.builds()) and executed(log) == []
    for path in [*built(book, "html/downloads/data.zip"), *built(book, "html/downloads/*.whl")]:
        with ZipFile(path) as archive:
            assert not [name for name in archive.namelist() if name.endswith(tuple(strays))]


@pytest.mark.parametrize(
    "damaged",
    [
        [".outputs/*/*.json"],
        [".doctrees/chapters/*.doctree"],
        [
            ".doctrees/environment.pickle",
            ".doctrees/*.json",
            ".doctrees/*.passages",
            ".fonts/*.woff2",
        ],
        ["html/.buildinfo", "html/passages.js", "html/chapters/first.html", "*/*.svg"],
    ],
    ids=lambda patterns: patterns[0],
)
def test_damage_is_repaired(book, damaged):
    def published():
        wanted = ["chapters/*", "_images/*", "_static/fonts/*", "downloads/*.ipynb"]
        return {
            path.name: path.stat().st_size
            for each in wanted
            for path in built(book, f"html/{each}")
        }

    before = published()
    for pattern in damaged:
        assert built(book, pattern)
        for path in built(book, pattern):
            os.truncate(path, path.stat().st_size // 2)
    book.builds()
    assert published() == before


def test_the_licences_travel_with_the_data(warm):
    for path in [*built(warm, "html/downloads/data.zip"), *built(warm, "html/downloads/*.whl")]:
        with ZipFile(path) as archive:
            texts = [archive.read(name) for name in archive.namelist() if "GPL" in name]
        assert [text.split()[4:6] for text in texts] == [[b"Version", b"2,"], [b"Version", b"3,"]]


def test_the_glossary_follows_a_definition_that_moves(book):
    entries = "mean\n  The total, shared out. See [the chapter](first.md).\n\nmode\n  The peak.\n"
    book.write("chapters/glossary.md", f"# Glossary\n\n```{{glossary}}\n{entries}```\n")
    book.list_chapters("first", "second", "glossary")
    for start in ("The **mean**", "Unlike the **mode**, the **mean**"):
        book.write(CHAPTER, FIRST.replace("The mean", start))
        book.builds()
        glossary, page = (
            book.read(f"_build/html/chapters/{n}.html") for n in ("glossary", "first")
        )
        (anchor,) = re.findall(r"first\.html#(use-\d+)", glossary)
        assert BeautifulSoup(page, "html.parser").find(id=anchor).get_text() == "mean"
