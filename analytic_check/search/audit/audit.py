"""The three questions about a model, in the order in which their answers help each other."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from analytic_check import budget
from analytic_check.elaborate.claims import certify
from analytic_check.errors import OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box, Interval
from analytic_check.search.analytic.decide import decide_analytic
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import attempt, retried, was_stopped
from analytic_check.search.audit import explain
from analytic_check.search.audit.folded_parameters import despite_folding
from analytic_check.search.audit.inductive_bias import decide_inductive_bias, proved_for_all_weights
from analytic_check.search.audit.kinks import with_kinks_named
from analytic_check.search.audit.near_misses import near_misses
from analytic_check.search.audit.rounding import decide_up_to_rounding, rounding_cause
from analytic_check.search.audit.satisfied import decide_satisfied, refuted
from analytic_check.search.audit.witness import Witness, easy_witness, witness_beside
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.sampling import is_large

_ROUNDING_SIZE, _SLIGHT = Fraction(1, 1000), Fraction(1, 10**6)


class Audit:
    """The answers on analytic, inductive_bias and satisfied, whose claims belong in that order."""

    def __init__(self, problem: Problem, box: Box, model: Model) -> None:
        self.problem, self.box, self.model = problem, box, model
        self._witness: Witness | None = None
        self._analytic = self._bias = self._satisfied = Answer.failed(OutOfTime())
        self.answers: dict[str, Answer] = {}
        self.moved: list[str] = []  # the constants that the answer up to rounding moves

    def run(self) -> None:
        """Give each question a share of the time."""
        problem, box = self.problem, self.box
        # A proof about the head never evaluates a large network in balls, as the hunt for a witness must.
        enforced = None
        if is_large(problem.h):
            with suppress(OutOfTime), budget.searching(0.4):
                enforced = proved_for_all_weights(problem, box, self.model.learned, Search())
        if problem.has_values and not enforced:
            with suppress(OutOfTime), budget.searching(0.2):
                self._witness = easy_witness(problem, box)
        known = attempt(self._decide_satisfied, 0.5) if self._witness else None
        self._analytic = analytic = attempt(self._decide_analytic, 0.8 if self._witness else 0.3)
        # Needles stand on singular points, as at the centre of a clamped norm.
        if not (self._witness or enforced) and problem.has_values and analytic.claim and analytic.verdict == "no":
            with suppress(OutOfTime), budget.searching(0.1):
                place = tuple(Interval(*map(Fraction, side)) for side in analytic.claim.statement["singularity"])
                self._witness = witness_beside(problem, box, place)
            known = attempt(self._decide_satisfied, 0.5) if self._witness else None
        self._bias = attempt(partial(self._decide_bias, enforced), 0.9 if self._witness else 0.45)
        # A proof for all weights answers both questions, so most of the time is kept for its second try.
        self._satisfied = known or attempt(self._decide_satisfied, 0.2 if was_stopped(self._bias) else 0.9)
        self._share_witness()
        self.answers = self._explained()

    def allow_rounding(self) -> None:
        """Add the answer `up_to_rounding`."""
        self.answers["up_to_rounding"] = attempt(self._decide_rounding)

    def finish(self) -> None:
        """Give the time that is left to the questions that ran out of their share."""
        before = self._analytic, self._bias, self._satisfied
        self._bias = retried(self._bias, self._decide_bias)
        if self._bias.verdict == "yes" != before[1].verdict and not self._satisfied.claim:
            self._satisfied = attempt(self._decide_satisfied)
        self._analytic = retried(self._analytic, self._decide_analytic_late)
        self._satisfied = retried(self._satisfied, partial(self._decide_satisfied, hunt=True))
        self._share_witness()
        after = self._analytic, self._bias, self._satisfied
        if changed := [kind for kind, old, new in zip(self.answers, before, after, strict=False) if old is not new]:
            # Explaining takes time too, so an answer that has not changed keeps what was found for it.
            explained = self._explained()
            self.answers |= {kind: explained[kind] for kind in changed}
        if "up_to_rounding" in self.answers:
            self.answers["up_to_rounding"] = retried(self.answers["up_to_rounding"], self._decide_rounding)

    def _decide_rounding(self) -> Answer:
        answer, self.moved = decide_up_to_rounding(self.problem, self.box, self.model, self._bias)
        return answer

    def _decide_analytic(self) -> Answer:
        return decide_analytic(self.problem, self.box, self.model)

    def _decide_analytic_late(self) -> Answer:
        """A replay rejects evidence that it does not need, and an analytic h needs none that it is defined."""
        analytic, claim = self._decide_analytic(), self._satisfied.claim
        if analytic.verdict == "yes" and claim and "defined" in claim.evidence:
            evidence = {key: value for key, value in claim.evidence.items() if key != "defined"}
            earlier = [answer.claim for answer in (analytic, self._bias) if answer.claim]
            claim = certify(self.problem, "satisfied", claim.statement, evidence, earlier)
            self._satisfied = replace(self._satisfied, claim=claim)
        return analytic

    def _decide_bias(self, enforced: Answer | None = None) -> Answer:
        bias = enforced or decide_inductive_bias(self.problem, self.box, self.model.learned, self._witness)
        return despite_folding(bias, self.problem, self.box, self.model)

    def _decide_satisfied(self, hunt: bool = False) -> Answer:
        if self._witness:
            return refuted(self.problem, self.box, self._witness)
        earlier = [answer.claim for answer in (self._analytic, self._bias) if answer.claim]
        return decide_satisfied(self.problem, self.box, earlier, hunt, self.model.learned)

    def _share_witness(self) -> None:
        self._witness = _witness_of(self._satisfied) or self._witness
        if self._witness and not self._bias.claim:
            self._bias = attempt(self._decide_bias, 0.5)

    def _explained(self) -> dict[str, Answer]:
        problem, box, model, bias, satisfied = self.problem, self.box, self.model, self._bias, self._satisfied
        # A derivative or a symmetry is enforced by all layers together, and not by the head.
        if bias.verdict == "yes" and problem.is_pointwise and (layer := explain.enforcing_layer(model, model.learned)):
            bias = replace(bias, reason=f"{layer} enforces it, whatever the learned tensors hold")
        if not bias.claim and not problem.is_pointwise and (mask := explain.finite_mask(model)):
            bias = replace(bias, reason=f"{bias.reason}; {mask}")
        if (bias.verdict, satisfied.verdict) == ("no", "yes"):
            for words, cause in near_misses(problem, box, model):
                bias = bias.remarking(words, cause)
        if (against := bias.claim) and bias.verdict == "no":
            is_small = self._witness is not None and abs(self._witness.h.mid) < _ROUNDING_SIZE
            if self._witness and abs(self._witness.h.mid) < _SLIGHT:
                bias = replace(bias, causes=bias.causes | {Cause.SLIGHT_VIOLATION})
            with suppress(OutOfTime), budget.within(5), budget.searching(0.5):
                if remark := rounding_cause(problem, box, model, against, is_small):
                    bias = bias.remarking(*remark)
                    satisfied = satisfied.remarking(*remark) if satisfied.verdict == "no" else satisfied
        answers = {"analytic": self._analytic, "inductive_bias": bias, "satisfied": satisfied}
        return with_kinks_named(problem, box, answers)


def _witness_of(satisfied: Answer) -> Witness | None:
    shown = satisfied.claim and satisfied.claim.statement["witness"]
    if not (satisfied.claim and shown and shown["h"]):
        return None
    h = Interval(Fraction(shown["h"]["lo"]), Fraction(shown["h"]["hi"]))
    return Witness(tuple(map(Fraction, shown["x"])), shown.get("element", 0), h, satisfied.claim.evidence["bits"])
