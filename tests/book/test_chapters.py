"""What every chapter owes its reader."""

import json
import re
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from booktools.directives import glossary
from booktools.execution import runner
from booktools.execution.chapters import code_cells, job_for, parse
from support.outside import CHAPTERS, REFERENCE, ROOT, outside_file
from support.seeds import reseeded

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
LECTURES = json.loads((REFERENCE / "lectures.json").read_text())
TAUGHT_IN = {
    "aliens": (2, 6, 8),
    "planets": (7, 9, 10),
    "penguins": (3, 9, 10),
    "line": (4, 5),
    "plants": (7,),
    "parabola": (8,),
    "birds": (1, 6, 10),
}


def article(site, chapter):
    text = (site / "chapters" / f"{chapter.stem}.html").read_text("utf-8")
    return BeautifulSoup(text, "html.parser").select_one("article.bd-article")


@each_chapter
def test_exercises_and_downloads(site, chapter):
    page = article(site, chapter)
    exercises = page.select("div.exercise")
    assert 7 <= len(exercises) <= 10
    assert all("★" in exercise.select_one(".admonition-title").get_text() for exercise in exercises)
    assert len(page.select("details.solution:not([open]):has(div.cell)")) == len(exercises)
    assert 2 * len(page.select("form.check")) >= len(exercises)
    links = [link["href"].rpartition(".")[2] for link in page.select(".chapter-downloads a")]
    assert links == ["ipynb", "R", "zip"]


def test_the_books_size():
    exercises = sum(path.read_text("utf-8").count("```{exercise}") for path in CHAPTERS)
    assert len(CHAPTERS) == 27 and exercises >= 220


@pytest.mark.parametrize("group", TAUGHT_IN)
def test_every_lecture_estimate_can_be_read_on_a_page(site, group):
    text = " ".join(article(site, CHAPTERS[k - 1]).get_text(" ") for k in TAUGHT_IN[group])
    found = re.findall(
        r"-?\d+\.?\d*(?:e-?\d+)?", re.sub(r"(?<=\d),(?=\d)", "", text.replace("−", "-"))
    )
    precise = {number for number in map(Decimal, found) if len(number.as_tuple().digits) >= 3}
    models = [model for model in LECTURES[group].values() if isinstance(model, dict)]
    for estimate in (value for model in models for value in model.get("estimate", [])):
        assert any(round(Decimal(estimate), -n.as_tuple().exponent) == n for n in precise), estimate


@each_chapter
def test_every_defined_term_is_in_the_glossary(site, chapter):
    terms = glossary.headwords(ROOT)
    bold = [each.get_text() for each in article(site, chapter).select("strong")]
    assert [text for text in bold if not glossary.look_up(text, terms)] == []


def test_every_data_set_is_credited_and_used():
    credits = (ROOT / "data" / "README.md").read_text("utf-8")
    book = "".join(path.read_text("utf-8") for path in ROOT.glob("chapters/*.md"))
    for path in ROOT.glob("data/*.csv"):
        assert f"`{path.stem}`" in credits and f'load("{path.stem}")' in book


@pytest.mark.parametrize("shift", [1, 2, 3])
def test_claims_hold_with_other_seeds(tmp_path, shift):
    chapters = {path.name: parse(path.read_text("utf-8")) for path in CHAPTERS}
    jobs = [job_for(name, reseeded(each, shift), tmp_path) for name, each in chapters.items()]
    assert runner.Runner(ROOT).execute(jobs, timeout=300) == ""


SUMMARY = """
real = load("bird_survey_fits").set_index("model")[["intercept", "slope"]]
made = [each for each in list(globals().values()) if hasattr(each, "fittedvalues")]
found = [np.asarray(each.params) for each in made]
found += [b[[0, 2]] + k * b[[1, 3]] for b in found if len(b) == 4 for k in (0, 1)]
found += [b[[0, 1]] + k * b[[2, 3]] for b in found if len(b) == 4 for k in (0, 1)]
for model in {models}:
    assert any(len(b) == 2 and np.allclose(b, real.loc[model], rtol=1e-8) for b in found), model
"""


@pytest.mark.parametrize(
    ("number", "models", "more"),
    [
        (1, ["raw"], "assert np.allclose(summary, load('bird_survey_abundance'), rtol=1e-8)"),
        (6, ["raw", "log_log"], ""),
        (10, ["log_log_land_birds", "log_log_water_birds"], ""),
    ],
)
def test_the_bird_cells_on_the_real_survey(tmp_path, number, models, more):
    real = f"birds = pd.read_csv({str(outside_file('birdsdiet.csv'))!r})"
    first, *cells = code_cells(parse(CHAPTERS[number - 1].read_text("utf-8")))
    tagged = [(cell.source, cell.metadata.get("tags", [])) for cell in cells]
    sources = [
        real if "birds-source" in tags else code
        for code, tags in tagged
        if {"birds", "birds-source"} & set(tags)
    ]
    sources = [first.source, *sources, SUMMARY.format(models=models), more]
    job = runner.Job("birds", sources, list(range(len(sources))), str(tmp_path / "outputs.json"))
    assert runner.Runner(ROOT).execute([job], timeout=300) == ""
