"""What can be said of a function on a domain. A weight without a value stands for every real number."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition
from analytic_check.network.graph import Node
from analytic_check.numbers import Box, Interval, Point

End = Any  # a rational, or one of the two infinite floats


class Hypothesis(NamedTuple):
    """If that element of f is defined, it lies from lo to hi."""

    f: Node
    element: int
    lo: End
    hi: End


@dataclass(frozen=True)
class Domain:
    """The real points of a box that meet the hypotheses. The ends of a side may be infinite."""

    box: Box
    hypotheses: tuple[Hypothesis, ...] = ()

    def __post_init__(self) -> None:
        for lo, hi in self.box:
            is_exact = (not isinstance(lo, float) or lo == -math.inf) and (not isinstance(hi, float) or hi == math.inf)
            require(is_exact and lo <= hi, "a side of a box is empty, or ends at a float")
        require(all(0 <= element < f.size for f, element, _, _ in self.hypotheses), "a hypothesis names no element")

    @classmethod
    def at(cls, point: Point) -> "Domain":
        return cls(tuple(Interval(x, x) for x in point))

    @property
    def bounded_box(self) -> Box:
        require(not any(isinstance(end, float) for side in self.box for end in side), "the box is not bounded")
        return self.box

    @property
    def whole_box(self) -> "Domain":
        """For a lemma that moves along segments, which could leave the part where the hypotheses hold."""
        return Domain(self.box) if self.hypotheses else self

    def with_side(self, axis: int, lo: End, hi: End) -> "Domain":
        require(0 <= axis < len(self.box), "the box has no such side")
        return Domain((*self.box[:axis], Interval(lo, hi), *self.box[axis + 1 :]), self.hypotheses)

    def assuming(self, *hypotheses: Hypothesis) -> "Domain":
        return Domain(self.box, self.hypotheses + hypotheses)

    def covers(self, other: "Domain") -> bool:
        inside = len(self.box) == len(other.box) and all(map(Interval.covers, self.box, other.box))
        return inside and set(self.hypotheses) <= set(other.hypotheses)

    @cached_property
    def _hash(self) -> int:
        return hash((self.box, self.hypotheses))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Pointwise(Proposition):
    """Something that holds of f at each point of the domain."""

    f: Node
    domain: Domain


class Defined(Pointwise):
    """Every element of f is defined."""


class Analytic(Pointwise):
    """Every element of f is defined, and no operation that it uses is at a kink or a branch point.

    A relu whose argument is 0 all around the point is at no kink, though the graph of its derivative is undefined.
    """


class Zero(Pointwise):
    """Each element of f is 0 if it is defined."""


class Nonnegative(Pointwise):
    """Each element of f is at least 0 if it is defined."""


@dataclass(frozen=True)
class StrictSign(Pointwise):
    """Every element of f is defined, and its sign is one of these, which are 1 or -1."""

    signs: tuple[int, ...]

    def __post_init__(self) -> None:
        require(set(self.signs) <= {-1, 1}, "a strict sign is 1 or -1")


@dataclass(frozen=True)
class Encloses(Pointwise):
    """Every element of f is defined, and lies in the range."""

    range: Interval


@dataclass(frozen=True)
class Singular(Proposition):
    """At some point of the box, f is not `Analytic`."""

    f: Node
    box: Box


@dataclass(frozen=True)
class Undefined(Proposition):
    """At some point of the box, an element of f is not defined."""

    f: Node
    box: Box
