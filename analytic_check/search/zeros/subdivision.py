"""Cutting a range into cells on which one analytic function, or one of its derivatives, has no zero."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import FLOAT_BITS
from analytic_check.network import build
from analytic_check.network.lines import T
from analytic_check.numbers import Interval, last_place, size_in_bits
from analytic_check.search.zeros.probe import FIRST_CELLS, Probe, cuts
from analytic_check.search.zeros.roots import RECOGNITION_BITS, Root, exact_root
from analytic_check.theories.zeros import TaylorModels

_BATCH = 256
_FLOAT_DEGREE = 3
_MOST_DEGREE = 96
_FINEST_BITS = 3000
UNRECOGNISED = "a multiple zero, or zeros too close to tell apart, at a point with no exact description"
TOO_FINE = "the function cannot be told from zero there"


class Tier(NamedTuple):
    degree: int
    bits: int

    def at_least(self, degree: int = 0, bits: int = 0) -> "Tier":
        return Tier(max(self.degree, degree), max(self.bits, bits))


@dataclass
class Cell:
    range: Interval
    tier: Tier
    order: int | None = None  # the derivative that has no zero
    depth: int = 0
    doubt: str = ""  # why its zeros are not known


class Subdivision:
    """`settled` and `pending` always partition the range, so the search may stop at any time."""

    def __init__(self, probe: Probe, on: Interval, digits: int) -> None:
        self.probe, self.f, self.on, self.digits = probe, probe.f, on, digits
        self.settled: list[Cell] = []
        self.roots: list[Root] = []
        self.pending = [Cell(on, Tier(_FLOAT_DEGREE, FLOAT_BITS) if probe.is_large else Tier(8, 128))]
        self.effort = 0  # in cells of the usual degree and precision
        if probe.known.never_zero(self.f, on):
            self.settled, self.pending = [Cell(on, Tier(0, FLOAT_BITS), 0)], []

    def advance(self) -> None:
        if not self.effort:
            self._start()
        count = _BATCH if self.pending and self.pending[0].tier.bits == FLOAT_BITS else _BATCH // 8
        batch = self.pending[:count]
        self.effort += sum(max(1, cell.tier.degree * cell.tier.bits // 1024) for cell in batch)
        tiers = defaultdict(list)
        for cell in batch:
            tiers[cell.tier].append(cell)
        outcome = _Outcome()
        for tier, cells in tiers.items():
            self._examine(cells, tier, outcome)
        self._commit(outcome, self.pending[count:])

    def _commit(self, outcome: "_Outcome", untouched: list[Cell]) -> None:
        self.settled += outcome.settled
        self.roots += outcome.roots
        # Taking the wide cells first leaves the least unresolved on a timeout.
        self.pending = untouched + outcome.pending

    def _start(self) -> None:
        """Zeros at the ends and at 0 are common, and no change of sign can show one at an end."""
        points = [p for p in dict.fromkeys((self.on.lo, Fraction(0), self.on.hi)) if self.on.holds(p)]
        for point, (sign, _) in zip(points, self.probe.signs(points), strict=True):
            cell = next((cell for cell in self.pending if cell.range.holds(point)), None)
            outcome = _Outcome()
            if cell and not sign and self._carve_rational(cell, point, outcome):
                self._commit(outcome, [other for other in self.pending if other is not cell])
        if self.probe.is_large:
            self.pending = [part for cell in self.pending for part in self._split(cell, FIRST_CELLS)]

    def _examine(self, cells: list[Cell], tier: Tier, outcome: "_Outcome") -> None:
        steps, only_remainder = np.zeros(len(cells)), np.zeros(len(cells), bool)

        def inspect(models: TaylorModels, shown: Any) -> None:
            only_remainder[:] = [order is None for _, order in shown.rows]
            if tier.bits == FLOAT_BITS:
                steps[:] = _steps_to_zero(models)
            if only_remainder.sum() > 6:
                polynomial = reduce(add, map(mul, models.centre, models.powers))
                only_remainder[:] &= models.balls.signs(polynomial)[:, 0] != 0

        orders = np.array(self.probe.known.examine(self.f, [cell.range for cell in cells], (0, 1), tier, inspect))
        apart, monotone = orders == 0, orders == 1
        # Many cells that fail only by their remainder mean cancellation, which a higher degree cures sooner.
        cancels = only_remainder.sum() > max(len(cells) // 2, 100 if tier.bits == FLOAT_BITS else 6)
        sharper = tier.at_least(min(2 * tier.degree, _MOST_DEGREE), 16 * tier.degree if tier.degree > 6 else 0)
        # One batch now makes each later question about a single point free.
        self.probe.signs(
            [p for i in np.flatnonzero(~apart) for p in (cells[i].range if monotone[i] else [cells[i].range.mid])]
        )
        for i, cell in enumerate(cells):
            budget.tick()
            if apart[i]:
                outcome.settled.append(Cell(cell.range, tier, 0))
            elif not (monotone[i] and self._settle_monotone(cell, steps[i], outcome)):
                self._dig(Cell(cell.range, sharper if cancels else tier, None, cell.depth), bool(monotone[i]), outcome)

    def _settle_monotone(self, cell: Cell, step: float, outcome: "_Outcome") -> bool:
        (left, left_bits), (right, right_bits) = self.probe.signs(cell.range)
        if left * right:
            tier = cell.tier.at_least(bits=max(left_bits, right_bits))
            outcome.settled.append(Cell(cell.range, tier, 1))
            if left != right:
                guess = cell.range.mid + Fraction(step)
                guess = guess if cell.range.lo < guess < cell.range.hi else cell.range.mid
                outcome.roots.append(Root({self.f: 1}, cell.range, guess, tier.bits))
        return bool(left * right)

    def _dig(self, cell: Cell, monotone: bool, outcome: "_Outcome") -> None:
        middle, width = cell.range.mid, cell.range.width
        if monotone and width * 10**self.digits < max(abs(middle), self.on.width):
            outcome.settled.append(Cell(cell.range, cell.tier, 1, doubt=TOO_FINE))
            return
        ((sign, bits),) = self.probe.signs([middle])
        if not sign and self._carve_rational(cell, middle, outcome):
            return
        cell.tier = cell.tier.at_least(bits=bits if sign else 0)
        due = cell.depth % 3 == 2 and (cell.tier.bits > FLOAT_BITS or cell.depth > 12)
        if due and not monotone and self._carve_multiple(cell, outcome):
            return
        parts = self._split(cell, 2) if size_in_bits(width) < _FINEST_BITS else []
        outcome.pending += parts if len(parts) > 1 else []
        outcome.settled += [] if len(parts) > 1 else [Cell(cell.range, cell.tier, None, doubt=TOO_FINE)]

    def _split(self, cell: Cell, count: int) -> list[Cell]:
        """Only at points where the sign is known, so that no zero lies in two cells."""
        lo, hi = cell.range
        for shift in (0, Fraction(1, 16), Fraction(-3, 4), Fraction(3, 4)):
            tried = cuts(cell.range, count, shift)
            if points := [p for p, (sign, _) in zip(tried, self.probe.signs(tried), strict=True) if sign]:
                break
        ranges = map(Interval, [lo, *points], [*points, hi])
        return [Cell(part, cell.tier, None, cell.depth + 1) for part in ranges]

    def _carve_rational(self, cell: Cell, point: Fraction, outcome: "_Outcome") -> bool:
        order = self.probe.order_at(point, 2 * RECOGNITION_BITS)
        root = order and exact_root({self.f: order}, cell.range, point, self.probe.known, [(T, build.const(point))])
        return bool(order and root and self._carve(cell, point, order, root, outcome))

    def _carve_multiple(self, cell: Cell, outcome: "_Outcome") -> bool:
        if not (found := self.probe.multiple_zero(cell.range, RECOGNITION_BITS)):
            return False
        point, order = found
        root = exact_root({self.f: order}, cell.range, point, self.probe.known)
        if not root and not self.probe.is_large and not self.probe.multiple_zero(cell.range, 4 * RECOGNITION_BITS):
            return False
        return self._carve(cell, root.guess if root else point, order, root, outcome)

    def _carve(self, cell: Cell, point: Fraction, order: int, root: Root | None, outcome: "_Outcome") -> bool:
        """Take out a neighbourhood of the point on which the derivative of that order has no zero."""
        tier = cell.tier.at_least(2 * order + 8, 128 + 8 * order)
        radius = cell.range.width if root else min(cell.range.width, max(abs(point), self.on.width) / 10**self.digits)
        for attempt in range(120):
            unit = last_place(radius, 2)
            lo, hi = (round((point + side * radius) / unit) * unit for side in (-1, 1))
            near = Interval(max(lo, cell.range.lo), min(hi, cell.range.hi))
            if all(self.probe.known.on(self.f, [near], order, tier)):
                break
            radius /= 2 ** (1 + attempt // 4)
            tier = tier.at_least(bits=min(tier.bits + attempt * attempt, 4096) if attempt > 8 else 0)
        else:
            return False
        outcome.settled.append(Cell(near, tier, order, doubt="" if root else UNRECOGNISED))
        if root:
            root.cell = near
            outcome.roots.append(root)
        # Beside a zero of high order, a model of lower degree would need tiny cells.
        sides = Interval(cell.range.lo, near.lo), Interval(near.hi, cell.range.hi)
        side_tier = cell.tier.at_least(order + 8, tier.bits) if order > 2 or not self.probe.is_large else cell.tier
        outcome.pending += [Cell(side, side_tier, None, cell.depth) for side in sides if side.width]
        return True


def _steps_to_zero(models: TaylorModels) -> np.ndarray:
    """About how far each cell's zero is from its midpoint, by reverting the cubic. It saves Newton two steps."""
    value, slope, second, third = (models.balls.approximate(c)[:, 0] for c in models.centre[:4])
    step, a, b = -value / slope, second / slope, third / slope
    return np.nan_to_num(step * (1 + step * (step * (2 * a * a - b) - a)))


class _Outcome:
    def __init__(self) -> None:
        self.settled: list[Cell] = []
        self.pending: list[Cell] = []
        self.roots: list[Root] = []
