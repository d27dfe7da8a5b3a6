"""The best multipliers for a cell on which every ReLU has one sign. Gradient steps would only creep towards them."""

from typing import NamedTuple

import numpy as np

from analytic_check.theories.substitution import Layers

_PENALTY = 1e4  # on leaving the cell, so that an empty one has finite multipliers


class Optimum(NamedTuple):
    weights: np.ndarray
    duals: np.ndarray
    point: np.ndarray


def optimum(
    layers: Layers, lo: np.ndarray, hi: np.ndarray, members: np.ndarray, sides: np.ndarray, ends: np.ndarray
) -> Optimum | None:
    """Maximises the least member. Each argument that was cut keeps to its side of its end."""
    from scipy.optimize import linprog  # slower to import than most properties are to decide

    inputs = layers.columns[0]
    free = np.flatnonzero((lo < hi)[inputs])
    # Row 0 holds values at the low corner, and the others hold slopes.
    rows = np.zeros((1 + len(free), inputs.stop))
    rows[0], rows[1 + np.arange(len(free)), free] = lo[inputs], 1
    values, arguments = [rows], [rows]
    for k, part in enumerate(layers.columns[1:], 1):
        z = layers.linear_part(k, values, layers.factors) + (np.arange(len(rows)) == 0)[:, None] * layers.offsets[k]
        arguments.append(z)
        values.append(z * (hi[part] > 0))
    cut = np.flatnonzero(sides)
    outputs, limited = arguments[-1][:, members], np.hstack(arguments)[:, cut] * sides[cut]
    count = outputs.shape[1]
    # The unknowns are the steps from that corner, the least member, and how far the cell is left.
    matrix = np.block([[-outputs[1:].T, np.tile([1, 0], (count, 1))], [limited[1:].T, np.tile([0, -1], (len(cut), 1))]])
    limits = np.concatenate([outputs[0], ends[cut] * sides[cut] - limited[0]])
    if not (np.isfinite(matrix).all() and np.isfinite(limits).all()):
        return None
    costs = np.concatenate([np.zeros(len(free)), [-1, _PENALTY]])
    found = linprog(costs, matrix, limits, bounds=[*((0, w) for w in (hi - lo)[free]), (None, None), (0, None)])
    if found.status:
        return None
    weights, duals, point, prices = np.zeros(len(members)), np.zeros(len(lo)), rows[0], -found.ineqlin.marginals
    weights[members], duals[cut] = np.maximum(prices[:count], 0), prices[count:] * sides[cut]
    point[free] += found.x[: len(free)]
    return Optimum(weights / weights.sum(), duals, point)
