"""The functions that users can name, each defined once by its closed form over the graph's primitives."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from analytic_check.network.build import PI, add, apply, div, mul, neg, power, sqrt, sub, total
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


def softmax(z: Node) -> Node:
    exponentials = apply("exp", z)
    return div(exponentials, total(exponentials))


ACTIVATIONS: dict[str, Callable[[Node], Node]] = {
    **{name: partial(apply, name) for name in ("exp", "log", "sin", "cos", "tanh", "atan")},
    **{name: partial(apply, name) for name in ("sigmoid", "softplus", "relu")},
    **{function.__name__: function for function in (sqrt, tan, sinh, cosh, erf, swish, gelu, gelu_tanh, mish)},
    "abs": absolute,
}
