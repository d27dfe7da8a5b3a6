"""Taylor coefficients in several inputs, from the series along lines through 0."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, product

from analytic_check import budget, limits
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Analytic, Domain
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, weights_of
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.taylor.rules import ORIGIN, HasSeries

Powers = tuple[int, ...]


@dataclass(frozen=True)
class HasTerms(Proposition):
    """f is analytic at 0, and there its coefficients of `all_powers(inputs, order)` lie in these ranges."""

    f: Node
    inputs: int
    order: int
    coefficients: tuple[Interval, ...]


def all_powers(inputs: int, order: int) -> list[Powers]:
    """By degree, and then with the higher powers of the earlier inputs first."""
    limits.at_most(math.comb(inputs + order, order), limits.TERMS, "the number of terms in several inputs")
    chosen = (c for k in range(order + 1) for c in combinations_with_replacement(range(inputs), k))
    return [tuple(map(c.count, range(inputs))) for c in chosen]


def through_origin(f: Node, direction: Node) -> Node:
    return substitute(f, {build.inputs(direction.size): build.mul(direction, T)})


def any_direction(f: Node, inputs: int) -> Node:
    """A weight without a value, and with a name that f does not use."""
    return build.weight("d" + "'" * max(map(len, weights_of(f)), default=0), (inputs,))


def by_degree(powers: Sequence[Powers], values: Sequence[Node], direction: Node) -> tuple[Node, ...]:
    """The coefficients along a direction. Polynomials that are equal in all directions have the same terms."""
    parts: dict[int, list[Node]] = {}
    for exponents, term in zip(powers, values, strict=True):
        for i, n in enumerate(exponents):
            term = build.mul(term, build.power(build.element(direction, i), n)) if n else term
        parts.setdefault(sum(exponents), []).append(term)
    return tuple(map(build.add_all, parts.values()))


@inference
def by_differences(
    f: Node, inputs: int, order: int, series: Mapping[Powers, HasSeries]
) -> tuple[HasTerms, list[Proposition]]:
    """Coefficient k along d is a polynomial of degree k in d, so its differences of order k are its coefficients."""
    powers, found = all_powers(inputs, order), []
    lines = {d: series[d] for d in powers}
    for d, line in lines.items():
        is_along = isinstance(line, HasSeries) and line.f == through_origin(f, build.const(d))
        require(is_along and len(line.coefficients) > order, "a series is too short, or along another line")
    for exponents in powers:
        budget.tick()
        k, lo, hi = sum(exponents), Fraction(0), Fraction(0)
        for d in product(*(range(n + 1) for n in exponents)):
            divisor = math.prod(math.factorial(j) * math.factorial(n - j) for n, j in zip(exponents, d, strict=True))
            ends = [end * (-1) ** (k - sum(d)) / divisor for end in lines[d].coefficients[k]]
            lo, hi = lo + min(ends), hi + max(ends)
        found.append(Interval(lo, hi))
    return HasTerms(f, inputs, order, tuple(found)), [Analytic(f, Domain((ORIGIN,) * inputs)), *lines.values()]


@rule(HasTerms)
def by_widening(goal: HasTerms, narrower: tuple[Interval, ...]) -> list[Proposition]:
    inside = len(narrower) == len(goal.coefficients) and all(map(Interval.covers, goal.coefficients, narrower))
    require(inside, "a coefficient is not shown to lie in its enclosure")
    return [HasTerms(goal.f, goal.inputs, goal.order, narrower)]
