"""Which side of a cell to halve: the one that is most to blame for the looseness of a relaxation."""

import numpy as np

from analytic_check.network.graph import Node
from analytic_check.theories.covers import Cells, Relaxation

_LEAD = 24  # how many halvings one side may be ahead of another that has any blame


def best_axes(relaxed: Relaxation, root: Node, cells: Cells, elements: np.ndarray | None = None) -> np.ndarray:
    """For a relaxation whose span of the root has been taken. `elements` names the one that matters in each cell."""
    if relaxed.inputs == 1:
        return cells.widest_axes()
    near = relaxed.e.approximate
    blame, upstream = np.zeros((2, relaxed.inputs, len(cells)))
    unexplained = np.zeros(len(cells), bool) | ~relaxed.forms[root].span.finite().all(axis=1)
    for node, model in relaxed.models.items():
        error = near(model.error) + np.zeros((len(cells), node.size))
        looseness = error * _weight(relaxed, root, node, elements)
        if unexplained.any():
            # Where the root has no range, the first operation without one takes all the blame.
            undefined = ~relaxed.forms[node].span.finite() & unexplained[:, None]
            first = undefined.any(axis=1)
            looseness[unexplained], blame[:, unexplained] = undefined[unexplained], 0
            unexplained &= ~first
            looseness[first] *= 1e200
        inherited, added = upstream / (upstream.sum(axis=0) + 1e-300), []
        for arg in relaxed.arguments(node) if node.op != "matmul" else ():
            form = relaxed.forms[arg]
            if form.slopes is None:
                continue
            remainder = 0 if form.remainder is None else near(form.remainder)
            reach = near(form.slope_norm) + remainder + 1e-300
            sizes = np.abs(near(form.slopes[: relaxed.inputs])).swapaxes(0, 1)
            amounts = np.stack([looseness, error], axis=-1) / reach[..., None]
            amounts[~np.isfinite(amounts)] = 0
            shares = sizes @ (amounts if arg.size == node.size else amounts.sum(axis=1, keepdims=True))
            blame += shares[..., 0].T + inherited * (amounts[..., 0] * remainder).sum(axis=1)
            added.append(shares[..., 1].T)
        upstream += sum(added)
    usable = np.array([[side.lo < side.hi] for side in cells.box]) & (blame > 0)
    least = np.where(usable, cells.depth.T, np.inf).min(axis=0)
    blame = np.where(usable & (least + _LEAD > cells.depth.T), blame, 0)
    return np.where(blame.any(axis=0), blame.argmax(axis=0), cells.widest_axes())


def _weight(relaxed: Relaxation, root: Node, node: Node, elements: np.ndarray | None) -> np.ndarray | float:
    if not (adjoints := relaxed.adjoints(root)):
        return 1.0
    total: np.ndarray | float = 0.0
    for index, weights in enumerate(adjoints):
        if (weight := weights.get(node)) is not None:
            size = np.abs(relaxed.e.approximate(weight))
            total = total + (size if elements is None else size * (elements == index)[:, None])
    return total
