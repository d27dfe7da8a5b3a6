"""Proofs that a polynomial is zero wherever it is defined, for all values of the symbols in their balls.

Each step replaces a goal by goals that imply it, and that lack its latest atom or have fewer exponentials.
False means only "not proved".
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, combinations_with_replacement

from analytic_check.backends.reals import ends
from analytic_check.kernel.algebra.functions import LONG, Algebra, prime_powers
from analytic_check.kernel.algebra.polynomials import TURN, Monomial, Poly, Rational
from analytic_check.kernel.algebra.values import Complex
from analytic_check.numbers import Interval

Goals = list[Poly] | None
_THIRD, _NEAR = Fraction(1, 3), Fraction(1, 10**20)
_SHORT_RATIOS = [Fraction(k, 2) for k in sorted(range(-8, 9), key=abs)]
_MOST_RELATED = 5


def is_zero(algebra: Algebra, p: Poly) -> bool:
    if algebra.values.of(p).excludes_zero():
        return False
    with algebra.trying(algebra.steps_left * 3 // 4):
        if _closes(algebra, p, formal=True):
            return True
    return _closes(algebra, p, formal=False)


def is_zero_given(algebra: Algebra, p: Poly, relation: Poly) -> bool:
    """Whether p is zero where the relation is."""
    remainders = (_remainder(algebra, p, relation, atom) for atom in sorted(relation.atoms() & p.atoms()))
    return is_zero(algebra, p) or any(rest is not p and is_zero(algebra, rest) for rest in remainders)


def _remainder(algebra: Algebra, p: Poly, relation: Poly, atom: int) -> Poly:
    """Solve the relation for its highest power of the atom, and put that into p as often as it goes."""
    parts = relation.collect(atom)
    n = max(parts)
    if not all(e >= 0 and e.denominator == 1 for e in parts) or not algebra.values.of(parts[n]).excludes_zero():
        return p
    solved = (parts[n] * algebra.term({atom: n}) - relation) * algebra.power(parts[n], -1)
    while p and (e := max(powers := p.collect(atom))) >= n:
        p += powers[e] * (algebra.term({atom: e - n}) * solved - algebra.term({atom: e}))
    return p


def _closes(algebra: Algebra, p: Poly, formal: bool) -> bool:
    goals = [p]
    while goals:
        if goal := goals.pop():
            with algebra.nested():
                simpler = _expand_names(algebra, goal) if formal else _eliminate(algebra, goal)
            if simpler is None:
                return False
            goals += simpler
    return True


def _expand_names(algebra: Algebra, p: Poly) -> Goals:
    """Multiply out named sums, with all other atoms as indeterminates. Clearing no denominator keeps this cheap."""
    names = {a for a in p.atoms() if algebra.atoms[a].kind == "sum"}
    names -= {a for m in p.terms for a, e in m if e < 0 or e.denominator > 1}
    if not names:
        return None
    inside: set[int] = set()
    pending = list(names)
    while pending:
        body = algebra.atoms[pending.pop()].body
        algebra.spend(len(body) // 4)
        new = {(a, e > 0) for m in body.terms for a, e in m if a not in inside}
        inside |= {a for a, _ in new}
        pending += [a for a, is_factor in new if is_factor and algebra.atoms[a].kind == "sum"]
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    involved = inside | names
    algebra.spend(len(p))
    for m, c in p.terms.items():
        outside = tuple(pair for pair in m if pair[0] not in involved)
        groups.setdefault(outside, {})[tuple(pair for pair in m if pair[0] in involved)] = c
    if len(groups) > 1:
        return [Poly(algebra, terms) for terms in groups.values()]
    p, outermost = Poly(algebra, *groups.values()), names - inside
    if len(outermost) <= 2:
        outermost = {top := max(names)}
        p = algebra.total(_folded(algebra, part, top) * algebra.term({top: e}) for e, part in p.collect(top).items())
    return [algebra.substitute(p, {a: algebra.atoms[a].body for a in outermost})]


def _folded(algebra: Algebra, p: Poly, before: int) -> Poly:
    """p as one term, if it has a name already. Then A B - B A cancels without multiplying out either product."""
    if len(p) > LONG and algebra.known.get(("sum", algebra.factor(p)[2].key()), before) < before:
        return algebra.named(p)
    return p


def _eliminate(algebra: Algebra, p: Poly) -> Goals:
    if p.rational() is not None or algebra.values.of(p).excludes_zero():
        return None
    top = max(p.atoms())
    atom, parts = algebra.atoms[top], p.collect(top)
    if top == TURN:
        return [] if _roots_of_unity_cancel(algebra, p) else None
    if atom.kind in ("relu", "above") and all(e >= 0 and e.denominator == 1 for e in parts):
        cases = algebra.lift(0), atom.body if atom.kind == "relu" else algebra.lift(1)
        return [algebra.substitute(p, {top: case}) for case in cases]
    if atom.kind in ("sum", "root"):
        return _without_powers_of(algebra, top, parts)
    if atom.kind in ("exp", "log", "atan") and any(algebra.values.of(part).excludes_zero() for part in parts.values()):
        return _with_equal_exponents(algebra, p) if atom.kind == "exp" else _with_relation(algebra, p, top, parts)
    return list(parts.values())


def _without_powers_of(algebra: Algebra, top: int, parts: dict[Rational, Poly]) -> Goals:
    """Divide by the lowest whole power of a sum, which clears it as a denominator, and multiply out the others."""
    body, lowest = algebra.atoms[top].body, math.floor(min(parts))
    if min(parts) > 0 and all(algebra.values.of(part).excludes_zero() for part in parts.values()):
        value = algebra.values.of(body)
        if not value.excludes_zero() and _closes(algebra, body, formal=False):
            return []
    classes: dict[Rational, Poly] = {}
    for e, part in parts.items():
        whole = algebra.expanded_product(part, algebra.expanded_power(body, math.floor(e) - lowest))
        classes[e % 1] = classes.get(e % 1, algebra.lift(0)) + whole
    if len(classes) == 2:
        (f, a), (g, b) = sorted(classes.items())
        # Two numbers with equal d-th powers are equal if their ratio is nearer to 1 than any other d-th root of 1.
        d, left, right = (g - f).denominator, algebra.values.of(a), algebra.values.of(b * algebra.term({top: g - f}))
        size = (abs(left.re) + abs(left.im)) / (2 * d)
        if Complex(left.re + right.re, left.im + right.im).below(size):
            radicand = algebra.expanded_power(body, int((g - f) * d))
            return [algebra.expanded_power(a, d) - algebra.expanded_product(algebra.expanded_power(-b, d), radicand)]
    if set(classes) == {0, _THIRD, 2 * _THIRD}:
        # (a + b + c) times this cofactor is a^3 + b^3 + c^3 - 3abc, in which the cube root stands only to whole powers.
        a, b, c = (part * algebra.term({top: e}) for e, part in classes.items())
        if algebra.values.of(a * (a - b) + b * (b - c) + c * (c - a)).excludes_zero():
            return [algebra.substitute(_norm(algebra, a, b, c), {top: body})]
    return list(classes.values())


def _norm(algebra: Algebra, a: Poly, b: Poly, c: Poly) -> Poly:
    cubes = algebra.total(algebra.expanded_power(p, 3) for p in (a, b, c))
    return cubes - algebra.expanded_product(algebra.expanded_product(a, b), c * 3)


def _with_equal_exponents(algebra: Algebra, p: Poly) -> Goals:
    """Write one product of exponentials as another, if their exponents are equal though they are written apart."""
    parts: dict[Monomial, dict[Monomial, Rational]] = {}
    for m, c in p.terms.items():
        product = tuple(pair for pair in m if algebra.atoms[pair[0]].kind == "exp")
        parts.setdefault(product, {})[tuple(pair for pair in m if pair not in product)] = c
    exponents = {product: algebra.total(algebra.atoms[a].body * e for a, e in product) for product in parts}
    for first, second in combinations(parts, 2):
        difference = exponents[first] - exponents[second]
        if algebra.values.of(difference).below(1) and _closes(algebra, difference, formal=False):
            return [p + Poly(algebra, parts[second]) * (algebra.term(dict(first)) - algebra.term(dict(second)))]
    return None


def _with_relation(algebra: Algebra, p: Poly, top: int, parts: dict[Rational, Poly]) -> Goals:
    """Prove a linear relation that involves a logarithm or an arctangent, and use it to remove that atom."""
    if not all(e >= 0 and e.denominator == 1 for e in parts):
        return None
    cofactor = parts[max(parts)].lead()
    scaled = p * algebra.term({a: -e for a, e in cofactor})
    written = scaled, _angles_and_logs(algebra, scaled), algebra.spelled_out(scaled)
    for relation in chain(written, _likely_relations(algebra, p, top)):
        linear = relation.collect(top)
        c = linear[1].rational() if set(linear) - {0} == {1} else None
        if c and _exponential_is_one(algebra, relation * (1 / c), algebra.atoms[top].kind):
            return [algebra.substitute(p, {top: algebra.term({top: 1}) - relation * (1 / c)})]
    return None


def _likely_relations(algebra: Algebra, p: Poly, top: int) -> Iterator[Poly]:
    """Short combinations with one or two more of p's logarithms and angles, whose values are very near zero."""
    kinds = ("log",) if algebra.atoms[top].kind == "log" else ("atan", "pi")
    others = [algebra.term({a: 1}) for a in sorted(p.atoms() - {top}) if algebra.atoms[a].kind in kinds]
    for u, v in combinations_with_replacement(others[-_MOST_RELATED:], 2):
        for k in _SHORT_RATIOS:
            rest = algebra.term({top: 1}) - u * k
            ratio = ends(algebra.values.of(rest).re / algebra.values.of(v).re)
            if ratio and Interval((q := ratio.lo.limit_denominator(24)) - _NEAR, q + _NEAR).covers(ratio):
                yield rest - v * q
                break


def _angles_and_logs(algebra: Algebra, p: Poly) -> Poly:
    def is_one(m: Monomial) -> bool:
        return len(m) == 1 and m[0][1] == 1 and algebra.atoms[m[0][0]].kind in ("log", "atan", "pi")

    return Poly(algebra, {m: c for m, c in p.terms.items() if is_one(m)})


def _exponential_is_one(algebra: Algebra, p: Poly, kind: str) -> bool:
    """exp(w) = 1 and |w| < 2 pi give w = 0."""
    multiple = math.lcm(*(c.denominator for c in _angles_and_logs(algebra, p).terms.values()))
    w = p * multiple if kind == "log" else p * (2 * multiple) * algebra.i
    return algebra.values.of(w).below(1) and _closes(algebra, algebra.exp(w) - 1, formal=False)


def _roots_of_unity_cancel(algebra: Algebra, p: Poly) -> bool:
    """Rewrite in a basis of the cyclotomic field: the r-th roots of 1 sum to 0, which removes one of every r."""
    terms = {Fraction(m[0][1] if m else 0) / 2: c for m, c in p.terms.items()}  # c exp(2 pi i key)
    order = math.lcm(*(turns.denominator for turns in terms))
    for r, k in prime_powers(order).items():
        reduced: dict[Fraction, Rational] = {}
        for turns, c in terms.items():
            removed = (turns * order) % r**k >= r**k - r ** (k - 1)
            algebra.spend(r if removed else 1)
            for j in range(1, r) if removed else (0,):
                key = (turns + Fraction(j, r)) % 1
                reduced[key] = reduced.get(key, 0) + (-c if removed else c)
        terms = reduced
    return not any(terms.values())
