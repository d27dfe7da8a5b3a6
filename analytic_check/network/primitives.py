"""The functions that a graph may apply, each with all that is assumed of it. The back ends compute their values."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any, Literal, NamedTuple

_HALF = Fraction(1, 2)
_OVER_HALF_PI = Fraction(1570797, 10**6)


class Singularity(NamedTuple):
    """The complex singularities nearest to the real line lie `height` (times pi, if `in_pi`) above and below 0.

    At a real point a distance R from them, Taylor coefficient k >= 2 is at most factor R^(power + 1 - k) in size.
    """

    height: Fraction | int
    factor: Fraction | int
    power: int = 0
    in_pi: bool = False


class Entire(NamedTuple):
    """For balls of the arithmetic e, tail(e, c, d) bounds the sum of |a_k| d^k over the Taylor terms k >= 2 at c."""

    tail: Callable[[Any, Any, Any], Any]


@dataclass(frozen=True)
class Primitive:
    derivative: Callable[[Any, Any], Any]  # its graph at t, made with the constructors g of `network.build`
    range: tuple[Any, Any]  # rational or infinite bounds on every value
    signs: tuple[str, str, str]  # those it can have at a negative, a zero and a positive argument; none if undefined
    value: tuple[int, Fraction | int, Fraction | int]  # an argument, and bounds on the value there
    direction: Literal[1, -1, 0]  # it never falls, never rises, or neither
    continuation: Singularity | Entire
    # A bound on the fifth derivative's size, or on t^5 times that if `positive_only`. None if it equals the function.
    fifth_derivative: float | None = 0
    positive_only: bool = False  # whether its domain is t > 0
    # With a kink it is 0 for t < 0. From a corner it goes on as t. After a jump it is 1, and at 0 it is undefined.
    kink: Literal["corner", "jump", None] = None
    keeps_sign_within: int = 0  # where 0 < |t| <= this, it has the sign of t


def _wave_tail(e: Any, c: Any, d: Any) -> Any:
    return e.apply("exp", d) - e.number(1) - d


def _erfc_tail(e: Any, c: Any, d: Any) -> Any:
    exponent = (e.number(2) * e.magnitude(c) + d) * d - c * c
    return e.number(2) * d * (e.apply("exp", exponent) - e.apply("exp", -(c * c)))


PRIMITIVES = {
    "exp": Primitive(
        lambda g, t: g.apply("exp", t),
        range=(0, inf),
        signs=("+", "+", "+"),
        value=(0, 1, 1),
        direction=1,
        continuation=Entire(lambda e, c, d: _wave_tail(e, c, d) * e.apply("exp", c)),
        fifth_derivative=None,
    ),
    "log": Primitive(
        lambda g, t: g.power(t, -1),
        range=(-inf, inf),
        signs=("", "", "-0+"),
        value=(1, 0, 0),
        direction=1,
        continuation=Singularity(0, factor=_HALF, power=-1),
        fifth_derivative=24,
        positive_only=True,
    ),
    "sin": Primitive(
        lambda g, t: g.apply("cos", t),
        range=(-1, 1),
        signs=("-0+", "0", "-0+"),
        value=(0, 0, 0),
        direction=0,
        continuation=Entire(_wave_tail),
        fifth_derivative=1,
        keeps_sign_within=3,
    ),
    "cos": Primitive(
        lambda g, t: g.neg(g.apply("sin", t)),
        range=(-1, 1),
        signs=("-0+", "+", "-0+"),
        value=(0, 1, 1),
        direction=0,
        continuation=Entire(_wave_tail),
        fifth_derivative=1,
    ),
    "atan": Primitive(
        lambda g, t: g.power(g.add(1, g.power(t, 2)), -1),
        range=(-_OVER_HALF_PI, _OVER_HALF_PI),
        signs=("-", "0", "+"),
        value=(0, 0, 0),
        direction=1,
        continuation=Singularity(1, factor=_HALF, power=-1),
        fifth_derivative=24,
    ),
    "erfc": Primitive(
        lambda g, t: g.mul(g.mul(-2, g.power(g.PI, -_HALF)), g.apply("exp", g.neg(g.power(t, 2)))),
        range=(0, 2),
        signs=("+", "+", "+"),
        value=(0, 1, 1),
        direction=-1,
        continuation=Entire(_erfc_tail),
        fifth_derivative=13.55,
    ),
    "tanh": Primitive(
        lambda g, t: g.sub(1, g.power(g.apply("tanh", t), 2)),
        range=(-1, 1),
        signs=("-", "0", "+"),
        value=(0, 0, 0),
        direction=1,
        # Coefficient k is at most the sum of |c - pole|^-(k+1), and the sum of |c - pole|^-2 is at most 1.
        continuation=Singularity(_HALF, in_pi=True, factor=1),
        fifth_derivative=16,
    ),
    "sigmoid": Primitive(
        lambda g, t: g.mul(g.apply("sigmoid", t), g.apply("sigmoid", g.neg(t))),
        range=(0, 1),
        signs=("+", "+", "+"),
        value=(0, _HALF, _HALF),
        direction=1,
        continuation=Singularity(1, in_pi=True, factor=Fraction(1, 4)),
        fifth_derivative=0.25,
    ),
    "softplus": Primitive(
        lambda g, t: g.apply("sigmoid", t),
        range=(0, inf),
        signs=("+", "+", "+"),
        value=(0, 0, 1),
        direction=1,
        continuation=Singularity(1, in_pi=True, factor=Fraction(1, 8), power=1),
        fifth_derivative=0.128,
    ),
    "relu": Primitive(
        lambda g, t: g.apply("step", t),
        range=(0, inf),
        signs=("0", "0", "+"),
        value=(0, 0, 0),
        direction=1,
        continuation=Singularity(0, factor=0),
        kink="corner",
    ),
    "step": Primitive(
        lambda g, t: g.mul(0, g.apply("step", t)),
        range=(0, 1),
        signs=("0", "", "+"),
        value=(1, 1, 1),
        direction=1,
        continuation=Singularity(0, factor=0),
        kink="jump",
    ),
}
