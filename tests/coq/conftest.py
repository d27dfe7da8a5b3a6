import re
import shutil
import subprocess
from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.export.coq import project

_OPTIONS = ["-w", "-ambiguous-paths", "-Q", ".", "Claims"]


class Coq:
    """Checks text in one folder, where each file of the prelude is compiled once."""

    def __init__(self, folder, exports):
        self.folder, self._exports = folder, exports

    def exported(self, result, kind=None):
        """The text of a certificate's export, in which nothing may be skipped, or nothing of this kind."""
        out = self._exports.mktemp("export")
        done = ac.export(result, to="coq", out=out)
        assert not [entry for entry in done.skipped if kind in (None, entry["kind"])]
        return (out / "certificate.v").read_text("utf-8")

    def library(self, name):
        if not (self.folder / f"{name}.vo").exists():
            assert (complaint := self.complaint((project.PRELUDE / f"{name}.v").read_text("utf-8"), name)) is None, (
                complaint
            )

    def _prepare(self, text):
        for name in " ".join(re.findall(r"From Claims Require Import (.*)\.", text)).split():
            self.library(name)

    def complaint(self, text, name="trial"):
        """None if Coq accepts the text."""
        self._prepare(text)
        Path(self.folder, f"{name}.v").write_text(text, "utf-8")
        run = subprocess.run(["coqc", *_OPTIONS, f"{name}.v"], cwd=self.folder, capture_output=True, text=True)
        return (run.stdout + run.stderr)[-2000:] if run.returncode else None

    def complaints(self, texts):
        """The first error in each text, or None. One process reads them all, since Coq is slow to start."""
        for i, text in enumerate(texts):
            self._prepare(text)
            Path(self.folder, f"part{i}.v").write_text(text, "utf-8")
        imports = dict.fromkeys(line for text in texts for line in re.findall(r"(?m)^From (?!Claims).*", text))
        loads = [f'Locate Part{i}. Module Part{i}. Load "./part{i}.v". End Part{i}.' for i in range(len(texts))]
        run = subprocess.run(
            ["coqtop", "-q", "-quiet", *_OPTIONS],
            input="\n".join([*imports, *loads, ""]),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        outputs = re.split(r"No object of basename Part\d+", run.stdout)[1:]
        assert len(outputs) == len(texts), run.stdout[-2000:]
        assert all(f"Module Part{i} is defined" in output for i, output in enumerate(outputs)), run.stdout[-2000:]
        return [output[output.index("Error") :][-2000:] if "Error" in output else None for output in outputs]


@pytest.fixture(scope="session")
def coq(tmp_path_factory):
    if not shutil.which("coqc"):
        pytest.skip("Coq is not installed, so its exports are not compiled")
    return Coq(tmp_path_factory.mktemp("coq"), tmp_path_factory)
