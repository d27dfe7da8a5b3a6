"""What a target takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from analytic_check.kernel import Claim, Json
from analytic_check.proof_graph.results import Proof

Source = Proof | Sequence[Claim]  # a replayed folder, or the claims of a valid certificate


@dataclass
class Written:
    files: dict[str, str | bytes] = field(default_factory=dict)  # by relative path
    exported: list[Json] = field(default_factory=list)  # claim, kind, file, and `omits` if it says less than the claim
    skipped: list[Json] = field(default_factory=list)  # claim, kind, reason
    advice: str = ""  # what to do with the folder
    counterexamples: list[Json] = field(default_factory=list)  # step, and theorem and omits, or reason

    @property
    def on_counterexamples(self) -> list[str]:
        lines = ["Counterexamples, each in one theorem:"] * bool(self.counterexamples)
        for entry in self.counterexamples:
            lines.append(f"  {entry['step']}: " + (entry["theorem"] or f"skipped, as {entry['reason']}"))
            lines += [f"    It leaves out {entry['omits']}."] * bool(entry["omits"])
        return lines
