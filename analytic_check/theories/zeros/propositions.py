"""What can be said of the zeros of a function of one input.

A batch is made by a rule and named by its place in memory (`eq=False`), since to hash its rationals would be slow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition
from analytic_check.network.graph import Node
from analytic_check.numbers import Interval

Factors = Sequence[tuple[Node, int]]  # with a power, or an order of vanishing


@dataclass(frozen=True)
class HasZeros(Proposition):
    """f is analytic on the range and not identically zero.

    Each enclosure of `zeros` holds exactly one zero, of that multiplicity. Every other zero lies in an `unresolved`
    range, which holds at most so many with multiplicity. All of them lie in the range, apart from each other.
    """

    f: Node
    on: Interval
    zeros: tuple[tuple[Interval, int], ...]
    unresolved: tuple[tuple[Interval, int | None], ...] = ()


@dataclass(frozen=True)
class Factored(Proposition):
    """On the range, f is the product of these positive powers and a function without zeros. All are analytic."""

    f: Node
    on: Interval
    factors: tuple[tuple[Node, int], ...]


@dataclass(frozen=True, eq=False)
class Signs(Proposition):
    """At each point, f is defined and has that sign. A sign of 0 says nothing."""

    f: Node
    rows: tuple[tuple[Fraction, int], ...]


@dataclass(frozen=True, eq=False)
class Nonvanishing(Proposition):
    """On each cell, f is analytic and its derivative of that order has no zero. None says nothing."""

    f: Node
    rows: tuple[tuple[Interval, int | None], ...]


@dataclass(frozen=True, eq=False)
class AtMost(Proposition):
    """On each cell, f is analytic and has at most so many zeros, with multiplicity. None says nothing."""

    f: Node
    rows: tuple[tuple[Interval, int | None], ...]


@dataclass(frozen=True, eq=False)
class Roots(Proposition):
    """If a row's functions are analytic on its range, at one point of it each vanishes to at least its order."""

    rows: tuple[tuple[Interval, tuple[tuple[Node, int], ...]], ...]


class Row(NamedTuple):
    """One row of a batch."""

    batch: Any
    place: int


class Cited:
    """Reads rows for a rule, and lists their batches as its premises."""

    def __init__(self) -> None:
        self.premises: dict[Proposition, None] = {}

    def read(self, row: Row, kind: type[Any], f: Node | None = None) -> Any:
        batch, place = row
        require(type(batch) is kind and (f is None or batch.f == f), "a row says something else")
        self.premises[batch] = None
        return batch.rows[place]
