"""Signs of a graph's small polynomial parts, by exact interval arithmetic. No ball shows x - 1/10 >= 0 from 1/10 on."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from analytic_check.network.graph import Node
from analytic_check.numbers import Box, size_in_bits

Ends = tuple[np.ndarray, np.ndarray]  # Fractions, of the shape (cells, size)

_MOST_TERMS, _MOST_BITS, _MOST_POWER = 16, 4000, 8


def rational_signs(order: Sequence[Node], boxes: Sequence[Box]) -> dict[Node, tuple[np.ndarray, np.ndarray]]:
    """For some of the nodes, which come arguments first: where they are >= 0 on each box, and where <= 0."""
    known: dict[Node, Ends] = {}
    for node in order:
        is_small = (math.prod(node.attr) if node.op == "matmul" else node.size) <= _MOST_TERMS
        if is_small and all(arg in known for arg in node.args):
            ends = _ends(node, [known[arg] for arg in node.args], boxes)
            if ends and max(size_in_bits(number) for end in ends for number in end.flat) <= _MOST_BITS:
                known[node] = ends
    return {node: (lo >= 0, hi <= 0) for node, (lo, hi) in known.items()}


def _ends(node: Node, args: list[Ends], boxes: Sequence[Box]) -> Ends | None:
    match node.op, args:
        case "input", []:
            sides = np.array(boxes, dtype=object)
            return sides[..., 0], sides[..., 1]
        case "const", []:
            values = np.array([node.attr.fractions] * len(boxes), dtype=object)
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
