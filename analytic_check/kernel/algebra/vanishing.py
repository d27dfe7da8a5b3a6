"""Steps that show a polynomial to be zero. The premises of each are defined wherever its conclusion is."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.algebra.functions import Algebra, prime_powers
from analytic_check.kernel.algebra.polynomials import TURN, Monomial, Poly, Rational
from analytic_check.kernel.algebra.values import Complex
from analytic_check.kernel.facts import Proposition, rule


@dataclass(frozen=True)
class Vanishes(Proposition):
    """p is zero wherever it is defined, and the hypothesis is defined and zero, for all symbols in their balls."""

    p: Poly
    hypothesis: Poly | None = None

    @property
    def algebra(self) -> Algebra:
        return self.p.ring


def vanishing(polynomials: Iterable[Poly]) -> list[Proposition]:
    return [Vanishes(p) for p in polynomials if p]


def _body_of_power(goal: Vanishes, atom: int) -> Poly:
    require(goal.algebra.atoms[atom].kind in ("sum", "root"), "the atom is not a name for its body")
    require(atom in goal.p.atoms(), "the atom's body may be undefined")
    return goal.algebra.atoms[atom].body


@rule(Vanishes)
def by_coefficients(goal: Vanishes, atoms: Collection[int]) -> list[Proposition]:
    """As a polynomial in these atoms, p has only zero coefficients."""
    return vanishing(goal.p.coefficients(frozenset(atoms)).values())


@rule(Vanishes)
def by_unfolding(goal: Vanishes, atoms: Collection[int]) -> list[Proposition]:
    """A named sum equals its body."""
    algebra = goal.algebra
    require(all(algebra.atoms[a].kind in ("sum", "root") for a in atoms), "an atom is not a name for its body")
    return vanishing([algebra.substitute(goal.p, {a: algebra.atoms[a].body for a in atoms})])


@rule(Vanishes)
def by_folding(goal: Vanishes, atom: int, gets_a_name: Callable[[Poly], bool]) -> list[Proposition]:
    """Some coefficients of the powers of an atom are replaced by their names."""
    algebra, parts = goal.algebra, goal.p.collect(atom)
    named = {e: algebra.named(part) if gets_a_name(part) else part for e, part in parts.items()}
    return vanishing([algebra.total(part * algebra.term({atom: e}) for e, part in named.items())])


@rule(Vanishes)
def by_cases(goal: Vanishes, atom: int) -> list[Proposition]:
    """max(b, 0) is 0 or b, and [b > 0] is 0 or 1."""
    algebra, switch = goal.algebra, goal.algebra.atoms[atom]
    require(switch.kind in ("relu", "above") and goal.p.is_polynomial_in(atom), "p is no polynomial in a switch")
    cases = algebra.lift(0), switch.body if switch.kind == "relu" else algebra.lift(1)
    return vanishing(algebra.substitute(goal.p, {atom: case}) for case in cases)


@rule(Vanishes)
def by_clearing(goal: Vanishes, atom: int) -> list[Proposition]:
    """p is the lowest whole power of a sum in it, times the rest, in which whole powers are multiplied out."""
    algebra, body, parts = goal.algebra, _body_of_power(goal, atom), goal.p.collect(atom)
    lowest, terms = math.floor(min(parts)), []
    for e, part in parts.items():
        factor = algebra.expanded_power(body, math.floor(e) - lowest)
        terms.append(algebra.expanded_product(part, factor * algebra.term({atom: e % 1}) if e % 1 else factor))
    return vanishing([algebra.total(terms)])


@rule(Vanishes)
def by_zero_factor(goal: Vanishes, atom: int) -> list[Proposition]:
    """Every term has a positive power of a sum that is zero."""
    body = _body_of_power(goal, atom)
    require(min(goal.p.exponents(atom)) > 0, "a term lacks the factor")
    return vanishing([body])


@rule(Vanishes)
def by_equal_powers(goal: Vanishes, atom: int) -> list[Proposition]:
    """p = S^f (a + b S^(g - f)), where S^(g - f) has a whole d-th power.

    Two numbers with equal d-th powers are equal if their ratio is nearer to 1 than any other d-th root of 1.
    """
    algebra, body, parts = goal.algebra, _body_of_power(goal, atom), goal.p.collect(atom)
    require(len(parts) == 2, "p has more or fewer than two powers of the sum")
    (f, a), (g, b) = sorted(parts.items())
    d, left, right = (g - f).denominator, algebra.values.of(a), algebra.values.of(b * algebra.term({atom: g - f}))
    size = (abs(left.re) + abs(left.im)) / (2 * d)
    require(Complex(left.re + right.re, left.im + right.im).below(size), "the two terms may not nearly cancel")
    power, radicand = algebra.expanded_power, algebra.expanded_power(body, int((g - f) * d))
    return vanishing([power(a, d) - algebra.expanded_product(power(-b, d), radicand)])


@rule(Vanishes)
def by_cubic_norm(goal: Vanishes, atom: int) -> list[Proposition]:
    """(a + b + c) (a^2 + b^2 + c^2 - ab - bc - ca) = a^3 + b^3 + c^3 - 3abc, for p's three powers of an atom."""
    algebra, parts = goal.algebra, goal.p.collect(atom)
    require(len(parts) == 3, "p has more or fewer than three powers of the atom")
    a, b, c = (part * algebra.term({atom: e}) for e, part in parts.items())
    require(algebra.values.of(a * (a - b) + b * (b - c) + c * (c - a)).excludes_zero(), "the cofactor may be zero")
    cubes = algebra.total(algebra.expanded_power(term, 3) for term in (a, b, c))
    return vanishing([cubes - algebra.expanded_product(algebra.expanded_product(a, b), c * 3)])


@rule(Vanishes)
def by_equal_exponents(goal: Vanishes, first: Monomial, second: Monomial) -> list[Proposition]:
    """One product of exponentials in p is written as another, whose exponent is equal to its own."""
    algebra, p = goal.algebra, goal.p
    parts = p.coefficients({a for a in p.atoms() if algebra.atoms[a].kind == "exp"})
    require(first in parts and second in parts, "p has no such product of exponentials")
    rewritten = p + parts[second] * (algebra.term(dict(first)) - algebra.term(dict(second)))
    return vanishing([algebra.exponent_of(first) - algebra.exponent_of(second), rewritten])


@rule(Vanishes)
def by_exponential(goal: Vanishes, scale: Rational, imaginary: bool) -> list[Proposition]:
    """For a multiple w of p, exp(w) = 1 and |w| < 2 pi give w = 0."""
    algebra = goal.algebra
    w = goal.p * Fraction(scale) * (algebra.i if imaginary else 1)
    require(scale != 0 and algebra.values.of(w).below(1), "the multiple of p is not shown to be small")
    return vanishing([algebra.exp(w) - 1])


@rule(Vanishes)
def by_division(goal: Vanishes, divisor: Poly, atom: int) -> list[Proposition]:
    """Where the divisor is zero, p equals its remainder, as a polynomial in an atom."""
    algebra, p, is_assumed = goal.algebra, goal.p, divisor is goal.hypothesis
    require(is_assumed or algebra.values.is_defined(divisor), "the divisor may be undefined")
    parts = divisor.collect(atom)
    n = max(parts)
    require(n > 0 and divisor.is_polynomial_in(atom), "the divisor is no polynomial in the atom")
    require(algebra.values.of(parts[n]).excludes_zero(), "the divisor's leading coefficient may be zero")
    solved = algebra.expanded_product(parts[n] * algebra.term({atom: n}) - divisor, algebra.power(parts[n], -1))
    while p and (e := max(powers := p.collect(atom))) >= n:
        p += algebra.expanded_product(powers[e], algebra.term({atom: e - n}) * solved - algebra.term({atom: e}))
    return vanishing([p] if is_assumed else [divisor, p])


@rule(Vanishes)
def by_roots_of_unity(goal: Vanishes) -> tuple[()]:
    """In a basis of the cyclotomic field p is 0. The r-th roots of 1 sum to 0, which removes one of every r."""
    require(goal.p.atoms() <= {TURN}, "p is no sum of roots of unity")
    terms = {Fraction(m[0][1] if m else 0) / 2: c for m, c in goal.p.terms.items()}  # c exp(2 pi i key)
    order = math.lcm(*(turns.denominator for turns in terms))
    for r, k in prime_powers(order).items():
        reduced: dict[Fraction, Rational] = {}
        for turns, c in terms.items():
            removed = (turns * order) % r**k >= r**k - r ** (k - 1)
            goal.algebra.spend(r if removed else 1)
            for j in range(1, r) if removed else (0,):
                key = (turns + Fraction(j, r)) % 1
                reduced[key] = reduced.get(key, 0) + (-c if removed else c)
        terms = reduced
    require(not any(terms.values()), "the roots of unity do not cancel")
    return ()
