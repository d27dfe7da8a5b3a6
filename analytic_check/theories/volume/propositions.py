"""What can be said of the volume on which constraints hold, and the rules that only pass from one such fact to another.

Volumes are fractions of the box, measured along those of its sides that have a width.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Defined, Domain
from analytic_check.numbers import Interval
from analytic_check.theories.violation import Holds

NOTHING, EVERYTHING = Interval(Fraction(0), Fraction(0)), Interval(Fraction(1), Fraction(1))


@dataclass(frozen=True)
class _Measured(Proposition):
    holds: Holds

    def __post_init__(self) -> None:
        require(self.holds.domain == Domain(self.holds.domain.bounded_box), "a volume is of a whole box")


@dataclass(frozen=True)
class Volume(_Measured):
    """The fraction of the box on which all of f is defined, with a violation of at most eps, lies in the range."""

    range: Interval


@dataclass(frozen=True)
class Rate(_Measured):
    """With any eps >= 0 in place of that of `holds`, that fraction is at most constant * eps^(1/order)."""

    constant: Fraction
    order: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.constant > 0 and self.order >= 1, "the constant and the order of a rate must be positive")


@rule(Volume)
def by_intersection(goal: Volume, ranges: Sequence[Interval]) -> list[Proposition]:
    """A fraction lies from 0 to 1, and in each of the ranges."""
    ranges = tuple(ranges)
    lows, highs = zip((0, 1), *ranges, strict=True)
    require(goal.range.lo <= max(lows), "the share is not shown to reach its lower bound")
    require(goal.range.hi >= min(highs), "the share is not shown to stay below its upper bound")
    return [replace(goal, range=known) for known in ranges]


@rule(Volume)
def from_holds(goal: Volume) -> list[Proposition]:
    require(goal.range.covers(EVERYTHING), "the range leaves out the whole box")
    return [Defined(goal.holds.f, goal.holds.domain), goal.holds]


@rule(Volume)
def from_rate(goal: Volume, constant: Fraction, order: int) -> list[Proposition]:
    rate, (lo, hi) = Rate(goal.holds, constant, order), goal.range
    require(lo <= 0 <= hi and constant**order * goal.holds.eps <= hi**order, "the rate does not give that range")
    return [rate]
