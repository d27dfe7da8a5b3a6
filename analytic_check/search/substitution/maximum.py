"""An upper bound on the largest violation that falls for as long as the search runs."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.precise import float_below
from analytic_check.kernel import Domain, Json
from analytic_check.network.graph import Node
from analytic_check.numbers import Box, Point
from analytic_check.search.substitution.attack import Attack
from analytic_check.search.substitution.branch_and_bound import BranchAndBound
from analytic_check.search.substitution.decide import NEAR, exact_point
from analytic_check.theories.substitution import violation_below

_GAIN = 1e-4  # the least share by which a new point is worth certifying


class Maximum:
    """Raises NotProved if float64 cannot hold the function."""

    def __init__(self, h: Node, relations: Sequence[str], box: Box) -> None:
        self._goal = lambda level: violation_below(h, Domain(box), relations, level)
        self._box, self._attack, self._offered = box, Attack(self._goal(Fraction(0))), 0.0
        self._attack.glance()
        self._search: BranchAndBound | None = None

    @property
    def cells(self) -> int:
        return self._search.cells if self._search else 0

    def hi(self) -> Fraction | None:
        top = self._search.top() if self._search else np.inf
        return Fraction(top) if top < np.inf else None

    def new_points(self) -> list[Point]:
        """The highest so far, unless it has been given before."""
        if self._attack.best <= self._offered * (1 + _GAIN):
            return []
        self._attack.polish()
        self._offered = self._attack.best
        return [exact_point(self._attack.point, self._box)]

    def towards(self, target: Fraction) -> bool:
        """One round. False if no more can be done, as when the target is too near the largest value."""
        level = float_below(target)
        if self._attack.best > level - NEAR * (1 + abs(level)) or (self._search and self._search.is_full):
            return False
        self._search = self._search or BranchAndBound(self._goal(target), self._attack, keeps_all=True)
        self._search.raise_level(level)
        self._search.advance()
        return True

    def proof(self, hi: Fraction) -> Json:
        assert self._search
        return {"branches": self._search.evidence(self._goal(hi))}
