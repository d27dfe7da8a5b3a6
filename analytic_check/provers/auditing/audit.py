"""The three questions about a model, in the order in which their answers help each other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from analytic_check import budget
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box, Interval
from analytic_check.provers.answer import Answer
from analytic_check.provers.auditing import explain
from analytic_check.provers.auditing.analytic import decide_analytic
from analytic_check.provers.auditing.inductive_bias import decide_inductive_bias
from analytic_check.provers.auditing.kinks import with_kinks_named
from analytic_check.provers.auditing.near_misses import near_misses
from analytic_check.provers.auditing.satisfied import decide_satisfied, refuted
from analytic_check.provers.auditing.witness import Witness, easy_witness, witness_beside

_ROUNDING_SIZE = Fraction(1, 1000)


def audit_model(problem: Problem, box: Box, model: Model) -> dict[str, Answer]:
    """The answers on analytic, inductive_bias and satisfied, whose claims belong in that order."""
    witness = None
    if problem.has_values:
        with suppress(OutOfTime), budget.searching(0.2):
            witness = easy_witness(problem, box)
    known = _attempt(0.5, partial(refuted, problem, box, witness)) if witness else None
    analytic = _attempt(0.8 if witness else 0.3, lambda: decide_analytic(problem, box, model))
    # Needles stand on singular points, as at the centre of a clamped norm.
    if not witness and problem.has_values and analytic.claim and analytic.verdict == "no":
        with suppress(OutOfTime), budget.searching(0.1):
            place = tuple(Interval(*map(Fraction, side)) for side in analytic.claim.statement["singularity"])
            witness = witness_beside(problem, box, place)
        known = _attempt(0.5, partial(refuted, problem, box, witness)) if witness else None
    bias = _attempt(0.9 if witness else 0.45, lambda: decide_inductive_bias(problem, box, model.learned, witness))
    earlier = [answer.claim for answer in (analytic, bias) if answer.claim]
    satisfied = known or _attempt(0.9, lambda: decide_satisfied(problem, box, earlier, False, model.learned))
    witness = _witness_of(satisfied)
    if witness and not bias.claim:
        bias = _attempt(0.5, lambda: decide_inductive_bias(problem, box, model.learned, witness))
    if not analytic.claim and analytic.reason == budget.TIME_IS_UP:
        analytic = _attempt(0.9, lambda: decide_analytic(problem, box, model))
    # A derivative or a symmetry is enforced by all layers together, and not by the head.
    if bias.verdict == "yes" and problem.is_pointwise and (layer := explain.enforcing_layer(model, model.learned)):
        bias = replace(bias, reason=f"{layer} enforces it, whatever the learned tensors hold")
    if (bias.verdict, satisfied.verdict) == ("no", "yes"):
        bias = replace(bias, reason="; ".join([bias.reason, *near_misses(problem, box, model)]))
    if witness and abs(witness.h.mid) < _ROUNDING_SIZE:
        with suppress(OutOfTime), budget.within(5), budget.searching(0.5):
            if constant := explain.rounded_constant(problem, box, model):
                cause = f"; the cause is the rounded constant {constant}, and with its exact value the constraint holds"
                satisfied, bias = (replace(answer, reason=answer.reason + cause) for answer in (satisfied, bias))
    return with_kinks_named(problem, box, {"analytic": analytic, "inductive_bias": bias, "satisfied": satisfied})


def _attempt(share: float, decide: Callable[[], Answer]) -> Answer:
    try:
        with budget.within(max(budget.remaining(), 0) * share):
            return decide()
    except (OutOfTime, NotProved) as why:
        return Answer(None, str(why))


def _witness_of(satisfied: Answer) -> Witness | None:
    shown = satisfied.claim and satisfied.claim.statement["witness"]
    if not (satisfied.claim and shown and shown["h"]):
        return None
    h = Interval(Fraction(shown["h"]["lo"]), Fraction(shown["h"]["hi"]))
    return Witness(tuple(map(Fraction, shown["x"])), shown.get("element", 0), h, satisfied.claim.evidence["bits"])
