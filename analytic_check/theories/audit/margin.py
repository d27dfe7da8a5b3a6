"""Inequalities that survive a change of the weights."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import Test, require_cover
from analytic_check.errors import NotProved, require
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.audit.holding import slacks
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxation import Form, Relaxation
from analytic_check.theories.covers.rules import CellTest

_VALUES_AT_ONCE = 200_000


class _NearbyWeights(Relaxation):
    """Each learned weight is a ball. What a relaxation shows, it shows for every number in its balls."""

    def __init__(self, g: Node, e: Enclosures, cells: Cells, learned: Collection[str], noise: Array) -> None:
        self._learned, self._noise = learned, noise
        super().__init__([g], e, *cells.ends(e), {})

    def _forward(self, node: Node) -> Form:
        form = super()._forward(node)
        if node.op != "weight" or node.attr[0] not in self._learned:
            return form
        ball = form.centre + self._noise
        return Form(self.spans.of(ball), ball)


def has_margin(g: Node, learned: Collection[str], radius: Fraction, margin: Fraction) -> Test:
    values = sum(node.size for node in walk(g) if node.op not in ("const", "weight"))

    def test(e: Enclosures, cells: Cells) -> np.ndarray:
        noise = e.hull(e.number(-radius), e.number(radius))
        run = max(1, _VALUES_AT_ONCE // (values * len(cells.box) + 1))
        runs = (_NearbyWeights(g, e, cells[i : i + run], learned, noise) for i in range(0, len(cells), run))
        return np.concatenate([relaxed.span(g).at_least(margin).all(axis=1) for relaxed in runs])

    return test


def require_margin(
    problem: Problem,
    box: Box,
    radius: Fraction,
    learned: Collection[str],
    evidence: Field,
    context: Context,
    margin: Fraction = Fraction(0),
) -> None:
    """On the box, each inequality is defined and holds with `margin` to spare, for all nearby learned weights.

    Nearby means within `radius` of the stored ones, in the maximum norm.
    """
    if (g := slacks(problem)) is None:
        raise NotProved("only an inequality has a margin")
    require(radius >= 0 and margin >= 0, "a margin and its radius cannot be negative")
    require(problem.has_values, "a margin needs stored weights")
    require_cover(box, evidence["cover"], has_margin(g, set(learned), radius, margin), context)


@dataclass(frozen=True)
class HasMargin(CellTest):
    """g is defined and at least `margin`, for all learned weights within `radius` of the stored ones."""

    g: Node
    domain: Domain
    learned: frozenset[str]
    radius: Fraction
    margin: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        require(self.radius >= 0 and self.margin >= 0, "a margin and its radius cannot be negative")
        require(not symbols_in(self.g), "a margin needs stored weights")

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        return has_margin(self.g, self.learned, self.radius, self.margin)(enclosures, cells)
