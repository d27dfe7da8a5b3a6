"""Finding evidence that exact algebra reduces a graph to zero."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import regular
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.identity import BITS, identity
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Domain, Field, Json, Zero, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, first_reached, symbols_in, walk, without_values
from analytic_check.network.interpreter import run, trace
from analytic_check.numbers import Box
from analytic_check.search.algebra.cuts import (
    chain_rule_plans,
    cut_ladder,
    forward_pass_cuts,
    is_deep,
    pooling_cuts,
    symbols_of,
)
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.plain import Plain
from analytic_check.search.points import generic_point

_FIRST_CUTS = 6


def find_identity(
    h: Node, box: Box, free: Collection[Node] = (), analytic: bool = False, first_cuts: Collection[Node] = ()
) -> Proved | None:
    """That h is `Zero` for all values of the `free` tensors. `analytic` is as for `elaborate.identity.identity`."""
    places, symbols = {node: place for place, node in enumerate(walk(h))}, symbols_of(h, free)
    goal = Zero(without_values(h, {tensor.attr[0] for tensor in free}), Domain(box))

    def tried(cuts: Collection[Node], leave_analytic: bool = False, **more: Any) -> Proved | None:
        evidence = {"cuts": sorted(places[node] for node in cuts), **more}
        with suppress(NotProved):
            return Proved(evidence, identity(goal, Field(evidence, "evidence"), Context(), free, leave_analytic))
        return None

    def by_congruence(ladder: list[frozenset[Node]]) -> Proved | None:
        """Of h as a whole, or else at the highest cut that may do."""
        if not _cancels_by_equal_values(h, box, frozenset([h]), symbols):
            return None
        hopeful = (cuts for cuts in ladder if _cancels_by_equal_values(h, box, cuts, symbols))
        return next(filter(None, (tried(cuts, congruent=True) for cuts in chain([[h]], islice(hopeful, 1)))), None)

    @cache
    def is_analytic() -> Json | None:
        with suppress(OutOfTime), budget.searching(0.5):
            return find_regular(h, box, True)
        return None

    for cuts, top in () if first_cuts else chain_rule_plans(h, len(box)):
        listed = sorted(places[node] for node in top)
        if not _clearly_nonzero(h, box, cuts | symbols) and (found := tried(cuts, backwards=listed)):
            return found
    pooled = [] if first_cuts else pooling_cuts(h)
    is_congruence_first = bool(pooled) and _clearly_nonzero(h, box, pooled[0] | symbols)
    if is_congruence_first and (found := by_congruence(pooled)):
        return found
    for cuts in chain([frozenset(first_cuts)] if first_cuts else _opening_cuts(h), _hopeful_cuts(h, box, symbols)):
        if _clearly_nonzero(h, box, cuts | symbols):
            continue
        if found := (tried(cuts, backwards=[]) if is_deep(h, cuts) else None) or tried(cuts):
            return found
        for seed, bits in enumerate(() if symbols else (BITS, 8 * BITS)):
            if found := tried(cuts, True, near=point_json(generic_point(box, seed)), bits=bits):
                if analytic:
                    return found
                if (evidence := is_analytic()) is None:
                    break
                fact = regular(found.fact.premises[0], Field(evidence, "evidence"), Context())
                return Proved({**found, "analytic": evidence}, found.fact.given(fact))
    return None if is_congruence_first else by_congruence([])


def _opening_cuts(h: Node) -> Iterator[frozenset[Node]]:
    """A head with a layer of its own looks like a derivative, so the cheap cuts above every activation come first."""
    if forward := forward_pass_cuts(h):
        for cuts in islice(cut_ladder(h), _FIRST_CUTS):
            if any(node.op == "apply" and node not in cuts for node in walk(h, stop=cuts)):
                break
            yield cuts
    yield from forward


def _hopeful_cuts(h: Node, box: Box, symbols: frozenset[Node]) -> Iterator[frozenset[Node]]:
    """The ladder of cuts, less a long run that must fail: testing each would take time quadratic in the depth.

    An identity above one cut is an identity above every deeper one, so the run's end can be found by bisection.
    """
    ladder = cut_ladder(h, symbols)
    yield from islice(ladder, _FIRST_CUTS)
    if (following := next(ladder, None)) is not None and not _clearly_nonzero(h, box, symbols):
        rest = [following, *ladder]
        yield from rest[bisect_left(rest, True, key=lambda cuts: not _clearly_nonzero(h, box, cuts | symbols)) :]


def typical_values(h: Node, box: Box, cuts: Collection[Node]) -> dict[Node, np.ndarray]:
    """Unrelated floats for the input and the cuts, near enough to real ones to keep their signs."""
    random, x = np.random.default_rng(0), build.inputs(len(box))
    given = {x: build.const(generic_point(box, 0)).attr.nearest[None]}
    given |= {node: random.uniform(0.2, 1, (1, node.size)) for node in symbols_in(h)}
    reached = first_reached(h, cuts)
    with np.errstate(all="ignore"):
        values = trace(reached, Plain(), given)
    noisy = {
        node: (values[node] + 1e-3 * (values[node] == 0)) * random.uniform(0.9, 1.1, node.size) for node in reached
    }
    return {x: given[x], **noisy}


def _cancels_by_equal_values(h: Node, box: Box, cuts: frozenset[Node], symbols: frozenset[Node]) -> bool:
    """Whether h stays near zero in floats when the symbols change, and then equal values at the cuts change alike."""
    given = typical_values(h, box, symbols)
    with np.errstate(all="ignore"):
        values = trace(list(cuts), Plain(), given)
        given |= {node: values[node] * (1 + np.cos(7 * values[node]) / 10) for node in cuts}
        return not (abs(run(h, Plain(), given)) > 1e-7 * max(1, *(abs(given[node]).max() for node in cuts))).any()


def _clearly_nonzero(h: Node, box: Box, cuts: frozenset[Node]) -> bool:
    """A ball is far cheaper than algebra that is bound to fail."""
    budget.tick()
    with AUTO.at(BITS) as balls:
        given = {node: balls.floats(values) for node, values in typical_values(h, box, cuts).items()}
        given[build.inputs(len(box))] = balls.points([generic_point(box, 0)])
        return bool(balls.signs(run(h, balls, given)).any())
