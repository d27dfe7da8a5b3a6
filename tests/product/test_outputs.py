"""Files and streams: no output costs an input or another output, and no failure is a traceback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import oracle
import pytest

import analytic_check as ac
from analytic_check import budget
from analytic_check.cli import common
from analytic_check.cli.main import main

INPUTS = ["iris_softmax.onnx", "iris_softmax.onnx.data", "iris15.csv"]
MODEL = [INPUTS[0], "--constraint", "sum(y) = 1"]
ZEROS = ["zeros", "x", "--on", "-1:1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in INPUTS:
        shutil.copy(oracle.DATA / "models" / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def status_of(words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


def shell(line):
    return subprocess.run(
        ["bash", "-c", f'ac() {{ "$0" -m analytic_check "$@"; }}; {line}', sys.executable],
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    "words, name",
    [
        *((["audit", *MODEL, "--data", INPUTS[2], "--certificate"], name) for name in INPUTS),
        (["taylor", *MODEL, "--at", "0,0,0,0", "--direction", "1,0,0,0", "--order", "1", "--certificate"], INPUTS[0]),
        (["bound", *MODEL, "--box", "0:1", "--plot"], INPUTS[1]),
    ],
)
def test_an_output_never_replaces_an_input(capsys, words, name, link):
    before = Path(name).read_bytes()
    if link:
        link(name, "other.png")
    assert status_of([*words, "other.png" if link else name]) == 2
    assert Path(name).read_bytes() == before
    assert not link or "is an input" in capsys.readouterr().err


def test_save_never_replaces_an_input_but_may_replace_a_certificate():
    result = ac.audit(ac.load(INPUTS[0]), "sum(y) = 1", (0, 1))
    for name in INPUTS[:2]:
        with pytest.raises(ac.InputError, match="is an input"):
            result.save(name)
    for _ in range(2):
        result.save("c.json")
        assert ac.verify("c.json")


def test_two_outputs_cannot_share_a_file(capsys):
    os.symlink("h.svg", "link")
    assert main([*ZEROS, "--plot", "h.svg", "--certificate", "link"]) == 2
    assert "two names" in capsys.readouterr().err and not os.path.exists("h.svg")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode):
    Path("c.json").touch()
    os.chmod("c.json", mode)
    assert main([*ZEROS, "--certificate", "c.json"]) == 0
    assert os.stat("c.json").st_mode & 0o777 == mode and ac.verify("c.json")


@pytest.mark.parametrize(
    "name", ["n" * 300 + ".png", "n" * 300 + "/a.png", "nul\0.png", "loop.png", "iris15.csv/a.png"]
)
@pytest.mark.parametrize("words", [[*ZEROS, "--certificate"], [*ZEROS, "--plot"], ["experiment", "-o"]])
def test_a_bad_destination_is_refused_first(capsys, words, name):
    os.symlink("loop.png", "loop.png")
    assert status_of([*words, name]) == 2
    printed = capsys.readouterr()
    assert "cannot write" in printed.err and not printed.out


@pytest.mark.parametrize("redirect, cause", [("> /dev/full", "No space"), (">&-", "closed")])
def test_a_broken_standard_output_is_named_and_costs_no_file(redirect, cause):
    done = shell(f"ac zeros x --on -1:1 --certificate c.json {redirect}")
    assert done.returncode == 2 and cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert ac.verify("c.json")
    assert shell(f"ac --help {redirect}").returncode == 2


def test_a_closed_standard_error_does_not_spill_into_the_answer():
    done = shell("ac zeros 'x +' --on 0:1 2>&-")
    assert (done.returncode, done.stdout) == (2, "")


def test_the_certificate_outlives_the_reader_of_the_progress():
    reader, writer = os.pipe()
    os.close(reader)
    words = ["zeros", "sin(1/x)", "--on", "1e-9:1", "--timeout", "4", "--certificate", "c.json"]
    done = subprocess.run([sys.executable, "-m", "analytic_check", *words], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 141 and json.loads(Path("c.json").read_text())["claims"]


def test_drawing_stops_at_the_time_limit(monkeypatch, capsys):
    def endless(*_):
        while True:
            budget.tick()

    monkeypatch.setattr(common, "_LEAST_DRAWING_SECONDS", 0)
    monkeypatch.setattr("analytic_check.report.plots.sampled", endless)
    assert main([*ZEROS, "--timeout", "1", "--plot", "h.svg", "--certificate", "c.json"]) == 3
    assert "no plot was written: the time limit" in capsys.readouterr().err
    assert ac.verify("c.json") and not os.path.exists("h.svg")


@pytest.mark.parametrize("number", ["1e-5000", "1e5000"])
@pytest.mark.parametrize("flag", ["--gap", "--tol", "--volume"])
def test_an_extreme_number_is_answered_or_refused(flag, number):
    assert main(["bound", "tanh(x) - x", "--box", "-1:1", "--timeout", "1", flag, number]) in (0, 1, 2, 3)
