"""Making a folder's certificates afresh from its step files."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from analytic_check import budget, files, host
from analytic_check.api.result import certificate_text, time_limit
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.certificate import parse
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.proof_graph.lemmas import warnings_for
from analytic_check.proof_graph.model import CERTIFICATES, ProofFolder, StepClaim
from analytic_check.proof_graph.replay import checked
from analytic_check.proof_graph.results import Regenerated
from analytic_check.proof_graph.tables import inside

SECONDS_PER_CLAIM = 60


def regenerate(folder: ProofFolder, steps: Sequence[str] | None = None, timeout: float | None = None) -> Regenerated:
    """Write the certificates of these steps, by default all. A claim that gets none keeps the file that it has."""
    target = inside(folder.path, CERTIFICATES).resolve()
    if target.exists() and not target.is_dir():
        raise InputError(f"cannot write certificates: {target} is not a folder")
    found, failures, unfinished = {}, [], []
    warnings: list[str] = []
    with time_limit(timeout):
        for step in map(folder.step, folder.steps if steps is None else steps):
            for claim in step.claims:
                name = f"step {step.id}, claim {claim.name}" + f" (for {claim.values})" * bool(claim.values)
                budget.progress(f"certifying {step.id}: {claim.name}")
                try:
                    if stop := budget.spent():
                        raise stop
                    with budget.within(SECONDS_PER_CLAIM if timeout is None else None):
                        found[Path(claim.certificate).name] = certificate_for(claim)
                except (NotProved, InputError, OutOfTime) as error:
                    # A search that the overall limit cut short says nothing against its claim.
                    if budget.spent():
                        unfinished.append(f"{step.id}.{claim.name}")
                    else:
                        failures.append(f"{name}: {error}")
            warnings += warnings_for(step)
    try:
        changed = {name: content for name, content in found.items() if not _holds(target / name, content)}
        if changed:
            _replace_together(target, changed)
    except OSError as error:
        raise InputError(f"cannot write {target}: {getattr(error, 'strerror', None) or error}") from None
    return Regenerated([f"{CERTIFICATES}/{name}" for name in changed], failures, unfinished, warnings)


def certificate_for(claim: StepClaim) -> bytes:
    """A certificate with just the claims that the question needs."""
    found = parse(certificate_text(claim.question.search()).encode())
    checked(claim, found, AUTO)
    for entry in found["claims"][::-1]:
        if entry["kind"] not in claim.question.asked:
            shorter = {**found, "claims": [other for other in found["claims"] if other is not entry]}
            with suppress(NotProved):
                checked(claim, shorter, AUTO)
                found = shorter
    return certificate_text(found).encode()


def _holds(path: Path, content: bytes) -> bool:
    return not path.is_symlink() and path.is_file() and path.read_bytes() == content


def _replace_together(target: Path, contents: Mapping[str, bytes]) -> None:
    """Build the new folder beside the old one, with any other files that it holds, and then swap the two."""
    with host.uninterrupted(), tempfile.TemporaryDirectory(prefix=".regenerating-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        if target.exists():
            shutil.copytree(target, new, symlinks=True)
        new.mkdir(exist_ok=True)
        for name, content in contents.items():
            (new / name).unlink(missing_ok=True)
            (new / name).write_bytes(content)
            files.keep_mode(target / name, new / name)
        try:
            if target.exists():
                os.rename(target, old)
            os.rename(new, target)
        finally:
            if old.exists() and not target.exists():
                os.rename(old, target)
