"""`ac.export`."""

import importlib
import os
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from analytic_check import budget, folders
from analytic_check.api.result import Report, time_limit
from analytic_check.api.verify import verify
from analytic_check.errors import InputError, OutOfTime
from analytic_check.export.written import Source, Written
from analytic_check.kernel import Json
from analytic_check.proof_graph.folder import shipped_folders
from analytic_check.proof_graph.prove import prove
from analytic_check.proof_graph.results import UNDECIDED, Proof
from analytic_check.wording.numerals import count

# Each of these modules has `written(source: Source) -> Written`.
TARGETS = {
    "coq": "coq.project",
    "latex": "latex.document",
}


def export(source: Any = None, *, to: str, out: str | os.PathLike[str], timeout: float | None = None) -> "Export":
    """Replay a certificate (a path, a dict or a result) or a proof, by default the paper's, and write it out."""
    if not isinstance(to, str) or to not in TARGETS:
        raise InputError(f"an export is to {' or '.join(TARGETS)}, not {to!r}")
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"an export needs the path of a folder, not {out!r}")
    folders.check_destination(out, "export")
    # Part of an export is not written, so Ctrl-C stops it at once.
    with time_limit(timeout), budget.searching(1):
        replayed = _replayed(source)
        made = importlib.import_module(f"{__package__}.{TARGETS[to]}").written(replayed)
    content = {name: text.encode() if isinstance(text, str) else text for name, text in made.files.items()}
    folders.write_folder(out, content, "export")
    complaints = [step.complaint for step in replayed.steps if not step.ok] if isinstance(replayed, Proof) else []
    return Export(os.fspath(out), made, complaints)


def _replayed(source: Any) -> Source:
    if isinstance(source, list | tuple):
        raise InputError("an export is of one certificate or one proof")
    is_path = isinstance(source, str | os.PathLike)
    is_shipped = is_path and not os.path.lexists(source) and os.fspath(source) in shipped_folders()
    if source is None or is_shipped or (is_path and os.path.isdir(source)):
        source = prove(source)
    if isinstance(source, Proof):
        if any(step.status == UNDECIDED for step in source.steps):
            raise OutOfTime("the replay was stopped, so nothing was written")
        return source
    found = verify(source)
    if found.valid is None:
        raise OutOfTime(found.reason)
    if not found.valid:
        raise InputError(f"the certificate is not valid, so nothing was written: {found.reason}")
    return found._claims


class Export(Report):
    """`complaints` has a line for each step of a proof that lacks the status which its file expects."""

    def __init__(self, folder: str, made: Written, complaints: Sequence[str]) -> None:
        self.folder, self.exported, self.skipped = folder, made.exported, made.skipped
        self.complaints, self._advice = list(complaints), made.advice
        self.counterexamples, self._on_counterexamples = made.counterexamples, made.on_counterexamples

    def to_json(self) -> Json:
        return deepcopy({key: getattr(self, key) for key in ("exported", "skipped", "counterexamples", "complaints")})

    def __str__(self) -> str:
        partial = [entry for entry in self.exported if entry.get("omits")]
        lines = [*self.complaints, *_grouped("Skipped", self.skipped, "reason")]
        lines += _grouped("Exported without a part of the claim", partial, "omits") + self._on_counterexamples
        done = f"Wrote {count(len(self.exported), 'claim')} to {self.folder}, and skipped {len(self.skipped)}."
        return "\n".join([*lines, done, *filter(None, [self._advice])])


def _grouped(title: str, entries: Sequence[Json], key: str) -> list[str]:
    groups: dict[str, list[str]] = {}
    for entry in entries:
        groups.setdefault(entry[key], []).append(f"    {entry['claim']} ({entry['kind']})")
    return [f"{title}:"] * bool(groups) + [line for words, names in groups.items() for line in (f"  {words}", *names)]
