"""The tour runs in a real kernel, and what it shows is rich."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

TOUR = Path(__file__).parents[2] / "examples" / "tour.ipynb"


def test_the_tour_runs(tmp_path, monkeypatch):
    # The user's own kernels and profile must not stand in for this environment's.
    for variable in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    notebook = nbformat.read(TOUR, 4)
    NotebookClient(notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert all(output.output_type == "execute_result" for output in outputs)
    series, solved, one_weight, _, branches = (output.data for output in outputs[4:9])
    assert "w - 2" in series["text/latex"] and solved["text/plain"] == "[{w: 2}]"
    assert "w = 2" in one_weight["text/plain"] and "b = a and w = -v" in branches["text/plain"]
    assert sum("text/html" not in output.data and "text/latex" not in output.data for output in outputs) == 1
    network, identity, broken, *_, valid, forged, proof = (output.data for output in outputs)
    assert r"\tanh" in network["text/latex"]
    assert identity["text/plain"].startswith("identically zero")
    assert "with 1 zero" in broken["text/plain"]
    assert valid["text/plain"].startswith("valid") and forged["text/plain"].startswith("invalid")
    assert 'data-step="theorem-3" data-status="refuted"' in proof["text/html"]
