"""Which claims of a proof have an export, in words. No Coq has run, so none says that it accepted anything."""

from collections import defaultdict
from typing import NamedTuple

from analytic_check.export.coq.project import written
from analytic_check.kernel import Json
from analytic_check.proof_graph.results import Proof, StepResult
from analytic_check.wording.numerals import count


class Share(NamedTuple):
    exported: int
    claims: int
    in_part: int  # of those exported


class Coverage:
    def __init__(self, proof: Proof) -> None:
        self.made = written(proof)
        self._entries: dict[str, list[Json]] = defaultdict(list)
        for entry in (*self.made.exported, *self.made.skipped):
            self._entries[entry["claim"]].append(entry)

    def entries(self, step: StepResult, name: str | None = None) -> list[Json]:
        """Of one certificate of a step, or of all."""
        names = [name] if name else [check.claim.name for check in step.checks]
        return [entry for name in names for entry in self._entries[f"{step.id}.{name}"]]

    def share(self, step: StepResult) -> Share:
        entries = self.entries(step)
        exported = [entry for entry in entries if "theorem" in entry]
        return Share(len(exported), len(entries), sum(bool(entry["omits"]) for entry in exported))

    def words(self, entry: Json) -> str:
        kind = f" of its {entry['kind']} claim" * (len(self._entries[entry["claim"]]) > 1)
        if "theorem" not in entry:
            return f"no export{kind}: {entry['reason']}"
        return f"exports as {entry['theorem']}" + f", which leaves out {entry['omits']}" * bool(entry["omits"])

    def of_step(self, step: StepResult) -> str:
        groups: dict[str, list[str]] = {"export": [], "export in part": [], "no export": []}
        for check in step.checks:
            entries = self.entries(step, check.claim.name)
            is_whole = all("theorem" in entry and not entry["omits"] for entry in entries)
            has_any = any("theorem" in entry for entry in entries)
            groups["export" if is_whole else "export in part" if has_any else "no export"].append(check.claim.name)
        return "; ".join(f"{label}: {', '.join(names)}" for label, names in groups.items() if names)

    def notes(self, proof: Proof) -> dict[str, str]:
        """As `text_view` takes them."""
        claims = {name: "; ".join(map(self.words, entries)) for name, entries in self._entries.items()}
        return {"": self.summary, **{step.id: self.of_step(step) for step in proof.steps}, **claims}

    @property
    def summary(self) -> str:
        exported, partial = len(self.made.exported), sum(bool(entry["omits"]) for entry in self.made.exported)
        return (
            f"{exported} of {count(exported + len(self.made.skipped), 'claim')} can be exported for Coq to check"
            + f", {partial} of them in part" * bool(partial)
            + ". Coq was not run here."
        )
