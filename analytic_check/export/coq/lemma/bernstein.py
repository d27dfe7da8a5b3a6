"""The sign of a polynomial from its Bernstein coefficients in one bounded atom."""

import math
from fractions import Fraction

from analytic_check.export.coq import signs
from analytic_check.export.coq.lemma.context import Context
from analytic_check.export.coq.lemma.line import ends_of
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import ZERO, Skipped, Term, compare, number, total, variables_in

_RANGES = {"sigmoid": (0, 1), "heaviside": (0, 1), **dict.fromkeys(("tanh", "sin", "cos"), (-1, 1))}
_MOST_DEGREE = 6


def by_bernstein(context: Context, term: Term, wanted: Signs) -> None:
    """For lo <= z <= hi, it is a sum of c_k (z - lo)^k (hi - z)^(n - k), in which each c_k has the sign."""
    polynomials = context.polynomials
    p = polynomials.of(term)
    if len(wanted) != 2 or 0 not in wanted or len(variables_in(term)) < 2:
        raise Skipped
    ranges = {atom: ends for atom in p.atoms() if (ends := _range(context, polynomials.atoms[atom]))}
    if not ranges:
        raise Skipped
    n, atom = min((int(max(p.exponents(atom))), atom) for atom in ranges)
    if n > _MOST_DEGREE:
        raise Skipped
    z, (lo, hi) = polynomials.atoms[atom], ranges[atom]
    above, below, parts = z - lo, number(hi) - z, []
    for gap in (above, below):
        context.know(compare(0, "<=", gap))
    for k in range(n + 1):
        c = polynomials.ring.total(part * _weight(int(j), k, n, lo, hi) for j, part in p.collect(atom).items())
        if c:
            context.sign(coefficient := polynomials.written(c), wanted)
            parts.append(coefficient * above**k * below ** (n - k))
    whole = total(parts or [ZERO])
    context.carry(term, whole, context.equal(term, whole))
    if not signs.possible(context.prover, term) <= wanted:
        raise Skipped


def _range(context: Context, z: Term) -> tuple[Fraction, Fraction] | None:
    if z.op in _RANGES:
        return Fraction(_RANGES[z.op][0]), Fraction(_RANGES[z.op][1])
    ends = [end.term for _, end in sorted(ends_of(context, z).items())] if z.op == "variable" else []
    values = [end.attr for end in ends if end and end.op == "number"]
    return (values[0], values[1]) if len(values) == 2 and values[0] < values[1] else None


def _weight(j: int, k: int, n: int, lo: Fraction, hi: Fraction) -> Fraction:
    """Of u^k v^(n - k) in z^j = (hi u + lo v)^j (u + v)^(n - j) / (hi - lo)^n, where u = z - lo and v = hi - z."""
    terms = (math.comb(j, i) * hi**i * lo ** (j - i) * math.comb(n - j, k - i) for i in range(min(j, k) + 1))
    return sum(terms) / (hi - lo) ** n
