"""Signs from another form of a term: its branches, its factors, its exponential or its discriminant."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from analytic_check.export.coq import signs
from analytic_check.export.coq.algebra import Algebra
from analytic_check.export.coq.functions import Expansions
from analytic_check.export.coq.lemma.context import NONZERO, NULL, Context
from analytic_check.export.coq.lemma.ranges import Ranges
from analytic_check.export.coq.lemma.values import value
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import (
    ONE,
    ZERO,
    Skipped,
    Term,
    apply,
    compare,
    fold,
    number,
    total,
    variables_in,
    walk,
)
from analytic_check.kernel import TooHard
from analytic_check.search.algebra.factoring import irreducible_factors

Factors = list[tuple[Term, int]]

KINKS = ("relu", "heaviside", "if_positive", "real_power")
_MOST_MULTIPLE = 12


def scaled(wanted: Signs, way: int) -> Signs:
    return frozenset(way * sign for sign in wanted)


def side_of(wanted: Signs) -> int:
    """The one sign, other than 0, that is allowed."""
    if len(wanted - NULL) != 1:
        raise Skipped
    return sum(wanted)


def innermost_kink(term: Term) -> Term:
    for part in walk(term):
        if part.op in KINKS:
            return part
    raise Skipped


def branch_signs(kink: Term, positive: bool) -> Signs:
    return frozenset((-1, 0) if not positive else (0, 1) if kink.op == "relu" else (1,))


def branch(context: Context, kink: Term, positive: bool) -> tuple[Term, str]:
    """What it equals on that side, with the proof."""
    x, text = kink.args[0], context.prover.text
    side = context.show(signs.as_relation(x, branch_signs(kink, positive)))
    name = "above" if positive else "below"
    if kink.op == "relu":
        return x if positive else ZERO, f"(relu_{name} {text(x)} {side})"
    power = apply("exp", kink.args[-1] * apply("ln", x)), ZERO
    a, b = {"heaviside": (ONE, ZERO), "real_power": power}.get(kink.op, kink.args[1:])
    return a if positive else b, f"(if_{name} {text(x)} {text(a)} {text(b)} {side})"


def by_branches(context: Context, term: Term, wanted: Signs) -> None:
    """In two cases, unless the innermost kink keeps to one side."""
    kink = innermost_kink(term)
    u, goal = kink.args[0], signs.as_relation(term, wanted)

    def side() -> bool | None:
        return next((positive for positive in (True, False) if context.quickly(u, branch_signs(kink, positive))), None)

    # Kinks whose arguments share a factor then share their cases.
    is_open = side() is None and kink.op == "relu"
    unknown = context.prover.attempt(_unsigned_factors, context, u) if is_open else None
    if (positive := side()) is not None:
        context.replacing(term, wanted, kink, *branch(context, kink, positive))
    elif unknown:
        context.cases(goal, [compare(unknown[0], "<=", 0), compare(0, "<=", unknown[0])], lambda _: None)
    else:
        context.cases(goal, [compare(u, "<=", 0), compare(0, "<", u)], lambda _: None)


def _unsigned_factors(context: Context, term: Term) -> list[Term]:
    """If there are none, the term's sign is now known."""
    if len(variables_in(term)) < 2 or not any(part.op == "*" or part.op == "/" for part in walk(term)):
        raise Skipped
    try:
        factors, equal = factored(context, term, False)
    except TooHard:
        raise Skipped from None
    unknown = [f for f, n in factors if n % 2 and not any(context.quickly(f, frozenset([0, s])) for s in (1, -1))]
    if unknown and len([f for f, _ in factors if variables_in(f)]) < 2:
        raise Skipped
    context.carry(term, _product(factors), equal)
    return unknown


def _bare(term: Term) -> Term:
    return fold(term, lambda part, args: args[0] if part.op == "atom" else part.with_args(args))


def _product(factors: Factors) -> Term:
    def joined(sign: int) -> Term:
        return reduce(Term.__mul__, [f if n == sign else f ** abs(n) for f, n in factors if n * sign > 0] or [ONE])

    return joined(1) if joined(-1) is ONE else joined(1) / joined(-1)


def factored(context: Context, term: Term, expanded: bool) -> tuple[Factors, str]:
    """With the proof that the term is their product. If `expanded`, activations are written in exponentials."""

    def work(algebra: Algebra) -> tuple[Factors, str]:
        if expanded and not isinstance(algebra, Expansions):
            raise Skipped
        p = algebra.form(term).poly
        below = algebra.denominator(p)
        if not (above := algebra.reduced(p * below)):
            return [(ZERO, 1)], algebra.equal(term, ZERO)
        ((powers, c),) = below.terms.items()
        factors = [(algebra.written(f), n) for f, n in irreducible_factors(above * (1 / Fraction(c)))]
        factors = [*(pair for pair in factors if pair[0] is not ONE), *((algebra.atoms[a], -int(n)) for a, n in powers)]
        return factors, algebra.equal(term, _product(factors))

    factors, proof = context.prover.in_algebra(work)
    factors = [(_bare(f), n) for f, n in factors]
    if expanded:
        context.normal.update(f for f, _ in factors)
    return factors, context.prover.note(compare(term, "=", _product(factors)), proof)


def by_factors(context: Context, term: Term, wanted: Signs, expanded: bool, each: Callable[[Factors], None]) -> None:
    """`each` makes enough of the factors' signs known."""
    if term in context.normal:
        raise Skipped
    factors, equal = factored(context, term, expanded)
    if term in dict(factors) and not expanded:
        raise Skipped
    each(factors)
    if not context.possible(_product(factors)) <= wanted:
        raise Skipped
    context.carry(term, _product(factors), equal)


def plain_signs(context: Context, wanted: Signs, factors: Factors) -> None:
    """All but one factor must have a sign that is quick to show."""
    hard = []
    for f, n in factors:
        options = [{1}, {-1}, *([{0, 1}, {0, -1}] if 0 in wanted else []), *([NONZERO] if n % 2 == 0 else [])]
        if not any(context.quickly(f, frozenset(option)) for option in options) and (n % 2 or 0 not in wanted):
            hard.append((f, n))
    if wanted == NONZERO or any(n % 2 == 0 for _, n in hard):
        for f, n in list(hard):
            if wanted == NONZERO or n % 2 == 0:
                context.sign(f, NONZERO)
                hard.remove((f, n))
    if len(hard) > 1:
        raise Skipped
    if hard:
        others = context.possible(_product([pair for pair in factors if pair not in hard]))
        context.sign(hard[0][0], scaled(wanted, side_of(others)))


def by_exponential(context: Context, term: Term, wanted: Signs) -> None:
    """A sum of multiples of logarithms has the sign of its exponential less 1, which has no logarithm."""
    polynomials = context.polynomials
    p = polynomials.of(term)
    logs = {atom for atom in p.atoms() if polynomials.atoms[atom].op in ("ln", "softplus")}
    parts = {m: c.rational() for m, c in p.coefficients(logs).items() if m}
    if not parts or any(c is None or sum(n for _, n in m) > 1 for m, c in parts.items()):
        raise Skipped
    multiples = [Fraction(c or 0) for c in parts.values()]
    k = Fraction(math.lcm(*(c.denominator for c in multiples)), math.gcd(*(c.numerator for c in multiples)))
    if max(map(abs, multiples)) * k > _MOST_MULTIPLE:
        raise Skipped
    other, text = apply("exp", number(k) * term) - ONE, context.prover.text
    factors, equal = factored(context, other, True)
    context.sign(_product(factors), wanted)
    context.carry(other, _product(factors), equal)
    proofs = context.show(compare(0, "<", k)), context.show(signs.as_relation(other, wanted))
    lemma = f"sign_of_exponent {signs.written(wanted)} {text(number(k))} {text(term)}"
    context.learn(term, wanted, f"({lemma} {' '.join(proofs)})")


def by_conjugate(context: Context, term: Term, wanted: Signs) -> None:
    """a + b sqrt(u), whose parts have opposite signs, by the sign of a^2 - b^2 u."""
    polynomials, way = context.polynomials, side_of(wanted)
    p = polynomials.of(term)
    for atom in sorted(p.atoms(), reverse=True):
        if (root := polynomials.atoms[atom]).op == "sqrt" and variables_in(root) and p.exponents(atom) == {0, 1}:
            a, b = (polynomials.written(p.collect(atom)[n]) for n in (0, 1))
            if any(context.tried(_squared, context, term, wanted, a, b * root, way * s) for s in (1, -1)):
                return
    raise Skipped


def _squared(context: Context, term: Term, wanted: Signs, a: Term, b: Term, way: int) -> None:
    """a has the sign `way` or is 0. Either b agrees with it, or a - b does."""
    if not (context.quickly(b, frozenset([0, -way])) or context.tried(context.sign, b.args[0], frozenset([0, -way]))):
        raise Skipped
    larger, smaller = (a, b) if way in wanted else (b, a)
    side = side_of(wanted)
    context.sign(larger, frozenset([0, side]))
    factors, equal = factored(context, larger**2 - smaller**2, True)
    context.sign(_product(factors), scaled(wanted, side))
    context.carry(larger**2 - smaller**2, _product(factors), equal)
    relation, text = "<=" if 0 in wanted else "<", context.prover.text
    first, second = number(side) * larger, number(-side) * smaller
    proofs = context.show(compare(0, "<=", first)), context.linear(compare(second**2, relation, first**2))
    lemma = f"({'le' if 0 in wanted else 'lt'}_by_squares {text(second)} {text(first)} {' '.join(proofs)})"
    context.prover.note(compare(second, relation, first), lemma)
    context.linear(signs.as_relation(term, wanted))


def by_square(context: Context, term: Term, wanted: Signs) -> None:
    """a z^2 + b z + c is not negative if a, c and 4ac - b^2 are not."""
    polynomials, way = context.polynomials, side_of(wanted)
    p = polynomials.of(term) * way
    for atom in sorted(p.atoms(), reverse=True):
        n, parts = max(p.exponents(atom)), p.collect(atom)
        if n % 2 or not {n // 2, n} <= set(parts) <= {0, n // 2, n}:
            continue
        a, b, c = (polynomials.written(parts.get(k, p * 0)) for k in (n, n // 2, 0))
        z, relation = polynomials.monomial(((atom, n // 2),)), "<=" if 0 in wanted else "<"
        rest = polynomials.written(polynomials.of(number(4) * a * c - b**2))
        if value(a) >= 0 and value(rest) >= 0:
            context.know(compare(0, relation, rest))
            proofs = [context.show(compare(0, relation, g)) for g in (a, c, number(4) * a * c - b**2)]
            lemma = " ".join([f"quadratic_{'le' if 0 in wanted else 'lt'}", *map(context.prover.text, (a, b, c, z))])
            context.prover.note(compare(0, relation, a * z**2 + b * z + c), f"({lemma} {' '.join(proofs)})")
            context.linear(signs.as_relation(term, wanted))
            return
    raise Skipped


def by_coefficients(context: Context, term: Term, wanted: Signs) -> None:
    """In powers of the distance of one atom from an end of its range, each coefficient has the sign."""
    polynomials, ranges = context.polynomials, Ranges(context)
    p, choices = polynomials.of(term), []
    for atom in p.atoms():
        z = polynomials.atoms[atom]
        ends = [(side, ranges.end(z, side).at) for side in (-1, 1) if abs(ranges.end(z, side).at) != math.inf]
        if variables_in(z) and len(ends) == 1:
            choices.append((bool(ends[0][1]), atom, *ends[0]))
    if not choices or len(p) < 2:
        raise Skipped
    _, atom, side, end = max(choices)
    z, w = polynomials.atoms[atom], polynomials.ring.term({atom: 1})
    distance, parts = z - end if side < 0 else number(end) - z, []
    if not context.quickly(distance, signs.POSITIVE):
        context.sign(distance, signs.POSITIVE | NULL)
    for n, c in polynomials.ring.substitute(p, {atom: w * -side + end}).collect(atom).items():
        if 0 in wanted or not context.tried(context.sign, polynomials.written(c), wanted):
            context.sign(polynomials.written(c), wanted | NULL)
        parts.append(polynomials.written(c) * distance ** int(n))
    if not context.possible(total(parts)) <= wanted:
        raise Skipped
    context.carry(term, total(parts), context.equal(term, total(parts)))
