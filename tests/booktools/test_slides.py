"""Decks take their material from the chapters, and a broken reference fails the build."""

import pickle
from io import BytesIO
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from booktools.slides.markup import Markup
from booktools.slides.material import DeckError, Library
from support.miniature import CHAPTER, FIRST, Miniature, cell, executed
from support.slides import laid_out, overflowing

pytestmark = pytest.mark.xdist_group("slides")
FIGURE = """---
mystnb:
  image: {alt: A rising line.}
  figure: {name: fig-rise, caption: The line rises.}
---
"""
MATERIAL = f"""
{cell("import matplotlib.pyplot as plt; plt.plot([1, 2]);", FIGURE)}
{cell("print('1 < 2')")}
{cell("models = list(map(str, ['y ~ x', 'y ~ x + z', 'w ~ z']))")}
## Two laws

$$
a = b
$$

$$
c = d
$$ (second-law)
"""
DECK = "slides/week-01.md"
SLIDES = """# A lecture

Notes: Welcome them.

## The mean is {value}`first:mean`

```{figure} fig-rise
```

## Which is it?

```{vote}
- This
- [x] That

Because.
```

## The rest

```{equation} first:two-laws 1/2
```

```{equation} first:second-law
```

```{code} second:6 * 7
```

```{output} first:1 < 2
```

```{call} first:map(
```

```{formula} first:y ~
```

[The claim](../chapters/first.md#the-claim)
"""


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    book = Miniature(tmp_path_factory.mktemp("slides"))
    book.write(CHAPTER, FIRST + MATERIAL)
    book.write(DECK, SLIDES)
    book.builds()
    return book


@pytest.fixture(scope="module")
def site(warm):
    return warm.folder / "_build" / "html"


@pytest.fixture(scope="module")
def markup(site):
    environment = site.parent / ".doctrees" / "environment.pickle"
    return Markup(Library(pickle.loads(environment.read_bytes())), site)


def built(book):
    return BeautifulSoup(book.read("_build/html/slides/week-01.html"), "html.parser")


def test_a_deck_shows_what_the_chapters_hold(warm, site):
    title, figure, _, rest = built(warm).select("section")
    assert title.aside.get_text().strip() == "Welcome them."
    assert "Welcome" not in title.div.get_text()
    assert figure.h2.get_text() == "The mean is 4.8465"
    assert figure.img["alt"] == "A rising line." and (site / "slides" / figure.img["src"]).is_file()
    assert [each.get_text() for each in rest.select("math")] == ["a=b", "c=d"]
    assert [each.get_text().strip() for each in rest.select("pre")] == [
        "print(6 * 7)",
        "1 < 2",
        "map(str, ['y ~ x', 'y ~ x + z', 'w ~ z'])",
        "y ~ x",
    ]
    assert rest.a["href"] == "../chapters/first.html#the-claim"


def test_the_figures_download_under_readable_names(warm, site):
    shown = site / "slides" / built(warm).img["src"]
    name = f"first/figure-1-rise{shown.suffix}"
    with ZipFile(site / "downloads" / "figures.zip") as archive:
        assert archive.read(name) == shown.read_bytes()
        assert archive.read("captions.txt").decode() == f"{name}\nThe line rises.\n"


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("first:mean", "first:median", "no value 'median'. The nearest: mean"),
        ("first:mean", "second:mean", "no value 'mean'"),
        ("first:mean", "third:mean", "no chapter 'third'"),
        ("first:mean", "mean", "which chapter"),
        ("{value}", "{valeu}", "roles are"),
        ("fig-rise", "fig-fall", 'slide "The mean is.*no figure'),
        ("{figure}", "{picture}", "not one of"),
        ("fig-rise\n```", "fig-rise", "not closed"),
        ("fig-rise\n", "fig-rise\nA caption\n", "never both"),
        ("two-laws 1/2", "two-laws 1/3", "no equation"),
        ("two-laws 1/2", "two-laws", "no equation"),
        ("second:6 * 7", "second:6 * 8", "0 of the chapter's cells"),
        ("first:1 < 2", "first:import", "2 of the chapter's cells"),
        ("first:1 < 2", "first:plt.plot", "prints nothing"),
        ("first:map(", "first:filter(", "0 of the chapter's calls"),
        ("first:y ~", "first:z", "2 of the chapter's formulas"),
        ("first.md#the-claim", "first.md#no-claim", "leads nowhere"),
        ("first.md#the-claim", "third.md", "leads nowhere"),
        ("[x] That", "That", "exactly one"),
        ("- This", "- [x] This", "exactly one"),
        ("Because.", "$\\frac{1}{2$", "Malformed LaTeX"),
        ("Because.", "$$\na = b\n$$", "from its chapter"),
        ("Because.", "![A line](line.png)", "from its chapter"),
        ("# A lecture", "A lecture", "begins with its title"),
    ],
)
def test_a_mistake_in_a_deck_is_named(markup, right, wrong, cause):
    with pytest.raises(DeckError, match=cause):
        markup.slides(SLIDES.replace(right, wrong))


def test_editing_a_deck_executes_nothing(book):
    book.edit(DECK, "A lecture", "A better lecture")
    assert executed(book.builds()) == []
    assert built(book).h1.get_text() == "A better lecture"


def test_a_deck_follows_its_chapter_and_fails_the_build_if_it_cannot(book):
    book.edit(CHAPTER, "fig-rise", "fig-climb")
    book.fails("slides/week-01.md.*no figure 'fig-rise'")
    book.edit(CHAPTER, "fig-climb", "fig-rise")
    book.edit(CHAPTER, "mean:.4f", "mean:.1f")
    book.builds()
    assert built(book).h2.get_text() == "The mean is 4.8"


def test_the_answer_to_a_vote_waits_for_a_key(visit):
    page = visit("slides/week-01.html")
    page.wait_for_function("Reveal.isReady()")
    page.evaluate("Reveal.slide(2)")
    colour = "option => getComputedStyle(option).backgroundColor"
    wrong, right = page.locator(".vote li").all()
    assert right.is_visible() and right.evaluate(colour) == wrong.evaluate(colour)
    assert not page.locator(".reason").is_visible()
    page.keyboard.press("Space")
    page.locator(".reason").wait_for()
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    assert right.evaluate(colour) != wrong.evaluate(colour)


def test_a_screen_reader_waits_for_the_answer_too(visit):
    page = visit("slides/week-01.html")
    page.wait_for_function("Reveal.isReady()")
    page.evaluate("Reveal.slide(2)")
    spoken = page.locator(".aria-status")
    spoken.get_by_text("Which is it?").wait_for(state="attached")
    assert "Because" not in spoken.text_content()
    page.keyboard.press("Space")
    spoken.get_by_text("That. Because.").wait_for(state="attached")


@pytest.mark.parametrize("is_handout", [False, True])
def test_a_handout_leaves_out_the_answers(visit, site, is_handout):
    deck = (site / "slides" / "week-01.html").as_uri()
    page = laid_out(visit(None), deck, "&handout" * is_handout)
    printed = "".join(each.extract_text() for each in PdfReader(BytesIO(page.pdf())).pages)
    assert "That" in printed
    assert ("Because" in printed, "✓" in printed) == (not is_handout, not is_handout)


def test_the_speaker_sees_the_notes(visit):
    page = visit("slides/week-01.html")
    page.wait_for_function("Reveal.isReady()")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    notes.get_by_text("Welcome them.").wait_for()
    assert notes.inner_text().strip() == "Welcome them."


@pytest.mark.parametrize("excess", ["<p>Tall</p>" * 9, f"<pre>{'wide ' * 30}</pre>"])
def test_a_slide_that_overflows_is_noticed(visit, site, excess):
    page = laid_out(visit(None), (site / "slides" / "week-01.html").as_uri())
    assert overflowing(page) == []
    page.locator("figure").evaluate("(at, html) => at.insertAdjacentHTML('afterend', html)", excess)
    assert overflowing(page) == ["The mean is 4.8465"]
