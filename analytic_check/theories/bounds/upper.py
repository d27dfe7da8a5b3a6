"""Upper bounds on the violation, cell by cell."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.precise import Precise, float_below
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Defined, Domain, Nonnegative
from analytic_check.network.graph import Node, products
from analytic_check.numbers import Box
from analytic_check.theories.covers import Cells, CellTest, Relaxation, Span, leaves, relaxations
from analytic_check.theories.taylor.taylor_form import taylor_range
from analytic_check.theories.violation import Holds, forbidden_signs

Observer = Callable[[Relaxation, np.ndarray], None]

_FORMULA_SIZE = 200  # the most multiplications for which a Taylor form of high order pays


@dataclass(frozen=True)
class Scale:
    """Reads a bound b as the float64 (b - base) / 2^twos, to tell apart bounds of any size and closeness."""

    base: Fraction = Fraction(0)
    twos: int = 0

    def reading(self, bound: Fraction) -> float:
        """Rounded down."""
        return float_below((bound - self.base) / Fraction(2) ** self.twos)

    def bound(self, reading: float) -> Fraction:
        return self.base + Fraction(reading) * Fraction(2) ** self.twos

    def readings(self, span: Span) -> tuple[np.ndarray, np.ndarray]:
        """Rounded outwards."""
        e, ends = span.enclosures, [span.lo, span.hi]
        if self.base:
            ends = [end - e.number(self.base) for end in ends]
        if self.twos:
            ends = [end * e.number(Fraction(2) ** -self.twos) for end in ends]
        return Span(e, *ends).bounds()


@dataclass(frozen=True)
class Violation:
    """Of a function whose elements must stand in these relations to zero."""

    function: Node
    relations: tuple[str, ...]
    scale: Scale = Scale()
    method: str = "plain"  # the relaxation by which it is measured

    def _of_elements(self, relaxed: Relaxation) -> np.ndarray:
        """For each cell and element, the reading of a bound on h or -h, as forbidden; inf if h may be undefined."""
        span, e = relaxed.span(self.function), relaxed.e
        if relaxed.inputs == 1 and isinstance(e, Precise) and products(relaxed.forms) <= _FORMULA_SIZE:
            ball = taylor_range(self.function, e, *relaxed.ends)
            span = span.meet(ball, ball)
        negative, positive = forbidden_signs(self.relations)
        below, above = self.scale.readings(-span)[1], self.scale.readings(span)[1]
        return np.maximum(np.where(negative, below, -np.inf), np.where(positive, above, -np.inf))

    def on(self, enclosures: Enclosures, cells: Cells, observe: Observer = lambda *_: None) -> np.ndarray:
        """The largest for each cell. The observer gets each relaxation and its elements' readings, after their use."""
        largest = []
        for relaxed in relaxations([self.function], enclosures, cells, self.method):
            readings = self._of_elements(relaxed)
            largest.append(readings.max(axis=1))
            observe(relaxed, readings)
        return np.concatenate(largest)


@dataclass(frozen=True)
class Bounded(CellTest):
    """The function is defined, and no element goes further than hi in a direction that its relation forbids."""

    violation: Violation
    domain: Domain
    hi: Fraction

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        return self.violation.on(enclosures, cells) <= self.violation.scale.reading(self.hi)


@rule(Bounded)
def by_method(goal: Bounded, method: str) -> list[Bounded]:
    """The relaxation is no part of the meaning."""
    return [replace(goal, violation=replace(goal.violation, method=method))]


@inference
def defined(known: Bounded) -> tuple[Defined, list[Proposition]]:
    return Defined(known.violation.function, known.domain), [known]


@inference
def holds(known: Bounded) -> tuple[Holds, list[Proposition]]:
    return Holds(known.violation.function, known.domain, known.violation.relations, known.hi), [known]


@rule(Nonnegative)
def by_no_shortfall(goal: Nonnegative) -> list[Bounded]:
    """No element falls short of 0 by more than 0."""
    return [Bounded(Violation(goal.f, (">=",) * goal.f.size), goal.domain, Fraction(0))]


@dataclass(frozen=True)
class CellBounds(Proposition):
    """On each of these cells of the box whose reading is finite, the violation is `Bounded` by what that stands for."""

    violation: Violation
    box: Box
    names: bytes  # as `Cells.names` gives them, each of `width` bytes
    width: int
    floats: bytes

    @property
    def readings(self) -> np.ndarray:
        return np.frombuffer(self.floats, "<f8")


@inference
def measured(
    violation: Violation, cells: Cells, bits: int, arithmetic: Arithmetic, observe: Observer
) -> tuple[CellBounds, tuple[()]]:
    """The relaxation of the function on a cell encloses its values there."""
    cells = cells.copy()  # which the observer cannot reach
    box, names = Domain(cells.box).bounded_box, cells.names()
    with arithmetic.at(bits) as enclosures:
        readings = violation.on(enclosures, cells, observe)
    return CellBounds(violation, box, names.tobytes(), names.itemsize, readings.astype("<f8").tobytes()), ()


@rule(Bounded)
def by_cell_bounds(goal: Bounded, codes: np.ndarray, batches: Sequence[CellBounds]) -> Sequence[Proposition]:
    """The leaves of a cover fill the box, and each is among the cells with a bound of at most hi."""
    batches, box, limit = tuple(batches), goal.domain.bounded_box, goal.violation.scale.reading(goal.hi)
    by_width = defaultdict(list)
    for batch in batches:
        require(batch.violation == goal.violation and batch.box == box, "the bounds on cells are of something else")
        if (within := batch.readings <= limit).any():
            by_width[batch.width].append(np.frombuffer(batch.names, f"S{batch.width}")[within])
    tables = [np.sort(np.concatenate(by_width.pop(width))) for width in list(by_width)]
    for _, cells in leaves(Cells.whole(box), codes):
        names, found = cells.names(), np.zeros(len(cells), bool)
        for table in tables:
            found |= table[table.searchsorted(names.astype(table.dtype)) % len(table)] == names
        require(found.all(), "a cell of the cover has no bound that is at most hi")
    return batches
