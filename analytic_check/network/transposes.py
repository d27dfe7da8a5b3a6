"""The transpose of each operation, as a linear map of one argument. Every pass back through a graph is made of these.

An adjoint gives each element of a node a coefficient, along its last axis. Its transpose t, for one argument, has
adjoint . node = t . argument, when the node's other terms are left out.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from analytic_check.network.graph import Node, walk


class Arrays(Protocol):
    """The operations of an array interpreter that a transpose needs."""

    def number(self, value: int) -> Any: ...
    def total(self, a: Any, axis: int) -> Any: ...
    def gather(self, parts: Sequence[Any], indices: np.ndarray) -> Any: ...
    def matmul(self, a: Any, b: Any, shape: tuple[int, int, int]) -> Any: ...


def transpose(
    arrays: Arrays,
    node: Node,
    place: int,
    adjoint: Any,
    factor: Any = None,
    wanted: np.ndarray | None = None,
    held: np.ndarray | None = None,
) -> Any:
    """The adjoint of the argument at `place`, or of its `wanted` elements, which are in order.

    `factor` multiplies that argument: it is the other side of a product, or the slope of an elementwise operation.
    The adjoint of a gather may be given for the `held` elements alone.
    """
    arg = node.args[place]
    if node.op == "gather":
        sources = (node.attr if held is None else node.attr[held]) - sum(part.size for part in node.args[:place])
        return _scatter(arrays, adjoint, sources, np.arange(arg.size) if wanted is None else wanted)
    if node.op == "matmul":
        p, q, r = node.attr
        if wanted is not None and (p if place else r) == 1:
            # In an outer product each wanted element is one multiplication.
            left, right, width = (factor, adjoint, r) if place else (adjoint, factor, q)
            return left[..., wanted // width] * right[..., wanted % width]
        flat = adjoint.reshape(-1, node.size)
        turned = factor.reshape(-1, *((p, q) if place else (q, r))).swapaxes(1, 2).reshape(len(factor), -1)
        product = arrays.matmul(turned, flat, (q, p, r)) if place else arrays.matmul(flat, turned, (p, r, q))
        whole = product.reshape(*adjoint.shape[:-1], arg.size)
    else:
        whole = adjoint if factor is None else adjoint * factor
        if arg.size < node.size:
            whole = arrays.total(whole, -1)[..., None]  # the argument was repeated
    return whole if wanted is None or len(wanted) == arg.size else whole[..., wanted]


def _scatter(arrays: Arrays, adjoint: Any, sources: np.ndarray, wanted: np.ndarray) -> Any:
    """For each wanted element, the sum of the adjoint over the places whose source it is."""
    places = np.flatnonzero((sources >= wanted[0]) & (sources <= wanted[-1]))
    places = places[np.argsort(sources[places], kind="stable")]
    first, last = (np.searchsorted(sources[places], wanted, side) for side in ("left", "right"))
    if (last - first == 1).all():
        return adjoint[..., places[first]]
    if (counts := last - first).max() * len(wanted) > 4 * (counts.sum() + len(wanted)):
        is_few = 2 * counts <= counts.max()  # one table for all would be mostly zeros
        parts = [_scatter(arrays, adjoint, sources, wanted[some]) for some in (~is_few, is_few)]
        return arrays.gather(parts, np.argsort(np.argsort(is_few, kind="stable")))
    # Column i lists the places of wanted[i], and is filled up with the place of a zero.
    ranks = first + np.arange(max(1, counts.max()))[:, None]
    table = np.append(places, len(sources))[np.where(ranks < last, ranks, -1)]
    copies = arrays.gather([adjoint, arrays.number(0)], table)
    return copies[..., 0, :] if len(table) == 1 else arrays.total(copies, -2)


class _Masks:
    """Arrays of one row of truth values, in which a sum is `or`. One side of a `matmul` must be all true."""

    def number(self, value: int) -> np.ndarray:
        return np.full((1, 1), bool(value))

    def total(self, a: np.ndarray, axis: int) -> Any:
        return a.any(axis)

    def gather(self, parts: Sequence[np.ndarray], indices: np.ndarray) -> np.ndarray:
        return np.hstack(parts)[:, indices]

    def matmul(self, a: np.ndarray, b: np.ndarray, shape: tuple[int, int, int]) -> np.ndarray:
        p, q, r = shape
        return np.outer(a.reshape(p, q).any(axis=1), b.reshape(q, r).any(axis=0))


def used_elements(root: Node, signs: Mapping[Node, np.ndarray]) -> dict[Node, np.ndarray]:
    """The elements of each node from which the root is sure to be computed.

    A branch of a `where` counts only where `signs` has its condition as 1 or -1, and so shows that it is taken.
    """
    order = walk(root)
    used = {node: np.full((1, node.size), node == root) for node in order}
    for node in reversed(order):
        for place, arg in enumerate(node.args):
            factor = np.ones((1, node.args[1 - place].size), bool) if node.op == "matmul" else None
            if node.op == "where" and place:
                factor = signs.get(node.args[0], np.zeros(1)) == (1 if place == 1 else -1)
            used[arg] |= transpose(_Masks(), node, place, used[node], factor)
    return {node: mask[0] for node, mask in used.items()}


def accumulate(totals: dict[Any, Any], key: object, part: Any) -> None:
    """Adjoints that reach one node by several paths add up."""
    totals[key] = totals[key] + part if key in totals else part
