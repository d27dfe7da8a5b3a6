"""Proofs by subdivision: what holds on each cell of a cover holds on its box."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.caching import cached_property
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.evaluation import signs_on
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Defined, Domain, Nonnegative, Pointwise, StrictSign
from analytic_check.network.calculus import is_analytic_everywhere
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.numbers import Box
from analytic_check.theories.covers.cells import Cells, leaves
from analytic_check.theories.covers.relaxing import enclose


class CellTest(Proposition, ABC):
    """Something that holds at each point of a domain, and that enclosures can show on a cell."""

    domain: Domain

    @property
    def smooth(self) -> bool:
        """Whether the test needs enclosures that are not finite at a kink."""
        return False

    @abstractmethod
    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        """For each cell, True only if it holds on all of the cell."""


@dataclass(frozen=True, init=False)
class OnCells(Proposition):
    """What the test says holds at the points of its domain in these cells. `bits` notes a precision that failed."""

    test: CellTest
    box: Box
    index: tuple[int, ...]
    depth: tuple[int, ...]
    bits: int

    def __init__(self, test: CellTest, cells: Cells, bits: int = 0) -> None:
        index, depth = (tuple(array.ravel().tolist()) for array in (cells.index, cells.depth))
        vars(self).update(test=test, box=cells.box, index=index, depth=depth, bits=bits)

    @property
    def cells(self) -> Cells:
        index, depth = (np.array(row, object).reshape(-1, len(self.box)) for row in (self.index, self.depth))
        return Cells(self.box, index, depth).copy()


@rule(CellTest, Defined, Analytic, Nonnegative, StrictSign)
def on_whole_box(goal: CellTest | Pointwise) -> list[Proposition]:
    return [OnCells(cell_test(goal), Cells.whole(goal.domain.bounded_box))]


@rule(OnCells)
def by_cover(goal: OnCells, codes: np.ndarray, arithmetic: Arithmetic) -> Iterator[Proposition]:
    """The leaves of a cover fill the cells. Those that do not pass the test are left to prove."""
    for bits, cells in leaves(goal.cells, codes):
        with arithmetic.at(bits, goal.test.smooth) as enclosures:
            passed = goal.test.passes(enclosures, cells)
        require(passed.shape == (len(cells),) and passed.dtype == bool, "a test gives one truth value for each cell")
        if not passed.all():
            yield OnCells(goal.test, cells[~passed], bits)


@rule(OnCells)
def by_parts(goal: OnCells, codes: np.ndarray, parts: Sequence[Cells]) -> list[OnCells]:
    """The leaves of a cover fill the cells, and each is in one of the parts."""
    premises = [OnCells(goal.test, part) for part in parts]
    require(all(premise.box == goal.box for premise in premises), "a part is of another box")
    names = {name for premise in premises for name in premise.cells.names().tolist()}
    for _, cells in leaves(goal.cells, codes):
        require(names.issuperset(cells.names().tolist()), "the parts leave a gap")
    return premises


def cell_test(goal: CellTest | Pointwise) -> CellTest:
    require(isinstance(goal, CellTest | Defined | Analytic | Nonnegative | StrictSign), "no enclosure shows that")
    return goal if isinstance(goal, CellTest) else _Enclosed(goal, goal.domain)


@dataclass(frozen=True)
class _Enclosed(CellTest):
    """The goal."""

    goal: Pointwise
    domain: Domain

    @property
    def smooth(self) -> bool:
        return isinstance(self.goal, Analytic)

    @cached_property
    def _hazards(self) -> list[Node]:
        return hazards(self.goal.f, self.domain.box, self.smooth)

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        def all_finite(roots: list[Node], some: Cells) -> np.ndarray:
            return np.all([span.finite().all(axis=1) for span in enclose(roots, enclosures, some)], axis=0)

        goal = self.goal
        if isinstance(goal, Defined | Analytic):
            # All hazards stay clear, or f itself does, which ignores those that f does not use.
            passed = all_finite(self._hazards or [goal.f], cells)
            if not passed.all() and any(node.op in ("where", "gather") for node in walk(goal.f)):
                passed[~passed] = all_finite([goal.f], cells[~passed])
            return passed
        (span,) = enclose([goal.f], enclosures, cells)
        signed = np.isin(span.signs(), goal.signs) if isinstance(goal, StrictSign) else span.at_least(0)
        return np.asarray(signed.all(axis=1))


def hazards(f: Node, box: Box, smooth: bool) -> list[Node]:
    """The operations that signs alone do not keep away from their singularities, innermost first."""
    if is_analytic_everywhere(f):
        return []
    values, interpreter = signs_on(f, box, smooth), signs.Signs(smooth)
    if not (values[f] & signs.TROUBLE).any():
        return []
    return [
        node
        for node in values
        if node.op in ("apply", "power", "where")
        and (step(interpreter, node, [values[arg] & signs.ANY for arg in node.args]) & signs.TROUBLE).any()
    ]
