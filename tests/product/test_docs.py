"""The manual's examples run. In `console` blocks the output must match, with ... for anything.

A block whose first line is a comment with a file's name is saved as that file.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from analytic_check import limits
from analytic_check.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console|toml(?=\n# \S+\n))\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands_in(block):
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, output = entry.partition("\n")
        yield command, output


def output_of(command, capsys):
    words = shlex.split(command, comments=True)
    if words[0] == "analytic-check" and not {"|", ">", "&&", "||", ";"} & set(words):
        status = main(words[1:])
        printed = capsys.readouterr()
        return printed.out + (printed.err if status == 2 else "")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, env=environment, capture_output=True, text=True).stdout


def blurred(text):
    """Searches run in floating point, so digits may differ between platforms. Words may not."""
    return re.sub(r"-?\d+\.\d+(e-?\d+)?|-?\d+e-?\d+", "#", text)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    if "import torch" in page.read_text():
        pytest.importorskip("torch", reason="PyTorch is an optional extra")
    for folder in ("examples", "proofs", "tests/data"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if saved := re.match(r"# (\S+\.(py|toml))\n", block):
            Path(saved[1]).write_text(block)
        elif language == "python":
            exec(compile(block, str(page), "exec"), names)
            capsys.readouterr()
        for command, shown in commands_in(block) if language == "console" else ():
            printed = output_of(command, capsys)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(blurred(shown or "..."), blurred(printed), flags), (
                f"{command}\n{printed}"
            )
            assert "analytic-check: error" in shown or "analytic-check: error" not in printed, printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = [target.split("#")[0] for target in re.findall(r"\]\(([^)]+)\)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (target or page.name)).read_text())
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


def test_the_index_lists_every_page():
    index, docs = (ROOT / "docs/index.md").read_text(), ROOT / "docs"
    pages = [page.relative_to(docs).as_posix() for page in [*docs.glob("*.md"), *docs.glob("tutorials/*.md")]]
    assert [page for page in pages if f"({page})" not in index] == ["index.md"]


@pytest.mark.parametrize(
    "name",
    [
        "TEXT_LENGTH",
        "NESTING",
        "DECIMAL_EXPONENT",
        "POWER",
        "ORDER",
        "DIGITS",
        "BITS",
        "MULTIPLICITY",
        "NODES",
        "WEIGHTS",
        "EQUATIONS",
        "CELLS",
    ],
)
def test_the_reference_states_the_limits(name):
    assert f"{getattr(limits, name):,}" in (ROOT / "docs/reference.md").read_text()


def test_the_stated_size_of_the_trusted_base_is_current():
    stated, package = (
        re.findall(r"\| `([\w/]+)` \| ([\d,]+) \|", (ROOT / "docs/trust.md").read_text()),
        ROOT / "analytic_check",
    )
    theories = {f"theories/{path.parent.name}" for path in package.glob("theories/*/__init__.py")}
    assert set(dict(stated)) == {"network", "kernel", "wording", "backends", *theories}
    for part, figure in stated:
        lines = sum(len(path.read_text().splitlines()) for path in (package / part).rglob("*.py"))
        assert int(figure.replace(",", "")) == pytest.approx(lines, rel=0.05, abs=10), part


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:\w+/)+\w+\.py)`", page.read_text())
    assert [
        name for name in named if not (ROOT / name).exists() and not (ROOT / "analytic_check" / name).exists()
    ] == []
