"""The one sheet and the one script that every page loads."""

from collections import Counter
from urllib.parse import urlsplit

import pytest

from booktools.theme import bundles
from support.browsing import PHONE, settle, unfold

pytestmark = pytest.mark.xdist_group("sampler")
CHAPTER = "chapters/01-everything.html"
STYLES = """() => [...document.querySelectorAll('html, body, body *')].flatMap(element =>
    ['', '::before', '::after'].map(part => {
        const style = getComputedStyle(element, part);
        if (part && style.content === 'none') return '';
        const values = [...style].filter(name => !name.startsWith('--'))
            .map(name => style.getPropertyValue(name));
        return `${element.tagName}.${element.className}${part} ${values}`;
    }))"""


@pytest.mark.parametrize(
    "rule",
    [
        "p{top:0}",
        ".gone,.here{top:0}",
        "p:not(.gone,:is(.gone)){top:0}",
        ":is(.gone,.here){top:0}",
        'a[href$=".gone"]{top:0}',
        "/* from example.gone */.here{top:0}",
        "@keyframes turn{12.5%{top:0}}",
        "@font-face{src:url(a.gone)}",
    ],
)
def test_a_rule_that_could_match_is_kept(rule):
    styles = f"a{{top:0}}{rule}"
    assert bundles.without_unused_rules(styles, {"here"}) == styles


def test_a_rule_that_needs_an_absent_class_is_dropped():
    styles = "@media print{.here .gone,.gone:not(.a,.here){top:0}.here{top:0}}.here.gone{top:0}"
    assert bundles.without_unused_rules(styles, {"here"}) == "@media print{.here{top:0}}"


def test_a_page_looks_as_it_would_with_every_rule(visit, site):
    page = visit(CHAPTER, color_scheme="dark")
    unfold(page)
    page.click(".dropdown-download-buttons > button")
    page.hover(".theme-switch-button")
    page.wait_for_selector(".tooltip.show")
    settle(page)
    before = page.evaluate(STYLES)

    for name in (*bundles._LIBRARY_STYLES, *bundles._OUR_STYLES):
        page.add_style_tag(url=next(site.glob(f"_static/{name}")).as_uri())
    page.evaluate("document.querySelector('link[href*=\"site.css\"]').remove()")
    settle(page)
    assert page.evaluate(STYLES) == before


@pytest.mark.parametrize("served", [False, True])
def test_a_page_asks_once_for_each_font_and_for_one_sheet_and_script(visit, site, address, served):
    page, asked = visit(None), Counter()
    page.on("request", lambda sent: asked.update([urlsplit(sent.url).path.rpartition("/")[2]]))
    page.goto(f"{address if served else site.as_uri() + '/'}chapters/second.html")
    settle(page)
    fonts = {font.name for font in site.glob("_static/fonts/*")} - {"icons.woff2"}
    assert page.locator("link[rel=preload][as=font]").count() == len(fonts)
    files = {name: count for name, count in asked.items() if not name.endswith(".svg")}
    assert files == dict.fromkeys({"second.html", "site.css", "site.js", *fonts}, 1)


def test_code_is_a_tab_stop_only_while_it_scrolls(visit):
    page = visit(CHAPTER, **PHONE)
    unfold(page)
    stops = "[...document.querySelectorAll('article pre')]"
    are_right = f"{stops}.every(box => (box.tabIndex === 0) === box.scrollWidth > box.clientWidth)"
    page.wait_for_function(are_right)
    on_a_phone = page.locator("article pre[tabindex='0']").count()
    page.set_viewport_size({"width": 1400, "height": 700})
    page.wait_for_function(are_right)
    assert page.locator("article pre[tabindex='0']").count() < on_a_phone
