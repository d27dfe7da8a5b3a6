"""Which relaxation suits a function, judged by a trial on a few cells."""

import numpy as np

from analytic_check import limits
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.numbers import Box
from analytic_check.theories.covers import Cells, relaxations, values_per_cell, whole_activations

_LEAST_UNITS = 100  # in narrower networks, errors grow too little from layer to layer for quadratics to pay
_MOST_QUADRATIC_VALUES = 5_000_000  # in one cell
_TRIAL_CELLS, _TRIAL_HALVINGS = 3, 12
_LEAD = 1.1  # the plain relaxation is kept unless another is better by this factor


def best_method(function: Node, box: Box) -> str:
    moving, n = moving_nodes(walk(function)), len(box)
    curved = [node.size for node in moving if node.op == "apply" and node.attr != "relu"]
    costs = {"whole": 0.7} if whole_activations(function) else {}  # of a cell, against the plain relaxation
    fits = values_per_cell([function], n, "quadratic") <= limits.PASS_VALUES
    if fits and len(curved) > 1 and sum(curved) >= _LEAST_UNITS and n * n * sum(curved) <= _MOST_QUADRATIC_VALUES:
        costs["quadratic"] = costs.get("whole", 1) * (1.1 + n * n / 40)
    if not costs or not (sides := sum(side.lo < side.hi for side in box)):
        return "plain"
    rng, whole = np.random.default_rng(0), Cells.whole(box)
    cells = whole[np.zeros(_TRIAL_CELLS, int)]
    for _ in range(min(_TRIAL_HALVINGS, 3 * sides)):
        cells = cells.halves(cells.widest_axes())[2 * np.arange(_TRIAL_CELLS) + rng.integers(0, 2, _TRIAL_CELLS)]
    cells = Cells.joined([whole, cells])
    plain, scores = _widths(function, cells, "plain"), {}
    for method, cost in {"plain": 1 / _LEAD, **costs}.items():
        widths = plain if method == "plain" else _widths(function, cells, method)
        # Beyond the table of an activation, no halving would give a bound.
        if method == "plain" or (np.isfinite(widths) >= np.isfinite(plain)).all():
            scores[method] = np.log(widths[1:] + 1e-300).mean() + np.log(cost) * min(1, 4 / sides)
    return min(scores, key=scores.__getitem__)


def _widths(function: Node, cells: Cells, method: str) -> np.ndarray:
    with AUTO.at(FLOAT_BITS) as floats:
        ends = [relaxed.span(function).bounds() for relaxed in relaxations([function], floats, cells, method)]
        return np.concatenate([(hi - lo).max(axis=1) for lo, hi in ends])
