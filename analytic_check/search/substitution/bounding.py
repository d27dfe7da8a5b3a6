"""The choices for one batch of cells: its multipliers, and where to cut the cells that stay open."""

import os

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.elaborate.branches import with_entries
from analytic_check.elaborate.slopes import Defaults
from analytic_check.search.substitution.dual_ascent import DualAscent
from analytic_check.theories.substitution import Cells, Layers, Multipliers

P = lambda n, d: float(os.environ.get(n, d))


class Bounding(Defaults):
    """`earlier` holds the choices of each cell's parent, and gets its own."""

    def __init__(self, layers, substituted, members, sides, earlier, level, steps, rate, on_inputs, keeps_all) -> None:
        super().__init__(layers, substituted)
        self.members, self.sides, self.earlier, self.level, self.steps = members, sides, earlier, level, steps
        self.keeps_all, self.on_inputs, self.rate = keeps_all, on_inputs, rate
        self.adjoints = np.zeros(self.lines.shape[1:])
        self.plain = np.zeros(self.lines.shape[1:])
        self.entries = {}
        self._rows = []
        self.corners = None

    def observe(self, k: int, cells: np.ndarray, units: np.ndarray, adjoints: dict[int, Array]) -> None:
        if k == len(self.layers.units):
            self._elements = cells, units, adjoints
        elif self.on_inputs:
            self._rows.append((cells, units + self.layers.columns[k].start, adjoints[0]))

    def multipliers(self, cells: Cells) -> Multipliers | None:
        if not len(rows := np.flatnonzero(cells.peak > self.level)):
            return None
        members = self.members[cells.clause[rows]]
        ascent = DualAscent(self, rows, cells.lo, cells.hi, members, self.sides[rows])
        start = ascent.start(members / members.sum(axis=1, keepdims=True), self.earlier[rows])
        found = ascent.run(start, self.steps, self.level, self.rate)
        self.adjoints[rows], self.corners = found.adjoints, ascent.corner(found.adjoints)
        self.earlier[rows] = np.nan
        self.earlier[rows[ascent.owners], ascent.places] = found.choices.ravel()[ascent.free]
        self.estimates = cells.peak.copy()
        self.estimates[rows] = np.minimum(cells.peak[rows], found.bound)
        is_kept = found.bound < cells.peak[rows] if self.keeps_all else found.bound <= self.level
        if not is_kept.any():
            return None
        used = is_kept[ascent.owners]
        owners, places = (np.cumsum(is_kept) - 1)[ascent.owners[used]], ascent.places[used]
        values = found.choices.ravel()[ascent.free[used]].astype(np.float32)
        self.entries = rows[is_kept][owners], places, values
        return with_entries(self, rows[is_kept], owners, places, values)

    def gaps(self, cells):
        """How far apart the lines of each unit are, at most."""
        gaps = np.zeros(cells.lo.shape)
        for k, (z, below, above) in self.polygons.items():
            part = self.layers.columns[k]
            if len(z) == 3:
                gaps[:, part] = -np.minimum(z[0], 0) * self.lines[1][:, part]
            else:
                gaps[:, part] = np.ptp(below - self.lines[:, :, part].mean(axis=0) * z, axis=0)
        return gaps

    def columns(self, cells: Cells, first) -> np.ndarray:
        gaps, inputs = self.gaps(cells), self.layers.columns[0]
        widths = (cells.hi - cells.lo)[:, inputs]
        direct = np.abs(self.adjoints[:, inputs]) * widths
        if not self.on_inputs:
            scores = gaps * (np.maximum(-self.adjoints, 0) + P("POS", 0.1) * np.abs(self.adjoints))
            return np.where(scores.max(axis=1) > 0, scores.argmax(axis=1), (direct + 1e-300 * widths).argmax(axis=1))
        loose = gaps * (np.abs(self.adjoints) * P("POS", 1) + (1 - P("POS", 1)) * np.maximum(-self.adjoints, 0))
        blame = np.zeros(widths.shape)
        if first is not None:
            reach = first[None] * widths[:, None]
            part = self.layers.columns[1]
            blame += P("FIRST", 1) * np.einsum("cu,cui->ci", loose[:, part] / (reach.sum(axis=2) + 1e-300), reach)
        if self._rows:
            owners, columns, slopes = (np.concatenate(part) for part in zip(*self._rows))
            reach = np.abs(slopes) * widths[owners]
            shares = reach * (loose[owners, columns] / (2 * reach.sum(axis=1) + 1e-300))[:, None]
            blame += np.stack([np.bincount(owners, share, len(widths)) for share in shares.T], axis=1)
        return (blame + P("DIRECT", 0.1) * direct + 1e-300 * widths).argmax(axis=1)
