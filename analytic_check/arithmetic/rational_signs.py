"""Signs of a graph's small polynomial parts, by exact interval arithmetic. No ball shows x - 1/10 >= 0 from 1/10 on."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from analytic_check.network import calculus
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Box, size_in_bits

Ends = tuple[np.ndarray, np.ndarray]  # Fractions, of the shape (cells, size)

_MOST_TERMS, _MOST_BITS, _MOST_POWER = 16, 4000, 8


def rational_signs(order: Sequence[Node], boxes: Sequence[Box]) -> dict[Node, tuple[np.ndarray, np.ndarray]]:
    """For some of the nodes, which come arguments first: where they are >= 0 on each box, and where <= 0."""
    sides = np.array(boxes, dtype=object)
    cells = sides[..., 0], sides[..., 1]
    known = _ranges(order, cells)
    signs = {node: (lo >= 0, hi <= 0) for node, (lo, hi) in known.items()}
    for node in order:
        # Under a root, x - x^2 is not negative next to 0, which only its slope shows.
        if node.op == "power" and node.attr.denominator > 1 and (arg := node.args[0]) in known:
            up, down = signs[arg]
            signs[arg] = up if up.all() else up | _rises_from_a_corner(arg, cells), down
    return signs


def _rises_from_a_corner(node: Node, cells: Ends) -> np.ndarray:
    """Where the mean value theorem, from the lowest corner or the highest, shows that the node is >= 0."""
    inputs = cells[0].shape[1]
    partials = [calculus.partial(node, inputs, axis) for axis in range(inputs)]
    slopes, shown = _ranges(walk(*partials), cells), np.zeros((len(cells[0]), node.size), bool)
    for corner, opposite in (cells, cells[::-1]):
        there = _ranges(walk(node), (corner, corner))
        if node in there and all(partial in slopes for partial in partials):
            steps = (opposite - corner).T[..., None]
            drops = (
                np.minimum(0, np.minimum(*(end * step for end in slopes[p])))
                for p, step in zip(partials, steps, strict=True)
            )
            shown |= there[node][0] + sum(drops) >= 0
    return shown


def _ranges(order: Sequence[Node], cells: Ends) -> dict[Node, Ends]:
    known: dict[Node, Ends] = {}
    for node in order:
        is_small = (math.prod(node.attr) if node.op == "matmul" else node.size) <= _MOST_TERMS
        if is_small and all(arg in known for arg in node.args):
            ends = _ends(node, [known[arg] for arg in node.args], cells)
            if ends and max(size_in_bits(number) for end in ends for number in end.flat) <= _MOST_BITS:
                known[node] = ends
    return known


def _ends(node: Node, args: list[Ends], cells: Ends) -> Ends | None:
    match node.op, args:
        case "input", []:
            return cells
        case "const", []:
            values = np.array([node.attr.fractions] * len(cells[0]), dtype=object)
            return values, values
        case "weight", [value]:
            return value
        case "gather", _:
            lo, hi = (np.hstack(parts)[:, node.attr] for parts in zip(*args, strict=True))
            return lo, hi
        case "add", [a, b]:
            return a[0] + b[0], a[1] + b[1]
        case "mul", [a, b]:
            return _around([x * y for x in a for y in b])
        case "matmul", [a, b]:
            p, q, r = node.attr
            lo, hi = _around([x.reshape(-1, p, q, 1) * y.reshape(-1, 1, q, r) for x in a for y in b])
            return lo.sum(axis=2).reshape(-1, p * r), hi.sum(axis=2).reshape(-1, p * r)
        case "power", [(lo, hi)] if node.attr.denominator == 1 and 0 < node.attr <= _MOST_POWER:
            nearest_zero = np.minimum(np.maximum(lo, 0), hi)
            return _around([end ** int(node.attr) for end in (lo, nearest_zero, hi)])
    return None


def _around(candidates: list[np.ndarray]) -> Ends:
    return reduce(np.minimum, candidates), reduce(np.maximum, candidates)
