"""The graph on rectangles of the complex plane, which bound the radius of convergence where one disc is too coarse.

Each function is continued to the plane less its poles and cuts. The cuts of a logarithm and a root run along the
negative reals, and those of atan and softplus up and down the imaginary axis from their branch points.
A finite value shows that the element keeps clear of them all on the rectangle.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import Shape, run
from analytic_check.network.lines import T
from analytic_check.network.tensor import Tensor

# The square [i, i + 1] x [j, j + 1] times 4^-level, for (level, i, j). It is split into 16.
Square = tuple[int, int, int]
LEVELS = 20  # so that the corners are exact in float64
HALF_PLANE: tuple[Square, ...] = ((0, -1, 0), (0, 0, 0))  # it holds the upper half of the unit disc


def parts(square: Square) -> list[Square]:
    level, i, j = square
    return [(level + 1, 4 * i + a, 4 * j + b) for a in range(4) for b in range(4)]


def leaves(split: Collection[Square]) -> list[Square]:
    squares = list(HALF_PLANE)
    for square in squares:
        squares += parts(square) if square in split else ()
    return [square for square in squares if square not in split]


def is_beyond(square: Square, radius: Fraction) -> bool:
    """Whether it misses the open disc around 0."""
    level, i, j = square
    return (max(i, -i - 1) ** 2 + j * j) * radius.denominator**2 >= radius.numerator**2 << 4 * level


def analytic_on(f: Node, squares: Sequence[Square], scale: Fraction, balls: Enclosures) -> np.ndarray:
    """For each square, times the scale, whether the continuation of f is shown to be analytic there."""
    level, *corner = np.array(squares, dtype=np.int64).T[..., None]
    re, im = (balls.hull(*(balls.floats(np.ldexp(k + end, -2 * level)) for end in (0.0, 1.0))) for k in corner)
    value = run(f, _Plane(balls), {T: _Complex(re * balls.number(scale), im * balls.number(scale))})
    return np.broadcast_to((balls.finite(value.re) & balls.finite(value.im)).all(axis=-1), len(squares))


class _Complex(NamedTuple):
    re: Array
    im: Array


class _Plane:
    def __init__(self, balls: Enclosures) -> None:
        self.balls, self.one, self.half = balls, balls.number(1), balls.number(Fraction(1, 2))

    def const(self, tensor: Tensor) -> _Complex:
        return _Complex(self.balls.const(tensor), self.balls.floats(np.zeros((1, tensor.size))))

    def pi(self) -> _Complex:
        return _Complex(self.balls.pi(), self.balls.number(0))

    def gather(self, parts: Sequence[_Complex], indices: np.ndarray) -> _Complex:
        return _Complex(*(self.balls.gather(row, indices) for row in zip(*parts, strict=True)))

    def add(self, a: _Complex, b: _Complex) -> _Complex:
        return _Complex(a.re + b.re, a.im + b.im)

    def mul(self, a: _Complex, b: _Complex) -> _Complex:
        return _Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)

    def matmul(self, a: _Complex, b: _Complex, shape: Shape) -> _Complex:
        (rr, ri), (ir, ii) = ([self.balls.matmul(x, y, shape) for y in b] for x in a)
        return _Complex(rr - ii, ri + ir)

    def where(self, *values: _Complex) -> _Complex:
        nothing = self.balls.floats(np.full((1, max(value.re.shape[-1] for value in values)), np.nan))
        return _Complex(nothing, nothing)

    def power(self, a: _Complex, exponent: Fraction) -> _Complex:
        if exponent.denominator > 1 or not exponent:
            return self._exp(self._scaled(self._log(a), self.balls.number(exponent)))
        result = base = a if exponent > 0 else self._inverse(a)
        for bit in bin(abs(exponent.numerator))[3:]:
            result = self.mul(self.mul(result, result), base) if bit == "1" else self.mul(result, result)
        return result

    def apply(self, name: str, a: _Complex) -> _Complex:
        balls, (x, y) = self.balls, a
        if name in ("exp", "log"):
            return self._exp(a) if name == "exp" else self._log(a)
        if name in ("sin", "cos"):
            up, down = balls.apply("exp", y) * self.half, balls.apply("exp", -y) * self.half
            sin, cos = balls.apply("sin", x), balls.apply("cos", x)
            value, slope = (sin, cos) if name == "sin" else (cos, -sin)
            return _Complex(value * (up + down), slope * (up - down))
        if name == "atan":
            above, below = self._log(_Complex(self.one - y, x)), self._log(_Complex(self.one + y, -x))
            return self._scaled(_Complex(above.im - below.im, below.re - above.re), self.half)
        if name == "erfc":
            # On the way up from x, the slope is at most 2 exp(y^2 - x^2).
            reach = (y + y) * balls.apply("exp", self._square(balls.magnitude(y)) - self._square(x))
            spread = balls.hull(-reach, reach)
            return _Complex(balls.apply("erfc", x) + spread, spread)
        if name == "tanh":
            half = self.apply("sigmoid", self.add(a, a))
            return _Complex(half.re + half.re - self.one, half.im + half.im)
        if name not in ("sigmoid", "softplus"):
            return self.where(a)
        # sigmoid(a) = 1 - sigmoid(-a) and softplus(a) = a + softplus(-a), so the exponential can be small.
        signs = balls.signs(x)
        right = balls.floats((signs > 0).astype(float))
        side = self.one - right - right
        small = self._exp(self._scaled(a, side))
        total = _Complex(self.one + small.re, small.im)
        if name == "sigmoid":
            rest = self._scaled(self._inverse(total), -side)
            return _Complex(self.one - right + rest.re, rest.im)
        is_clear = (signs != 0) | (balls.signs(balls.pi() - balls.magnitude(y)) > 0)
        return _Complex(*(balls.only(is_clear, v) for v in self.add(self._scaled(a, right), self._log(total))))

    def _scaled(self, a: _Complex, factor: Array) -> _Complex:
        return _Complex(a.re * factor, a.im * factor)

    def _square(self, x: Array) -> Array:
        return self.balls.power(x, Fraction(2))

    def _inverse(self, a: _Complex) -> _Complex:
        size = self._square(a.re) + self._square(a.im)
        return self._scaled(_Complex(a.re, -a.im), self.balls.power(size, Fraction(-1)))

    def _exp(self, a: _Complex) -> _Complex:
        turn = _Complex(self.balls.apply("cos", a.im), self.balls.apply("sin", a.im))
        return self._scaled(turn, self.balls.apply("exp", a.re))

    def _log(self, a: _Complex) -> _Complex:
        """|a| + Re a is 0 just on the cut."""
        balls = self.balls
        size = balls.power(self._square(a.re) + self._square(a.im), Fraction(1, 2))
        half_angle = balls.apply("atan", a.im * balls.power(size + a.re, Fraction(-1)))
        return _Complex(balls.only(balls.finite(half_angle), balls.apply("log", size)), half_angle + half_angle)
