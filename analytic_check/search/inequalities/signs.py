"""Proofs of g >= 0 that need no subdivision, and so also hold for weights without a value: ranges and algebra."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Field, Hypothesis, Json, Nonnegative
from analytic_check.network import build
from analytic_check.network.calculus import is_wave
from analytic_check.network.graph import Node, dependents, first_reached, moving_nodes, products, symbols_in, walk
from analytic_check.network.interpreter import trace
from analytic_check.numbers import Box
from analytic_check.search import sampling as suspects
from analytic_check.search.algebra.cuts import curvature_cuts, cut_ladder
from analytic_check.search.plain import Plain
from analytic_check.theories.inequalities import is_shares, ranges_on

_SMALL_NODE = 64  # facts and cases are about single elements, so only nodes of this size are considered
_RANGE_WORK = 600_000  # about how many exact products one search may spend on trying facts or cases
_ALGEBRA_SIZE = 30_000
_MANY_SHARES = 100  # exact algebra copes with fewer, in a certificate that the first release reads too


def sampled(g: Node, box: Box) -> dict[Node, np.ndarray]:
    """Float values of every node at some points, with random values for the weights that have none."""
    points = suspects.samples(box, 256 if products(walk(g)) < 30_000 else 16)
    random = np.random.default_rng(0)
    given = {node: random.normal(0, 0.7, (len(points), node.size)) for node in symbols_in(g)}
    with np.errstate(all="ignore"):
        return trace([g], Plain(), {build.inputs(len(box)): points, **given})


def tried(goal: Nonnegative, proof: Json) -> Proved | None:
    with suppress(NotProved):
        return Proved(proof, nonnegative(goal, Field(proof, "proof"), Context()))
    return None


def by_ranges(g: Node, box: Box, cases: Iterable[Json] = ()) -> Proved | None:
    return tried(Nonnegative(g, Domain(box)), {"by": "ranges", "facts": [], "cases": list(cases)})


def _ranges_suffice(g: Node, box: Box, facts: list[Hypothesis]) -> bool:
    return bool((ranges_on(g, Domain(box, tuple(facts)), AUTO)[g].lo >= 0).all())


def by_shares(g: Node, box: Box) -> Proved | None:
    ranges = {"by": "ranges", "facts": [], "cases": []}
    places = [place for place, node in enumerate(walk(g)) if node.size > _MANY_SHARES and is_shares(node)]
    proof = {"by": "shares", "node": places[-1], "proofs": [ranges, ranges]} if places else None
    return tried(Nonnegative(g, Domain(box)), proof) if proof else None


def _trials_allowed(g: Node) -> int:
    return max(4, _RANGE_WORK // sum(min(products([node]), 20_000) + 20 for node in walk(g)))


def by_cases(g: Node, box: Box) -> Json | None:
    """On the sign of a value that is used twice, as t is in t * tanh(t)."""
    order, ranges = walk(g), ranges_on(g, Domain(box), AUTO)
    uses = Counter(arg for node in order for arg in node.args)
    shared = [node for node in reversed(order) if uses[node] > 1 and node.size <= _SMALL_NODE]
    unsigned = [(node, i) for node in shared for i in range(node.size) if ranges[node].lo[i] < 0 < ranges[node].hi[i]]
    choices = [*combinations(unsigned[:16], 1), *combinations(unsigned[:5], 2), *combinations(unsigned[:5], 3)]
    for cases in choices[: _trials_allowed(g) // 2]:
        if proof := by_ranges(g, box, ({"node": order.index(node), "element": i} for node, i in cases)):
            return proof
    return None


def useful_facts(g: Node, box: Box) -> list[Hypothesis]:
    """Likely bounds on parts of g with which the ranges would suffice: signs of factors, and quotients within 1."""
    order, ranges, values = walk(g), ranges_on(g, Domain(box), AUTO), sampled(g, box)
    varying = dependents(order, lambda node: node.op in ("input", "weight"))
    bounds: dict[Node, set[int]] = {}
    for node in order:
        if node.op == "mul" and any(map(_is_reciprocal, node.args)) and node != g:
            bounds.setdefault(node, set()).update((-1, 0, 1))
        if node.op == "apply" or (node.op in ("mul", "matmul") and set(node.args) <= varying):
            for arg in node.args:
                bounds.setdefault(arg, set()).add(0)
    groups: list[list[Hypothesis]] = []
    for node in (node for node in order if node in bounds and node.size <= _SMALL_NODE):
        least, most = np.fmin.reduce(values[node], axis=0), np.fmax.reduce(values[node], axis=0)
        for b in sorted(bounds[node]):
            lower = np.flatnonzero((least >= b - 1e-12) & (ranges[node].lo < b)).tolist()
            upper = np.flatnonzero((most <= b + 1e-12) & (ranges[node].hi > b)).tolist()
            groups.append([Hypothesis(node, i, Fraction(b), math.inf) for i in lower])
            groups.append([Hypothesis(node, i, -math.inf, Fraction(b)) for i in upper])
    facts = [fact for group in groups for fact in group]
    if not facts or not _ranges_suffice(g, box, facts):
        return []
    for dropped in [*filter(None, groups), *([fact] for fact in facts)][: 2 * _trials_allowed(g)]:
        rest = [fact for fact in facts if fact not in dropped]
        if len(rest) < len(facts) and _ranges_suffice(g, box, rest):
            facts = rest
    return facts


def _is_reciprocal(node: Node) -> bool:
    return any(map(_is_reciprocal, node.args)) if node.op == "gather" else node.op == "power" and node.attr < 0


def by_algebra(g: Node, box: Box) -> Json | None:
    order, goal = walk(g), Nonnegative(g, Domain(box))
    for cuts in dict.fromkeys(_cuts(g, len(box))):
        is_small = products(walk(g, stop=cuts)) - products(cuts) <= _ALGEBRA_SIZE
        if is_small and (proof := tried(goal, {"by": "algebra", "cuts": sorted(map(order.index, cuts))})):
            return proof
    return None


def _cuts(g: Node, inputs: int) -> Iterator[frozenset[Node]]:
    """After whole layers, from the output down. Waves are always cut: the algebra would make them complex."""
    order = walk(g)
    moving = moving_nodes(order)
    waves = {node for node in order if is_wave(node)}
    if cuts := curvature_cuts(g, inputs):
        yield cuts
    ladder = list(cut_ladder(g, symbols_in(g)))
    for cuts in [*ladder[:-1][:2], frozenset()]:
        biased = {n for n in order if n.op == "add" and cuts.intersection(n.args) and not moving.issuperset(n.args)}
        for stop in (cuts | biased | waves, cuts | waves):
            yield frozenset(first_reached(g, stop))
