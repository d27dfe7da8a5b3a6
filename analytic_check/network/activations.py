"""The functions that users can name, each defined once by its closed form over the graph's primitives."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from analytic_check.network import build
from analytic_check.network.build import PI, Operand, add, apply, div, mul, neg, power, sqrt, sub, total, where
from analytic_check.network.graph import Node


def tan(t: Node) -> Node:
    return div(apply("sin", t), apply("cos", t))


def sinh(t: Node) -> Node:
    return div(sub(apply("exp", t), apply("exp", neg(t))), 2)


def cosh(t: Node) -> Node:
    return div(add(apply("exp", t), apply("exp", neg(t))), 2)


def erf(t: Node) -> Node:
    return sub(1, apply("erfc", t))


def swish(t: Node) -> Node:
    return mul(t, apply("sigmoid", t))


def gelu(t: Node) -> Node:
    # erfc keeps its relative accuracy far to the left, where 1 + erf cancels.
    return mul(div(t, 2), apply("erfc", mul(t, neg(sqrt(Fraction(1, 2))))))


def gelu_tanh(t: Node) -> Node:
    # (1 + tanh(u)) / 2 = sigmoid(2u), which does not cancel either.
    cubic = add(t, mul(Fraction("0.044715"), power(t, 3)))
    return mul(t, apply("sigmoid", mul(sqrt(div(8, PI)), cubic)))


def mish(t: Node) -> Node:
    return mul(t, apply("tanh", apply("softplus", t)))


def absolute(t: Node) -> Node:
    return add(apply("relu", t), apply("relu", neg(t)))


def asin(t: Node) -> Node:
    # The half angle keeps the ends of -1:1 in the domain.
    return mul(2, apply("atan", div(t, add(1, sqrt(sub(1, power(t, 2)))))))


def atan2(y: Node, x: Node) -> Node:
    """The half angle, but pi on the negative x axis. It is undefined at the origin."""
    beside = add(sqrt(add(power(x, 2), power(y, 2))), x)
    return where(beside, mul(2, apply("atan", div(y, beside))), add(PI, div(0, x)))


def by_sign(t: Node, negative: Operand, zero: Operand, positive: Operand) -> Node:
    return where(t, positive, where(neg(t), negative, zero))


def leaky_relu(t: Node, slope: Operand = Fraction(1, 100)) -> Node:
    return add(mul(t, slope), mul(apply("relu", t), sub(1, slope)))


def elu(t: Node, alpha: Operand = 1, rate: Operand = 1) -> Node:
    return add(apply("relu", t), mul(alpha, sub(apply("exp", mul(neg(rate), apply("relu", neg(t)))), 1)))


def celu(t: Node, alpha: Operand = 1) -> Node:
    return elu(t, alpha, power(alpha, -1))


def selu(t: Node) -> Node:
    return mul(elu(t, Fraction("1.6732632423543772848170429916717")), Fraction("1.0507009873554804934193349852946"))


def hardtanh(t: Node, lo: Operand = -1, hi: Operand = 1) -> Node:
    return build.minimum(build.maximum(t, lo), hi)


def hardsigmoid(t: Node, slope: Operand = Fraction(1, 6), offset: Operand = Fraction(1, 2)) -> Node:
    return build.minimum(apply("relu", add(mul(t, slope), offset)), 1)


def softshrink(t: Node, edge: Operand = Fraction(1, 2)) -> Node:
    return sub(apply("relu", sub(t, edge)), apply("relu", sub(neg(t), edge)))


def hardshrink(t: Node, edge: Operand = Fraction(1, 2)) -> Node:
    return where(sub(neg(edge), t), t, where(sub(t, edge), t, 0))


def thresholded_relu(t: Node, edge: Operand = 1) -> Node:
    return where(sub(t, edge), t, 0)


def softmax(z: Node) -> Node:
    exponentials = apply("exp", z)
    return div(exponentials, total(exponentials))


ACTIVATIONS: dict[str, Callable[..., Node]] = {
    **{name: partial(apply, name) for name in ("exp", "log", "sin", "cos", "tanh", "atan")},
    **{name: partial(apply, name) for name in ("sigmoid", "softplus", "relu")},
    **{function.__name__: function for function in (sqrt, tan, sinh, cosh, erf, swish, gelu, gelu_tanh, mish)},
    "abs": absolute,
    "sec": lambda t: div(1, apply("cos", t)),
    "csc": lambda t: div(1, apply("sin", t)),
    "cot": lambda t: div(apply("cos", t), apply("sin", t)),
    "sech": lambda t: div(1, cosh(t)),
    "csch": lambda t: div(1, sinh(t)),
    "coth": lambda t: div(1, apply("tanh", t)),
    "asin": asin,
    "acos": lambda t: sub(div(PI, 2), asin(t)),
    "asinh": lambda t: apply("log", add(t, sqrt(add(power(t, 2), 1)))),
    "acosh": lambda t: apply("log", add(t, sqrt(sub(power(t, 2), 1)))),
    "atanh": lambda t: div(sub(apply("log", add(1, t)), apply("log", sub(1, t))), 2),
    "sign": lambda t: by_sign(t, -1, 0, 1),
    "heaviside": lambda t: by_sign(t, 0, Fraction(1, 2), 1),
    **{function.__name__: function for function in (leaky_relu, elu, celu, selu, hardtanh, hardsigmoid)},
    **{function.__name__: function for function in (softshrink, hardshrink, thresholded_relu)},
    "relu6": lambda t: hardtanh(t, 0, 6),
    "hardswish": lambda t: mul(t, hardsigmoid(t)),
    "softsign": lambda t: div(t, add(1, absolute(t))),
}
