"""The twelve lectures, as built."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from support.slides import laid_out, overflowing, typed

pytestmark = pytest.mark.xdist_group("lectures")
WEEKS = range(1, 13)


def deck(week):
    return f"slides/week-{week:02}.html"


def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("week", WEEKS)
def test_a_week_has_a_lecture_with_votes_and_notes(site, week):
    page = parsed(site / deck(week))
    slides = page.select("section")
    assert page.h1.get_text().startswith(f"Week {week}: ")
    assert len(slides) >= 15 and len(page.select(".vote")) >= 3
    assert not [each.select_one("h1, h2") for each in slides if not each.aside.get_text().strip()]
    assert parsed(site / "slides/index.html").select(f'a[href="week-{week:02}.html"]')


@pytest.mark.parametrize("week", WEEKS)
def test_numbers_and_code_are_taken_from_the_chapters(site, week):
    source = site.parents[1] / deck(week).replace(".html", ".md")
    assert typed(source.read_text("utf-8")) == []


def test_a_typed_number_or_call_would_be_found():
    source = "In week\n3, {own}`9%` or {value}`2:b1` is 0.5 at the 5% level.\n```python\nlm()\n```"
    assert typed(source) == ["2: 0.5", "3: ```python"]


@pytest.mark.parametrize("week", WEEKS)
def test_every_slide_fits_and_nothing_comes_from_outside(visit, address, week):
    page, asked = visit(None), []
    page.on("request", lambda request: asked.append(request.url))
    laid_out(page, address + deck(week))
    assert overflowing(page) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert asked and all(url.startswith(address) for url in asked)


def test_a_deck_prints_with_a_page_for_each_slide(visit, site):
    page = laid_out(visit(None), (site / deck(1)).as_uri())
    printed = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True))).pages
    headings = page.locator(".sheet :is(h1, h2)").all_inner_texts()
    assert len(printed) == len(headings)
    for sheet, heading in zip(printed, headings, strict=True):
        assert sheet.mediabox.width / sheet.mediabox.height == pytest.approx(16 / 9, abs=0.01)
        assert "".join(heading.split()) in "".join(sheet.extract_text().split())


def test_the_download_holds_every_numbered_figure(site):
    pages = [path.read_text("utf-8") for path in site.glob("chapters/*.html")]
    with ZipFile(site / "downloads" / "figures.zip") as archive:
        names = set(archive.namelist()) - {"captions.txt"}
    assert len(names) == sum(page.count('class="caption-number">Figure') for page in pages)
    assert "02-known-truth/figure-2.1-cat-hearts.svg" in names
