"""Functions of one real. The continuous piecewise ones are written with relu, and only true jumps with `where`."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.network.build import add, apply, div, mul, neg, power, sqrt, sub
from analytic_check.network.graph import Node
from analytic_check.readers import vocabulary
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.values import Real, Tensor, as_real, common_shape


def _unit_clamp(t: Node) -> Node:
    return build.minimum(apply("relu", t), 1)


def _exponential_unit(t: Node, alpha: Fraction, rate: Fraction | int = 1) -> Node:
    return add(apply("relu", t), mul(alpha, sub(apply("exp", mul(-rate, apply("relu", neg(t)))), 1)))


_PLAIN: dict[str, Callable[[Node], Node]] = {
    **{name.capitalize(): function for name, function in vocabulary.STANDARD.items() if name != "sign"},
    **{name: activations.ACTIVATIONS[name.lower()] for name in ("Log", "Sqrt", "Sigmoid", "Softplus", "Mish", "Relu")},
    "Reciprocal": lambda t: power(t, -1),
    "Expm1": lambda t: sub(apply("exp", t), 1),
    "Log1p": lambda t: apply("log", add(t, 1)),
    "Acosh": lambda t: apply("log", add(t, mul(sqrt(sub(t, 1)), sqrt(add(t, 1))))),
    "Softsign": lambda t: div(t, add(1, activations.absolute(t))),
    "HardSwish": lambda t: mul(t, _unit_clamp(add(div(t, 6), Fraction(1, 2)))),
}


@op(*_PLAIN)
def _plain(call: Call) -> Real:
    return call.real(0).map(_PLAIN[call.step.op])


@op("Gelu")
def _gelu(call: Call) -> Real:
    exact = call.choice("approximate", "none", "tanh") == "none"
    return call.real(0).map(activations.gelu if exact else activations.gelu_tanh)


@op("Swish")
def _swish(call: Call) -> Real:
    t = call.real(0)
    return t * (t * call.number("alpha", 1)).apply("sigmoid")


@op("SwiGLU", "GeGLU")
def _gated(call: Call) -> Real:
    return (_swish if call.step.op == "SwiGLU" else _gelu)(call) * call.real(1)


@op("LeakyRelu")
def _leaky_relu(call: Call) -> Real:
    t, alpha = call.real(0), call.number("alpha", 0.01)
    return t * alpha + t.apply("relu") * (1 - alpha)


@op("PRelu")
def _prelu(call: Call) -> Real:
    t, slope = call.real(0), call.real(1)
    if common_shape(t.shape, slope.shape) != t.shape:
        raise InputError("its slope does not broadcast to its input")
    return t.apply("relu") - slope * (-t).apply("relu")


@op("Elu")
def _elu(call: Call) -> Real:
    return call.real(0).map(lambda t: _exponential_unit(t, call.number("alpha", 1)))


@op("Selu")
def _selu(call: Call) -> Real:
    alpha, gamma = call.number("alpha", 1.67326319217681884765625), call.number("gamma", 1.05070102214813232421875)
    return call.real(0).map(lambda t: _exponential_unit(t, alpha)) * gamma


@op("Celu")
def _celu(call: Call) -> Real:
    if not (alpha := call.number("alpha", 1)):
        raise InputError("its alpha is zero")
    return call.real(0).map(lambda t: _exponential_unit(t, alpha, 1 / alpha))


@op("HardSigmoid")
def _hard_sigmoid(call: Call) -> Real:
    return (call.real(0) * call.number("alpha", 0.2) + call.number("beta", 0.5)).map(_unit_clamp)


@op("ThresholdedRelu")
def _thresholded_relu(call: Call) -> Real:
    alpha = call.number("alpha", 1)
    return call.real(0).map(lambda t: build.where(sub(t, alpha), t, 0) if alpha else apply("relu", t))


@op("Shrink")
def _shrink(call: Call) -> Real:
    t, bias, edge = call.real(0), call.number("bias", 0), call.number("lambd", 0.5)
    if bias == edge >= 0:
        return (t - edge).apply("relu") - (-t - edge).apply("relu")
    return t.map(lambda t: build.where(sub(-edge, t), add(t, bias), build.where(sub(t, edge), sub(t, bias), 0)))


@op("Sign")
def _sign(call: Call) -> Tensor:
    value = call.tensor(0)
    return np.sign(value) if isinstance(value, np.ndarray) else as_real(value).map(vocabulary.STANDARD["sign"])


@op("Dropout", moves=True)
def _dropout(call: Call) -> list[Tensor]:
    call.ignore("ratio", "seed", 1)
    if call.has(2) and call.discrete(2).any():
        raise InputError("it is in training mode, and so random; call model.eval() before the export")
    return [call.real(0), np.ones(call.real(0).shape, bool)]
