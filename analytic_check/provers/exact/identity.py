"""Finding where to cut a graph so that exact algebra shows it to be zero."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

import numpy as np

from analytic_check import budget
from analytic_check.arithmetic.choice import AUTO
from analytic_check.arithmetic.interpreter import run, trace
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import point_json
from analytic_check.kernel.identity import BITS, around, symbols_of, vanishes
from analytic_check.network import build
from analytic_check.network.graph import Node, dependents, symbols_in, walk
from analytic_check.numbers import Box
from analytic_check.provers.plain import Plain
from analytic_check.provers.points import generic_point
from analytic_check.provers.regular import find_regular


def find_identity(
    h: Node, box: Box, free: Collection[Node] = (), analytic: bool = False, first_cuts: Collection[Node] = ()
) -> Json | None:
    """Evidence for `kernel.identity.require_identity`, with the same meaning of `analytic`."""
    order = walk(h)
    places = {node: place for place, node in enumerate(order)}
    symbols = symbols_of(h, free)

    @cache
    def regular() -> Json | None:
        with suppress(OutOfTime), budget.searching(0.5):
            return find_regular(h, box, True)
        return None

    for cuts in chain([frozenset(first_cuts)] if first_cuts else _forward_pass_cuts(h), cut_ladder(h, symbols)):
        if _clearly_nonzero(h, box, cuts | symbols):
            continue
        evidence: Json = {"cuts": sorted(places[node] for node in cuts)}
        with suppress(NotProved):
            if vanishes(h, box, cuts | symbols, False, BITS, AUTO):
                return evidence
        with suppress(NotProved):
            for seed, bits in enumerate(() if symbols else (BITS, 8 * BITS)):
                point = generic_point(box, seed)
                if vanishes(h, around(point, box, bits), cuts, True, bits, AUTO):
                    evidence = {**evidence, "near": point_json(point), "bits": bits}
                    if analytic or regular() is not None:
                        return evidence if analytic else {**evidence, "analytic": regular()}
                    break
    return None


def cut_ladder(h: Node, symbols: Collection[Node] = ()) -> Iterator[frozenset[Node]]:
    """Cuts from the output down: after the last dense layers, before them, after the layers below, ..., and none."""
    order = walk(h)
    moving = dependents(order, lambda node: node.op == "input")
    curved = dependents(
        order, lambda node: node in symbols or (node in moving and node.op in ("apply", "power", "where"))
    )
    layers = {node: data for node in order if (data := _data_of_layer(node, moving))}
    depth = {h: 0}
    for node in reversed(order):
        for arg in node.args:
            depth[arg] = max(depth.get(arg, 0), depth[node] + (node in layers))
    seen = set()
    for level in sorted({depth[layer] for layer in layers}):
        deep = [layer for layer in layers if depth[layer] >= level]
        for candidates in (set(deep), {layers[layer] for layer in deep} & curved):
            cuts = frozenset(node for node in walk(h, stop=candidates) if node in candidates)
            if cuts and cuts not in seen:
                seen.add(cuts)
                yield cuts
    yield frozenset()


def _forward_pass_cuts(h: Node) -> list[frozenset[Node]]:
    """For derivatives: cuts at the activations, or at the layers before them, but not in the chain rule."""
    order = walk(h)
    moving = dependents(order, lambda node: node.op == "input")
    activations = {node for node in moving if node.op == "apply"}
    layers = {node for node in order if _data_of_layer(node, moving)}
    forward = layers.intersection(walk(*activations))
    ladder = [frozenset(node for node in walk(h, stop=stop) if node in stop) for stop in (activations, forward)]
    # Without derivatives, only the last layer is left above these cuts.
    above = layers.intersection(walk(h, stop=forward)) - forward
    return ladder if any(above.intersection(walk(*layer.args, stop=forward)) for layer in above) else []


def _data_of_layer(node: Node, moving: set[Node]) -> Node | None:
    """What a dense layer is applied to. A sum or a mean is no layer."""
    if node.op != "matmul" or sum(arg in moving for arg in node.args) != 1:
        return None
    matrix, data = sorted(node.args, key=moving.__contains__)
    is_reduction = matrix.op == "const" and np.all(matrix.attr.nearest == matrix.attr.nearest[0])
    return None if is_reduction else data


def typical_values(h: Node, box: Box, cuts: Collection[Node]) -> dict[Node, np.ndarray]:
    """Unrelated floats for the input and the cuts, near enough to real ones to keep their signs."""
    random, x = np.random.default_rng(0), build.inputs(len(box))
    given = {x: build.const(generic_point(box, 0)).attr.nearest[None]}
    given |= {node: random.uniform(0.2, 1, (1, node.size)) for node in symbols_in(h)}
    reached = [node for node in walk(h, stop=cuts) if node in cuts]
    with np.errstate(all="ignore"):
        values = trace(reached, Plain(), given)
    noisy = {
        node: (values[node] + 1e-3 * (values[node] == 0)) * random.uniform(0.9, 1.1, node.size) for node in reached
    }
    return {x: given[x], **noisy}


def _clearly_nonzero(h: Node, box: Box, cuts: frozenset[Node]) -> bool:
    """A ball is far cheaper than algebra that is bound to fail."""
    budget.tick()
    with AUTO.at(BITS) as balls:
        given = {node: balls.floats(values) for node, values in typical_values(h, box, cuts).items()}
        given[build.inputs(len(box))] = balls.points([generic_point(box, 0)])
        return bool(balls.signs(run(h, balls, given)).any())
