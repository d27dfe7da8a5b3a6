"""Signs of a graph's small polynomial parts, by exact interval arithmetic. No ball shows x - 1/10 >= 0 from 1/10 on."""

import math
from collections.abc import Sequence

import numpy as np

from analytic_check.kernel.ranges import Range, Ranges, is_small_power
from analytic_check.network import calculus
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, size_in_bits

_MOST_TERMS, _MOST_BITS = 16, 4000


class _Unrounded(Ranges):
    """For polynomials on bounded cells, which need no balls and have no infinite ends."""

    def __init__(self, cells: int) -> None:
        self._cells = cells

    def between(self, lo: np.ndarray, hi: np.ndarray) -> Range:
        return Range(lo, hi)

    def const(self, tensor: Tensor) -> Range:
        values = np.array([tensor.fractions] * self._cells, dtype=object)
        return Range(values, values)


def rational_signs(order: Sequence[Node], boxes: Sequence[Box]) -> dict[Node, tuple[np.ndarray, np.ndarray]]:
    """For some of the nodes, which come arguments first: where they are >= 0 on each box, and where <= 0."""
    sides = np.array(boxes, dtype=object)
    cells = Range(sides[..., 0], sides[..., 1])
    known = _ranges(order, cells)
    signs = {node: (lo >= 0, hi <= 0) for node, (lo, hi) in known.items()}
    for node in order:
        # Under a root, x - x^2 is not negative next to 0, which only its slope shows.
        if node.op == "power" and node.attr.denominator > 1 and (arg := node.args[0]) in known:
            up, down = signs[arg]
            signs[arg] = up if up.all() else up | _rises_from_a_corner(arg, cells), down
    return signs


def _rises_from_a_corner(node: Node, cells: Range) -> np.ndarray:
    """Where the mean value theorem, from the lowest corner or the highest, shows that the node is >= 0."""
    inputs = cells[0].shape[1]
    partials = [calculus.partial(node, inputs, axis) for axis in range(inputs)]
    slopes, shown = _ranges(walk(*partials), cells), np.zeros((len(cells[0]), node.size), bool)
    for corner, opposite in (cells, cells[::-1]):
        there = _ranges(walk(node), Range(corner, corner))
        if node in there and all(partial in slopes for partial in partials):
            moves = (opposite - corner).T[..., None]
            drops = (
                np.minimum(0, np.minimum(*(end * move for end in slopes[p])))
                for p, move in zip(partials, moves, strict=True)
            )
            shown |= there[node][0] + sum(drops) >= 0
    return shown


def _ranges(order: Sequence[Node], cells: Range) -> dict[Node, Range]:
    known: dict[Node, Range] = {}
    for node in order:
        if _is_small_polynomial(node) and all(arg in known for arg in node.args):
            ends = cells if node.op == "input" else step(_Unrounded(len(cells.lo)), node, [known[a] for a in node.args])
            if max(size_in_bits(number) for end in ends for number in end.flat) <= _MOST_BITS:
                known[node] = ends
    return known


def _is_small_polynomial(node: Node) -> bool:
    if (math.prod(node.attr) if node.op == "matmul" else node.size) > _MOST_TERMS:
        return False
    if node.op in ("power", "weight"):
        return is_small_power(node.attr) if node.op == "power" else bool(node.args)
    return node.op in ("input", "const", "gather", "add", "mul", "matmul")
