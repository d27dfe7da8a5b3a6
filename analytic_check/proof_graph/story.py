"""A proof in a few parts: what it claims, the step that breaks, the counterexample and the repair."""

from typing import NamedTuple

from analytic_check.proof_graph.model import ProofFolder, Step
from analytic_check.proof_graph.results import Proof

HEADINGS = {
    "claim": "The claim",
    "fault": "The step that breaks",
    "counterexample": "The counterexample",
    "repair": "The repair",
}


class Part(NamedTuple):
    role: str
    step: Step
    says: str

    @property
    def heading(self) -> str:
        return HEADINGS[self.role]


def story_of(proof: Proof) -> list[Part]:
    """Empty unless the whole proof replayed as expected. The graph supplies what [story] leaves out."""
    folder = proof.folder
    if not proof.ok or len(proof.steps) < len(folder.steps):
        return []
    refuted = [result.id for result in proof.steps if result.status == "refuted"]
    parts: dict[str, Part] = {}

    def tell(role: str, candidates: list[str]) -> str | None:
        name, says = folder.story.get(role, (next(iter(candidates), ""), ""))
        if name:
            parts[role] = Part(role, folder.steps[name], says or _own_words(role, folder.steps[name]))
        return name or None

    claim = tell("claim", _conclusions(folder, refuted))
    chain = [name for name in [*folder.rests_on(claim), claim] if name in refuted] if claim else []
    # A root fault rests on no other.
    fault = tell("fault", [name for name in chain or refuted if not set(folder.rests_on(name)) & set(refuted)])
    if fault:
        tell("counterexample", [claim if claim in refuted else fault])
        standing = {result.id for result in proof.steps if result.status not in ("refuted", "unsupported")}
        tell("repair", [name for broken in [fault, *chain] for name in folder.repairs_of(broken) if name in standing])
    return list(parts.values())


def _conclusions(folder: ProofFolder, refuted: list[str]) -> list[str]:
    """The main steps: first those that a refutation reaches, and then those that rest on most."""
    below = {name: {name, *folder.rests_on(name)} for name in folder.main or folder.steps}
    return sorted(below, key=lambda name: (below[name].isdisjoint(refuted), -len(below[name])))


def _own_words(role: str, step: Step) -> str:
    if role == "counterexample":
        return next((claim.says for claim in step.claims if claim.refutes), "")
    return step.why[:1].upper() + step.why[1:] if role == "fault" else ""
