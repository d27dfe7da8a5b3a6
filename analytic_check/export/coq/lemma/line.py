"""The sign of a function of one variable, between the ends that the facts give it.

Coq has no asymptotic expansions. So the function is factored, and the line is cut at its kinks and zeros. Intervals
take the parts where it keeps away from 0. From a zero, and out to infinity, it is differentiated until its sign is
plain, and a part that decays is replaced by a bound.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from analytic_check.errors import NotProved
from analytic_check.export.coq import derivatives, graphs, intervals, signs
from analytic_check.export.coq.lemma import forms
from analytic_check.export.coq.lemma.context import NONZERO, NULL, Context
from analytic_check.export.coq.lemma.forms import KINKS, scaled
from analytic_check.export.coq.lemma.ranges import by_renaming
from analytic_check.export.coq.lemma.tails import Bound, sharp_bound
from analytic_check.export.coq.lemma.values import as_graph, is_nan, sign, value
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import (
    ONE,
    Skipped,
    Term,
    apply,
    compare,
    number,
    substitute,
    variables_in,
    walk,
)
from analytic_check.network.lines import T
from analytic_check.search.lemma.special_points import Samples, distinct, inner_point, is_same, length
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, innermost_waves

_SIGNS = {NEGATIVE: -1, POSITIVE: 1}
_GROWING = ("exp", "erfc")
_REACH = {"erfc": 4.5, "exp": 200}
_FARTHEST_CUT = 10**7


class End(NamedTuple):
    at: Any  # near the term, or infinite
    term: Term | None = None
    is_open: bool = True


class Way(NamedTuple):
    """A proof, with the signs that it will ask for."""

    needs: list[tuple[Term, int]]
    take: Callable[[], None]


def by_line(context: Context, term: Term, wanted: Signs) -> None:
    if len(free := variables_in(term)) != 1:
        raise Skipped
    try:
        Line(context, free[0]).show(term, wanted)
    except NotProved as why:
        raise Skipped(str(why)) from None


def ends_of(context: Context, x: Term) -> dict[int, End]:
    """The tightest that a fact gives, for the sides -1 and 1."""
    polynomials, found = context.polynomials, {-1: End(-math.inf), 1: End(math.inf)}
    (atom,) = polynomials.of(x).atoms()
    for fact in list(context.prover.facts):
        if fact.op not in ("<", "<=", "=") or variables_in(fact) != [x]:
            continue
        try:
            parts = polynomials.of(fact.args[1] - fact.args[0]).collect(atom)
        except Skipped:
            continue
        if set(parts) - {0} != {1} or not (k := parts[1].rational()):
            continue
        end = polynomials.written(parts.get(0, parts[1] * 0) * (-1 / k))
        if not variables_in(end) and not is_nan(at := value(end)):
            for side in (-1, 1) if fact.op == "=" else (-sign(k),):
                if (fact.op == "<") if is_same(at, found[side].at) else at * side < found[side].at * side:
                    found[side] = End(at, end, fact.op == "<")
    return found


def by_empty_range(context: Context, x: Term) -> None:
    """Make the facts contradict each other in linear arithmetic, if the ends of x are in the wrong order."""
    lo, hi = ends_of(context, x).values()
    if not (lo.term and hi.term) or not ((lo.is_open or hi.is_open) if is_same(lo.at, hi.at) else lo.at > hi.at):
        raise Skipped
    context.know(compare(hi.term, "=" if is_same(lo.at, hi.at) else "<", lo.term))


class Line:
    def __init__(self, context: Context, x: Term) -> None:
        self.context, self.x, self.ends = context, x, ends_of(context, x)
        self.lo, self.hi = self.ends[-1].at, self.ends[1].at
        self._samples: dict[tuple[Term, bool], Samples] = {}

    def show(self, f: Term, wanted: Signs) -> None:
        context, lo, hi = self.context, self.ends[-1].term, self.ends[1].term
        if context.tried(by_empty_range, context, self.x):
            context.linear(signs.as_relation(f, wanted))
            return None
        if lo and hi and is_same(self.lo, self.hi):
            context.know(compare(hi, "=", lo))
            return context.replacing(f, wanted, self.x, lo, context.linear(compare(self.x, "=", lo)))
        seen = frozenset(s for _, s in self.signs(f))
        if not seen <= wanted:
            raise Skipped
        self.state_ends(self.x)
        methods = [self._by_intervals, self._by_kink, self._by_factors, self._by_zeros, self._by_ends]
        if len(seen) < 2:
            wanted = seen | (wanted & NULL) or wanted
        if not any(context.tried(method, f, wanted) for method in methods):
            raise Skipped
        return None

    def state_ends(self, x: Term) -> None:
        """As relations of their own, which `interval` can use."""
        for side, end in self.ends.items():
            if end.term:
                relation = compare(x, (">" if side < 0 else "<") + "=" * (not end.is_open), end.term)
                self.context.know(relation)
                if ("end", x, side) not in self.context.prover.memory or x not in self.context.prover.bounds:
                    self.context.prover.assume(relation, self.context.prover.facts[relation])

    def samples(self, f: Term, far: bool) -> Samples:
        if (f, far) not in self._samples:
            self._samples[f, far] = Samples(as_graph(f, {self.x: T}), self.lo, self.hi, far)
        return self._samples[f, far]

    def signs(self, f: Term) -> list[tuple[Fraction, int]]:
        """At those sample points, in order, where the sign is plain."""
        samples = self.samples(f, True)
        return [(t, _SIGNS[flag]) for t, flag in zip(samples.points, samples.signs, strict=True) if flag in _SIGNS]

    def zeros(self, f: Term) -> list[Term]:
        """Those inside that have a closed form."""
        samples = self.samples(f, False)
        found = [] if samples.seem_zero else distinct(samples.roots(samples.f))
        return [graphs.elements(point, {})[0] for point in found]

    def at_end(self, f: Term, side: int) -> Any:
        end = self.ends[side].term
        return value(substitute(f, {self.x: end})) if end else math.nan

    def seen(self, f: Term) -> Signs:
        """The signs that f seems to have."""
        found = frozenset(s for _, s in self.signs(f))
        vanishes = any(not end.is_open and self.at_end(f, side) == 0 for side, end in self.ends.items())
        return found | NULL if vanishes or len(found) != 1 or self.zeros(f) else found

    def _split(self, f: Term, wanted: Signs, point: Term, apart: bool) -> None:
        relations = ("<", "=", ">") if apart else ("<=", ">=")
        self.context.cases(signs.as_relation(f, wanted), [compare(self.x, r, point) for r in relations], lambda _: None)

    def _by_intervals(self, f: Term, wanted: Signs) -> None:
        if any(is_nan(at) or not at for at in (self.at_end(f, -1), self.at_end(f, 1))) or len(self.seen(f)) != 1:
            raise Skipped
        intervals.by_intervals(self.context.prover, signs.as_relation(f, self.seen(f)))

    def _by_kink(self, f: Term, wanted: Signs) -> None:
        context, kink = self.context, forms.innermost_kink(f)
        u, is_corner = kink.args[0], kink.op == "relu"
        if self.x not in variables_in(u):
            return forms.by_branches(context, f, wanted)
        sides = {s for _, s in self.signs(u)}
        is_endless = length(self.lo, self.hi) == math.inf and innermost_waves(self.samples(u, True).f)
        if is_endless and len(sides) > 1 and len(self.zeros(u)) > 2:
            return forms.by_branches(context, f, wanted)
        if (len(sides) > 1 or not is_corner) and (zeros := self.zeros(u)):
            return self._split(f, wanted, zeros[len(zeros) // 2], not is_corner)
        if len(sides) > 1:
            return self._by_both_branches(f, wanted, kink)
        for side, end in self.ends.items():
            if not is_corner and end.term and not end.is_open and self.at_end(u, side) == 0:
                return self._split(f, wanted, end.term, True)
        context.sign(u, forms.branch_signs(kink, sides == {1}))
        return forms.by_branches(context, f, wanted)

    def _by_both_branches(self, f: Term, wanted: Signs, kink: Term) -> None:
        """The argument's zeros have no closed form, so each branch must do on its own. Out far, one is enough."""
        if self.context.tried(forms.by_branches, self.context, f, wanted):
            return None
        for side in (-1, 1):
            if not self.ends[side].term:
                u = kink.args[0]
                return self._split(f, wanted, number(self._cut([(u, self.signs(u)[-(side > 0)][1])], side)), False)
        raise Skipped

    def _by_factors(self, f: Term, wanted: Signs) -> None:
        def each(factors: forms.Factors) -> None:
            needed = [
                (g, self.seen(g) | (wanted & NULL if n > 0 else set())) for g, n in factors if n % 2 or 0 not in wanted
            ]
            if any(known >= NONZERO for _, known in needed):
                raise Skipped
            for g, known in needed:
                self.context.sign(g, known)

        if any(part.op in KINKS for part in walk(f)):
            raise Skipped
        forms.by_factors(self.context, f, wanted, True, each)

    def _by_zeros(self, f: Term, wanted: Signs) -> None:
        samples = self.samples(f, False)
        hazards = distinct(root for g in samples.arguments for root in samples.roots(g))
        points = [graphs.elements(point, {})[0] for point in hazards] or self.zeros(f)
        if len(points) > 2 and length(self.lo, self.hi) == math.inf and innermost_waves(samples.f):
            raise Skipped
        if not points or any(part.op in KINKS for part in walk(f)):
            raise Skipped
        self._split(f, wanted, points[len(points) // 2], bool(hazards) or 0 not in wanted)

    def _by_ends(self, f: Term, wanted: Signs) -> None:
        context = self.context
        if any(part.op in KINKS for part in walk(f)) or (wanted != NULL and (f not in context.normal or self.zeros(f))):
            raise Skipped
        if wanted == NULL:
            return self._by_constancy(f)
        way = forms.side_of(wanted)
        hard = [side for side in (-1, 1) if self._is_far(f, side) or not self.at_end(f, side)]
        if hard and context.tried(self._by_substitution, f, wanted):
            return None
        ways = {side: list(self._ways(f, wanted, way, side)) for side in hard}
        for side in hard:
            for needs, take in ways[side]:
                is_right = all({s for _, s in self.signs(g)} <= {own} for g, own in needs)
                if is_right and self.ends[-side if self._is_far(f, side) else side].term and context.tried(take):
                    return None
        for method in (forms.by_exponential, forms.by_conjugate):
            if hard and context.tried(method, context, f, wanted):
                return None
        for side in hard[:1]:
            for needs, _ in ways[side]:
                if (cut := context.prover.attempt(self._cut, needs, side)) is not None:
                    return self._split(f, wanted, number(cut), False)
        raise Skipped

    def _by_substitution(self, f: Term, wanted: Signs) -> None:
        """If x occurs only in one exponential, that becomes the variable, so that a limit becomes a value."""
        inner = [part for part in walk(f, stop=lambda t: t.op == "exp") if self.x in variables_in(part)]
        calls = [part for part in inner if part.op == "exp"]
        if self.x in inner or len(calls) != 1 or not any(part.op in ("ln", "atan") for part in inner):
            raise Skipped
        by_renaming(self.context, f, wanted, calls[0])

    def _is_far(self, f: Term, side: int) -> bool:
        """Whether f has no value there, or a part that `interval` cannot follow so far."""
        parts = [part for part in walk(f) if part.op in _REACH]
        return is_nan(self.at_end(f, side)) or any(abs(self.at_end(p.args[0], side)) > _REACH[p.op] for p in parts)

    def _cut(self, needs: Sequence[tuple[Term, int]], side: int) -> Fraction:
        """A sample point beyond which all the signs seem right."""
        rows = sorted((t * side, s == own) for g, own in needs for t, s in self.signs(g))
        wrong = [t for t, is_right in rows if not is_right]
        if not wrong:
            if self.ends[-side].term and len([end for end in self.ends.values() if end.term]) < 2:
                raise Skipped
            return inner_point(self.lo, self.hi)
        beyond = sorted({t for t, _ in rows if t > wrong[-1] and not 0 < abs(t) < 1 / _FARTHEST_CUT})
        beyond = [t for t in beyond if not 0 < abs(t) < min(length(self.lo, self.hi), 1) / 100] or beyond
        if len(beyond) < 2 or abs(beyond[0]) > _FARTHEST_CUT:
            raise Skipped
        return beyond[1 if beyond[1] - beyond[0] < 5 and len(beyond) > 2 else 0] * side

    def _by_constancy(self, f: Term) -> None:
        s, point = self.context.new_variable(), number(inner_point(self.lo, self.hi))

        def from_point(i: int) -> None:
            self._from(f, s, point, -1 if i else 1, NULL)
            self.context.know(compare(substitute(f, {self.x: point}), "=", 0))

        if ("constant", self.x) in self.context.prover.memory:
            raise Skipped
        self.context.prover.memory["constant", s] = True
        self.context.cases(compare(f, "=", 0), [compare(self.x, r, point) for r in ("<=", ">=")], from_point)

    def _from(self, f: Term, s: Term, start: Term, side: int, slope: Signs) -> None:
        """The sign of the rise between x and the start, which lies on that side of it."""

        def between(strictly: bool) -> None:
            for way, end in self.ends.items():
                if end.term and strictly:
                    self.context.know(compare(s, ">" if way < 0 else "<", end.term))

        a, b = (start, self.x)[::-side]
        self.context.rise(substitute(f, {self.x: s}), s, a, b, slope, between)

    def _ways(self, f: Term, wanted: Signs, way: int, side: int) -> Iterator[Way]:
        """To reach a zero or a far end."""
        is_far = self._is_far(f, side)
        start = -side if is_far else side
        if is_far:
            yield from self._dominance(f, wanted, way, side)
            yield from self._bounds(f, wanted, way, side)
        for divisor in self._divisors(f, side):
            if own := next((s for _, s in self.signs(divisor)[::-side]), 0):
                g = f if divisor is ONE else f / divisor
                needs = [(divisor, own), (derivatives.slope(g, self.x).term, -start * way * own)]
                yield Way(needs, partial(self._by_slope, f, wanted, divisor, own, start))

    def _dominance(self, f: Term, wanted: Signs, way: int, side: int) -> Iterator[Way]:
        """Of three or more kinds of terms, the largest outweighs each of the others with a share of itself."""
        polynomials = self.context.polynomials
        p = polynomials.of(f)
        growing = {a for a in p.atoms() if polynomials.atoms[a].op in _GROWING and self.x in walk(polynomials.atoms[a])}
        groups = [polynomials.written(c) * polynomials.monomial(m) for m, c in p.coefficients(growing).items()]
        if len(groups) > 2:
            *others, largest = sorted(groups, key=lambda g: self._size(g, side))
            against = [g for g in others if next((s for _, s in self.signs(g)[::-side]), 0) != way]
            parts = [largest / len(against) + g for g in against] or [largest]
            needs = [(g, way) for g in (*parts, *others) if g not in against]
            yield Way(needs, partial(self._by_sum, f, wanted, [g for g, _ in needs]))

    def _by_sum(self, f: Term, wanted: Signs, parts: Sequence[Term]) -> None:
        for part in parts:
            self.context.know(signs.as_relation(part, self.seen(part)))
        self.context.linear(signs.as_relation(f, wanted))

    def _by_slope(self, f: Term, wanted: Signs, divisor: Term, own: int, start: int) -> None:
        context, end, way = self.context, self.ends[start].term, forms.side_of(wanted) * own
        g = f if divisor is ONE else f / divisor
        if end is None or is_nan(first := self.at_end(g, start)) or sign(first) == -way:
            raise Skipped
        context.sign(divisor, frozenset([own]))
        context.know(signs.as_relation(substitute(g, {self.x: end}), frozenset([sign(first)])))
        is_strict = not first and 0 not in wanted
        self._from(g, context.new_variable(), end, start, frozenset([-start * way, *[0] * (not is_strict)]))
        context.linear(signs.as_relation(g, scaled(wanted, own)))
        if g is not f:
            context.carry(f, g * divisor, context.equal(f, g * divisor))

    def _far_point(self, side: int) -> Term:
        if abs(at := self.ends[side].at) == math.inf:
            return number(side * 40)
        return number(Fraction(at).limit_denominator(10**12) - Fraction(side, 10**6))

    def _divisors(self, f: Term, side: int) -> Iterator[Term]:
        """Those after which a derivative has fewer kinds of terms."""
        polynomials = self.context.polynomials
        p = polynomials.of(f)
        moving = {atom: term for atom in p.atoms() if self.x in walk(term := polynomials.atoms[atom])}
        for atom in sorted(moving, reverse=True):
            if moving[atom].op in ("ln", "atan", "erfc"):
                lead = p.collect(atom)[max(p.exponents(atom))]
                yield ONE if not lead.atoms() & set(moving) else polynomials.written(lead)
                break
        else:
            growths = map(polynomials.monomial, p.coefficients({a for a in moving if moving[a].op == "exp"}))
            if self._is_far(f, side):
                yield min(growths, key=lambda m: self._size(m, side))
        yield ONE

    def _size(self, f: Term, side: int) -> Any:
        """Of a product, near one end, as its logarithm."""
        f = substitute(f, {self.x: self._far_point(side)})
        return value(apply("ln", f**2))

    def _bounds(self, f: Term, wanted: Signs, way: int, side: int) -> Iterator[Way]:
        """f is a + b z, and a bound on z that is sharp at this end takes its place."""
        polynomials = self.context.polynomials
        p = polynomials.of(f)
        for atom in sorted(p.atoms(), reverse=True):
            z, parts = polynomials.atoms[atom], p.collect(atom)
            if z.op in ("erfc", "ln", "atan", "sin", "cos") and self.x in walk(z) and set(parts) <= {0, 1}:
                a, b = polynomials.written(parts.get(0, p * 0)), polynomials.written(parts[1])
                own = next((s for _, s in self.signs(b)[::-side]), 0)
                far = sign(value(substitute(z.args[0], {self.x: self._far_point(side)})))
                for bound in (
                    sharp_bound(polynomials, z, -own * way, far, partial(self._size, side=side)) if own else ()
                ):
                    needs = [(b, own), (a + b * bound.term, way), *((g, sum(s)) for g, s in bound.conditions)]
                    yield Way(needs, partial(self._by_bound, f, wanted, a, b, own, z, bound))

    def _by_bound(self, f: Term, wanted: Signs, a: Term, b: Term, own: int, z: Term, bound: Bound) -> None:
        context, prover = self.context, self.context.prover
        way = -own * forms.side_of(wanted)
        if z.op == "erfc":
            context.module.libraries.add("Gaussian")
        proofs = [context.show(signs.as_relation(*condition)) for condition in bound.conditions]
        order = compare(z, bound.relation, bound.term) if way > 0 else compare(bound.term, bound.relation, z)
        prover.assume(order, prover.note(order, bound.lemma.format(*map(prover.text, bound.arguments), *proofs)))
        context.sign(b, self.seen(b))
        gain = b * (z - bound.term)
        context.sign(z - bound.term, frozenset([-way, *[0] * (bound.relation == "<=")]))
        context.know(signs.as_relation(gain, context.possible(gain)))
        context.sign(a + b * bound.term, wanted if 0 in context.possible(gain) else wanted | NULL)
        context.know(signs.as_relation(a + b * bound.term, context.possible(a + b * bound.term)))
        context.linear(signs.as_relation(f, wanted))
