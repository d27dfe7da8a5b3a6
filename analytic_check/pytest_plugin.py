"""Collects each step of a proof folder as a test. pytest loads it in every project, so it imports next to nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from analytic_check.errors import InputError

_REPLAYS = pytest.StashKey[dict[Path, Any]]()
_STEP_KEY = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(statement\s*=|\[\[claim\]\])", re.MULTILINE)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "StepFile | None":
    if file_path.suffix != ".toml" or file_path.parent.name != "steps" or file_path.name.startswith("."):
        return None
    # Other tools have a folder named steps too.
    ours = (file_path.parents[1] / "proof.toml").is_file() or any(
        _STEP_KEY.search(path.read_bytes()) for path in file_path.parent.glob("*.toml") if path.is_file()
    )
    return StepFile.from_parent(parent, path=file_path) if ours else None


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
