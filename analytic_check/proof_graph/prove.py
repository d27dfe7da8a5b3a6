"""From a folder's path to its statuses."""

import os
from collections.abc import Sequence
from dataclasses import replace

from analytic_check.api.result import reading, time_limit
from analytic_check.errors import OutOfTime
from analytic_check.proof_graph import regenerate as certificates
from analytic_check.proof_graph.folder import find_folder, load_folder, step_files
from analytic_check.proof_graph.model import Chapter, ProofFolder, Step
from analytic_check.proof_graph.replay import Replay
from analytic_check.proof_graph.results import UNDECIDED, Proof, StepResult
from analytic_check.search.executors import executor_for


def prove(
    folder: str | os.PathLike[str] | None = None,
    arithmetic: str = "auto",
    timeout: float | None = None,
    *,
    step: str | Sequence[str] | None = None,
    regenerate: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Proof:
    """Replay a proof folder, by default the paper's. Steps that a timeout cuts short are "undecided".

    `step` names the steps to replay, with all that they rest on. `regenerate` first makes their certificates afresh,
    and the result's `regenerated` then says which files changed and which claims got none.
    """
    names = None if step is None else list(map(str, step)) if isinstance(step, list | tuple) else [str(step)]
    with time_limit(timeout), executor_for(jobs, scheduler):
        try:
            with reading():
                loaded = load_folder(folder)
        except OutOfTime as stop:
            proof = _unread(folder, stop)
            for name in names or ():
                proof.folder.step(name)  # refuses an unknown one
            return proof
        replay = Replay(loaded, arithmetic)
        made = certificates.regenerate(loaded, names, timeout) if regenerate else None
        return replace(replay.proof(names), regenerated=made)


def _unread(path: str | os.PathLike[str] | None, stop: OutOfTime) -> Proof:
    """The result if even reading the folder was stopped. Nothing is known of a step but its name."""
    root = find_folder(path)
    steps = {
        file.stem: Step(file.stem, file, "(not read)", "", "", "", "", "unknown", (), (), (), ())
        for file in step_files(root)
    }
    folder = ProofFolder(root, root.resolve().name, "", (), (Chapter("Steps", tuple(steps)),), steps)
    cause = f"the folder was not read to the end: {stop}"
    return Proof(folder, tuple(StepResult(step, UNDECIDED, (), cause) for step in steps.values()))
