"""Numerical questions about a function of one input, at whatever precision they need."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

import numpy as np

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.backends.reals import Ball
from analytic_check.elaborate.known_signs import KnownSigns
from analytic_check.kernel import Json
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval, size_in_bits, to_text
from analytic_check.search.plain import Plain
from analytic_check.theories.taylor import Jets, series

FIRST_CELLS = 64  # of a search in float64


class Probe:
    def __init__(self, f: Node, known: KnownSigns) -> None:
        self.f, self.known = f, known
        order = walk(f)
        # Batches in float64 pay off for dense layers. A formula is better served by Arb from the start.
        self.is_large = any(node.op == "matmul" for node in order) and products(order) > 150
        self.ladder = (FLOAT_BITS, 128, 512, 2048) if self.is_large else (128, 512, 2048, 8192)
        self._lost: set[Fraction] = set()  # where no precision gives a sign

    def signs(self, points: Sequence[Fraction]) -> list[tuple[int, int]]:
        """The sign at each point, or 0, with the bits that it took."""
        found = [(0, self.ladder[-1])] * len(points)
        for bits in self.ladder:
            if all(sign for sign, _ in found):
                break
            unknown = [i for i, (sign, _) in enumerate(found) if not sign and not self._is_lost(points[i])]
            signs = self.known.signs(self.f, [points[i] for i in unknown], bits, retry=False)
            for i, sign in zip(unknown, signs, strict=True):
                found[i] = sign, bits
        self._lost.update(point for point, (sign, _) in zip(points, found, strict=True) if not sign)
        return found

    def _is_lost(self, point: Fraction) -> bool:
        return bool(self._lost) and point in self._lost

    def jet(self, at: Ball, order: int) -> list[Ball] | None:
        return series.expand(self.f, at, order, AUTO.reals)[0]

    def order_at(self, point: Fraction, bits: int) -> int | None:
        """The first coefficient that is certainly not zero."""
        for order in (2, 16, 64, limits.MULTIPLICITY):
            if series.cost(self.f, order, bits) < limits.SERIES_WORK // 20:
                with AUTO.reals.precision(bits):
                    found = [k for k, c in enumerate(self.jet(AUTO.reals.exact(point), order) or ()) if reals.sign(c)]
                if found:
                    return found[0]
        return None

    def multiple_zero(self, cell: Interval, bits: int) -> tuple[Fraction, int] | None:
        """A point of the cell that looks like a multiple zero to this precision, with its multiplicity."""
        with AUTO.reals.precision(bits):
            z, width, multiplicity = AUTO.reals.exact(cell.mid).mid(), AUTO.reals.exact(cell.width), 0
            # Newton's method on f / f' converges fast whatever the multiplicity, and estimates it.
            for _ in range(8):
                jet = self.jet(z, 2)
                if not jet or not reals.sign(jet[0]) or not reals.sign(scale := jet[1] ** 2 - 2 * jet[0] * jet[2]):
                    break
                step, estimate = jet[0] * jet[1] / scale, jet[1] ** 2 / scale
                if not (abs(step) < width and abs(estimate) < limits.MULTIPLICITY):
                    return None
                z, multiplicity = (z - step).mid(), round(float(estimate))
                if abs(step) * 1000 < width:
                    break
            if multiplicity < 2:
                return None
            for _ in range(bits.bit_length() + 2):
                jet = self.jet(z, multiplicity)
                if not jet or not reals.sign(jet[-1]):
                    return None
                z = (z - jet[-2] / (multiplicity * jet[-1])).mid()
            point = reals.ends(z)
            slack = AUTO.reals.exact(Fraction(1, 1 << bits * 4 // 5)) * (abs(z) + width)
            jet = self.jet((z - slack).union(z + slack), multiplicity)
            if point and cell.lo < point.lo < cell.hi and jet and not any(map(reals.sign, jet[:-1])):
                return point.lo, multiplicity
        return None

    def float_zeros(self, brackets: Sequence[Interval], starts: Sequence[Fraction], digits: int) -> list[Fraction]:
        """Newton's method in floats, kept inside brackets on which f changes sign."""
        lo, hi = (Tensor([bracket[end] for bracket in brackets]).nearest for end in (0, 1))
        rising = np.array([sign for sign, _ in self.signs([bracket.hi for bracket in brackets])])
        jets, z = Jets(Plain(), 1), Tensor(starts).nearest
        with np.errstate(all="ignore"):
            for _ in range(12):
                value, slope = (c[:, 0] for c in jets.filled(run(self.f, jets, {T: jets.variable(z[:, None])})))
                lo, hi = np.where(value * rising < 0, z, lo), np.where(value * rising > 0, z, hi)
                step = value / slope
                z = np.where((lo <= z - step) & (z - step <= hi), z - step, (lo + hi) / 2)
                # The next step would be about the square of this one.
                if np.all(abs(step) <= 10 ** (-min(digits, 12) / 2 - 1.5) * abs(z)):
                    break
        guesses = [Fraction(guess) for guess in np.nan_to_num(z).tolist()]
        return [guess if b.lo < guess < b.hi else b.mid for guess, b in zip(guesses, brackets, strict=True)]

    def precise_zero(self, bracket: Interval, start: Fraction, good_bits: int, bits: int) -> tuple[Fraction, int]:
        """The zero in a bracket to so many bits, and the working precision that it took."""
        (lo, hi), z, bits = bracket, start, max(bits, good_bits + 64)
        ((rising, _),) = self.signs([hi])
        for _ in range(5000):
            with AUTO.reals.precision(bits):
                jet = self.jet(AUTO.reals.exact(z), 1)
                step = jet and reals.ends(jet[0] / jet[1])
                side = reals.sign(jet[0]) * rising if jet else 0
            if step and max(-step.lo, step.hi) * (1 << good_bits) <= abs(z):
                break
            if not step or not side:
                if 2 * bits > limits.BITS // 4:
                    break
                bits *= 2
                continue
            lo, hi = (z, hi) if side < 0 else (lo, z)
            z = z - step.mid if lo < z - step.mid < hi else (lo + hi) / 2
            if size_in_bits(z) > 2 * bits:
                with AUTO.reals.precision(bits):
                    z = (reals.ends(AUTO.reals.exact(z).mid()) or bracket).mid
        return z, bits


@lru_cache(maxsize=1)
def cuts(on: Interval, count: int, shift: Fraction | int) -> tuple[Fraction, ...]:
    """The points that cut the range into equal cells, moved by a share of one cell."""
    step = on.width / count
    return tuple(accumulate([step] * (count - 2), initial=on.lo + step * (1 + shift)))


def nonzero_witness(
    f: Node, on: Interval, ladder: Sequence[int] = (FLOAT_BITS, 128, 512, 2048), known: KnownSigns | None = None
) -> Json | None:
    """A point of the range at which f is certainly not zero."""
    known = known or KnownSigns()
    usual = [*on, on.mid, on.lo + on.width * Fraction(3819, 10000)]
    for bits in ladder:
        if bits == FLOAT_BITS and not Probe(f, known).is_large:
            continue
        # A larger batch costs little more, and the subdivision will ask for these signs.
        points = [*usual, *cuts(on, FIRST_CELLS, 0)] if bits == FLOAT_BITS else usual
        for batch in (points, _at_other_scales(on) if bits == ladder[-1] else []):
            for point, sign in zip(batch, known.signs(f, batch, bits, retry=False), strict=True):
                if sign:
                    return {"at": to_text(point), "bits": bits}
    return None


def _at_other_scales(on: Interval) -> list[Fraction]:
    """On a wide range, a network is saturated at every point but those of ordinary size, or near an end."""
    steps = [Fraction(3819, 10000) * 10**k for k in (0, 1, 2, 4)] if on.width > 100 else []
    points = (start + side * step for step in steps for start in (0, *on) for side in (1, -1))
    return [point for point in points if on.holds(point)]
