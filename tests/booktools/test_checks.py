"""Self-checks on the page, and what the browser remembers of them."""

import json

import nbformat
import pytest

from lmbook.notebook.answers import with_scale
from support.answers import RIGHT, TYPED

pytestmark = pytest.mark.xdist_group("sampler")
CHAPTER = "chapters/01-everything.html"
KEY = "linear-models-by-experiment:progress"
BLOCK_STORAGE = """for (const name of ['localStorage', 'sessionStorage'])
    Object.defineProperty(window, name, { configurable: true,
        get() { throw new DOMException('Access is denied', 'SecurityError') } })"""


def answer(page, typed):
    page.fill("#ex-share input", typed)
    page.press("#ex-share input", "Enter")
    return page.inner_text("#ex-share output")


def choose(page, option):
    page.locator("#ex-sign").get_by_label(option).check()
    page.click("#ex-sign button")
    return page.inner_text("#ex-sign output")


def verdicts(page):
    return page.locator("form.check output").all_inner_texts()


def returning(visit, record):
    page = visit("index.html")
    page.evaluate("([key, record]) => localStorage.setItem(key, record)", [KEY, record])
    page.click(".bd-docs-nav a:has-text('Everything')")
    page.wait_for_url(f"**/{CHAPTER}")
    return page


def test_numbers_are_judged_as_in_the_notebook(visit):
    page = visit(CHAPTER)
    for asked, typed, reply in TYPED:
        right, message = page.evaluate("both => judgeAnswer(...both)", [with_scale(asked), typed])
        assert reply in message.replace("`", "") and right == (reply == RIGHT), typed


def test_backticks_are_code_and_the_rest_is_text(visit, site):
    page = visit(CHAPTER)
    assert answer(page, "0.87").endswith("use fit.rsquared, <b>not</b> its root.")
    assert page.locator("form.check code").all_inner_texts() == ["fit.rsquared", "fit"]
    assert "does `fit` go?" in nbformat.writes(
        nbformat.read(site / "downloads/01-everything.ipynb", 4)
    )


@pytest.mark.parametrize("is_served", [False, True])
def test_answers_and_the_place_are_kept_until_they_are_cleared(visit, site, address, is_served):
    page, root = visit(None), address if is_served else f"{site.as_uri()}/"
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(root + "index.html")
    assert page.locator(".book-progress").is_hidden()
    page.goto(root + CHAPTER)
    assert [answer(page, "76%"), choose(page, "Down")] == ["Right.", "Not yet. Look again."]
    page.reload()
    assert verdicts(page) == ["Right.", "Not yet. Look again."]
    assert page.input_value("#ex-share input") == "76%" and page.is_checked("[value=Down]")
    assert page.inner_text(".chapter-progress").startswith("1 of 2 self-checks solved.")

    page.evaluate("document.getElementById('wide-things').scrollIntoView({behavior: 'instant'})")
    page.wait_for_function("progressStore.read().place.section === 'wide-things'")
    page.goto(root + "index.html")
    assert page.inner_text(".bd-docs-nav .solved-count") == "1/2"
    page.get_by_role("link", name="Continue with Everything: Wide things").click()
    page.wait_for_url(f"{root}{CHAPTER}#wide-things")

    page.get_by_role("button", name="Clear them").click()
    assert verdicts(page) == ["", ""] and page.input_value("#ex-share input") == ""
    choose(page, "Up")
    page.goto(root + "index.html")
    page.get_by_role("button", name="Clear my progress").click()
    assert page.locator(".book-progress").is_hidden() and not page.locator(".solved-count").count()
    page.goto(root + CHAPTER)
    assert verdicts(page) == ["", ""]


def test_two_tabs_keep_each_others_answers(visit, address):
    first = visit(None)
    second = first.context.new_page()
    for page in (first, second):
        page.goto(address + CHAPTER)
    answer(first, "0.76")
    second.locator(".chapter-progress", has_text="1 of 2").wait_for()
    choose(second, "Up")
    first.locator(".chapter-progress", has_text="2 of 2").wait_for()


def test_a_version_1_record_is_judged_against_todays_exercises(visit):
    answers = {
        "ex-share": {"answer": "0.5", "right": True},
        "ex-sign": {"answer": "An option that has gone", "right": True},
    }
    place = {"page": "chapters/gone", "section": "gone", "title": "Gone"}
    page = returning(visit, json.dumps({"version": 1, "answers": answers, "place": place}))
    assert page.input_value("#ex-share input") == "0.5" and verdicts(page)[0].startswith("Not yet")
    assert page.inner_text(".chapter-progress").startswith("0 of 2")


@pytest.mark.parametrize("record", ["{", "null", '{"version": 1, "answers": 3}'])
def test_a_damaged_record_is_replaced(visit, record):
    page = returning(visit, record)
    answer(page, "0.76")
    page.reload()
    assert verdicts(page)[0] == "Right."


def test_a_later_editions_record_is_left_alone(visit):
    page = returning(visit, '{"version": 2}')
    assert answer(page, "0.76") == "Right."
    assert page.evaluate("key => localStorage.getItem(key)", KEY) == '{"version": 2}'


def test_the_site_works_where_storage_is_blocked(visit, site):
    page = visit(None)
    page.add_init_script(BLOCK_STORAGE)
    page.goto((site / CHAPTER).as_uri())
    assert answer(page, "0.76") == "Right." and "will not keep" in page.inner_text("article")
    page.goto(f"{(site / 'search.html').as_uri()}?q=penguins")
    page.locator("ul.found a", has_text="Everything").first.wait_for()


def test_storage_is_first_asked_for_once_the_sheet_has_loaded(site):
    """Any sooner, and a page opened from disk forgets its answers about one time in twenty."""
    page = (site / CHAPTER).read_text("utf-8")
    assert page.index("site.css") < page.index("localStorage")
