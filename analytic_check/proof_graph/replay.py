"""Statuses, computed by replaying each step's certificates along the graph."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import networkx as nx

from analytic_check import budget, files
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate import certificate, workers
from analytic_check.errors import InputError, NotProved, OutOfTime, require
from analytic_check.kernel import Claim
from analytic_check.proof_graph.lemmas import steps_used
from analytic_check.proof_graph.matching import answering
from analytic_check.proof_graph.model import CERTIFIED, DECLARED, UNCHECKED, ProofFolder, Step, StepClaim
from analytic_check.proof_graph.refutation import refutation
from analytic_check.proof_graph.results import UNDECIDED, Check, Proof, StepResult
from analytic_check.proof_graph.tables import inside


class Replay:
    """Replays steps on demand, each at most once."""

    def __init__(self, folder: ProofFolder, arithmetic: str = "auto") -> None:
        self.folder, self.arithmetic = folder, Arithmetic(arithmetic)
        # A missing library is the user's setup, and must not pass for a faulty certificate.
        _ = self.arithmetic.reals
        self._results: dict[str, StepResult] = {}
        self._ahead: dict[bytes, list[Claim]] = {}

    def proof(self, names: Sequence[str] | None = None) -> Proof:
        """All steps, or the named ones with all that they rest on."""
        steps = self.folder.steps
        wanted = set(steps) if names is None else {*names, *(n for name in names for n in self.folder.rests_on(name))}
        if workers.current().workers > 1:
            self._replay_ahead([claim for name in steps if name in wanted for claim in steps[name].claims])
        for name in nx.topological_sort(self.folder.graph):
            if name in wanted and name not in self._results:
                budget.progress(f"replaying {name}")
                self._results[name] = self._replayed(steps[name])
        return Proof(self.folder, tuple(self._results[name] for name in steps if name in wanted))

    def step(self, name: str) -> StepResult:
        """One step. What it rests on is replayed first."""
        return self.proof([name])[name]

    def _replay_ahead(self, claims: Sequence[StepClaim]) -> None:
        contents = []
        for claim in claims:
            with suppress(NotProved, InputError, OutOfTime):  # `_check` reports it
                contents.append(self._content(claim))
        self._ahead = certificate.replayed_ahead(contents, self.arithmetic)

    def _content(self, claim: StepClaim) -> bytes:
        path = inside(self.folder.path, claim.certificate)
        require(path.is_file(), "the certificate is missing")
        return files.read_bytes(path)

    def _replayed(self, step: Step) -> StepResult:
        checks = tuple(map(self._check, step.claims))
        status, cause = status_of(step, checks, [self._results[name] for name in self.folder.rests_on(step.id)])
        if not step.conclusion or status == UNDECIDED:
            return StepResult(step, status, checks, cause)
        accepted = {c.claim.name: c.certified[-1] for c in checks if c.claim.refutes and c.certified}
        try:
            with budget.searching(1):
                matched = refutation(step.hypotheses, step.conclusion, accepted, self.arithmetic)
        except OutOfTime:
            if status != "failed":
                status, cause = UNDECIDED, "the replay was stopped before its hypotheses were checked"
            return StepResult(step, status, checks, cause)
        if matched.gap and status != "failed":
            status, cause = "failed", matched.gap
        return StepResult(step, status, checks, cause, matched)

    def _check(self, claim: StepClaim) -> Check:
        try:
            # A replay that is cut short leaves nothing to state, so Ctrl-C stops it at once.
            with budget.searching(1):
                if not self._ahead:
                    budget.tick()
                if replayed := self._ahead.get(content := self._content(claim)):
                    certified = answering(claim.question, claim.expect, replayed)
                else:
                    certified = checked(claim, certificate.parse(content), self.arithmetic)
            return Check(claim, certified, uses=tuple(steps_used(claim, certified)))
        except (NotProved, InputError) as error:
            return Check(claim, failure=f"{claim.certificate}: {error}")
        except OutOfTime:
            return Check(claim)


def checked(claim: StepClaim, content: Any, arithmetic: Arithmetic) -> tuple[Claim, ...]:
    """The kernel's claims in a parsed certificate, if it is valid and answers the step's question as expected."""
    return answering(claim.question, claim.expect, certificate.replay(content, arithmetic))


def status_of(step: Step, checks: Sequence[Check], below: Sequence[StepResult]) -> tuple[str, str | None]:
    """The status and its cause. `failed` comes before `refuted`, and that before `unsupported`."""
    if failures := [check.failure for check in checks if check.failure]:
        return "failed", "; ".join(failures)
    if step.expected == "follows" and not step.lemmas:
        return "failed", "only a lemma can follow from others, and this step has no key 'lemma'"
    if not checks and step.expected in CERTIFIED:
        return "failed", f"a step is {step.expected} only by certificates, and this one makes no claim"
    if not all(check.certified for check in checks):
        return UNDECIDED, "the replay was stopped before its certificates were checked"
    if any(claim.refutes for claim in step.claims):
        return "refuted", step.why or "a counterexample is certified"
    if broken := [f"{other.id} ({other.status})" for other in below if other.status in ("failed", "refuted")]:
        return "unsupported", f"it rests on {', '.join(broken)}"
    if waiting := [other.id for other in below if other.status == UNDECIDED]:
        return UNDECIDED, f"it rests on {waiting[0]}, which was not checked"
    if step.lemmas and step.expected not in UNCHECKED:
        used = {name for check in checks for name in check.uses}
        return _of_lemma(step, [other for other in below if other.id in used and other.status != "proved"])
    return _standing(step)


def _of_lemma(step: Step, unproved: Sequence[StepResult]) -> tuple[str, str | None]:
    """The status of a certified lemma, from the steps that it takes as given and that are not proved."""
    given = ", ".join(f"{other.id} ({other.status})" for other in unproved)
    status, cause = ("follows", f"it takes {given} as given") if given else ("proved", "it takes nothing on trust")
    if status != step.expected:
        return status, f'{cause}, so write status = "{status}"'
    return status, cause if given else None


def _standing(step: Step) -> tuple[str, str | None]:
    """The status of a step against which nothing speaks."""
    if step.expected in (*DECLARED, "instance") or (step.expected == "proved" and not step.prose):
        return step.expected, None
    if step.expected == "argued" and step.argument and not step.claims:
        return "argued", None
    causes = {
        "argued": "it has certificates" if step.claims else "it has no key 'argument'",
        "proved": "it leaves hypotheses to prose",
        "refuted": "none of its claims is listed under [[counterexample]]",
        "unsupported": "nothing that it rests on is refuted or failed",
    }
    return "instance" if step.claims else "assumed", causes[step.expected]
