"""What a replay found."""

import importlib
import re
from dataclasses import dataclass
from typing import NamedTuple

from analytic_check.api.result import Report
from analytic_check.errors import printable
from analytic_check.kernel import Claim, Json
from analytic_check.proof_graph.model import ProofFolder, Step, StepClaim
from analytic_check.proof_graph.refutation import Refutation
from analytic_check.theories.lemma import lemma_words
from analytic_check.wording.subject import subject_words

UNDECIDED = "undecided"  # only when a time limit cuts the replay short


class Regenerated(NamedTuple):
    changed: list[str]  # the paths of the certificates
    failures: list[str]  # for each claim that is false or stayed undecided, its name and the cause
    unfinished: list[str]  # the names of the claims that the time limit or Ctrl-C left
    warnings: list[str]


@dataclass(frozen=True)
class Check:
    """One certificate, held against the claim that names it."""

    claim: StepClaim
    certified: tuple[Claim, ...] = ()  # the kernel's claims, if they answer the question as expected
    failure: str | None = None
    uses: tuple[str, ...] = ()  # the steps whose lemmas it takes as given

    @property
    def subject(self) -> dict[str, str]:
        """What the accepted claims are about, from the certificate itself."""
        parts = subject_words(self.certified[0].problem) if self.certified else {}
        if "function" not in parts or "network" not in self.claim.written:
            return parts
        # With no constraint, a certificate cannot tell a network from a function, but the step can.
        network = {"network": re.sub("^h = ", "y = ", parts.pop("function"))}
        return network | parts | ({"residual": "h = y"} if re.search(r"\bh\b", " ".join(self.established)) else {})

    @property
    def established(self) -> list[str]:
        """What the kernel accepted, in its own words."""
        return [claim.describe() for claim in self.certified]


@dataclass(frozen=True)
class StepResult:
    step: Step
    status: str
    checks: tuple[Check, ...]
    cause: str | None  # why it failed, is refuted or unsupported, or is not what its file expects
    refutation: Refutation | None = None  # if its file lists the statement's hypotheses and conclusion

    @property
    def id(self) -> str:
        return self.step.id

    @property
    def ok(self) -> bool:
        return self.status == self.step.expected

    @property
    def fully_refuted(self) -> bool:
        """Whether certificates meet every hypothesis and deny the conclusion, with nothing left to prose."""
        return self.status == "refuted" and not self.step.prose and bool(self.refutation or self.step.lemmas)

    @property
    def claims(self) -> list[Claim]:
        return [claim for check in self.checks for claim in check.certified]

    @property
    def established(self) -> list[str]:
        return [words for check in self.checks for words in check.established]

    @property
    def uses(self) -> list[str]:
        """The steps whose lemmas its certificates take as given."""
        return [name for name in self.step.depends_on if any(name in check.uses for check in self.checks)]

    @property
    def complaint(self) -> str:
        """For a step that is not `ok`: its name, both statuses and the cause."""
        return (
            f"step {self.id} is {self.status}, and its file expects {self.step.expected}: {printable(self.cause or '')}"
        )

    def to_json(self) -> Json:
        step = self.step
        return {
            "id": step.id,
            "title": step.title,
            "status": self.status,
            "depends_on": list(step.depends_on),
            "certificates": [claim.certificate for claim in step.claims],
            "expected": step.expected,
            "cause": self.cause,
            "place": step.place,
            "replaces": list(step.replaces),
            "established": self.established,
            "prose": list(step.prose),
            "lemmas": list(map(lemma_words, step.lemmas.values())),
            "uses": self.uses,
            "fully_refuted": self.fully_refuted,
            "refutation": self.refutation and self.refutation.to_json(),
            "illustrations": [claim.name for claim in step.claims if claim.illustrates],
            "cites": list(step.cites),
        }

    def __repr__(self) -> str:
        return f"<step {self.id}: {self.status}>"


@dataclass(frozen=True, repr=False)
class Proof(Report):
    folder: ProofFolder
    steps: tuple[StepResult, ...]  # in reading order
    regenerated: Regenerated | None = None  # if the certificates were first made afresh

    @property
    def ok(self) -> bool:
        """Whether each step has the status that its file expects."""
        return all(step.ok for step in self.steps)

    def __getitem__(self, name: str) -> StepResult:
        return {step.id: step for step in self.steps}[name]

    def to_json(self) -> Json:
        return {"ok": self.ok, "steps": [step.to_json() for step in self.steps]}

    def __str__(self) -> str:
        from analytic_check.proof_graph.text_view import overview

        return overview(self)

    def _repr_svg_(self) -> str:
        # Drawing belongs to the layer above, and is loaded only when a notebook asks.
        return importlib.import_module("analytic_check.report.graph").graph_svg(self)

    def _repr_html_(self) -> str:
        graph = f'<div style="overflow-x: auto">{self._repr_svg_()}</div>'
        summary = "Every step has the status that its file expects." if self.ok else "Some steps do not check."
        return f"{graph}<details><summary>{summary}</summary>{super()._repr_html_()}</details>"
