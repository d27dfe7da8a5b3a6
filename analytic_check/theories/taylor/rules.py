"""The Taylor series of a function of one input at 0: its coefficients, and its radius of convergence."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends import reals
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.caching import cached_property
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Domain, End, Zero
from analytic_check.network import build
from analytic_check.network.calculus import partial
from analytic_check.network.graph import Node, substitute
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.taylor import discs, plane, series
from analytic_check.theories.taylor.exact import HasCoefficients

ORIGIN = Interval(Fraction(0), Fraction(0))


@dataclass(frozen=True)
class HasSeries(Proposition):
    """f is analytic at 0. There its first coefficients lie in these ranges, and its radius is at least this."""

    f: Node
    coefficients: tuple[Interval, ...]
    radius: End = 0

    @cached_property
    def _hash(self) -> int:
        return hash((self.coefficients, self.radius))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class HasRadius(Proposition):
    """If f is analytic at 0, its radius of convergence there is at least this."""

    f: Node
    radius: End


def at_origin(f: Node, values: Iterable[tuple[int, Fraction | Node]]) -> HasCoefficients:
    return HasCoefficients(f, T, build.const(0), ORIGIN, tuple(values))


@rule(HasSeries)
def by_parts(goal: HasSeries, parts: Sequence[Proposition]) -> Sequence[Proposition]:
    """Each range covers one that is known. Only a known series says that f is analytic."""
    parts = tuple(parts)
    known = [part.coefficients for part in parts if isinstance(part, HasSeries) and part.f == goal.f]
    require(known, "h is not shown to be analytic at the point")
    exact = [p.values for p in parts if isinstance(p, HasCoefficients) and p == at_origin(goal.f, p.values)]
    values = {k: value for listed in exact for k, value in listed if not isinstance(value, Node)}
    for k, wanted in enumerate(goal.coefficients):
        shown = wanted.holds(values[k]) if k in values else any(wanted.covers(c[k]) for c in known if k < len(c))
        require(shown, f"coefficient {k} is not shown to lie in its enclosure")
    radii = [part.radius for part in parts if isinstance(part, HasRadius) and part.f == goal.f]
    require(goal.radius <= max(radii, default=0), "the radius is not shown")
    return parts


@inference
def by_series(f: Node, order: int, bits: int, arithmetic: Arithmetic) -> tuple[HasSeries, tuple[()]]:
    """Series arithmetic on balls, which are finite only if f is analytic."""
    require(f.size == 1 and order >= 0, "a series is of one element, to an order that is not negative")
    series.check_cost(f, order, bits)
    with arithmetic.reals.precision(arithmetic.working_bits(bits)):
        (balls,) = series.expand(f, arithmetic.reals.exact(0), order, arithmetic.reals)
        found = tuple(ends for ball in balls or () if (ends := reals.ends(ball)))
    require(len(found) == order + 1, "h is not shown to be analytic at the point")
    return HasSeries(f, found), ()


@inference
def by_symmetry(
    f: Node, order: int, parity: int | None, start: int, radius: Fraction
) -> tuple[HasCoefficients, list[Proposition]]:
    """If derivative `start` of f's even or odd part, or of f for None, is 0 around 0, so are its later coefficients."""
    require(radius > 0, "the identity must hold around the point")
    require(parity in (None, 0, 1), "a parity is 0 or 1")
    require(start >= 0, "an order is negative")
    part = f if parity is None else build.add(f, build.mul((-1) ** parity, substitute(f, {T: build.neg(T)})))
    for _ in range(start):
        part = partial(part, 1, 0)
    zeros = ((k, ORIGIN.lo) for k in range(start, order + 1) if parity in (None, k % 2))
    return at_origin(f, zeros), [Zero(part, Domain((Interval(-radius, radius),)))]


@inference
def by_discs(f: Node, radii: Sequence[Fraction], bits: int, arithmetic: Arithmetic) -> tuple[HasRadius, tuple[()]]:
    """A series converges on a disc on which its function is analytic. The radii count up to the first that fails."""
    with arithmetic.at(bits) as balls:
        count = [*discs.analytic_within(f, radii, balls).tolist(), False].index(False)
    return HasRadius(f, max(radii[:count], default=0)), ()


@rule(HasRadius)
def by_squares(goal: HasRadius, scale: Fraction, split: Collection[plane.Square], arithmetic: Arithmetic) -> tuple[()]:
    """The continuation of f is analytic on squares that cover the upper half of the disc, and so on its mirror."""
    require(0 < goal.radius <= scale, "the squares do not cover the disc")
    split = frozenset(square for square in split if square[0] < plane.LEVELS)
    squares = [square for square in plane.leaves(split) if not plane.is_beyond(square, goal.radius / scale)]
    with arithmetic.at(FLOAT_BITS) as balls:
        require(plane.analytic_on(goal.f, squares, scale, balls).all(), "the radius is not shown")
    return ()


@rule(HasRadius)
def by_shrinking(goal: HasRadius, larger: End) -> list[Proposition]:
    require(goal.radius <= larger, "the radius is not shown")
    return [HasRadius(goal.f, larger)]


@inference
def by_entire_operations(f: Node) -> tuple[HasRadius, tuple[()]]:
    require(discs.is_entire(f), "h is not shown to be entire")
    return HasRadius(f, math.inf), ()
