import fcntl
import os
import shutil
from pathlib import Path

import pytest

from analytic_check.cli.main import main
from analytic_check.proof_graph.folder import load_folder
from analytic_check.proof_graph.regenerate import regenerate

SMALL_PROOF = Path(__file__).parent / "small_proof"

collect_ignore = [SMALL_PROOF.name]  # a fixture makes its certificates


@pytest.fixture(scope="session")
def paper_site(tmp_path_factory):
    """Built once, even when several workers share the run."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with open(shared / "paper-site.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (site := shared / "paper-site").exists():
            assert main(["report", "-o", str(site)]) == 0
    return site


@pytest.fixture(scope="session")
def certified_small_proof(tmp_path_factory):
    folder = shutil.copytree(SMALL_PROOF, tmp_path_factory.mktemp("certified") / "proof")
    regenerate(load_folder(folder))
    return folder


@pytest.fixture
def proof(certified_small_proof, tmp_path):
    """A proof folder to edit. Its steps are base, middle (which rests on base), top, and apart."""
    return shutil.copytree(certified_small_proof, tmp_path / "proof")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def report(proof, out):
    """Runs the command on `proof`, and gives its exit status."""
    return lambda *more, to=out: main(["report", str(proof), "-o", str(to), *more])
