"""Is h analytic on the box?"""

from analytic_check.elaborate.claims import certify
from analytic_check.kernel import box_json
from analytic_check.network.calculus import is_piecewise
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.answer import Answer
from analytic_check.theories.covers import hazards


def decide_analytic(problem: Problem, box: Box, model: Model) -> Answer:
    found, question = regularity(problem.h, box), {"box": box_json(box)}
    if found is None:
        if not problem.has_values:
            return Answer.obstructed("that depends on the weights, and some have no value")
        return Answer(None, "a kink, a denominator or a domain edge could be neither reached nor ruled out")
    if isinstance(found, Singularity):
        statement = {**question, "verdict": "no", "singularity": box_json(found.place)}
        label = f", in {model.labels[found.node]}" if found.node in model.labels else ""
        return Answer(
            certify(problem, "analytic", statement, found.evidence), f"as written, h has {found.words}{label}"
        )
    reason = "every operation is analytic wherever the box takes it"
    if any(map(is_piecewise, hazards(problem.h, box, True))):
        reason = "the network has kinks, but the box reaches none of them"
    return Answer(certify(problem, "analytic", {**question, "verdict": "yes"}, found), reason)
