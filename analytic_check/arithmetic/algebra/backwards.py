"""Multiplying out the top of a graph from the output down.

This only regroups sums of products: c . (W v) is (W^T c) . v. In the derivative of a pass back through a network,
the factors W^T c are then the network's own forward derivatives, and cancel by name without being multiplied out.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from analytic_check.arithmetic.algebra.exact import Exact, row
from analytic_check.arithmetic.algebra.functions import Algebra
from analytic_check.arithmetic.algebra.polynomials import Poly
from analytic_check.arithmetic.arrays import Array
from analytic_check.arithmetic.interpreter import trace
from analytic_check.arithmetic.precise import each
from analytic_check.network.graph import Node, products, walk

_LINEAR = ("add", "gather", "mul", "matmul")


class _Naming(Exact):
    """Each element of a product of matrices gets a name, and keeps it inside functions."""

    def dot(self, a: Array, b: Array) -> Array:
        return each(lambda p: self.algebra.named(p) if len(p) > 1 else p, super().dot(a, b))

    def apply(self, name: str, a: Array) -> Array:
        return each(getattr(self.algebra, name), a)


def elements(root: Node, top: Collection[Node], algebra: Algebra, given: Mapping[Node, Array]) -> Iterator[Poly]:
    """The root's polynomials, whatever the nodes of `top` are. A product hands its weight to a factor in `top`."""
    exact, order = _Naming(algebra), walk(root, stop=given)
    regrouped = {node for node in order if node in top and node.op in _LINEAR and node not in given}
    places = {node: int(node.args[0] not in top) for node in regrouped if node.op in ("mul", "matmul")}
    factors = [node.args[1 - places[node]] for node in order if node in places]
    leaves = [arg for node in order if node in regrouped for arg in node.args if arg not in regrouped]
    values = trace([*factors, *leaves] if root in regrouped else [root], exact, given)
    for index in range(root.size):
        algebra.spend(root.size)
        # The element is the sum of `terms` and of weight . node, over the nodes that are still to come.
        weights, terms = {root: row([algebra.lift(int(i == index)) for i in range(root.size)])}, []
        for node in reversed(order):
            weight = weights.pop(node, None)
            # A product with zero takes no steps, and yet some time.
            algebra.spend(0 if weight is None else products([node]) // 16)
            if weight is None:
                continue
            if node not in regrouped:
                terms += list((weight * values[node])[0])
                continue
            for arg, share in _shares(node, weight, places.get(node, 0), values, exact):
                weights[arg] = weights[arg] + share if arg in weights else share
        yield algebra.total(terms)


def _shares(
    node: Node, weight: Array, place: int, values: Mapping[Node, Array], exact: Exact
) -> list[tuple[Node, Array]]:
    """Arguments with weights, so that weight . node is the sum of their share . argument."""
    if node.op == "gather":
        sizes = [arg.size for arg in node.args]
        exact.algebra.spend(sum(sizes))
        scattered = row([exact.algebra.lift(0)] * sum(sizes))
        np.add.at(scattered[0], node.attr, weight[0])
        return list(zip(node.args, np.split(scattered, np.cumsum(sizes[:-1], dtype=int), axis=1), strict=True))
    if node.op == "matmul":
        (p, q, r), other = node.attr, values[node.args[1 - place]]
        pair = (other.reshape(p, q).T, weight.reshape(p, r)) if place else (weight.reshape(p, r), other.reshape(q, r).T)
        return [(node.args[place], exact.dot(*pair).reshape(1, -1))]
    receivers = node.args if node.op == "add" else [node.args[place]]
    share = weight if node.op == "add" else weight * values[node.args[1 - place]]
    return [(arg, share if arg.size == node.size else row([exact.algebra.total(share[0])])) for arg in receivers]
