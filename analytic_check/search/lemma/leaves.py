"""Goals that the other theories prove outright: at a point, by ranges, by exact algebra, or by a cover."""

from analytic_check.elaborate.evidence import Proved
from analytic_check.kernel import Json, Nonnegative
from analytic_check.network import build, calculus
from analytic_check.network.graph import symbols_in, walk
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.domains.boxes import is_bounded
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.inequalities.signs import tried
from analytic_check.search.lemma.samples import sign_at
from analytic_check.search.lemma.steps import by, with_signs
from analytic_check.search.lemma.task import Task, briefly, by_identity, where_defined
from analytic_check.search.lemma.terms import AT_LEAST, AT_MOST, functions_of
from analytic_check.theories.covers import Cells
from analytic_check.theories.lemma import DEFINED, NEGATIVE, POSITIVE, UNDEFINED, ZERO, Atom, Entails, EntailsOnCells

PRECISIONS = (128, 1024, 8192)
_CELLS = (10_000, 60_000, 400_000, 4_000_000)  # for each effort


def of_constant(task: Task) -> Proved | None:
    """For a function that does not vary: on a box that is one point, or as a lemma without variables."""
    goal, (f, signs) = task.goal, (task.atom.f, task.atom.signs)
    point = build.const([side.lo for side in goal.domain.box])
    for bits in PRECISIONS:
        if (flag := sign_at(f, point, bits)) in (NEGATIVE, POSITIVE):
            return with_signs(goal, flag, lambda part: by(part, "closure", lambda _: {"bits": bits}))  # noqa: B023
        if flag == ZERO & signs and (proof := with_signs(goal, ZERO, lambda part: _is_zero(task.on(part)))):
            return proof
    if flag != UNDEFINED:
        return None
    for place, node in enumerate(walk(f)):
        for element in range(min(node.size, 64)) if calculus.is_partial(node) else ():
            evidence = {"node": place, "element": element, "bits": 256}
            if proof := with_signs(goal, UNDEFINED, lambda part: by(part, "closure", lambda _: evidence)):  # noqa: B023
                return proof
    return None


def _is_zero(task: Task) -> Proved | None:
    return by_identity(task.goal, task.equivalent) or by_near_identity(task)


def by_near_identity(task: Task) -> Proved | None:
    if not is_bounded(task.goal.domain.box):
        return None
    return briefly(
        lambda: where_defined(task.goal, lambda zero: find_identity(zero.f, zero.domain.box), task.equivalent), 0.3
    )


def by_ranges(goal: Entails) -> Proved | None:
    assert isinstance(goal.conclusion, Atom)
    if goal.conclusion.signs not in (AT_LEAST, AT_MOST):
        return None
    return where_defined(goal, lambda core: tried(core, {"by": "ranges", "facts": [], "cases": []}))


def by_algebra(task: Task) -> Proved | None:
    def core(goal: Nonnegative) -> Json | None:
        waves = [place for place, node in enumerate(walk(goal.f)) if calculus.is_wave(node)]
        return tried(goal, {"by": "algebra", "cuts": waves})

    return briefly(lambda: where_defined(task.goal, core), 0.2) if task.atom.signs == AT_LEAST else None


def by_inequality_search(task: Task) -> Proved | None:
    """On a bounded box, where f may touch 0 but the assumptions are not needed."""
    goal = task.goal
    if not task.effort or task.atom.signs != AT_LEAST or not is_bounded(goal.domain.box):
        return None
    if task.samples.refute((), task.atom):
        return None
    return briefly(
        lambda: where_defined(goal, lambda core: Search().prove(core.f, core.domain.box), task.equivalent), 0.2
    )


def by_cover(task: Task) -> Proved | None:
    goal, box = task.goal, task.goal.domain.box
    functions = functions_of(goal)
    if not is_bounded(box) or any(map(symbols_in, functions)):
        return None
    if isinstance(goal.conclusion, Atom) and goal.conclusion.signs != DEFINED and task.seen(functions[0]) & ZERO:
        return None
    test, cells = EntailsOnCells.of(goal).passes, _CELLS[min(task.effort, len(_CELLS) - 1)]
    choose = Cells.widest_axes if len(box) <= 3 else by_looseness(build.concat(functions))
    return briefly(
        lambda: by(goal, "cells", lambda _: find_cover(box, test, False, choose, cells, 128, 24 + 8 * task.effort)), 0.4
    )
