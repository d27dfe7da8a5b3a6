"""A polynomial as a sum of products of hypotheses and squares, found by a linear program and then made exact."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice
from math import comb, prod
from typing import NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.evidence import Proved
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.search.exact_matrices import solution
from analytic_check.search.lemma.quotients import Polynomial, Quotients, exact
from analytic_check.search.lemma.task import Task, as_form
from analytic_check.search.lemma.terms import (
    AT_LEAST,
    AT_MOST,
    assumed_atoms,
    is_scalar,
    product,
    used,
    variables,
    within_side,
)
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, ZERO, Atom

_ROWS, _COLUMNS = 130, 2_500  # times the square of the effort


class _Known(NamedTuple):
    """A polynomial that is positive, at least 0 or zero, as `signs` says, because of a fact."""

    p: Polynomial
    signs: int
    graph: Node
    fact: Atom


class _Term(NamedTuple):
    """The product of some known polynomials and a square, or of an equation and a monomial."""

    p: Polynomial
    factors: tuple[_Known, ...]
    base: Polynomial

    @property
    def is_free(self) -> bool:
        return any(factor.signs == ZERO for factor in self.factors)

    @property
    def is_positive(self) -> bool:
        return self.base.is_constant() and all(factor.signs == POSITIVE for factor in self.factors)


def by_combination(task: Task) -> Proved | None:
    """For a goal f >= 0 or f > 0."""
    f, goal = task.atom.f, task.goal
    hypotheses = [atom for atom in assumed_atoms(goal) if is_scalar(atom.f)]
    for variable, side in zip(variables(goal), goal.domain.box, strict=True):
        hypotheses += within_side(variable, side)
    parts = walk(f, *(atom.f for atom in hypotheses))
    facts = [fact for node in parts for fact in _facts_about(node)]
    view = Quotients([f, *(atom.f for atom in (*hypotheses, *facts))])
    target, denominator = view.of(f)
    if not denominator.is_constant():
        return None
    sampled = goal.assumptions if task.samples.meeting(goal.assumptions).any() else ()
    known = _relevant(view, target, [*hypotheses, *(fact for fact in facts if not task.samples.refute(sampled, fact))])
    generators = view.occurring(target, *(item.p for item in known))
    roots = _round_zeros(task, generators) if len(used(variables(goal), f)) else []
    least = max(int(target.total_degree()), 1)
    for degree in range(least, max(least + min(task.effort, 2), 2) + 1):
        if comb(len(generators) + degree, degree) > _ROWS * (1 + task.effort) ** 2:
            break
        symbols, most = [view.symbols[g] for g in generators], _COLUMNS * (1 + task.effort) ** 2
        terms = list(islice(_terms(view.one, symbols, known, degree, roots), most))
        if (weights := _weights(target, terms, task.atom.signs == POSITIVE)) is not None:
            chosen = [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]
            form = build.add_all(_graph(view, weight, term) for weight, term in chosen)
            return as_form(task, form, [factor.fact for _, term in chosen for factor in term.factors])
        if len(terms) == most:
            break
    return None


def _facts_about(node: Node) -> Iterator[Atom]:
    """What may be worth knowing of a function that is applied. Each is proved only if it is used."""
    if node.op == "pi":
        yield from (
            Atom(build.sub(node, Fraction(333, 106)), POSITIVE),
            Atom(build.sub(Fraction(355, 113), node), POSITIVE),
        )
    if node.op == "power" and node.attr.denominator > 1:
        root = build.power(node.args[0], Fraction(1, node.attr.denominator))
        yield from (Atom(root, AT_LEAST), Atom(root, POSITIVE))
        yield Atom(build.sub(build.power(root, node.attr.denominator), node.args[0]), ZERO)
    if node.op != "apply":
        return
    (t,), name = node.args, node.attr
    strict = {"tanh": (-1, 1), "sigmoid": (0, 1), "erfc": (0, 2), "exp": (0,), "softplus": (0,)}.get(name, ())
    for ends, signs in ((strict, POSITIVE), ((-1, 1) if name in ("sin", "cos") else (), AT_LEAST)):
        yield from (Atom(build.sub(node, end), signs) for end in ends[:1])
        yield from (Atom(build.sub(end, node), signs) for end in ends[1:])
    tangent = {"exp": build.add(1, t), "log": build.sub(t, 1)}.get(name, t)
    if name in ("exp", "log", "tanh", "sin", "atan", "softplus", "relu"):
        for g in (build.sub(node, tangent), build.sub(node, 1) if name == "exp" else node):
            yield from (Atom(g, AT_LEAST), Atom(g, AT_MOST))
    if name == "sin":
        yield Atom(build.sub(build.add(build.power(node, 2), build.power(build.apply("cos", t), 2)), 1), ZERO)


def _relevant(view: Quotients, target: Polynomial, facts: Sequence[Atom]) -> list[_Known]:
    """Each once, if a chain of them links it to the target."""
    found: dict[str, _Known] = {}
    for fact in sorted(facts, key=lambda fact: fact.signs & ZERO):
        (p, denominator), signs, graph = view.of(fact.f), fact.signs, fact.f
        if signs not in (POSITIVE, NEGATIVE, AT_LEAST, AT_MOST, ZERO) or (p.is_constant() and target):
            continue
        if not denominator.is_constant():
            p, graph = p * denominator, build.mul(graph, build.power(view.graph(denominator), 2))
        if signs & NEGATIVE:
            p, signs, graph = -p, signs & ZERO | POSITIVE, build.neg(graph)
        found.setdefault(f"{p / abs(p.leading_coefficient() or 1)} {signs == ZERO}", _Known(p, signs, graph, fact))
    linked, known = set(view.occurring(target) or view.generators), list(found.values())
    for _ in known:
        linked.update(*(own for item in known if linked.intersection(own := view.occurring(item.p))))
    return [item for item in known if linked.issuperset(view.occurring(item.p))]


def _round_zeros(task: Task, generators: list[Node]) -> list[list[Fraction]]:
    """Values of the generators at a point where f is 0. Every square of a proof vanishes there."""
    samples = task.samples
    rows = np.flatnonzero(samples.meeting([*task.goal.assumptions, Atom(task.atom.f, ZERO)]))
    points = {tuple(Fraction(np.nan_to_num(samples.values(g)[row])) for g in generators) for row in rows[:20]}
    simple = [list(point) for point in sorted(points) if all(x.denominator < 100 for x in point)]
    return sorted(simple, key=lambda point: point.count(Fraction(0)))[:2]


def _terms(
    one: Polynomial, symbols: list[Polynomial], known: list[_Known], degree: int, roots: list[list[Fraction]]
) -> Iterator[_Term]:
    """The simplest first."""

    def powers(most: int) -> Iterator[tuple[int, ...]]:
        return (m for k in range(most + 1) for m in combinations_with_replacement(range(len(symbols)), k))

    def monomial(m: tuple[int, ...]) -> Polynomial:
        return prod((symbols[i] for i in m), start=one)

    def products(start: int, p: Polynomial, factors: tuple[_Known, ...]) -> Iterator[_Term]:
        yield _Term(p, factors, one)
        for i, item in enumerate(known[start:], start):
            if item.signs != ZERO and p.total_degree() + max(item.p.total_degree(), 1) <= degree > len(factors):
                yield from products(i, p * item.p, (*factors, item))

    for item in known:
        if item.signs == ZERO:
            bases = map(monomial, powers(degree - int(item.p.total_degree())))
            yield from (_Term(item.p * base, (item,), base) for base in bases)
    multipliers = sorted(islice(products(0, one, ()), 4 * _COLUMNS), key=lambda term: len(term.factors))
    yield from multipliers
    for ratios in ((0, 1, -1), (2, -2, Fraction(1, 2), Fraction(-1, 2), 3, -3, Fraction(1, 3), Fraction(-1, 3))):
        for multiplier in multipliers:
            for m, n in combinations(powers((degree - max(int(multiplier.p.total_degree()), 0)) // 2), 2):
                at_roots = {prod(x[i] for i in n) / Fraction(d) for x in roots if (d := prod(x[i] for i in m))}
                for ratio in sorted({*ratios, *at_roots}) if 0 in ratios else ratios:
                    if ratio or not m:
                        base = monomial(n) - monomial(m) * exact(ratio)
                        yield _Term(multiplier.p * base**2, multiplier.factors, base)


def _weights(target: Polynomial, terms: list[_Term], strict: bool) -> list[Fraction] | None:
    """With which the terms add up to the target."""
    rows: dict[tuple, int] = {}
    entries = [(rows.setdefault(m, len(rows)), j, float(c)) for j, term in enumerate(terms) for m, c in term.p.terms()]
    if not rows.keys() >= set(target.monoms()):
        return None
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    budget.tick()
    wanted, (i, j, values) = np.zeros(len(rows)), zip(*entries, strict=True)
    wanted[[rows[m] for m in target.monoms()]] = [float(c) for c in target.coeffs()]
    scale = abs(wanted).max() or 1
    # The last unknown is a lower bound on the weight of the positive terms, which a strict goal wants above 0.
    found = linprog(
        [*(0 if term.is_free else 1 + len(term.factors) for term in terms), -1e7 * strict],
        [[*(-float(term.is_positive) for term in terms), 1]],
        [0],
        coo_array((values, (i, j)), (len(rows), len(terms) + 1)),
        wanted / scale,
        [*((None if term.is_free else 0, None) for term in terms), (0, 1e-3)],
        method="highs-ds",
        options={"time_limit": min(max(budget.remaining(), 0.01), 20)},
    )
    if found.status or (strict and found.x[-1] < 1e-11):
        return None
    weights = _made_exact(target, terms, found.x[:-1] * scale, 1e-12 * scale)
    if weights is None or any(weight < 0 and not term.is_free for weight, term in zip(weights, terms, strict=True)):
        return None
    return weights


def _made_exact(target: Polynomial, terms: list[_Term], floats: np.ndarray, noise: float) -> list[Fraction] | None:
    support = sorted(np.flatnonzero(abs(floats) > noise).tolist(), key=lambda j: -abs(floats[j]))
    guesses = [Fraction(f"{floats[j]:.6g}") for j in support]
    if (solved := solution([terms[j].p.to_dict() for j in support], target.to_dict(), guesses)) is None:
        return None
    weights = dict(zip(support, solved, strict=True))
    return [weights.get(j, Fraction(0)) for j in range(len(terms))]


def _graph(view: Quotients, weight: Fraction, term: _Term) -> Node:
    base = build.power(view.graph(term.base), 1 if term.is_free else 2)
    return product([weight, *(factor.graph for factor in term.factors), base])
