"""What can be said of the zeros of a function of one input."""

from dataclasses import dataclass

from analytic_check.kernel.facts import Proposition
from analytic_check.network.graph import Node
from analytic_check.numbers import Interval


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
