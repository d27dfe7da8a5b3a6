"""Showing that h keeps one strict sign on a box."""

from functools import partial

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import Claim, box_json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, brief
from analytic_check.search.covers.cover import by_blame, find_cover
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.inequalities.sign import SIGNS, has_sign

_CENTRE_BITS = 1024


def prove_sign(problem: Problem, box: Box) -> Claim:
    centre = Cells.whole(box).centres()
    with AUTO.at(_CENTRE_BITS) as balls:
        verdict = "negative" if has_sign(problem.h, -1, balls, centre).all() else "positive"
    failed: list[Cells] = []
    test = partial(has_sign, problem.h, SIGNS[verdict])
    evidence = find_cover(box, test, choose=by_blame(problem.h), on_failure=failed.append)
    if evidence is None:
        place = ", ".join(brief(side.mid) for side in (failed[0] if failed else centre).boxes()[0][:12])
        raise NotProved(f"h is not shown to be strictly {verdict} near x = {place}")
    return certify(problem, "sign", {"box": box_json(box), "verdict": verdict}, evidence)
