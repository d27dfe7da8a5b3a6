import json
import statistics

import pytest

from analytic_check.cli.main import main
from analytic_check.report import threshold_plot
from analytic_check.search.fitting.training import Plan, X, train

SMALL = ["--widths", "8,2", "--seeds", "2", "--steps", "50"]


def median(method, width):
    return statistics.median(train(Plan(method, width, 20, 2000)).violations)


def test_the_cliff_is_at_the_threshold():
    assert median("no penalty", len(X) - 1) < 1e-6 < 1e-3 < median("no penalty", len(X))


def test_what_removes_or_moves_the_cliff():
    assert max(median("weight decay", 12), median("hard layer", 12), median("penalty", len(X))) < 1e-8
    assert median("penalty", 12) > 1e-3


def test_the_command_labels_its_evidence_and_jobs_change_nothing(tmp_path, capsys):
    outputs = []
    for jobs in ("1", "2"):
        assert main(["experiment", "-o", str(tmp_path / "plot.svg"), "--json", "--jobs", jobs, *SMALL]) == 0
        outputs.append((json.loads(capsys.readouterr().out), (tmp_path / "plot.svg").read_text()))
    (answer, picture), again = outputs
    assert (answer, picture) == again
    assert answer["evidence"] == "floating-point" and threshold_plot.CAPTION in picture
    assert [(run["width"], len(run["max_violation"])) for run in answer["runs"]] == [(2, 2)] * 4 + [(8, 2)] * 4


@pytest.mark.parametrize(
    "options, status, cause",
    [
        (["-o", "plot.txt"], 2, "must end in"),
        (["--widths", "1,x"], 2, "whole numbers"),
        (["--widths", "0"], 2, "at least 1"),
        (["--seeds", "1000000"], 2, "limited to"),
        (["--jobs", "0"], 2, "number of jobs"),
        (["--timeout", "1e-9"], 3, "raise --timeout"),
    ],
)
def test_refusals_name_the_cause(options, status, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["experiment", "-o", "plot.png", *SMALL, *options]) == status
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())
