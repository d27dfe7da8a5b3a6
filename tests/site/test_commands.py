"""Every command that the paper's site shows runs as shown, in the site's folder."""

import shlex
import shutil

from bs4 import BeautifulSoup

from analytic_check.cli.main import main
from analytic_check.proof_graph.folder import load_folder
from analytic_check.report.exercises import read_exercises


def test_every_command_on_a_page_runs(paper_site, tmp_path, monkeypatch):
    pages = (BeautifulSoup(page.read_text(), "html.parser") for page in paper_site.rglob("*.html"))
    lines = {line for page in pages for code in page("code") for line in code.get_text().splitlines()}
    # The exercises have a test of their own, which also reads their output.
    lines -= {line for exercise in read_exercises(load_folder()) for line in exercise.code.splitlines()}
    commands = [shlex.split(line)[1:] for line in sorted(lines) if line.startswith("analytic-check ")]
    assert {"verify", "experiment", "prove"} <= {words[0] for words in commands}
    monkeypatch.chdir(shutil.copytree(paper_site, tmp_path / "site"))
    assert [words for words in commands if main(words) != 0] == []
