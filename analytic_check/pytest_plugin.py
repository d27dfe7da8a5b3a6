"""Collects each step of a proof folder as a test. pytest loads it in every project, so it imports next to nothing."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from analytic_check.errors import InputError

_REPLAYS = pytest.StashKey[dict[Path, Any]]()
_FOLDERS = pytest.StashKey[dict[Path, bool]]()
_STATUSES = "proved|follows|argued|instance|refuted|cited|assumed|defined|unsupported"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "StepFile | None":
    if file_path.suffix != ".toml" or file_path.parent.name != "steps" or file_path.name.startswith("."):
        return None
    known, steps = parent.config.stash.setdefault(_FOLDERS, {}), file_path.parent
    if steps not in known:
        known[steps] = any(map(_is_step, steps.glob("*.toml")))
    return StepFile.from_parent(parent, path=file_path) if known[steps] else None


def _is_step(path: Path) -> bool:
    """Other tools have a folder named steps too. The file is not parsed, since a broken step must fail, not vanish."""
    try:
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return False

    def has(key: str, value: str = "") -> bool:
        return bool(re.search(rf"""(?m)^[ \t]*["']?{key}["']?[ \t]*=[ \t]*{value}""", text))

    in_proof = os.path.isfile(path.parents[1] / "proof.toml")
    has_status = has("status", f"""["']+({_STATUSES})["']""")
    has_claim = bool(re.search(r"\[\[(claim|counterexample)\]\]", text)) and has("question") and "expect" in text
    return has_claim or has("title") + has("(statement|lemma)") + has_status + in_proof >= 3


class StepFile(pytest.File):
    def collect(self) -> Iterator["Step"]:
        yield Step.from_parent(self, name=self.path.stem)


class Step(pytest.Item):
    def runtest(self) -> None:
        from analytic_check.proof_graph.folder import load_folder
        from analytic_check.proof_graph.replay import Replay

        replays, folder = self.config.stash.setdefault(_REPLAYS, {}), self.path.parents[1]
        try:
            if folder not in replays:
                replays[folder] = Replay(load_folder(folder))
            result = replays[folder].step(self.name)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not result.ok:
            pytest.fail(result.complaint, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"step {self.name}"
