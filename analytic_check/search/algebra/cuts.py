"""Places to cut a graph, so that exact algebra need not look at what lies below them."""

from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np

from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, dependents, first_reached, moving_nodes, products, symbols_in, walk

_MOST_DERIVATIVES = 32  # inputs in which each layer is differentiated, only to recognise the result
_EASY_PRODUCTS = 20_000  # without a maximum or a mask, the normal form alone is quick up to here
_POOLING_CUTS = 4


def cut_ladder(h: Node, symbols: Collection[Node] = ()) -> Iterator[frozenset[Node]]:
    """Cuts from the output down: after the last dense layers, before them, after the layers below, ..., and none."""
    order = walk(h)
    moving = moving_nodes(order)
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
            cuts = frozenset(first_reached(h, candidates))
            if cuts and cuts not in seen:
                seen.add(cuts)
                yield cuts
    yield frozenset()


def pooling_cuts(h: Node) -> list[frozenset[Node]]:
    """For an identity that reorders or masks the terms of a pooling: the highest cuts, also at each maximum."""
    order = walk(h)
    moving = moving_nodes(order)
    maxima = {node for node in order if _is_maximum(node) and node.args[0] in moving}
    if not (maxima or any(map(_is_masked, order))) and products(order) < _EASY_PRODUCTS:
        return []
    ladder = (frozenset(first_reached(h, cuts | maxima)) for cuts in islice(cut_ladder(h), _POOLING_CUTS))
    return list(dict.fromkeys(filter(None, ladder)))


def _is_masked(node: Node) -> bool:
    """Whether it is the exponentials of a softmax, some of which a mask makes zero."""
    if node.op != "mul" or (node.args[0].op, node.args[1].op) != ("apply", "const"):
        return False
    return node.args[0].attr == "exp" and not node.args[1].attr.nearest.all()


def _is_maximum(node: Node) -> bool:
    """Whether it is a + relu(b - a)."""
    if node.op != "add" or node.args[1].op != "apply" or node.args[1].attr != "relu":
        return False
    (difference,) = node.args[1].args
    return difference.op == "add" and difference.args[1] == build.neg(node.args[0])


def forward_pass_cuts(h: Node) -> list[frozenset[Node]]:
    """For derivatives: cuts at the activations, or at the layers before them, but not in the chain rule."""
    order = walk(h)
    moving = moving_nodes(order)
    activations = {node for node in moving if node.op == "apply"}
    layers = {node for node in order if _data_of_layer(node, moving)}
    forward = layers.intersection(walk(*activations))
    ladder = [frozenset(first_reached(h, stop)) for stop in (activations, forward)]
    # Without derivatives, only the last layer is left above these cuts.
    above = layers.intersection(walk(h, stop=forward)) - forward
    return ladder if any(above.intersection(walk(*layer.args, stop=forward)) for layer in above) else []


def chain_rule_plans(h: Node, inputs: int) -> Iterator[tuple[frozenset[Node], frozenset[Node]]]:
    """Where h differentiates a network that holds its own chain rule: cuts, and the nodes to take backwards."""
    order = walk(h)
    moving = moving_nodes(order)
    layers = {node: data for node in order if (data := _data_of_layer(node, moving))}
    forward = layers.keys() & walk(*(node for node in order if node in moving and node.op == "apply"))
    if not 0 < 2 * len(forward) < len(layers) or inputs > _MOST_DERIVATIVES:
        return
    slopes = (calculus.partial(layer, inputs, j) for layer in forward for j in range(inputs))
    tangents = {node for node in walk(*slopes) if node.op == "matmul"} - forward
    differentiated = dependents(order, tangents.__contains__)
    # A pass back has the transpose of each matrix. A pass forwards has the same matrices again.
    maps = {layer: tuple(None if arg in moving else arg for arg in layer.args) for layer in layers}
    transposes = set(maps.values()) - {maps[layer] for layer in forward}
    if (back := (differentiated & layers.keys()) - tangents) and len(transposes) >= len({*map(maps.get, forward)}):
        top = dependents(order, back.__contains__) | {layers[layer] for layer in back}
        yield frozenset(first_reached(h, layers.keys() - differentiated)), frozenset(top)
    # A chain rule that runs forwards needs only the names.
    yield frozenset(first_reached(h, forward)), frozenset()


def curvature_cuts(h: Node, inputs: int) -> frozenset[Node]:
    """At each activation's argument and its first derivatives, whose squares then stand in a second derivative."""
    order = walk(h)
    moving = moving_nodes(order)
    arguments = {node.args[0] for node in order if node in moving and node.op == "apply"}
    if len(arguments) * inputs > _MOST_DERIVATIVES**2:
        return frozenset()
    slopes = {calculus.partial(argument, inputs, j) for argument in arguments for j in range(inputs)}
    slopes = {slope for slope in slopes.intersection(order) if slope.op != "const"}
    return frozenset(first_reached(h, arguments | slopes)) if slopes else frozenset()


def is_deep(h: Node, cuts: Collection[Node]) -> bool:
    """Whether some activation above the cuts comes after two dense layers."""
    order = walk(h, stop=cuts)
    moving = dependents(order, lambda node: node.op == "input" or node in cuts)
    layers = {node for node in order if node not in cuts and _data_of_layer(node, moving)}
    depth = dict.fromkeys(order, 0)
    for node in order:
        depth[node] = 0 if node in cuts else max(map(depth.__getitem__, node.args), default=0) + (node in layers)
    return any(node.op == "apply" and depth[node] > 1 for node in order)


def _data_of_layer(node: Node, moving: set[Node]) -> Node | None:
    """What a dense layer is applied to. A sum or a mean is no layer."""
    if node.op != "matmul" or sum(arg in moving for arg in node.args) != 1:
        return None
    matrix, data = sorted(node.args, key=moving.__contains__)
    is_reduction = matrix.op == "const" and np.all(matrix.attr.nearest == matrix.attr.nearest[0])
    return None if is_reduction else data


def symbols_of(h: Node, free: Collection[Node]) -> frozenset[Node]:
    """The nodes of h that may take any value."""
    return frozenset([*symbols_in(h), *(node for node in walk(h) if node in free)])
