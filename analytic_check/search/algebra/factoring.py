"""Writing a function of one input as a product of powers, whose factors have simple zeros."""

import math
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import flint

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.identity import BITS
from analytic_check.elaborate.zero_test import trying
from analytic_check.errors import NotProved
from analytic_check.kernel import Poly, identities
from analytic_check.network.graph import Node
from analytic_check.numbers import Interval
from analytic_check.search.algebra.cuts import cut_ladder
from analytic_check.search.algebra.normal_form import NormalForm
from analytic_check.search.exact_matrices import fraction
from analytic_check.search.points import generic_point
from analytic_check.theories.zeros import Factors

_MOST_TERMS, _MOST_DEGREE, _MOST_ATOMS = 600, 400, 40


def written_factors(h: Node) -> Factors:
    """The factors that h is written as."""
    powers: Counter[Node] = Counter()
    pending = [(h, 1)]
    while pending and len(pending) + len(powers) < 200:
        node, n = pending.pop()
        if node.op == "mul":
            pending += [(arg, n) for arg in node.args]
        elif node.op == "power" and node.attr.denominator == 1 and 0 < n * node.attr <= 10_000:
            pending.append((node.args[0], n * int(node.attr)))
        else:
            powers[node] += n
    return [(h, 1)] if pending else list(powers.items())


def algebraic_factors(h: Node, on: Interval) -> Factors | None:
    """Factors of the normal form. They may hold only near one point, so prove them before use."""
    near = identities.around(generic_point((on,), 0), (on,), 4 * BITS)
    ladder = list(cut_ladder(h))
    for cuts in ladder[1:2] or ladder:
        for keep_waves in (False, True):
            with suppress(NotProved), AUTO.reals.precision(4 * BITS):
                form = NormalForm(h, near, cuts, True, keep_waves)
                (p,) = form.polynomials
                factors = [(p, 1)]
                with trying(form, 100_000):
                    factors = factored(form, p)
                return [(form.graph_of(f), n) for f, n in factors]
    return None


def factored(form: NormalForm, p: Poly) -> list[tuple[Poly, int]]:
    numerator, outside = form.cleared(p)
    if not numerator or len(numerator) > _MOST_TERMS:
        return [(p, 1)]
    return [*((form.atoms[atom].body, int(e)) for atom, e in outside.items()), *irreducible_factors(numerator)]


def irreducible_factors(numerator: Poly) -> list[tuple[Poly, int]]:
    """With every atom as an indeterminate. Only a power of a single atom may have a negative exponent."""
    form, factors = numerator.ring, list[tuple[Poly, int]]()
    atoms = sorted(numerator.atoms())
    rows = [[Fraction(dict(m).get(a, 0)) for a in atoms] for m in numerator.terms]
    lowest = [min(column) for column in zip(*rows, strict=True)]
    shifted = [[e - low for e, low in zip(row, lowest, strict=True)] for row in rows]
    units = [Fraction(1, math.lcm(*(e.denominator for e in column))) for column in zip(*shifted, strict=True)]
    exponents = [tuple(int(e / unit) for e, unit in zip(row, units, strict=True)) for row in shifted]
    if not 0 < len(atoms) <= _MOST_ATOMS or max(map(sum, exponents)) > _MOST_DEGREE:
        return [*factors, (numerator, 1)]
    for atom, low in zip(atoms, lowest, strict=True):
        if low:
            is_whole = low.denominator == 1 and form.atoms[atom].kind != "exp"
            factors.append((form.term({atom: 1}), int(low)) if is_whole else (form.term({atom: low}), 1))
    coefficients = [flint.fmpq(c.numerator, c.denominator) for c in numerator.terms.values()]
    ring = flint.fmpq_mpoly_ctx.get(("a", len(atoms)))
    content, irreducibles = ring.from_dict(dict(zip(exponents, coefficients, strict=True))).factor()
    for factor, n in irreducibles:
        terms = (
            form.term({a: int(k) * unit for a, k, unit in zip(atoms, row, units, strict=True)}, fraction(c))
            for row, c in factor.terms()
        )
        factors.append((form.total(terms), int(n)))
    return [*factors, (form.lift(fraction(content)), 1)]
