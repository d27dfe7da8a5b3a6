"""Does some input meet a property? Its cases take turns, so that a hard one hides no counterexample in another."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Json, Nonnegative
from analytic_check.network.linear_property import Case
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.readers.vnnlib import cases_json
from analytic_check.search.answer import Answer
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.plain import sample
from analytic_check.search.substitution.decide import NEAR, Steps, steps
from analytic_check.search.vnnlib.counterexample import Counterexample, counterexample
from analytic_check.theories.vnnlib import Unmet, by_bounds, unmet

_AT_ONCE = 8  # cases, since each search holds its open cells
_PATIENCE = 12  # rounds for a counterexample that survives float32, once there is one that does not


class Decision:
    """`found` is the best counterexample so far."""

    def __init__(self, problem: Problem, cases: Sequence[Case]) -> None:
        self.problem, self.cases = problem, cases
        self.found: Counterexample | None = None

    def answer(self) -> Answer:
        try:
            with budget.searching(0.96):
                proofs = self._proofs()
        except (OutOfTime, NotProved):
            if not self.found:
                raise
        if self.found:
            return Answer(self.found.claim)
        return Answer(self._unsat(proofs))

    def _unsat(self, proofs: list[Json]) -> Claim:
        statement = {"verdict": "unsat", "cases": cases_json(self.cases), "counterexample": None}
        return certify(self.problem, "vnnlib", statement, {"cases": proofs})

    def _proofs(self) -> list[Json]:
        waiting = deque((place, self._steps(case)) for place, case in enumerate(self.cases))
        running, proofs, failure = deque[tuple[int, Steps]](), dict[int, Json](), None
        patience = _PATIENCE
        while (waiting or running) and patience and not (self.found and self.found.survives_float32):
            place, search = (waiting if waiting and len(running) < _AT_ONCE else running).popleft()
            patience -= bool(self.found)
            try:
                point = next(search)
            except StopIteration as end:
                proofs[place] = end.value
            except NotProved as error:
                failure = error
            else:
                running.append((place, search))
                if point is not None:
                    self.found = counterexample(self.problem, self.cases, place, point) or self.found
        if failure:
            raise failure
        return [proofs[place] for place in sorted(proofs)]

    def _steps(self, case: Case) -> Steps:
        if not all(case.clauses):
            yield Tensor([side.mid for side in case.box]).nearest
            raise NotProved("the network is not shown to be defined at the centre of the box")
        goal = unmet(self.problem.network, case)
        evidence: Json = {}
        while rest := [p for p in by_bounds(goal, evidence.get("ties", [])).premises if not isinstance(p, Nonnegative)]:
            search = steps(rest[0])
            try:
                while True:
                    yield (point := next(search))
                    if point is not None and not self.found and (ties := _ties(goal, point, evidence.get("ties", []))):
                        evidence = ties
                        break
            except StopIteration as end:
                return evidence | end.value
        return evidence


def _ties(goal: Unmet, point: np.ndarray, known: list[int]) -> Json | None:
    """No bound that rounds outwards rules out a strict inequality that fails by a tie. An exact proof may."""
    values = sample(goal.f, point[None])[0]
    ties = sorted({*known, *(place for place in goal.strict if abs(values[place]) <= NEAR)})
    if len(ties) > len(known):
        with suppress(OutOfTime, NotProved), budget.searching(0.3):
            if proof := Search().prove(by_bounds(goal, ties).premises[0].f, goal.domain.box):
                return {"ties": ties, "proof": proof}
    return None
