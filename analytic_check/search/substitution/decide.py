"""Whether clauses stay below a level: by substitution where the function is layered, and otherwise by a cover."""

from collections.abc import Generator
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import numpy as np

from analytic_check import budget, limits
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Domain, Json, Nonnegative
from analytic_check.network import build
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import Node, moving_nodes, symbols_in, walk
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Point
from analytic_check.search.climb import Climber
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.domains.boxes import is_bounded
from analytic_check.search.points import clipped
from analytic_check.search.substitution.attack import Attack
from analytic_check.search.substitution.branch_and_bound import BranchAndBound, is_wide
from analytic_check.theories.covers import Cells
from analytic_check.theories.substitution import Below, by_shortfalls, is_layered

NEAR = 1e-9  # a point this near to the level may be on either side of it
_ROUNDS_AT_A_TIE = 50  # then a cover takes over, which can raise its precision
_LEAST_UNITS = 16
_RESTARTS = 8  # beside a point that is too near the level to be of use

Steps = Generator[np.ndarray | None, None, Json]


def suits(f: Node, box: Box) -> bool:
    """Whether substitution beats a cover, which has the better model of a smooth function in few inputs."""
    units = [node for node in moving_nodes(walk(f)) if node.op in ("apply", "power")]
    is_worth = bool(units) if is_wide(box) else sum(node.size for node in filter(has_corner, units)) >= _LEAST_UNITS
    return is_worth and is_bounded(box) and is_layered(f) and not symbols_in(f)


def steps(goal: Below) -> Steps:
    """Yields after each round, with any new point that seems to reach the level. It may raise NotProved."""
    level, offered = Tensor([goal.level]).nearest[0], -np.inf
    try:
        attack = Attack(goal, level)
    except NotProved:
        return (yield from _by_cover(goal))
    attack.glance()
    search, restarts, rounds = None, 0, 0
    while True:
        if attack.best > max(offered, level - NEAR):
            yield attack.point
            attack.polish()
            offered = attack.best
            yield attack.point
        else:
            yield None
        if attack.best > level + NEAR:
            require(
                (restarts := restarts + 1) <= _RESTARTS, "a violation was seen in floating point, and not confirmed"
            )
            attack.enough = attack.best
            attack.glance()
            continue
        rounds += attack.best > level - NEAR
        if rounds > _ROUNDS_AT_A_TIE and not is_wide(goal.domain.box):
            return (yield from _by_cover(goal))
        try:
            search = search or BranchAndBound(goal, attack)
        except NotProved:
            return (yield from _by_cover(goal))
        search.advance()
        if search.is_done:
            return {"branches": search.evidence(goal)}
        require(not search.is_full, f"the search reached {limits.SEARCHED_CELLS:,} cells, or its limit on memory")
        budget.progress(f"{search.cells:,} cells bounded; the highest bound is {search.top() - level:.3g} too high")


def _by_cover(goal: Below) -> Steps:
    box, failed = goal.domain.box, list[Cells]()
    values = (reduce(build.minimum, [build.element(goal.f, i) for i in clause]) for clause in goal.clauses)
    excesses = build.sub(build.concat(values), goal.level)
    for point in Climber(excesses, ("<=",) * excesses.size, box).peaks(2):
        yield Tensor(point).nearest
    if cover := find_cover(
        box, goal.passes, False, by_looseness(goal.f), limits.SEARCHED_CELLS, 256, 200, failed.append
    ):
        return {"cover": cover}
    yield Tensor([side.mid for side in failed[0].boxes()[0]]).nearest
    raise NotProved("no counterexample was found, and halving the box did not rule one out")


def nonnegative_by_branches(g: Node, box: Box) -> Json | Point | None:
    """Evidence for `Nonnegative`, or a point at which g seems to be negative. None if g comes too near to 0."""
    if not suits(g, box):
        return None
    (goal,) = by_shortfalls(Nonnegative(g, Domain(box))).premises
    with suppress(NotProved):
        attack = Attack(goal, -NEAR)
        attack.glance()
        search = None
        while attack.best < -NEAR and not (search and search.is_full):
            search = search or BranchAndBound(goal, attack)
            search.advance()
            if search.is_done:
                return {"by": "branches", "branches": search.evidence(goal)}
        attack.polish()
        return exact_point(attack.point, box) if attack.best > NEAR else None
    return None


def exact_point(point: np.ndarray, box: Box) -> Point:
    """With few digits."""
    return clipped(tuple(Fraction(f"{value:.12g}") for value in point.tolist()), box)
