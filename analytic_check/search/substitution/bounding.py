"""The choices for one batch of cells: its multipliers, and where to cut the cells that stay open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.elaborate.branches import with_entries
from analytic_check.elaborate.slopes import Defaults
from analytic_check.network.calculus import has_corner
from analytic_check.search.substitution.dual_ascent import DualAscent
from analytic_check.theories.substitution import Cells, Layers, Multipliers

_STEPS_ON_INPUTS, _STEPS_ON_UNITS = 4, 20
_MINOR = 0.1  # the weight of a lesser reason to cut


class Inheritance(NamedTuple):
    """What an open cell has from its parent."""

    estimate: float = np.inf
    places: np.ndarray = np.zeros(0, np.int32)  # of the multipliers that were free
    values: np.ndarray = np.zeros(0, np.float32)
    cuts: tuple[tuple[int, int], ...] = ()  # the column of each unit that was cut, and 1 for the lower half or -1


class Entries(NamedTuple):
    """Multipliers other than the defaults, by rows."""

    rows: np.ndarray
    places: np.ndarray
    values: np.ndarray


class Bounding(Defaults):
    """Cuts on inputs pay when hidden layers are bounded afresh, and cuts on units when the multipliers are good.

    With `keeps_all`, multipliers are handed in even where they leave the cell open, so that each cell has a bound.
    """

    def __init__(
        self,
        layers: Layers,
        members: np.ndarray,
        inherited: Sequence[Inheritance],
        level: float,
        on_inputs: bool,
        keeps_all: bool,
    ) -> None:
        super().__init__(layers, np.array([on_inputs and each.estimate < np.inf for each in inherited]))
        self._members, self._inherited, self._level = members, inherited, level
        self._on_inputs, self._keeps_all = on_inputs, keeps_all
        self._slopes: list[tuple[np.ndarray, ...]] = []  # of the bounds on hidden units, in the inputs
        self.adjoints, self.passes = np.zeros(self.lines.shape[1:]), 0
        self.entries = Entries(np.zeros(0, np.int64), *Inheritance()[1:3])
        self.corners = np.zeros((len(inherited), layers.columns[0].stop))
        self.bequests: dict[int, Inheritance] = {}

    def observe(self, k: int, cells: np.ndarray, units: np.ndarray, adjoints: dict[int, Array]) -> None:
        self.passes += len(cells) // 2
        if self._on_inputs and k < len(self.layers.units):
            self._slopes.append((cells, units + self.layers.columns[k].start, adjoints[0]))

    def multipliers(self, cells: Cells) -> Multipliers | None:
        if not len(rows := np.flatnonzero(cells.peak > self._level)):
            return None
        members, width = self._members[cells.clause[rows]], cells.lo.shape[1]
        earlier, sides = (
            np.full((len(rows), members.shape[1] + 3 * width), np.nan),
            np.zeros((len(rows), width), np.int8),
        )
        for i, row in enumerate(rows.tolist()):
            _, places, values, cuts = self._inherited[row]
            earlier[i, places] = values
            for column, side in cuts:
                sides[i, column] = side
        ascent = DualAscent(self, rows, cells.lo, cells.hi, members, sides)
        steps = _STEPS_ON_INPUTS if self._on_inputs else _STEPS_ON_UNITS
        found = ascent.run(ascent.start(earlier), steps, self._level)
        self.passes += 2 * steps * len(rows)
        self.adjoints[rows], self.corners[rows] = found.adjoints, found.points

        places, values = ascent.places.astype(np.int32), found.choices.ravel()[ascent.free].astype(np.float32)
        ends = np.searchsorted(ascent.owners, np.arange(len(rows) + 1)).tolist()
        estimates = np.fmin(cells.peak[rows], found.bound).tolist()
        for row, estimate, start, stop in zip(rows.tolist(), estimates, ends, ends[1:], strict=False):
            self.bequests[row] = Inheritance(
                estimate, places[start:stop], values[start:stop], self._inherited[row].cuts
            )
        is_kept = found.bound < cells.peak[rows] if self._keeps_all else found.bound <= self._level
        if not is_kept.any():
            return None
        used = is_kept[ascent.owners] & (values != ascent.defaults)
        self.entries = Entries(rows[ascent.owners[used]], places[used], values[used])
        return with_entries(self, rows[is_kept], (np.cumsum(is_kept) - 1)[ascent.owners[used]], *self.entries[1:])

    def columns(self, cells: Cells) -> np.ndarray:
        """For each cell, the unit whose lines cost the bound most, or the input that is most to blame for those."""
        gaps, inputs = self._gaps(), self.layers.columns[0]
        widths = (cells.hi - cells.lo)[:, inputs]
        blame = _MINOR * np.abs(self.adjoints[:, inputs]) * widths + 1e-300 * widths
        if not self._on_inputs:
            costs = np.nan_to_num(gaps * (np.maximum(-self.adjoints, 0) + _MINOR * np.abs(self.adjoints)))
            return np.where(costs.max(axis=1) > 0, costs.argmax(axis=1), blame.argmax(axis=1))
        if self._slopes:
            owners, columns, slopes = (np.concatenate(part) for part in zip(*self._slopes, strict=True))
            reach, costs = np.abs(slopes) * widths[owners], (gaps * np.abs(self.adjoints))[owners, columns]
            shares = reach * (costs / (2 * reach.sum(axis=1) + 1e-300))[:, None]
            blame += np.stack([np.bincount(owners, share, len(widths)) for share in shares.T], axis=1)
        return np.asarray(np.nan_to_num(blame).argmax(axis=1))

    def _gaps(self) -> np.ndarray:
        """How far apart the lines of each unit are, at most."""
        gaps = np.zeros(self.adjoints.shape)
        for k, (z, below, _) in self.polygons.items():
            part = self.layers.columns[k]
            if has_corner(self.layers.units[k]):
                gaps[:, part] = -np.minimum(z[0], 0) * self.lines[1][:, part]
            else:
                gaps[:, part] = np.ptp(below - self.lines[:, :, part].mean(axis=0) * z, axis=0)
        return gaps
