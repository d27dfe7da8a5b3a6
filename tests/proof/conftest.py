import shutil
import textwrap

import pytest

from analytic_check.cli.main import main
from analytic_check.proof_graph.folder import load_folder, paper_folder
from analytic_check.proof_graph.replay import Replay


@pytest.fixture(scope="session")
def paper():
    return Replay(load_folder())


@pytest.fixture
def paper_copy(tmp_path):
    return shutil.copytree(paper_folder(), tmp_path / "copy")


@pytest.fixture
def write_steps(tmp_path):
    """Writes a folder from step names and texts. A title and a statement are added."""

    def write(**steps):
        folder = tmp_path / "proof"
        (folder / "steps").mkdir(parents=True, exist_ok=True)
        for name, text in steps.items():
            opening = f'title = "The step {name}"\nstatement = "Something holds."\n'
            (folder / "steps" / f"{name}.toml").write_text(opening + textwrap.dedent(text))
        return folder

    return write


@pytest.fixture
def run(capsys):
    """Runs a command, and gives its exit status and both streams."""

    def call(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return call
