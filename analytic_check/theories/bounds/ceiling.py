"""Upper bounds on the violation, cell by cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import limits, numbers
from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import AUTO
from analytic_check.backends.precise import Precise, float_below
from analytic_check.errors import require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field
from analytic_check.network.graph import Node, products
from analytic_check.numbers import Box
from analytic_check.search.covers.tree import Tree, grown
from analytic_check.theories.covers.cells import PRECISIONS, Cells
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.taylor.taylor_form import taylor_range
from analytic_check.theories.violation import forbidden_signs

_FORMULA_SIZE = 200  # the most multiplications for which a Taylor form of high order pays


@dataclass(frozen=True)
class Gauge:
    """Reads a bound b as the float64 (b - base) / 2^twos, to tell apart bounds of any size and closeness."""

    base: Fraction = Fraction(0)
    twos: int = 0

    @classmethod
    def read(cls, field: Field) -> "Gauge":
        return cls(field["base"].number(), field["twos"].integer(-limits.NUMBER_BITS, limits.NUMBER_BITS))

    def to_json(self) -> Json:
        return {"base": numbers.to_text(self.base), "twos": self.twos}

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
    relations: Sequence[str]
    gauge: Gauge = Gauge()

    def ceilings(self, relaxed: Relaxation) -> np.ndarray:
        """For each cell and element, the reading of a bound on h or -h, as forbidden; inf if h may be undefined."""
        span, e = relaxed.span(self.function), relaxed.e
        if relaxed.inputs == 1 and isinstance(e, Precise) and products(relaxed.forms) <= _FORMULA_SIZE:
            ball = taylor_range(self.function, e, *relaxed.ends)
            span = span.meet(ball, ball)
        negative, positive = forbidden_signs(self.relations)
        below, above = self.gauge.readings(-span)[1], self.gauge.readings(span)[1]
        return np.maximum(np.where(negative, below, -np.inf), np.where(positive, above, -np.inf))

    def on(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        """One ceiling for each cell."""
        runs = relaxations([self.function], enclosures, cells)
        return np.concatenate([self.ceilings(relaxed).max(axis=1) for relaxed in runs])


Observer = Callable[[np.ndarray, Cells, Relaxation, np.ndarray], None]


class Survey:
    """A tree of cells with the ceilings that the kernel has found on them. A search says where to halve and measure.

    Its cover needs no second check, since each of its cells has passed the test that a replay applies.
    """

    def __init__(self, violation: Violation, box: Box) -> None:
        self.violation, self.tree = violation, Tree(box)
        self._ceilings, self._precisions = np.full(1, np.inf), np.zeros(1, np.uint8)

    def _grow(self) -> None:
        self._ceilings = grown(self._ceilings, self.tree.size, np.inf)
        self._precisions = grown(self._precisions, self.tree.size)

    def ceilings(self, nodes: np.ndarray) -> np.ndarray:
        """inf for a cell that has not been measured."""
        self._grow()
        return self._ceilings[nodes]

    def measure(self, nodes: np.ndarray, precision: int, observe: Observer) -> None:
        """At PRECISIONS[precision]. The observer gets each run's nodes, cells, relaxation and elements' ceilings."""
        require(0 <= precision < len(PRECISIONS), "there is no such precision")
        self._grow()
        cells, function, start = self.tree.cells(nodes), self.violation.function, 0
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            for relaxed in relaxations([function], enclosures, cells):
                run, ceilings = slice(start, start + relaxed.cells), self.violation.ceilings(relaxed)
                self._ceilings[nodes[run]], self._precisions[nodes[run]] = ceilings.max(axis=1), precision
                observe(nodes[run], cells[run], relaxed, ceilings)
                start = run.stop

    def cover(self, bound: Fraction) -> Json:
        """Raises NotProved unless the cells whose ceilings are at most the bound cover the box."""
        self._grow()
        return self.tree.to_json(self._ceilings <= self.violation.gauge.reading(bound), self._precisions)
