"""Every page in a real browser."""

import gzip
import re
from html import unescape
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from fontTools.ttLib import TTFont

from support.browsing import PHONE, cut_off, settle, unfold
from support.outside import ROOT

PAGES = ["index.html", "genindex.html", "search.html"]
PAGES += [f"chapters/{path.stem}.html" for path in sorted(ROOT.glob("chapters/*.md"))]
each_page = pytest.mark.parametrize("name", PAGES)
# Judging contrast is slow, so each colour of code is kept only in the first block that has it.
PLAINER_CODE = """const seen = new Set();
    for (const block of document.querySelectorAll('article pre')) {
        const before = seen.size, place = block.closest('.cell_output, .r-twin')?.className;
        block.querySelectorAll('span').forEach(span => seen.add(place + span.className));
        if (seen.size === before) block.textContent = block.textContent;
    }"""
# The page stops waiting for its fonts after some seconds, which a busy machine could take.
WATCH_FOR_JUMPS = """window.jumped = 0; Promise.race = ([fonts]) => fonts;
    new PerformanceObserver(list => list.getEntries().forEach(shift => jumped += shift.value))
        .observe({type: 'layout-shift'})"""
# When a lazy image is fetched is a matter of timing. Chromium looks at most 2,500 pixels ahead.
IMAGES_WITHIN_REACH = """[...document.images].filter(image => image.checkVisibility()
    && image.getBoundingClientRect().top < innerHeight + 2500).map(image => image.src)"""
# Whatever scrolls is made a tab stop, a frame after its size changes.
TAB_STOPS_ARE_SET = """[...document.querySelectorAll(
        'pre, .cell_output > .output, .pst-scrollable-table-container')]
    .every(box => box.tabIndex === 0 || box.scrollWidth <= box.clientWidth)"""


def serious_violations(page):
    settle(page)
    page.wait_for_function(TAB_STOPS_ARE_SET)
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    return [
        (each["id"], each["nodes"][0]["html"][:200])
        for each in found.response["violations"]
        if each["impact"] in ("serious", "critical")
    ]


@each_page
def test_it_is_light_steady_and_accessible_and_fits_a_phone(visit, site, address, name):
    page, requests = visit(None), []
    page.on("request", lambda sent: sent.resource_type == "image" or requests.append(sent.url))
    page.add_init_script(WATCH_FOR_JUMPS)
    page.goto(f"{address}{name}?q=p+value")  # The search page is judged with results on it.
    settle(page)
    assert page.evaluate("jumped") < 0.02
    requests += page.evaluate(IMAGES_WITHIN_REACH)
    assert all(url.startswith(address) for url in requests)
    files = {site / urlsplit(url.removeprefix(address)).path for url in requests}
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) <= 500_000
    assert page.locator("article img:not([loading=lazy][width][height][alt])").count() == 0

    unfold(page)
    page.evaluate(f"() => {{ {PLAINER_CODE} }}")
    assert serious_violations(page) == []

    page.set_viewport_size(PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.documentElement.dataset.theme === 'dark'")
    assert serious_violations(page) == []
    assert cut_off(page) == []
    for box in ("html", ".bd-article-container", "main"):
        assert page.locator(box).evaluate("box => box.scrollWidth <= box.clientWidth"), box


def test_a_page_opens_dark_where_that_is_preferred(visit):
    page = visit("index.html", color_scheme="dark")
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_every_link_within_the_site_leads_somewhere(site):
    texts = {name: (site / name).read_text("utf-8") for name in PAGES}
    ids = {name: re.findall(r' id="([^"]+)"', text) for name, text in texts.items()}
    for name, text in texts.items():
        assert len(ids[name]) == len(set(ids[name])), name
        for link in re.findall(r'<a [^>]*href="([^":]*)"', text):
            path, fragment = urldefrag(urljoin(name, link))
            assert (site / path).exists() or path.endswith(".pdf"), (name, link)
            assert not fragment or unquote(fragment) in ids[path], (name, link)


def test_the_maths_font_has_every_character_in_the_maths(site):
    pages = "".join((site / name).read_text("utf-8") for name in PAGES)
    used = set(unescape(re.sub("<[^>]*>", "", "".join(re.findall("<math.*?</math>", pages, re.S)))))
    drawn = set(map(chr, TTFont(site / "_static/fonts/maths.woff2").getBestCmap()))
    assert len(used) > 50 and (used | {"\N{MATHEMATICAL BOLD DIGIT ZERO}"}) - drawn == set()
