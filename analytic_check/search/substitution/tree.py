"""What a branch and bound has done with its cells, and the evidence that this gives."""

from typing import NamedTuple

import numpy as np

from analytic_check.elaborate.branches import Branches


class Record(NamedTuple):
    """Of some cells that have been bounded. The last three are as in `Branches`."""

    labels: np.ndarray
    peaks: np.ndarray
    halves: np.ndarray  # the label of the lower half, and the upper has the next
    codes: np.ndarray
    counts: np.ndarray
    places: np.ndarray
    values: np.ndarray


def branches(records: list[Record], roots: int, level: float, clip: float) -> Branches:
    """The tree down to the first cells whose peaks are at most the level. Only these need their multipliers."""
    labels, peaks, halves, codes, counts, places, values = map(np.concatenate, zip(*records, strict=True))
    order, levels, wanted = np.argsort(labels), [], np.arange(roots)
    in_order = labels[order]
    while len(wanted):
        levels.append(rows := order[in_order.searchsorted(wanted)])
        wanted = (halves[rows[peaks[rows] > level], None] + [0, 1]).ravel()
    rows = np.concatenate(levels)
    is_leaf = peaks[rows] <= level
    kept = counts[rows] * is_leaf
    entries = np.arange(kept.sum()) + np.repeat((np.cumsum(counts) - counts)[rows] - (np.cumsum(kept) - kept), kept)
    return Branches(np.where(is_leaf, codes[rows] % 2, codes[rows]), kept, places[entries], values[entries], clip)
