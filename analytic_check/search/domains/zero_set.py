"""On a box in several inputs: identically zero, zero only on a null set, or not analytic."""

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.kernel import Json, Side, box_json, point_json
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.domains import proofs
from analytic_check.search.domains.boxes import window
from analytic_check.search.lemma.prover import prove
from analytic_check.search.points import generic_point
from analytic_check.theories.covers import hazards
from analytic_check.theories.domains import AnalyticOn, Scope, SingularIn, within
from analytic_check.theories.lemma import All

_FEW_BITS, _MANY_BITS = (128, 128, 512), (4096, 16_384, limits.BITS // 2)


def decide_zero_set(problem: Problem, sides: tuple[Side, ...]) -> Answer:
    return decided_in_time(lambda: _decide(problem, Scope(sides)))


def _decide(problem: Problem, scope: Scope) -> Answer:
    h, conditions = problem.h, scope.conditions(problem)

    def answer(verdict: str, found: Json, evidence: Json, reason: str) -> Answer:
        return Answer(certify(problem, "zeros", {**scope.to_json(), "verdict": verdict, **found}, evidence), reason)

    start, goal = proofs.narrowed(AnalyticOn(h, scope.domain, conditions), scope)
    is_singular = SingularIn(h, scope.domain, All(conditions))
    if hazards(h, goal.domain.box, True) and (singular := proofs.singular_in(is_singular, scope)):
        return answer("not_analytic", {"singularity": box_json(singular[1].place)}, singular[0], singular[1].words)
    if not (analytic := proofs.analytic_on(goal)):
        return Answer(None, "a denominator, kink or domain edge comes too near to be reached or ruled out")
    evidence = {"analytic": start | analytic}
    is_zero, function = scope.showing(problem, within(h, ("=",))), Problem.of_function(h, problem.inputs)
    for precisions, prover in ((_FEW_BITS, proofs.on_whole_box), (_MANY_BITS, proofs.throughout)):
        if witness := _witness(problem, scope, precisions):
            return answer("nonzero", witness[0], evidence | witness[1], "")
        if proof := prover(is_zero, scope, function):
            return answer("zero", {}, {**evidence, "identity": proof}, "exact algebra reduces it to 0")
    return Answer(None, "no value can be told from zero, and exact algebra does not reduce it to 0")


def _witness(problem: Problem, scope: Scope, precisions: tuple[int, ...]) -> tuple[Json, Json] | None:
    """A point at which h is not zero, and the evidence, with bits to spare for another arithmetic."""
    for seed, bits in enumerate(precisions):
        point = generic_point(window(scope.sides), seed)
        with AUTO.at(bits // 2) as balls:
            sign = balls.signs(run(problem.h, balls, {problem.x: balls.points([point])}))[0, 0]
        if sign and (inside := prove(scope.at(problem, point))):
            return {"x": point_json(point)}, {"bits": bits, "inside": inside}
    return None
