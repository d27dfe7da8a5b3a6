"""Multiplying out the top of a graph from the output down.

This only regroups sums of products: c . (W v) is (W^T c) . v. In the derivative of a pass back through a network,
the factors W^T c are then the network's own forward derivatives, and cancel by name without being multiplied out.
"""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from analytic_check.backends.arrays import Array
from analytic_check.backends.precise import each
from analytic_check.kernel.algebra.exact import Exact, row
from analytic_check.kernel.algebra.polynomials import Poly
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import trace
from analytic_check.network.transposes import transpose

_LINEAR = ("add", "gather", "mul", "matmul")


class Naming(Exact):
    """Each element of a product of matrices gets a name, and keeps it inside functions."""

    def dot(self, a: Array, b: Array) -> Array:
        return each(lambda p: self.algebra.named(p) if len(p) > 1 else p, super().dot(a, b))

    def number(self, value: Fraction | int) -> Array:
        return row([self.algebra.lift(value)])

    def total(self, a: Array, axis: int) -> Array:
        lines = a.swapaxes(axis, -1)
        return row([self.algebra.total(line) for line in lines.reshape(-1, a.shape[axis])]).reshape(lines.shape[:-1])

    def apply(self, name: str, a: Array) -> Array:
        return each(getattr(self.algebra, name), a)


def elements(root: Node, top: Collection[Node], exact: Naming, given: Mapping[Node, Array]) -> Iterator[Poly]:
    """The root's polynomials, whatever the nodes of `top` are. A product hands its weight to a factor in `top`."""
    algebra, order = exact.algebra, walk(root, stop=given)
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
            place = places.get(node)
            algebra.spend(sum(arg.size for arg in node.args) if node.op == "gather" else 0)
            for i, arg in enumerate(node.args):
                if place in (None, i):
                    part = transpose(exact, node, i, weight, None if place is None else values[node.args[1 - i]])
                    weights[arg] = weights[arg] + part if arg in weights else part
        yield algebra.total(terms)
