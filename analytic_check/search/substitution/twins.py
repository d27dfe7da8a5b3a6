"""Finding layers of units that nearly repeat others, as in a network beside its quantised or pruned copy."""

from collections import defaultdict

import numpy as np

from analytic_check.network import build
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.network.interpreter import trace
from analytic_check.search.plain import Plain

_NEAR = 0.2  # the distance between twins, as a share of how far each moves on the box
_MOST = 8  # layers of one size and depth among which to look


def twins_of(f: Node, points: np.ndarray) -> list[list[int]]:
    """Pairs of places in the graph, judged at these points."""
    order, depths, alike = walk(f), dict[Node, int](), defaultdict(list)
    moving = moving_nodes(order)
    for place, node in enumerate(order):
        depths[node] = max((depths[arg] for arg in node.args), default=0) + has_corner(node)
        if has_corner(node) and node in moving:
            alike[depths[node], node.size].append(place)
    if not (groups := [places[:_MOST] for places in alike.values() if len(places) > 1]):
        return []
    with np.errstate(all="ignore"):
        values = trace([f], Plain(), {build.inputs(points.shape[1]): points})

    def are_near(first: int, second: int) -> bool:
        a, b = (values[order[place].args[0]] for place in (first, second))
        return bool(np.abs(a - b).mean() < _NEAR * a.std(axis=0).mean())

    twins = []
    for places in groups:
        while places:
            first, *places = places
            if (second := next((place for place in places if are_near(first, place)), None)) is not None:
                twins.append([first, second])
                places.remove(second)
    return twins
