"""Samples of a function of one input on an open interval, and its zeros and kinks as exact constants."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.backends.reals import Ball
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, rational, rewrite, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.network.lines import T
from analytic_check.numbers import Interval, size_in_bits
from analytic_check.search.points import simplest
from analytic_check.search.zeros.recognise import pins
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, UNDEFINED, ZERO, critical_arguments, innermost_waves
from analytic_check.theories.taylor import series

_BITS, _MOST_BITS = 256, 8192
_ROOT_BITS = 1024
_SAME = Fraction(1, 1 << 100)  # the relative distance below which two computed points count as one
_NEWTON_STEPS = 40
_MOST_ROOTS = 40
_STEPS_OUT = [Fraction(k, 4) for k in range(17)] + [Fraction(k) for k in (5, 6, 7, 8, 10, 12, 16, 24, 40, 100, 1000)]
_FAR = [Fraction(10) ** k for k in (-300, -100, -30, -15, -9, -6, -4, -3, -2, -1, 4, 5, 6, 7, 9, 12, 15, 30, 100, 300)]


class Root(NamedTuple):
    value: Any  # a rational, to many digits
    exact: Node | None


def precision_for(f: Node) -> int:
    """Enough to tell f's stored numbers, such as 1 - 1e-300, from simpler ones."""
    longest = max((size_in_bits(value) for node in walk(f) if (value := rational(node))), default=0)
    return min(_BITS + longest // 128 * 256, _MOST_BITS)


def length(lo: Any, hi: Any) -> Any:
    return math.inf if math.inf in (-lo, hi) else hi - lo


def simple_beside(t: Fraction, offset: Fraction) -> Fraction:
    """A short rational from one to two offsets away."""
    return simplest(Interval(*sorted((t + offset, t + 2 * offset))))


def distinct(roots: Iterable[Root]) -> list[Node]:
    """Those with a closed form, in order."""
    ordered = sorted((root for root in roots if root.exact), key=lambda root: root.value)
    return [b.exact for a, b in pairwise([Root(math.inf, None), *ordered]) if b.exact and not is_same(a.value, b.value)]


def approximate(constant: Node | None, infinite: float = math.inf) -> Any:
    """A rational very near the constant."""
    if constant is None or (value := rational(constant)) is not None:
        return infinite if constant is None else value
    with AUTO.at(_ROOT_BITS) as balls:
        (ends,) = balls.ends(run(constant, balls, {}))
    return ends.mid if ends else math.nan


def is_same(a: Any, b: Any) -> bool:
    return math.inf not in (abs(a), abs(b)) and abs(a - b) <= _SAME * max(abs(a), abs(b))


def inner_point(lo: Any, hi: Any) -> Fraction:
    """A short rational well inside."""
    if lo == -math.inf or hi == math.inf:
        return Fraction(0) if lo < 0 < hi else Fraction(2 * math.ceil(lo) + 1 if lo >= 0 else 2 * math.floor(hi) - 1)
    return simplest(Interval((2 * lo + hi) / 3, (lo + 2 * hi) / 3))


def _grid(lo: Any, hi: Any, far: bool) -> list[Fraction]:
    points = {side * step for step in _STEPS_OUT for side in (1, -1)}
    if math.inf not in (-lo, hi):
        shares = [Fraction(1, 1024), *(Fraction(k, 32) for k in range(1, 32)), Fraction(1023, 1024)]
        points = points if hi - lo > 8 else {Fraction(0)}
        unit = Fraction(2) ** ((hi - lo).numerator.bit_length() - (hi - lo).denominator.bit_length() - 14)
        points |= {round((lo + share * (hi - lo)) / unit) * unit for share in shares}
    points |= {side * step for step in _FAR * far for side in (1, -1)}
    for end, side in ((lo, 1), (hi, -1)) if math.inf in (-lo, hi) else ():
        if abs(end) != math.inf:
            points |= {Fraction(round(end * 4096), 4096) + side * step for step in (Fraction(1, 512), *_STEPS_OUT[1:])}
    return sorted(t for t in points if lo < t < hi and not is_same(t, lo) and not is_same(t, hi))


def _flag(ball: Ball) -> int:
    return {-1: NEGATIVE, 0: ZERO, 1: POSITIVE}[reals.sign(ball)] if ball.is_finite() else UNDEFINED


def sign_at(f: Node, point: Fraction, radius: Fraction | int = 0) -> int:
    """As it seems: ZERO and UNDEFINED may be for want of precision."""
    with AUTO.at(precision_for(f)) as balls:
        return _flag(run(f, balls, {T: balls.boxes([(Interval(point - radius, point + radius),)])})[0, 0])


class Samples:
    """With `far`, also at very large and very small points."""

    def __init__(self, f: Node, lo: Any, hi: Any, far: bool = False) -> None:
        self.f, self.lo, self.hi, self.points = f, lo, hi, _grid(lo, hi, far) or [inner_point(lo, hi)]
        self.arguments = critical_arguments(f)
        with AUTO.at(precision_for(f)) as balls:
            values = trace([f, *self.arguments], balls, {T: balls.points([(t,) for t in self.points])})
        self._balls = {g: np.broadcast_to(values[g], (len(self.points), 1))[:, 0] for g in (f, *self.arguments)}
        self.signs = [_flag(ball) for ball in self._balls[f]]
        self.seem_zero = ZERO in self.signs and set(self.signs) <= {ZERO, UNDEFINED}

    def roots(self, g: Node) -> list[Root]:
        """Zeros of f or of a critical argument. Some may be missed."""
        found = [Root(approximate(c), c)] if (c := affine_root(g)) else []
        for start, near in () if found else islice(self._brackets(g), _MOST_ROOTS):
            if (root := root_near(g, start, near)) and not any(is_same(root.value, other.value) for other in found):
                found.append(root)
        return [
            r for r in found if self.lo < r.value < self.hi and not any(is_same(r.value, e) for e in (self.lo, self.hi))
        ]

    def _brackets(self, g: Node) -> Iterator[tuple[Fraction, Interval]]:
        """Around each change of sign, and each marked dip in size."""
        rows: list[tuple[Fraction, Ball]] = []
        for flag, group in groupby(zip(self.points, self._balls[g], strict=True), lambda row: _flag(row[1])):
            alike = list(group)
            # Near a zero the sign is lost to rounding, so the simplest of those points stands for them all.
            rows += [min(alike, key=lambda row: row[0].denominator)] if flag == ZERO else alike
        t, balls = zip(*rows, strict=True)
        signs = [reals.sign(ball) for ball in balls]
        for i, (a, b) in enumerate(pairwise(signs)):
            if a * b < 0:
                yield _bisected(g, Interval(t[i], t[i + 1]), _flag(balls[i])), Interval(t[i], t[i + 1])
            elif i and signs[i - 1] and b and balls[i].is_finite() and a * signs[i - 1] >= 0:
                with AUTO.reals.precision(_BITS):
                    left, size, right = (abs(ball).mid() for ball in balls[i - 1 : i + 2])
                    is_dip = size <= left and size <= right and (2 * size < left or 2 * size < right)
                if is_dip:
                    yield t[i], Interval(t[i - 1], t[i + 1])


def _bisected(g: Node, near: Interval, sign_below: int) -> Fraction:
    """A start for Newton's method. A range over many powers of 2 is first halved in its exponent."""
    for _ in range(6):
        while near.lo * near.hi > 0 and (ratio := max(near.hi / near.lo, near.lo / near.hi)) > 8:
            t = min(near, key=abs) * (1 << int(ratio).bit_length() // 2)
            near = Interval(t, near.hi) if sign_at(g, t) == sign_below else Interval(near.lo, t)
        near = near.halves()[sign_at(g, near.mid) == sign_below]
    return near.mid


def root_near(g: Node, start: Fraction, near: Interval) -> Root | None:
    """By Newton's method on g / g', which is as quick at a multiple zero as at a simple one."""
    with AUTO.reals.precision(_ROOT_BITS):
        t = start
        for _ in range(_NEWTON_STEPS):
            budget.tick()
            (jet,) = series.expand(g, AUTO.reals.exact(t), 2, AUTO.reals)
            if jet is None or not reals.sign(jet[0]):
                return _recognised(g, t) if jet or sign_at(g, t) == ZERO else None
            following = reals.ends(AUTO.reals.exact(t) - jet[0] * jet[1] / (jet[1] * jet[1] - 2 * jet[0] * jet[2]))
            if following is None or not near.holds(following.mid) or following.mid == t:
                return None
            step, t = abs(following.mid - t), following.mid
            simple = simplest(Interval(t - step, t + step))
            if near.holds(simple) and simple.denominator < 10**6 and not reals.sign(_value(g, simple)):
                return Root(simple, build.const(simple))
            if step < _SAME**2 * abs(t):
                return _recognised(g, t)
    return None


def _value(g: Node, t: Fraction) -> Ball:
    with AUTO.at(_ROOT_BITS) as balls:
        return run(g, balls, {T: balls.points([(t,)])})[0, 0]


def _recognised(g: Node, t: Fraction) -> Root:
    if t.denominator < 1 << 64:
        return Root(t, build.const(t))
    form = next((form for part, form in islice(pins([g], t, _BITS), 4) if part == T), None)
    return Root(t, form if form and is_same(approximate(form), t) else None)


def _line(g: Node) -> tuple[Node, Node] | None:
    """The value at 0 and the slope, if g is written as an affine function."""
    moving = moving_nodes(walk(g))
    is_affine = (n.op in ("input", "add") or (n.op == "mul" and not moving >= set(n.args)) for n in moving)
    if g not in moving or not all(is_affine):
        return None

    def folded(t: int, keep_constants: bool) -> Node:
        def rule(node: Node, args: tuple[Node, ...]) -> Node:
            if node not in moving or node == T:
                return build.const(t) if node == T else node
            if node.op == "mul":
                return build.const(0) if 0 in [*map(rational, args)] else build.mul(*args)
            return build.add_all(a for a, old in zip(args, node.args, strict=True) if keep_constants or old in moving)

        return rewrite(g, rule)

    return folded(0, True), folded(1, False)


def affine_root(g: Node) -> Node | None:
    if (line := _line(g)) is None or not abs(approximate(line[1])) > 0:
        return None
    value, factor = line[0], build.div(-1, line[1])
    if value.op == "mul" and rational(value.args[0]) is not None:
        value, factor = value.args[1], build.mul(value.args[0], factor)
    root = value if rational(value) == 0 else build.mul(factor, value)
    return root if isinstance(approximate(root), Fraction) else None


def likely_period(f: Node) -> Node | None:
    """A common period of f's waves, if it depends on its input only through them."""
    waves = innermost_waves(f)
    lines = [line for wave in waves if wave.size == 1 and (line := _line(wave.args[0]))]
    slopes = [approximate(slope) for _, slope in lines]
    if T in walk(f, stop=waves) or len(lines) < len(waves) or not all(abs(slope) > 0 for slope in slopes):
        return None
    for k in range(1, 25):
        if all(is_same(turns := k * slope / slopes[0], round(turns)) for slope in slopes):
            return build.mul(build.div(2 * k if slopes[0] > 0 else -2 * k, lines[0][1]), build.PI)
    return None
