"""A graph as layers of units. A unit applies a function of one variable to an affine form in earlier units.

Layer 0 is the input, and the last layer is the root, which applies nothing. The argument z of a layer is its
offset plus its linear part. docs/claims/substitution.md bounds the rounding errors of a pass through them.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from analytic_check import budget
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.float64 import Float64
from analytic_check.backends.float_balls import UNIT
from analytic_check.backends.nearest import Nearest
from analytic_check.errors import require
from analytic_check.network import build
from analytic_check.network.calculus import has_jump
from analytic_check.network.graph import Node, moving_nodes, rewrite, walk
from analytic_check.network.interpreter import step
from analytic_check.network.transposes import accumulate, transpose
from analytic_check.theories.inequalities.shares import is_shares

TINY = 2.0**-300  # added to every size, so that an underflow is a small relative error
_CLASSES = 100
_PRODUCTS = ("mul", "matmul")


def _without_softmax(node: Node, args: tuple[Node, ...]) -> Node:
    """exp(z_i) / sum(exp(z)) is 1 / (1 + the sum of exp(z_j - z_i) over the other j), which has no product."""
    node, n = node.with_args(args), node.size
    if not (1 < n <= _CLASSES and is_shares(node) and (node.args[0].op, node.args[0].attr) == ("apply", "exp")):
        return node
    own, other = (build.gather(node.args[0].args, places) for places in np.nonzero(~np.eye(n, dtype=bool)))
    sums = build.matmul(build.apply("exp", build.sub(other, own)), build.const(np.ones(n - 1)), (n, n - 1, 1))
    return build.power(build.add(sums, 1), -1)


def is_layered(f: Node) -> bool:
    """Whether f moves with the input, and has no `where`, no jump and no product of moving parts but a softmax."""
    return _has_only_layers(rewrite(f, _without_softmax))


def _has_only_layers(f: Node) -> bool:
    moving = moving_nodes(walk(f))
    return f in moving and not any(
        node.op == "where" or has_jump(node) or (node.op in _PRODUCTS and moving.issuperset(node.args))
        for node in moving
    )


class Layers:
    """`arrays` is the arithmetic of a pass: the enclosures themselves, or bare floats that err by `growth`."""

    def __init__(self, f: Node, inputs: int, e: Enclosures) -> None:
        f = rewrite(f, _without_softmax)
        require(_has_only_layers(f), "backward substitution takes only affine maps and functions of one variable")
        order, x = walk(f), build.inputs(inputs)
        moving = moving_nodes(order)
        require(all(node == x for node in moving if node.op == "input"), "the box has another number of sides")
        self.e, self.units = e, [x, *(node for node in order if node in moving and node.op in ("apply", "power"))]
        self.arguments = [x, *(unit.args[0] for unit in self.units[1:]), f]
        ends = np.cumsum([0, *(z.size for z in self.arguments)]).tolist()
        self.columns = [slice(*pair) for pair in zip(ends, ends[1:], strict=False)]  # of all arguments, end to end
        self.width = max(ends[-1], *(node.size for node in moving))  # about the numbers in one row of a pass
        self._layer_of = {unit: k for k, unit in enumerate(self.units)}
        stops = {*self.units, *(node for node in order if node not in moving)}
        self.affine_nodes: list[list[Node]] = []
        for z in self.arguments:
            budget.tick()
            self.affine_nodes.append([node for node in walk(z, stop=stops) if node not in stops])

        at_zero = {unit: e.floats(np.zeros((1, unit.size))) for unit in self.units}
        for node in order:
            if node not in at_zero:
                at_zero[node] = step(e, node, [at_zero[arg] for arg in node.args])
        products = [node for nodes in self.affine_nodes for node in nodes if node.op in _PRODUCTS]
        factors = {arg: at_zero[arg] for node in products for arg in node.args if arg not in moving}
        offsets = [at_zero[z] for z in self.arguments]
        self.arrays: Any = Nearest() if isinstance(e, Float64) else e
        if isinstance(e, Float64):
            self.factors = {node: ball.mid for node, ball in factors.items()}
            self.sizes = {node: ball.magnitude() + TINY for node, ball in factors.items()}
            inexact = {node: (b.rad / self.sizes[node]).max() for node, b in factors.items() if b.rad is not None}
            roundings = sum(node.size + len(node.args) + 8 for node in moving)
            self.growth = 8 * (roundings * UNIT + sum(inexact.get(arg, 0) for node in products for arg in node.args))
            require(self.growth < 2.0**-10, "the constants are not known closely enough in float64")
            self.offsets = [ball.mid for ball in offsets]
            self.offset_sizes = [ball.magnitude() + 4 * ball.radii() / self.growth + TINY for ball in offsets]
        else:
            self.factors, self.offsets, self.growth = factors, offsets, 0.0
            self.sizes = {node: e.magnitude(ball) for node, ball in factors.items()}
        self._zeros = {n: self.arrays.floats(np.zeros((1, n.size))) for n in self._summands(moving)}

    def _summands(self, moving: set[Node]) -> set[Node]:
        sums = (node for nodes in self.affine_nodes for node in nodes if node.op not in _PRODUCTS)
        return {arg for node in sums for arg in node.args if arg not in moving}

    def linear_part(
        self, k: int, values: list[Array], factors: Mapping[Node, Array], each: Callable[[Array], Array] = lambda a: a
    ) -> Array:
        """Of layer k at these values of the earlier layers, with `self.factors` or with their `sizes`."""
        known = dict(zip(self.units, values, strict=False))
        for node in self.affine_nodes[k]:
            constants = factors if node.op in _PRODUCTS else self._zeros
            arguments = [known[arg] if arg in known else constants[arg] for arg in node.args]
            known[node] = each(step(self.arrays, node, arguments))
        return known[self.arguments[k]]

    def pull_back(self, k: int, adjoint: Array, totals: dict[int, Array]) -> None:
        """Writes adjoint . (the linear part of layer k) in the earlier layers' values, and adds that to the totals."""
        pending = {self.arguments[k]: adjoint}
        for node in reversed(self.affine_nodes[k]):
            adjoint, constants = pending.pop(node), self.factors if node.op in _PRODUCTS else self._zeros
            for place, arg in enumerate(node.args):
                if arg not in constants:
                    factor = constants[node.args[1 - place]] if node.op in _PRODUCTS else None
                    accumulate(pending, arg, transpose(self.arrays, node, place, adjoint, factor))
        for unit, part in pending.items():
            accumulate(totals, self._layer_of[unit], part)
