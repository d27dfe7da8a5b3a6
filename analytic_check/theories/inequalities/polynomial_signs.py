"""Steps that show a polynomial not to be negative. The premises of each are defined wherever its conclusion is."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from analytic_check.backends.arrays import Array
from analytic_check.backends.reals import Reals, sign
from analytic_check.caching import cached_property
from analytic_check.errors import NotProved, require
from analytic_check.kernel.algebra.exact import symbols_for
from analytic_check.kernel.algebra.functions import HALF, Algebra
from analytic_check.kernel.algebra.polynomials import Monomial, Poly, Rational
from analytic_check.kernel.algebra.vanishing import Vanishes
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.ranges import INF, End, Range
from analytic_check.network.graph import Node
from analytic_check.numbers import Box

_NEVER_NEGATIVE = ("pi", "root", "exp", "erfc", "relu", "above")


class RangedAlgebra(Algebra):
    """A symbol may get a range when it is made, and never afterwards."""

    def __init__(self, reals: Reals, steps: int) -> None:
        super().__init__(reals, steps)
        self._ranges: dict[int, tuple[End, End]] = {}

    def range_of(self, symbol: int) -> tuple[End, End]:
        return self._ranges.get(symbol, (-INF, INF))

    def symbol_between(self, lo: End, hi: End) -> Poly:
        symbol = self.symbol()
        self._ranges[max(symbol.atoms())] = lo, hi
        return symbol

    def symbols_for(self, f: Node, box: Box, cuts: Collection[Node], ranges: Mapping[Node, Range]) -> dict[Node, Array]:
        given = symbols_for(f, box, cuts, False, self)
        for node, symbols in given.items():
            for symbol, lo, hi in zip(symbols[0], *ranges[node], strict=True):
                self._ranges.update(dict.fromkeys(symbol.atoms(), (lo, hi)))
        return given


@dataclass(frozen=True)
class NotNegative(Proposition):
    """p >= 0 wherever it is defined and the hypothesis is at least 0, for all symbols in their balls and ranges."""

    p: Poly = field(compare=False)
    hypothesis: Poly | None = None
    _terms: tuple = field(init=False, repr=False)  # so that equal polynomials give equal propositions

    def __post_init__(self) -> None:
        object.__setattr__(self, "_terms", (self.p.ring, self.p.key()))


@dataclass(frozen=True)
class PowerSum(Proposition):
    """The sum of c t^e over these (e, c) is at least 0 wherever the atom t and each c and t^e are defined.

    All atoms are real, and the exponents are distinct and at least 0. With `positive`, it is said only where t >= 0.
    """

    algebra: RangedAlgebra
    atom: int
    terms: tuple[tuple[Rational, Poly], ...]
    positive: bool

    def __post_init__(self) -> None:
        require(len(self.parts) == len(self.terms) and min(self.parts) >= 0, "an exponent is repeated or negative")
        atoms = {self.atom}.union(*(c.atoms() for c in self.parts.values()))
        require(all(c.ring is self.algebra for c in self.parts.values()), "a coefficient is of another algebra")
        require(all(self.algebra.atoms[a].real for a in atoms), "an atom is not real")

    @property
    def parts(self) -> Mapping[Rational, Poly]:
        return dict(self.terms)

    @property
    def kind(self) -> str:
        return self.algebra.atoms[self.atom].kind

    @property
    def body(self) -> Poly:
        return self.algebra.atoms[self.atom].body

    def coefficient(self, e: Rational) -> Poly:
        return self.parts.get(e, self.algebra.lift(0))

    @cached_property
    def at_body(self) -> Poly:
        """The sum with t's body in place of t."""
        require(all(e.denominator == 1 for e in self.parts), "a power of the atom is not whole")
        times, power = self.algebra.expanded_product, self.algebra.expanded_power
        return self.algebra.total(times(c, power(self.body, int(e))) for e, c in self.terms)


def is_plain_term(algebra: Algebra, m: Monomial, c: Rational) -> bool:
    """Whether no factor can be negative. A fractional power is defined only where it is not."""
    powers = ((algebra.atoms[a], e) for a, e in m)
    return c > 0 and all(t.real and (e % 2 != 1 or t.positive or t.kind in _NEVER_NEGATIVE) for t, e in powers)


def sign_premises(algebra: RangedAlgebra, atom: int) -> list[NotNegative]:
    """What makes an atom at least 0. A sum and an arctangent have the sign of their body."""
    t = algebra.atoms[atom]
    if is_plain_term(algebra, ((atom, 1),), 1) or algebra.range_of(atom)[0] >= 0:
        return []
    require(t.kind in ("sum", "atan", "log"), "the atom may be negative")
    return [NotNegative(t.body - 1 if t.kind == "log" else t.body)]


@rule(NotNegative)
def by_terms(goal: NotNegative) -> tuple[()]:
    require(all(is_plain_term(goal.p.ring, m, c) for m, c in goal.p.terms.items()), "a term may be negative")
    return ()


@inference
def by_ball(p: Poly) -> tuple[Proposition, tuple[()]]:
    """Of p and -p, the one whose ball is positive."""
    require(all(p.ring.atoms[a].real for a in p.atoms()), "an atom is not real")
    side = sign(p.ring.values.of(p).re)
    require(side, "the ball holds 0")
    return NotNegative(p if side > 0 else -p), ()


@rule(NotNegative)
def from_vanishing(goal: NotNegative) -> list[Proposition]:
    return [Vanishes(goal.p)]


@rule(NotNegative)
def without_hypothesis(goal: NotNegative) -> list[Proposition]:
    return [NotNegative(goal.p)]


@rule(NotNegative)
def by_slack(goal: NotNegative, atom: int) -> list[Proposition]:
    """A new symbol s >= 0 stands for the hypothesis, so a multiple of their difference may be added to an atom."""
    algebra, given = goal.p.ring, goal.hypothesis
    if given is None or given.ring is not algebra or ((atom, 1),) not in given.terms:
        raise NotProved("no hypothesis has the atom as a term")
    difference = (algebra.symbol_between(0, INF) - given) * (1 / Fraction(given.terms[(atom, 1),]))
    return [NotNegative(algebra.substitute(goal.p, {atom: algebra.term({atom: 1}) + difference}))]


@rule(NotNegative)
def by_collecting(goal: NotNegative, atom: int, positive: bool) -> list[Proposition]:
    """p is a sum of powers of an atom t, times a power that is even, or any power if t >= 0."""
    algebra, parts = goal.p.ring, goal.p.collect(atom)
    require(atom in goal.p.atoms(), "the atom may be undefined")
    has_root = any(e.denominator > 1 for e in parts)
    premises, positive = sign_premises(algebra, atom) if positive and not has_root else [], positive or has_root
    lowest = min(parts) if positive else min(parts) // 2 * 2
    return [*premises, PowerSum(algebra, atom, tuple((e - lowest, c) for e, c in parts.items()), positive)]


@rule(PowerSum)
def by_coefficients(goal: PowerSum) -> list[Proposition]:
    require(goal.positive or all(e % 2 == 0 for e in goal.parts), "an odd power may be negative")
    return [NotNegative(c) for _, c in goal.terms]


@rule(PowerSum)
def by_discriminant(goal: PowerSum) -> list[Proposition]:
    """a s^2 + b s + c is not negative if a, c and 4ac - b^2 are not."""
    parts, times = goal.parts, goal.algebra.expanded_product
    require(sorted(parts) == [0, Fraction(max(parts)) / 2, max(parts)], "the sum is not quadratic in a power")
    c, b, a = (parts[e] for e in sorted(parts))
    return [NotNegative(p) for p in (a, c, times(a, c) * 4 - times(b, b))]


@rule(PowerSum)
def by_expanding(goal: PowerSum) -> list[Proposition]:
    """Whole powers of a named sum are multiplied out."""
    require(goal.kind == "sum", "the atom is not a name for its body")
    algebra, parts = goal.algebra, {Fraction(0): goal.algebra.lift(0)}
    for e, c in goal.terms:
        product = algebra.expanded_product(c, algebra.expanded_power(goal.body, math.floor(e)))
        parts[Fraction(e % 1)] = product + parts.get(Fraction(e % 1), 0)
    return [PowerSum(algebra, goal.atom, tuple(parts.items()), goal.positive)]


@rule(PowerSum)
def by_squares(goal: PowerSum, root_is_larger: bool, dropped: Collection[Monomial] = ()) -> list[Proposition]:
    """a sqrt(S) + b has the sign of the term whose square is larger. Dropping terms that are at least 0 lowers b."""
    require(goal.kind == "sum" and set(goal.parts) == {0, HALF}, "the sum is not linear in a square root")
    algebra, times, a, b = goal.algebra, goal.algebra.expanded_product, goal.parts[HALF], goal.parts[0]
    b = Poly(algebra, {m: c for m, c in b.terms.items() if not (m in dropped and is_plain_term(algebra, m, c))})
    excess = times(times(a, a), goal.body) - times(b, b)
    return [NotNegative(p) for p in ((a, excess) if root_is_larger else (b, -excess))]


@rule(PowerSum)
def by_cases(goal: PowerSum) -> list[Proposition]:
    """relu(b) is 0 where b <= 0, and b where b >= 0."""
    require(goal.kind == "relu", "the atom is no relu")
    return [NotNegative(goal.coefficient(0), -goal.body), NotNegative(goal.at_body, goal.body)]


@rule(PowerSum)
def by_relu_bound(goal: PowerSum) -> list[Proposition]:
    """a relu(b) + c >= a b + c if a >= 0."""
    require(goal.kind == "relu" and set(goal.parts) <= {0, 1}, "the sum is not linear in a relu")
    return [NotNegative(goal.coefficient(1)), NotNegative(goal.at_body)]


@rule(PowerSum)
def by_exponential(goal: PowerSum) -> list[Proposition]:
    """c log(u) + q has the sign of c (u - exp(-q / c))."""
    c = goal.coefficient(1).rational() or 0
    require(goal.kind == "log" and set(goal.parts) <= {0, 1} and c, "the sum is not linear in a logarithm")
    return [NotNegative((goal.body - goal.algebra.exp(goal.coefficient(0) * (-1 / Fraction(c)))) * c)]


@rule(PowerSum)
def by_range(goal: PowerSum, above: bool, below: bool, most_degree: int) -> list[Proposition]:
    """Put t = lo + s, or hi - s, or (lo + hi s) / (1 + s). No coefficient of a power of s >= 0 is negative."""
    algebra, (lo, hi, premises) = goal.algebra, _ends(goal, above, below)
    # Any positive power of an exponential has the same ends, which are 0 and 1.
    unit = Fraction(1, math.lcm(*(e.denominator for e in goal.parts))) if goal.kind == "exp" else 1
    powers = {Fraction(e) / unit: c for e, c in goal.terms}
    require(max(powers) <= most_degree and all(k.denominator == 1 for k in powers), "a power is too high or not whole")
    s, one = algebra.symbol(), algebra.lift(1)
    if lo is not None:
        numerator, denominator = (lo + s, one) if hi is None else (lo + hi * s, s + 1)
    elif hi is not None:
        numerator, denominator = hi - s, one
    else:
        raise NotProved("the atom has no bound")
    times, power, n = algebra.expanded_product, algebra.expanded_power, int(max(powers))
    terms = (times(c, times(power(numerator, int(k)), power(denominator, n - int(k)))) for k, c in powers.items())
    return [*premises, *map(NotNegative, algebra.total(terms).collect(max(s.atoms())).values())]


def _ends(goal: PowerSum, above: bool, below: bool) -> tuple[Poly | None, Poly | None, list[NotNegative]]:
    """Bounds on t, and their premises. `above` asks for t >= 0; of exp(b), the flags ask for b >= 0 and b <= 0."""
    algebra, lift = goal.algebra, goal.algebra.lift
    if goal.kind == "symbol":
        lo, hi = (None if abs(end) == INF else lift(end) for end in algebra.range_of(goal.atom))
        return lo, hi, []
    if goal.kind == "exp":
        premises = [NotNegative(p) for p, is_asked in ((goal.body, above), (-goal.body, below)) if is_asked]
        return lift(1 if above else 0), lift(1) if below else None, premises
    lo, hi = None, {"erfc": lift(2), "above": lift(1)}.get(goal.kind)
    if goal.kind == "atan":
        hi = algebra.pi * HALF
        lo = -hi
    return (lift(0), hi, sign_premises(algebra, goal.atom)) if above else (lo, hi, [])
