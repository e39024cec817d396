"""For `make floors`. The name keeps it out of `make test`, whose build has done the same."""

import pytest

from booktools.execution import runner
from booktools.execution.chapters import job_for, parse
from support.outside import ROOT

PAGES = [ROOT / "index.md", *sorted(ROOT.glob("chapters/*.md"))]
EXECUTED = [path for path in PAGES if "{code-cell}" in path.read_text("utf-8")]


@pytest.mark.parametrize("path", EXECUTED, ids=lambda path: path.stem)
def test_it_runs_without_error_or_warning(path, tmp_path):
    job = job_for(path.name, parse(path.read_text("utf-8")), tmp_path)
    if failure := runner.Runner(ROOT).execute([job], timeout=600):
        pytest.fail(failure, pytrace=False)
