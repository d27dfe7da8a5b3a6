"""Taylor coefficients in one variable, over any kind of array, by the usual recurrences."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import zip_longest

import numpy as np

from analytic_check import budget
from analytic_check.backends.arrays import Array, ArrayInterpreter
from analytic_check.network import build
from analytic_check.network.interpreter import Shape, run
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor

Jet = list[Array]  # coefficients from order 0 up; those left off are exactly zero

ARGUMENT = build.inputs(1)
SLOPE_GRAPHS = {name: f.derivative(build, ARGUMENT) for name, f in PRIMITIVES.items()}


class Jets:
    """Enclosures under it must be `smooth`. An element is then analytic if its coefficient 0 is finite."""

    def __init__(self, base: ArrayInterpreter, order: int) -> None:
        self.base, self.length = base, order + 1
        self._numbers: dict[Fraction | int, Array] = {}
        self._powers: dict[tuple[int, int], tuple[Array, Array]] = {}

    def number(self, value: Fraction | int) -> Array:
        if value not in self._numbers:
            self._numbers[value] = self.base.number(value)
        return self._numbers[value]

    def variable(self, at: Array) -> Jet:
        return [at, self.number(1)][: self.length]

    def filled(self, a: Jet, length: int | None = None) -> Jet:
        """With the zero coefficients written out."""
        missing = (length or self.length) - len(a)
        return a + [self.base.const(Tensor(np.zeros(a[0].shape[-1])))] * missing if missing else a

    def const(self, tensor: Tensor) -> Jet:
        return [self.base.const(tensor)]

    def pi(self) -> Jet:
        return [self.base.pi()]

    def gather(self, parts: Sequence[Jet], indices: np.ndarray) -> Jet:
        length = max(map(len, parts))
        return [self.base.gather(row, indices) for row in zip(*(self.filled(p, length) for p in parts), strict=True)]

    def add(self, a: Jet, b: Jet) -> Jet:
        size = max(a[0].shape[-1], b[0].shape[-1])
        total = [x if y is None else y if x is None else x + y for x, y in zip_longest(a, b)]
        return [x if x.shape[-1] == size else self.base.gather([x], np.zeros(size, dtype=int)) for x in total]

    def mul(self, a: Jet, b: Jet) -> Jet:
        return [_sum(a[j] * b[k - j] for j in _overlap(a, b, k)) for k in self._orders(a, b)]

    def matmul(self, a: Jet, b: Jet, shape: Shape) -> Jet:
        return [_sum(self.base.matmul(a[j], b[k - j], shape) for j in _overlap(a, b, k)) for k in self._orders(a, b)]

    def _orders(self, a: Jet, b: Jet) -> range:
        return range(min(len(a) + len(b) - 1, self.length))

    def power(self, a: Jet, exponent: Fraction) -> Jet:
        y = [self.base.power(a[0], exponent)]
        if len(a) == 1 or exponent == 0:
            return y
        if exponent.denominator == 1 and exponent > 0 and len(a) == 2:
            # The binomial theorem, since the terms of a polynomial are mostly powers of a line.
            n, power = int(exponent), self._whole_power
            orders = range(1, min(n + 1, self.length))
            return y + [self.number(math.comb(n, k)) * power(a[0], n - k) * power(a[1], k) for k in orders]
        if exponent.denominator == 1 and exponent > 0:
            half = self.power(a, exponent // 2 + Fraction(0)) if exponent > 1 else None
            whole = a if half is None else self.mul(self.mul(half, half), a) if exponent % 2 else self.mul(half, half)
            return y + whole[1:]
        inverse = self.base.power(a[0], Fraction(-1))
        for k in range(1, self.length):
            terms = (self.number((exponent + 1) * j / k - 1) * a[j] * y[k - j] for j in range(1, min(k + 1, len(a))))
            y.append(inverse * _sum(terms))
        return y

    def _whole_power(self, a: Array, n: int) -> Array:
        # Arrays never change, and the entry holds on to `a`, so that no other array gets its id.
        if (id(a), n) not in self._powers:
            self._powers[id(a), n] = a, self.base.power(a, Fraction(n))
        return self._powers[id(a), n][1]

    def apply(self, name: str, a: Jet) -> Jet:
        y = [self.base.apply(name, a[0])]
        if len(a) == 1 or name == "step":
            return y
        rates = [self.number(k) * a[k] if k > 1 else a[k] for k in range(1, len(a))]
        if name == "tanh":
            # y' = 1 - y^2, which starts at 4 sigmoid(2a) sigmoid(-2a) without cancellation.
            twice = a[0] + a[0]
            slope = [self.number(4) * self.base.apply("sigmoid", twice) * self.base.apply("sigmoid", -twice)]
            for k in range(1, self.length):
                y.append(self._integral(rates, slope, k))
                if k + 1 < self.length:
                    slope.append(-self._square(y, k))
        elif name == "exp":
            for k in range(1, self.length):
                y.append(self._integral(rates, y, k))
        elif name in ("sin", "cos"):
            slope = [self.base.apply("cos", a[0]) if name == "sin" else -self.base.apply("sin", a[0])]
            for k in range(1, self.length):
                y.append(self._integral(rates, slope, k))
                slope.append(-self._integral(rates, y, k))
        elif name == "sigmoid":
            # y' = y (1 - y), with 1 - y computed without cancellation.
            rest = self.base.apply("sigmoid", -a[0])
            slope = [y[0] * rest]
            for k in range(1, self.length):
                y.append(self._integral(rates, slope, k))
                if k + 1 < self.length:
                    slope.append(_sum([y[k] * (rest - y[0]), *(-(y[j] * y[k - j]) for j in range(1, k))]))
        else:
            slope = run(SLOPE_GRAPHS[name], self, {ARGUMENT: a})
            y += [self._integral(rates, slope, k) for k in range(1, min(len(rates) + len(slope), self.length))]
        return y

    def _square(self, y: Jet, k: int) -> Array:
        """Coefficient k > 0 of y^2."""
        half = _sum(y[j] * y[k - j] for j in range((k + 1) // 2))
        return half + half if k % 2 else half + half + y[k // 2] * y[k // 2]

    def _integral(self, rates: Jet, slope: Jet, k: int) -> Array:
        """Coefficient k of the function whose derivative is rates * slope."""
        total = _sum(rates[j] * slope[k - 1 - j] for j in _overlap(rates, slope, k - 1))
        return total if k == 1 else total * self.number(Fraction(1, k))

    def where(self, condition: Jet, a: Jet, b: Jet) -> Jet:
        length = max(len(a), len(b))
        pairs = zip(self.filled(a, length), self.filled(b, length), strict=True)
        return [self.base.where(condition[0], x, y) for x, y in pairs]


def _overlap(a: Jet, b: Jet, k: int) -> range:
    return range(max(0, k - len(b) + 1), min(k + 1, len(a)))


def _sum(terms: Iterable[Array]) -> Array:
    budget.tick()
    return reduce(lambda a, b: a + b, terms)
