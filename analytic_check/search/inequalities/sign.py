"""Showing that h keeps one strict sign on a box."""

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import Claim, Domain, StrictSign, box_json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, brief
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.theories.covers import Cells, cell_test
from analytic_check.theories.inequalities import SIGNS

_CENTRE_BITS = 1024


def prove_sign(problem: Problem, box: Box) -> Claim:
    centre = Cells.whole(box).centres()
    tests = {word: cell_test(StrictSign(problem.h, Domain(box), (sign,))).passes for word, sign in SIGNS.items()}
    with AUTO.at(_CENTRE_BITS) as balls:
        verdict = "negative" if tests["negative"](balls, centre).all() else "positive"
    failed: list[Cells] = []
    evidence = find_cover(box, tests[verdict], choose=by_looseness(problem.h), on_failure=failed.append)
    if evidence is None:
        place = ", ".join(brief(side.mid) for side in (failed[0] if failed else centre).boxes()[0][:12])
        raise NotProved(f"h is not shown to be strictly {verdict} near x = {place}")
    return certify(problem, "sign", {"box": box_json(box), "verdict": verdict}, evidence)
