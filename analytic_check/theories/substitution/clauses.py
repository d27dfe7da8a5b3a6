"""Clauses: a clause is some elements of f, and its value is the least of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Defined, Domain, Nonnegative, Pointwise
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import enclose
from analytic_check.theories.covers.rules import CellTest
from analytic_check.theories.violation import Holds, forbidden_signs

Clauses = tuple[tuple[int, ...], ...]


def require_clauses(f: Node, clauses: Clauses) -> None:
    require(clauses and all(c and min(c) >= 0 and max(c) < f.size for c in clauses), "a clause names no element")


@dataclass(frozen=True)
class Below(Pointwise, CellTest):
    """f is defined, and no clause exceeds the level."""

    clauses: Clauses
    level: Fraction

    def __post_init__(self) -> None:
        require_clauses(self.f, self.clauses)

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        (span,) = enclose([self.f], enclosures, cells)
        is_low = span.at_most(self.level)
        return np.all([span.finite().all(axis=1), *(is_low[:, list(c)].any(axis=1) for c in self.clauses)], axis=0)


def violation_below(f: Node, domain: Domain, relations: Sequence[str], level: Fraction) -> Below:
    """One clause for each element of f and each direction that its relation forbids."""
    require(len(relations) == f.size, "each element needs a relation")
    negative, positive = map(np.flatnonzero, forbidden_signs(relations))
    signs = build.const([-1] * len(negative) + [1] * len(positive))
    excesses = build.mul(signs, build.gather([f], np.concatenate([negative, positive])))
    return Below(excesses, domain, tuple((i,) for i in range(excesses.size)), level)


@rule(Holds)
def by_excesses(goal: Holds) -> list[Proposition]:
    return [violation_below(goal.f, goal.domain, goal.relations, goal.eps)]


@rule(Nonnegative)
def by_shortfalls(goal: Nonnegative) -> list[Proposition]:
    return [violation_below(goal.f, goal.domain, (">=",) * goal.f.size, Fraction(0))]


@rule(Defined)
def defined_by_excesses(goal: Defined, relations: Sequence[str], level: Fraction) -> list[Proposition]:
    """Each relation forbids some direction, so that every element is among the excesses."""
    return [violation_below(goal.f, goal.domain, relations, level)]
