"""Inequalities that survive a change of the weights."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.errors import NotProved, require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Defined, Domain
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxation import Form, Relaxation
from analytic_check.theories.covers.rules import CellTest
from analytic_check.theories.violation import Holds, slacks

_VALUES_AT_ONCE = 200_000


class _NearbyWeights(Relaxation):
    """Each learned weight is a ball. What a relaxation shows, it shows for every number in its balls."""

    def __init__(self, g: Node, e: Enclosures, cells: Cells, learned: Collection[str], change: Array) -> None:
        self._learned, self._change = learned, change
        super().__init__([g], e, *cells.ends(e), {})

    def _forward(self, node: Node) -> Form:
        form = super()._forward(node)
        if node.op != "weight" or node.attr[0] not in self._learned:
            return form
        ball = form.centre + self._change
        return Form(self.spans.of(ball), ball)


@dataclass(frozen=True)
class HasMargin(CellTest):
    """g is defined and at least `margin`, whenever each learned weight is within `radius` of its stored value."""

    g: Node
    domain: Domain
    learned: frozenset[str]
    radius: Fraction
    margin: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        require(self.radius >= 0 and self.margin >= 0, "a margin and its radius cannot be negative")

    def passes(self, e: Enclosures, cells: Cells) -> np.ndarray:
        values = sum(node.size for node in walk(self.g) if node.op not in ("const", "weight"))
        change = e.hull(e.number(-self.radius), e.number(self.radius))
        run = max(1, _VALUES_AT_ONCE // (values * len(cells.box) + 1))
        runs = (_NearbyWeights(self.g, e, cells[i : i + run], self.learned, change) for i in range(0, len(cells), run))
        return np.concatenate([relaxed.span(self.g).at_least(self.margin).all(axis=1) for relaxed in runs])


def margin_of(
    problem: Problem, domain: Domain, learned: Collection[str], radius: Fraction, margin: Fraction = Fraction(0)
) -> HasMargin:
    """Of the problem's inequalities."""
    if (g := slacks(problem.h, problem.relations)) is None:
        raise NotProved("only an inequality has a margin")
    require(problem.has_values, "a margin needs stored weights")
    return HasMargin(g, domain, frozenset(learned), radius, margin)


def without_inequalities(problem: Problem) -> Problem | None:
    kept = tuple(constraint for constraint in problem.constraints if constraint.relation == "=")
    return Problem(problem.network, problem.inputs, kept) if kept else None


@rule(Defined, Holds)
def by_margin(goal: Defined | Holds, problem: Problem, known: HasMargin) -> list[Proposition]:
    """Inequalities with a margin are defined and hold, so only the equalities are left."""
    require(goal.f == problem.h, "the margin is of another function")
    require(isinstance(goal, Defined) or goal.relations == problem.relations, "the margin is of other constraints")
    margin = margin_of(problem, goal.domain, known.learned, known.radius, known.margin)
    if (rest := without_inequalities(problem)) is None:
        return [margin]
    return [
        margin,
        Holds(rest.h, goal.domain, rest.relations) if isinstance(goal, Holds) else Defined(rest.h, goal.domain),
    ]
