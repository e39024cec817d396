"""Where booktools leans on what a library does not promise, and would fail silently if it moved."""

import re

import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.xdist_group("sampler")


def soup(site, name="chapters/01-everything.html"):
    return BeautifulSoup((site / name).read_text("utf-8"), "html.parser")


def test_sphinxs_index_takes_our_entries(site):
    (link,) = soup(site, "genindex.html").select("ul.index a[href*='01-everything']")
    assert soup(site).find(id=link["href"].partition("#")[2]).get_text() == "residual"


def test_the_theme_loads_our_icons_and_not_its_own(site):
    styles = (site / "_static/site.css").read_text("utf-8")
    assert "url(data:font/woff2" in styles and "fa-solid-900.woff2" not in styles
    assert not soup(site).select("script[src*=fontawesome]")


def test_the_theme_leaves_tab_stops_to_us(site):
    theirs, ours = (
        (site / "_static" / name).read_text("utf-8")
        for name in ("scripts/pydata-sphinx-theme.js", "site.js")
    )
    measures_on_load = r"function (\w+)\(\)\{[^}]*\.nboutput.*addEventListener\(\"load\",\1\)"
    assert re.search(measures_on_load, theirs) and not re.search(measures_on_load, ours)


def test_bootstrap_assembles_only_the_class_that_we_know_of(site):
    script = (site / "_static/scripts/bootstrap.js").read_text("utf-8")
    assert re.findall(r"classList\.add\(`(.*?)`", script) == ["bs-${this.constructor.NAME}-auto"]


def test_unused_scripts_are_left_out(site):
    assert not re.search("thebe|togglebutton|toggleHint|design-tabs", str(soup(site).head), re.I)


def test_the_themes_download_button_gives_our_notebook(site):
    assert soup(site).select(
        ".dropdown-download-buttons a[href$='/../downloads/01-everything.ipynb']"
    )


def test_figures_reserve_their_space(site):
    assert soup(site).select("article img[width][height][loading=lazy]")


def test_references_are_list_items(site):
    assert soup(site, "chapters/second.html").select("[role=list] > .citation[role=listitem]")


def test_sphinx_exercise_puts_the_title_first_and_the_body_last(site):
    page = soup(site)
    assert page.select_one("details.solution:not(:has(.cell))").get_text().split() == [
        "Solution",
        "Upwards.",
    ]
    assert page.select_one("#ex-sign > .admonition-title .caption-number")
    assert page.select_one("#ex-sign > .exercise-body form.check")
