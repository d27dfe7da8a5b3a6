"""Strategies that write f in a form whose sign follows from simpler goals. Each is for a goal f >= 0 or f > 0."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np

from analytic_check.elaborate.evidence import Proved
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, walk
from analytic_check.numbers import Interval
from analytic_check.search.exact_matrices import fraction
from analytic_check.search.lemma.quotients import Quotients, affine_in
from analytic_check.search.lemma.steps import Prover
from analytic_check.search.lemma.task import Task, as_form, by_identity, by_signs, cases, replacing, using, without
from analytic_check.search.lemma.terms import AT_LEAST, AT_MOST, NONZERO, assumed_atoms, product, used, variables
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, UNDEFINED, ZERO, Atom, Entails


def by_factors(task: Task) -> Proved | None:
    """Each factor of the numerator and of the denominator keeps its sign, perhaps in cases."""
    view, strict = Quotients([task.atom.f]), not task.atom.signs & ZERO
    (a, above), (b, below) = (p.factor() for p in view.of(task.atom.f))
    powers = [(view.graph(p), int(n) * side) for side, factors in ((1, above), (-1, below)) for p, n in factors]
    if not powers or [n for _, n in powers] == [1]:
        return None
    return _by_product(task, fraction(a / b), powers, strict)


def by_written_factors(task: Task) -> Proved | None:
    """Likewise for the factors that f is written with, which keeps their own structure."""
    scale, factors, pending = Fraction(1), [], [task.atom.f]
    while pending:
        if (node := pending.pop()).op == "mul":
            pending += node.args
        elif (value := rational(node)) is not None:
            scale *= value
        else:
            factors.append((node, 1))
    return _by_product(task, scale, factors, task.atom.signs == POSITIVE) if len(factors) > 1 else None


def _by_product(task: Task, scale: Fraction, powers: list[tuple[Node, int]], strict: bool) -> Proved | None:
    facts = []
    for g, n in sorted(powers, key=lambda power: len(walk(power[0]))):
        seen, zero = task.seen(g), 0 if strict or n < 0 else ZERO
        if n % 2 and seen & NONZERO == NONZERO:
            return cases(task.goal, Atom(g, AT_LEAST), task.sufficient)
        if n % 2 or not zero:
            facts.append(Atom(g, (seen & NONZERO or POSITIVE) | zero))
    return as_form(task.at_no_cost(), product([scale, *(build.power(g, n) for g, n in powers)]), facts)


def _summands(f: Node, scale: Fraction) -> Iterator[Node]:
    if f.op == "add":
        for arg in f.args:
            yield from _summands(arg, scale)
    elif f.op == "mul" and any(numbers := [rational(arg) for arg in f.args]):
        yield from _summands(f.args[1] if numbers[0] else f.args[0], scale * (numbers[0] or numbers[1] or 0))
    else:
        yield build.mul(scale, f)


def by_summands(task: Task) -> Proved | None:
    """Terms in the same variables are taken together, and each such group has a constant lower bound."""
    groups: dict[tuple[Node, ...], Node] = {}
    for term in _summands(task.atom.f, Fraction(1)):
        key = tuple(used(variables(task.goal), term))
        groups[key] = build.add(groups.get(key, 0), term)
    constant, rows = groups.pop((), build.const(0)), task.samples.meeting(task.goal.assumptions)
    if len(groups) < 2 or not rows.any():
        return None
    least = [float(np.fmin.reduce(task.samples.values(g)[rows])) for g in groups.values()]
    room = sum(least) + task.samples.values(constant)[0]
    if not -1e-9 < room < np.inf:
        return None
    reach = Fraction(max(room / len(least), 1e-9))
    bounds = [
        simplest(
            Interval(Fraction(x) - reach, Fraction(x) - reach / 2 if room > 0.01 else Fraction(x) + Fraction(1e-12))
        )
        for x in least
    ]
    parts = [*map(build.sub, groups.values(), bounds), build.add(constant, sum(bounds, Fraction(0)))]
    facts = [Atom(part, AT_LEAST) for part in parts]
    if task.atom.signs == POSITIVE:
        facts += [fact for part in reversed(parts) if task.is_likely(fact := Atom(part, POSITIVE))][:1]
    return as_form(task, build.add_all(parts), facts) if all(map(task.is_likely, facts)) else None


def by_completing_square(task: Task) -> Proved | None:
    """a v^2 + b v + c is ((2av + b)^2 + 4ac - b^2) / 4a."""
    view = Quotients([task.atom.f])
    p, denominator = view.of(task.atom.f)
    for v in view.occurring(p) if denominator.is_constant() else ():
        if len(parts := view.coefficients(p, v)) == 3:
            c, b, a = parts
            lead, rest = view.graph(4 * a), view.graph(4 * a * c - b * b)
            facts = [Atom(lead, POSITIVE), Atom(rest, task.atom.signs)]
            if b and all(map(task.is_likely, facts)):
                square = build.power(view.graph(2 * a * view.symbols[v] + b), 2)
                return as_form(task.at_no_cost(), build.div(build.add(square, rest), lead), facts)
    return None


def by_squaring(task: Task) -> Proved | None:
    """A + B has the sign of A^2 - B^2 or is larger, if A >= 0. One of the two is a multiple of a square root."""
    f, signs, view = task.atom.f, task.atom.signs, Quotients([task.atom.f])
    p, denominator = view.of(f)
    for root in reversed(view.occurring(p)) if denominator.is_constant() else ():
        if root.op != "power" or root.attr != Fraction(1, 2):
            continue
        (body,), parts = root.args, view.coefficients(p, root)
        even, odd = (
            build.add_all(build.mul(view.graph(c), build.power(body, k) if k else 1) for k, c in enumerate(parts[i::2]))
            for i in (0, 1)
        )
        equal = partial(by_identity, defined=task.equivalent)
        if len(parts) > 2:
            return replacing(task.goal, f, build.add(even, build.mul(odd, root)), equal, task.sufficient)
        excess = build.sub(build.mul(build.power(odd, 2), body), build.power(even, 2))
        for larger, squares in ((build.mul(odd, root), excess), (even, build.neg(excess))):
            facts = [Atom(larger, AT_LEAST), Atom(squares, signs)]
            if all(map(task.is_likely, facts)):
                # Where f has the wrong sign, so has this form of A^2 - B^2.
                form = build.mul(f, build.sub(build.mul(2, larger), f))
                absurd = partial(replacing, old=squares, new=form, equal=equal, then=by_signs, everywhere=True)
                split = partial(_in_cases, task.atom, absurd)
                return using(task.goal, facts, task.sufficient, split)
    return None


def _in_cases(atom: Atom, otherwise: Prover, goal: Entails) -> Proved | None:
    return cases(goal, atom, by_signs, otherwise)


def by_multiplier(task: Task) -> Proved | None:
    """On a curved edge g = 0: f - c g has the sign even where g has not, for a number c that samples suggest."""
    goal, f, samples = task.goal, task.atom.f, task.samples
    for index, assumed in enumerate(goal.assumptions):
        if (
            not isinstance(assumed, Atom)
            or assumed.signs & NONZERO == NONZERO
            or len(used(variables(goal), assumed.f)) < 2
        ):
            continue
        others = [part for part in goal.assumptions if part != assumed]
        g, side = (build.neg(assumed.f), AT_MOST) if assumed.signs & NEGATIVE else (assumed.f, AT_LEAST)
        with np.errstate(all="ignore"):
            ratios = samples.values(f) / samples.values(g)
        inside, outside = (
            samples.meeting([*others, Atom(g, flag)]) & np.isfinite(ratios) for flag in (POSITIVE, NEGATIVE)
        )
        least = ratios[outside].max(initial=-1e9 if assumed.signs & ~UNDEFINED == ZERO else 0)
        most = ratios[inside].min(initial=1e9)
        if not least <= most + 1e-9 or not (c := simplest(Interval(Fraction(least - 1e-9), Fraction(most + 1e-9)))):
            continue
        rest = build.sub(f, build.mul(c, g))
        fact = Atom(rest, task.atom.signs if assumed.signs & ZERO else AT_LEAST)
        equal = partial(by_identity, defined=task.equivalent)
        closing = partial(replacing, old=f, new=build.add(rest, build.mul(c, g)), equal=equal, then=by_signs)
        if proof := using(goal, [fact], partial(without, index=index, prover=task.sufficient), closing):
            return proof
    return None


def by_splitting_logarithm(task: Task) -> Proved | None:
    """Exact algebra splits the logarithm of a product only if it knows the factors to be positive."""
    for node in walk(task.atom.f):
        if node.op == "apply" and node.attr == "log" and node.args[0].op == "mul":
            parts = build.add_all(build.apply("log", factor) for factor in node.args[0].args)
            if task.is_likely(Atom(difference := build.sub(node, parts), ZERO)) and difference != task.atom.f:
                return replacing(task.goal, node, parts, task.sufficient, task.sufficient)
    return None


def _has_constant(f: Node) -> bool:
    return not all(map(any, Quotients([f]).of(f)[0].monoms()))


def by_ordering(task: Task) -> Proved | None:
    """A symmetric polynomial, in cases by the order of its variables. On a simplex the one eliminated is among them."""
    view = Quotients([task.atom.f])
    p = view.of(task.atom.f)[0]
    names = view.occurring(p)
    if not 2 <= len(names) <= 4 or p.total_degree() < 3:
        return None
    turned = dict(zip(names, [*names[1:], *names[:1]], strict=True))
    if p.compose(*(view.symbols[turned.get(g, g)] for g in view.generators)) != p:
        return None
    if len({sum(row) for row in p.monoms()}) > 1:
        signed = (atom for atom in assumed_atoms(task.goal) if atom.signs & NONZERO in (NEGATIVE, POSITIVE))
        lines = [atom for atom in signed if all(affine_in(atom.f, name) for name in names) and _has_constant(atom.f)]
        names += [atom.f if atom.signs & POSITIVE else build.neg(atom.f) for atom in lines[:1]] or [build.const(1)]
    for u, v in combinations(names, 2):
        if task.seen(difference := build.sub(u, v)) & NONZERO == NONZERO:
            return cases(task.goal, Atom(difference, AT_LEAST), task.equivalent)
    return None
