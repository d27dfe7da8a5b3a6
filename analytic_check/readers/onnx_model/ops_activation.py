"""Functions of one real. The continuous piecewise ones are written with relu, and only true jumps with `where`."""

from collections.abc import Callable

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.network.build import add, apply, mul, sqrt, sub
from analytic_check.network.graph import Node
from analytic_check.readers import vocabulary
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.values import Real, Tensor, as_real, common_shape

_NAMED = (
    *("Exp", "Expm1", "Log", "Log1p", "Sqrt", "Reciprocal", "Erf", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan"),
    *("Sinh", "Cosh", "Tanh", "Asinh", "Atanh", "Sigmoid", "Softplus", "Softsign", "Mish", "Relu", "HardSwish"),
)
_PLAIN: dict[str, Callable[[Node], Node]] = {
    **{name: vocabulary.ELEMENTWISE[name.lower()] for name in _NAMED},
    # Certificates about models hold it in this form.
    "Acosh": lambda t: apply("log", add(t, mul(sqrt(sub(t, 1)), sqrt(add(t, 1))))),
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
    return call.real(0).map(lambda t: activations.leaky_relu(t, call.number("alpha", 0.01)))


@op("PRelu")
def _prelu(call: Call) -> Real:
    t, slope = call.real(0), call.real(1)
    if common_shape(t.shape, slope.shape) != t.shape:
        raise InputError("its slope does not broadcast to its input")
    return t.apply("relu") - slope * (-t).apply("relu")


@op("Elu")
def _elu(call: Call) -> Real:
    return call.real(0).map(lambda t: activations.elu(t, call.number("alpha", 1)))


@op("Selu")
def _selu(call: Call) -> Real:
    alpha, gamma = call.number("alpha", 1.67326319217681884765625), call.number("gamma", 1.05070102214813232421875)
    return call.real(0).map(lambda t: activations.elu(t, alpha)) * gamma


@op("Celu")
def _celu(call: Call) -> Real:
    if not (alpha := call.number("alpha", 1)):
        raise InputError("its alpha is zero")
    return call.real(0).map(lambda t: activations.celu(t, alpha))


@op("HardSigmoid")
def _hard_sigmoid(call: Call) -> Real:
    return call.real(0).map(lambda t: activations.hardsigmoid(t, call.number("alpha", 0.2), call.number("beta", 0.5)))


@op("ThresholdedRelu")
def _thresholded_relu(call: Call) -> Real:
    alpha = call.number("alpha", 1)
    return call.real(0).map(lambda t: activations.thresholded_relu(t, alpha) if alpha else apply("relu", t))


@op("Shrink")
def _shrink(call: Call) -> Real:
    t, bias, edge = call.real(0), call.number("bias", 0), call.number("lambd", 0.5)
    if bias == edge >= 0:
        return (t - edge).apply("relu") - (-t - edge).apply("relu")
    return t.map(lambda t: build.where(sub(-edge, t), add(t, bias), build.where(sub(t, edge), sub(t, bias), 0)))


@op("Sign")
def _sign(call: Call) -> Tensor:
    value = call.tensor(0)
    return np.sign(value) if isinstance(value, np.ndarray) else as_real(value).map(vocabulary.ELEMENTWISE["sign"])


@op("Dropout", moves=True)
def _dropout(call: Call) -> list[Tensor]:
    call.ignore("ratio", "seed", 1)
    if call.has(2) and call.discrete(2).any():
        raise InputError("it is in training mode, and so random; call model.eval() before the export")
    return [call.real(0), np.ones(call.real(0).shape, bool)]
