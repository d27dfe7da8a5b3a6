"""The violation: the largest, over the elements of h, of |h| for an equality and of the shortfall otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Nonnegative, Pointwise, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node

FAILING_SIGNS = {"=": (-1, 1), ">=": (-1,), "<=": (1,)}


@dataclass(frozen=True)
class Holds(Pointwise):
    """Each element of f that is defined stands in its relation to zero, or violates it by at most eps."""

    relations: tuple[str, ...]
    eps: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        require(len(self.relations) == self.f.size and self.eps >= 0, "each element needs a relation, and eps >= 0")
        require(set(self.relations) <= set(FAILING_SIGNS), "a relation is =, >= or <=")


def forbidden_signs(relations: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which elements must not be negative, and which must not be positive."""
    return np.array([r != "<=" for r in relations]), np.array([r != ">=" for r in relations])


def equalities(h: Node, relations: Sequence[str]) -> Node | None:
    chosen = [i for i, relation in enumerate(relations) if relation == "="]
    return build.gather([h], chosen) if chosen else None


def slacks(h: Node, relations: Sequence[str]) -> Node | None:
    """For each inequality, the element of h or of -h that must not be negative."""
    chosen = [i for i, relation in enumerate(relations) if relation != "="]
    sides = [1 if relations[i] == ">=" else -1 for i in chosen]
    return build.mul(build.const(sides), build.gather([h], chosen)) if chosen else None


@rule(Holds)
def by_relations(goal: Holds) -> list[Proposition]:
    """There is no violation: the equalities are zero, and the slacks of the inequalities are not negative."""
    parts = (Zero, equalities(goal.f, goal.relations)), (Nonnegative, slacks(goal.f, goal.relations))
    return [kind(f, goal.domain) for kind, f in parts if f]


@rule(Holds)
def by_room_below(goal: Holds) -> list[Proposition]:
    """eps, less each element in each direction that it may not go, is not negative."""
    limits.at_most(goal.f.size, limits.SIGNED_RESIDUALS, "the number of residuals in a bound by signs")
    excesses = (
        build.mul(sign, build.element(goal.f, i)) for i, r in enumerate(goal.relations) for sign in FAILING_SIGNS[r]
    )
    return [Nonnegative(build.concat(build.sub(goal.eps, excess) for excess in excesses), goal.domain)]


@rule(Holds)
def from_smaller_bound(goal: Holds, eps: Fraction) -> list[Proposition]:
    require(eps <= goal.eps, "the other bound is larger")
    return [Holds(goal.f, goal.domain, goal.relations, eps)]
