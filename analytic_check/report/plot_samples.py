"""Numbers to draw. Each is enclosed first, so that a plot never shows rounding noise as if it were h."""

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Interval, Point, brief, last_place, to_text
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.algebra.simplify import simplified
from analytic_check.search.analytic.regular import find_regular

_LADDER = (53, 128, 512, 2048, 8192)
_SHARP = 500  # an enclosure is sharp enough if the picture is this many times as tall
_FLOAT_WORK, _BALL_WORK = 3 * 10**9, 4 * 10**7  # multiplications for one picture
_SECONDS_TO_SIMPLIFY = 5
_FAR = Fraction(10**300)


@dataclass(frozen=True)
class Scale:
    """Draws a number v at (v - origin) / unit, for ranges that floats cannot hold or tell apart."""

    origin: Fraction = Fraction(0)
    unit: Fraction = Fraction(1)

    @classmethod
    def for_size(cls, size: Fraction) -> "Scale":
        return cls(unit=last_place(size, 1)) if size and not 1e-3 <= size <= 1e5 else cls()

    @classmethod
    def for_range(cls, side: Interval) -> "Scale":
        size = max(-side.lo, side.hi)
        return cls(side.lo, cls.for_size(side.width).unit) if 0 < side.width * 10**4 < size else cls.for_size(size)

    def __call__(self, value: Fraction) -> float:
        return float(min(max((value - self.origin) / self.unit, -_FAR), _FAR))

    def label(self, name: str) -> str:
        if self.origin:
            name = f"{name} {'−' if self.origin > 0 else '+'} {brief(abs(self.origin), 24)}"
        return name if self.unit == 1 else f"{name}, in units of {to_text(self.unit)}"


@dataclass(frozen=True)
class Samples:
    """`values` has one axis for each side that varies, and then one for the elements. NaN is "undefined"."""

    function: Node
    ticks: list[list[Fraction]]
    values: np.ndarray
    scale: Scale


def sampled(h: Node, box: Box, marks: Sequence[Point] = (), size: Fraction | None = None) -> Samples:
    """On a grid that passes through the marks. `size` is the height that the picture will have at least."""
    probes, function = list(itertools.product(*_ticks(box, 25, marks[:1]))), h
    bits = _bits_needed(h, probes, size)
    if bits > _LADDER[0] and (form := _proved_form(h, box)) and (fewer := _bits_needed(form, probes, size)) < bits:
        function, bits = form, fewer
    order = walk(function)
    work = products(order) + 20 * sum(node.size for node in order if node.args)
    count = min(25_000, _FLOAT_WORK // work) if bits == _LADDER[0] else min(4_000, _BALL_WORK * 128 // (work * bits))
    ticks = _ticks(box, max(count, 100), marks)
    rows = _enclosed(function, list(itertools.product(*ticks)), bits)
    middles = [[value and (value.mid if value.lo * value.hi > 0 else Fraction(0)) for value in row] for row in rows]
    sizes = sorted(abs(value) for row in middles for value in row if value)
    scale = Scale.for_size(max(size or Fraction(0), sizes[len(sizes) * 19 // 20] if sizes else Fraction(0)))
    values = np.array([[math.nan if value is None else scale(value) for value in row] for row in middles])
    varying = [axis for axis, side in zip(ticks, box, strict=True) if side.width] or ticks[:1]
    return Samples(function, varying, values.reshape(*map(len, varying), h.size), scale)


def _ticks(box: Box, count: int, marks: Sequence[Point]) -> list[list[Fraction]]:
    steps = min(1200, count) if sum(side.width > 0 for side in box) <= 1 else math.isqrt(count)
    return [
        sorted({side.lo + side.width * Fraction(k, steps) for k in range(steps + 1)} | {mark[j] for mark in marks})
        if side.width
        else [side.lo]
        for j, side in enumerate(box)
    ]


def _enclosed(h: Node, points: list[Point], bits: int) -> list[list[Interval | None]]:
    rows: list[list[Interval | None]] = []
    for start in range(0, len(points), 512):
        batch = points[start : start + 512]
        with AUTO.at(bits) as e:
            ends = e.ends(run(h, e, {build.inputs(len(batch[0])): e.points(batch)}))
        found = [ends[i : i + h.size] for i in range(0, len(ends), h.size)]
        rows += found * (len(batch) // len(found))  # a constant has one row
    return rows


def _bits_needed(h: Node, probes: list[Point], size: Fraction | None) -> int:
    def known(bits: int) -> list[Interval]:
        return [value for row in _enclosed(h, probes, bits) for value in row if value]

    # A value that floats cannot enclose may have overflowed, and need not be undefined.
    defined = len(known(_LADDER[1]))
    for bits in _LADDER:
        values = known(bits)
        height = max([size or Fraction(0), *(max(value.lo, -value.hi) for value in values)])
        if len(values) >= defined and all(value.width * _SHARP <= height for value in values):
            return bits
    return _LADDER[-1]


def _proved_form(h: Node, box: Box) -> Node | None:
    """h with its cancellations carried out, for a function that is defined everywhere."""
    with suppress(NotProved, OutOfTime), budget.within(min(_SECONDS_TO_SIMPLIFY, budget.remaining() / 4)):
        form = simplified(h, box)
        if form and find_regular(h, box, False, 2_000) is not None and find_identity(build.sub(h, form), box):
            return form
    return None
