"""Proof by linear combination: deny the goal, and find terms of known sign whose sum is both positive and zero."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.evidence import Proved
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, is_partial
from analytic_check.network.graph import Node, walk
from analytic_check.search.exact_matrices import solution
from analytic_check.search.lemma.like_terms import Form, Forms, Monomial, constant, key, product, times, total
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import by_signs, cases, cut
from analytic_check.search.lemma.terms import AT_LEAST, AT_MOST, NONZERO, functions_of, variables
from analytic_check.theories.lemma import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Entails,
    Some,
    atoms_of,
    possible_signs,
)

_SPLITS = 5
_COLUMNS = 600


class _Term(NamedTuple):
    """The product of the factors and the monomial, which is zero, positive, or one of the two."""

    form: Form
    signs: int
    factors: tuple[Node, ...] = ()
    monomial: Monomial = ()


class Combiner:
    """`general` proves what is not linear: that a term is defined."""

    def __init__(self, forms: Forms, general: Prover) -> None:
        self.forms, self.general = forms, general

    def prove(self, goal: Entails, products: bool = True) -> Proved | None:
        again = partial(self.prove, products=products)
        if isinstance(goal.conclusion, All):
            return by(goal, "conjunction", again)
        if proof := by_signs(goal):
            return proof
        if isinstance(goal.conclusion, Some):
            return by(goal, "disjunction", again, part=len(goal.conclusion.parts) - 1)
        f = goal.conclusion.f
        excluded = int(possible_signs(goal)[f][0]) & ~goal.conclusion.signs
        if excluded & UNDEFINED:
            return cut(goal, Atom(f, DEFINED), self.general, again)
        case = NEGATIVE if excluded == NONZERO else excluded
        return cases(goal, Atom(f, case), partial(self._refuted, products=products), again)

    def with_signs(self, goal: Entails, then: Prover) -> Proved | None:
        """First show the signs of the variables and divisors, which `0 < h` and `h >= 1` do not state outright."""
        nodes = walk(*functions_of(goal))
        wanted = variables(goal) + [node.args[0] for node in nodes if is_partial(node)]

        def from_place(place: int, goal: Entails) -> Proved | None:
            for index, f in islice(enumerate(wanted), place, None):
                for signs in (POSITIVE, NEGATIVE, AT_LEAST, AT_MOST) if f.size == 1 else ():
                    part = goal.showing(Atom(f, signs))
                    if not (flags := int(possible_signs(part)[f][0])) & ~signs or flags & UNDEFINED:
                        break
                    if self.prove(part, False):
                        shown = partial(self.prove, products=False)
                        return cut(goal, Atom(f, signs), shown, partial(from_place, index + 1))
            return then(goal)

        return from_place(0, goal) if goal.assumptions else then(goal)

    def _refuted(self, goal: Entails, products: bool, split: tuple[object, ...] = ()) -> Proved | None:
        """From assumptions that nothing meets."""
        if proof := by_signs(goal) or self._combined(goal, False):
            return proof
        if len(split) == _SPLITS:
            return self._combined(goal, True) if products else None
        for node in walk(*(atom.f for atom in atoms_of(goal.conclusion))):
            if has_corner(node) and node.size == 1:
                t = node.args[0]
                kink = frozenset(key(total((sign, self.forms.of(t)))) for sign in (1, -1))
                if kink not in split:
                    deeper = partial(self._refuted, products=products, split=(*split, kink))
                    return cases(goal, Atom(t, POSITIVE), deeper, deeper)
        if products and (proof := self._combined(goal, True)):
            return proof
        choices = [(place, some) for place, some in enumerate(goal.assumptions) if isinstance(some, Some)]

        def branches(some: Some) -> int:
            return sum(not self._combined(goal.assuming(part), False) for part in some.parts)

        if not choices:
            return None
        place, _ = min(choices, key=lambda choice: branches(choice[1]))
        deeper = partial(self._refuted, products=products, split=(*split, place))
        return by(goal, "alternatives", deeper, assumption=place)

    def _combined(self, goal: Entails, products: bool) -> Proved | None:
        terms, assumed, signs = self._terms(goal)
        if products:
            terms += islice(self._products(goal, tuple(terms), assumed, signs), _COLUMNS)
            terms += islice(_substitutions(terms, signs), 2 * _COLUMNS)
            terms += _signed_monomials(terms, signs)
        if (weights := _weights(terms)) is None:
            return None
        zero = build.add_all(
            reduce(build.mul, (*terms[i].factors, self.forms.monomial_graph(terms[i].monomial)), build.const(weight))
            for i, weight in weights.items()
        )
        by_algebra = partial(_by_algebra, general=self.general)
        return cut(goal, Atom(zero, ZERO | UNDEFINED), by_algebra, by_signs)

    def _terms(self, goal: Entails) -> tuple[list[_Term], list[_Term], dict[int, int]]:
        """The parts with a known sign, those of them that are assumed, and the signs of the atoms."""
        roots = {atom.f: None for atom in goal.assumptions if isinstance(atom, Atom)}
        nodes = [node for node in walk(*roots, *(atom.f for atom in atoms_of(goal.conclusion))) if node.size == 1]
        nodes += [build.apply("relu", build.neg(node.args[0])) for node in nodes if has_corner(node)]
        places = sorted({place for node in nodes for m in self.forms.of(node) for place, _ in m})
        asked = (*nodes, *(self.forms.atoms[place] for place in places))
        found = possible_signs(goal.showing(All(tuple(Atom(node, DEFINED) for node in asked))))
        terms, assumed = {(key(constant(1)), POSITIVE): _Term(constant(1), POSITIVE)}, []
        for node in nodes:
            flags = int(found[node][0])
            is_plain = node not in roots and node.op in ("add", "const", "gather")
            if is_plain or flags & UNDEFINED or (flags & NEGATIVE and flags & POSITIVE):
                continue
            term = _Term(self.forms.of(node), flags, (node,))
            if flags & NEGATIVE:
                term = _Term(total((-1, term.form)), flags & ZERO | POSITIVE, (build.neg(node),))
            terms.setdefault((key(term.form), term.signs), term)
            assumed += [term] * (node in roots or has_corner(node))
        return list(terms.values()), assumed, {place: int(found[self.forms.atoms[place]][0]) for place in places}

    def _products(
        self, goal: Entails, terms: Sequence[_Term], assumed: Sequence[_Term], signs: dict[int, int]
    ) -> Iterator[_Term]:
        """Multiples of the assumptions that meet a monomial of the goal or of such a multiple, and then pairs."""
        targets = dict.fromkeys(self.forms.monomials(*(atom.f for atom in atoms_of(goal.conclusion))))
        seen: set[tuple[Monomial, tuple[Node, ...]]] = set()
        for _ in range(2):
            budget.tick()
            pairs = [
                (factor, term)
                for term in assumed
                for factor in dict.fromkeys(times(target, m, -1) for target in targets for m in term.form)
                if factor and (factor, term.factors) not in seen
            ]
            # The simplest factors first: few function values, and then few variables.
            pairs.sort(key=lambda pair: sum(1 + 2 * bool(self.forms.atoms[a].op == "apply") for a, _ in pair[0]))
            # One that many share, such as the goal's divisor, is worth trying on every assumption.
            shared = Counter(factor for factor, _ in pairs if len(factor) == 1).most_common(0 if seen else 3)
            pairs[:0] = [(factor, term) for factor, _ in shared for term in assumed]
            found = (_multiple(term, factor, signs) for factor, term in pairs)
            multiples = list(islice(filter(None, found), _COLUMNS // 3))
            yield from multiples
            seen.update((term.monomial, term.factors[1:]) for term in multiples)
            further = dict.fromkeys(m for term in (*assumed, *multiples) for m in term.form if m not in targets)
            targets = dict.fromkeys(islice(further, 40))
        assumed = sorted(assumed, key=lambda term: len(term.form))
        sums = [term for term in terms if len(term.form) > 1 and term not in assumed]
        for a, b in chain(combinations_with_replacement(assumed, 2), ((a, b) for b in sums for a in assumed)):
            if len(a.form) * len(b.form) <= 100:
                flags = ZERO if ZERO in (a.signs, b.signs) else a.signs | b.signs
                yield _Term(product(a.form, b.form), flags, a.factors + b.factors)


def _by_algebra(goal: Entails, general: Prover) -> Proved | None:
    return by(goal, "closure", lambda _: {"cuts": []}) or general(goal)


def _multiple(term: _Term, monomial: Monomial, signs: dict[int, int]) -> _Term | None:
    """The term times plus or minus the monomial, if that has a known sign."""
    direction, flags = 1, term.signs
    for place, exponent in monomial:
        own = signs.get(place, UNDEFINED)
        if own & UNDEFINED or (exponent < 0 and own & ZERO) or (exponent.denominator > 1 and own & NEGATIVE):
            return None
        if exponent % 2 and own & NEGATIVE:
            if own & POSITIVE and term.signs != ZERO:
                return None
            direction = -direction
        flags |= own & ZERO
    form = {times(m, monomial): c if direction > 0 else -c for m, c in term.form.items()}
    return _Term(form, flags, (build.const(direction), *term.factors), monomial)


def _substitutions(terms: Sequence[_Term], signs: dict[int, int]) -> Iterator[_Term]:
    """The multiples of each equation that remove its latest monomial, wherever that stands."""
    equations: dict[Monomial, _Term] = {}
    for term in terms:
        if term.signs == ZERO and not term.monomial and any(term.form):
            equations.setdefault(max(term.form, key=lambda m: m[::-1]), term)
    pending = list(dict.fromkeys(m for term in terms for m in term.form))
    seen = set(pending)
    for m in pending:
        for latest, equation in equations.items():
            divides = all(0 < exponent <= dict(m).get(place, 0) for place, exponent in latest)
            if divides and (multiple := _multiple(equation, times(m, latest, -1), signs)):
                pending += [new for new in multiple.form if new not in seen]
                seen.update(multiple.form)
                yield multiple
                break


def _signed_monomials(terms: Sequence[_Term], signs: dict[int, int]) -> list[_Term]:
    monomials = dict.fromkeys(m for term in terms for m in term.form)
    return [term for m in monomials if (term := _multiple(_Term(constant(1), POSITIVE), m, signs))]


def _weights(terms: Sequence[_Term]) -> dict[int, Fraction] | None:
    """Farkas's multipliers. HiGHS proposes the terms to use, and their weights are then solved for exactly."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    budget.tick()
    # Each column has largest entry 1. The first row asks that the weights of the positive terms sum to 1.
    scales = [max(map(abs, term.form.values()), default=Fraction(1)) for term in terms]
    rows: dict[Monomial | None, int] = {None: 0}
    columns = [
        {0: Fraction(term.signs == POSITIVE)} | {rows.setdefault(m, len(rows)): c / scale for m, c in term.form.items()}
        for term, scale in zip(terms, scales, strict=True)
    ]
    i, j, values = zip(*((i, j, float(c)) for j, column in enumerate(columns) for i, c in column.items()), strict=True)
    bounds = [(None if term.signs == ZERO else 0, None) for term in terms]
    cost = [len(term.form) * (term.signs != ZERO) for term in terms]
    matrix, right = coo_array((values, (i, j))), np.eye(1, len(rows))[0]
    found = linprog(cost, A_eq=matrix, b_eq=right, bounds=bounds, method="highs-ds")
    if not found.success:
        return None
    used = np.flatnonzero(found.x).tolist()
    if (solved := solution([columns[j] for j in used], {0: 1}, [Fraction(0)] * len(used))) is None:
        return None
    return {j: weight / scales[j] for j, weight in zip(used, solved, strict=True) if weight}
