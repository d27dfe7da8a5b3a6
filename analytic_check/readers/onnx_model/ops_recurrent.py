"""Recurrent layers, unrolled over the fixed length of their input."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from onnx import AttributeProto

from analytic_check import budget, limits
from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.network.graph import Node
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.ops_layout import joined
from analytic_check.readers.onnx_model.ops_linear import product, stacked_product
from analytic_check.readers.onnx_model.protos import text
from analytic_check.readers.onnx_model.values import Real, as_real, checked

Activation = Callable[[Node], Node]

# Each with the number of its parameters: none, alpha, or alpha and beta.
_ACTIVATIONS: dict[str, tuple[int, Callable[..., Node]]] = {
    **{name: (0, activations.ACTIVATIONS[name]) for name in ("sigmoid", "tanh", "relu", "softsign", "softplus")},
    "leakyrelu": (1, activations.leaky_relu),
    "elu": (1, activations.elu),
    "hardsigmoid": (2, activations.hardsigmoid),
    "affine": (2, lambda t, alpha, beta: build.add(build.mul(t, alpha), beta)),
    "scaledtanh": (2, lambda t, alpha, beta: build.mul(alpha, build.apply("tanh", build.mul(t, beta)))),
}
_NODES_PER_STEP = 5  # at the least


class _Cell(NamedTuple):
    """The weights of one direction. The first axis of each is the gate."""

    recurrence: Real
    bias: Real | None
    peepholes: Real | None
    functions: Sequence[Activation]

    def recurrent(self, h: Real, gates: slice) -> Real:
        """The state's share in these gates, with the gate as the first axis."""
        matrix = self.recurrence[gates]
        result = product(h, matrix.reshape([-1, h.shape[1]]).transpose()).reshape([h.shape[0], len(matrix.index), -1])
        return (result + self.bias[gates] if self.bias else result).transpose([1, 0, 2])


def _rnn(call: Call, cell: _Cell, fed: Real, h: Real) -> list[Real]:
    return [(fed + cell.recurrent(h, slice(1)))[0].map(cell.functions[0])]


def _gru(call: Call, cell: _Cell, fed: Real, h: Real) -> list[Real]:
    f, g = cell.functions
    gates = (fed[:2] + cell.recurrent(h, slice(2))).map(f)
    update, reset = gates[0], gates[1]
    if call.integer("linear_before_reset", 0):
        recalled = reset * cell.recurrent(h, slice(2, 3))[0]
    else:
        recalled = cell.recurrent(reset * h, slice(2, 3))[0]
    return [(-update + 1) * (fed[2] + recalled).map(g) + update * h]


def _lstm(call: Call, cell: _Cell, fed: Real, h: Real, c: Real) -> list[Real]:
    if call.integer("input_forget", 0):
        raise InputError("input_forget=1 is not supported")
    (f, g, squash), sums = cell.functions, fed + cell.recurrent(h, slice(4))

    def gate(i: int, memory: Real) -> Real:
        return (sums[i] + cell.peepholes[i] * memory if cell.peepholes else sums[i]).map(f)

    c = gate(2, c) * c + gate(0, c) * sums[3].map(g)
    return [gate(1, c) * c.map(squash), c]


# The number of gates, the default activations, the inputs that hold initial states, and one step.
_KINDS: dict[str, tuple[int, list[str], list[int], Callable[..., list[Real]]]] = {
    "RNN": (1, ["Tanh"], [5], _rnn),
    "GRU": (3, ["Sigmoid", "Tanh"], [5], _gru),
    "LSTM": (4, ["Sigmoid", "Tanh", "Tanh"], [5, 6], _lstm),
}


def _functions(call: Call, defaults: list[str]) -> list[Activation]:
    names = list(map(text, call.attribute("activations", AttributeProto.STRINGS) or defaults))
    lists = [list(call.attribute(f"activation_{name}", AttributeProto.FLOATS, [])) for name in ("alpha", "beta")]
    if len(names) != len(defaults) and not (call.step.op == "RNN" and len(names) == 2):
        raise InputError(f"it needs {len(defaults)} activations")
    functions: list[Activation] = []
    for name in names:
        if name.lower() not in _ACTIVATIONS:
            raise InputError(f"the activation {name!r} is not supported")
        count, function = _ACTIVATIONS[name.lower()]
        if not all(lists[:count]):
            raise InputError(f"runtimes disagree on the defaults of {name}; give activation_alpha and activation_beta")
        functions.append(partial(_applied, function, [Fraction(values.pop(0)) for values in lists[:count]]))
    return functions


def _applied(function: Callable[..., Node], parameters: list[Fraction], t: Node) -> Node:
    return function(t, *parameters)


def _operand(call: Call, position: int, *shape: int) -> Real:
    if (value := call.real(position)).shape != shape:
        raise InputError(f"its input {position} must have the shape {list(shape)}, not {list(value.shape)}")
    return value


@op(*_KINDS)
def _recurrent(call: Call) -> list[Real]:
    gates, defaults, initial, advance = _KINDS[call.step.op]
    ways = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}
    directions, x, batch_first = ways[call.choice("direction", *ways)], call.real(0), bool(call.integer("layout", 0))
    if x.ndim != 3 or not x.size:
        raise InputError("its input must have three axes, none of them empty")
    swap = [1, 0, 2] if batch_first else [0, 1, 2]
    x, count, size = x.transpose(swap), len(directions), call.integer("hidden_size", call.real(2).shape[-1])
    length, batch, width = x.shape
    limits.at_most(length * count * _NODES_PER_STEP, limits.NODES, "the number of operations in a graph")
    if call.has(4) and call.listed(4) != [length] * batch:
        raise InputError("sequences that are shorter than its input are not supported")
    w, r = (_operand(call, i, count, gates * size, columns) for i, columns in ((1, width), (2, size)))
    bias = _operand(call, 3, count, 2 * gates * size).reshape([count, 2, gates, size]) if call.has(3) else None
    peepholes = _operand(call, 7, count, 3 * size).reshape([count, 3, size]) if gates == 4 and call.has(7) else None
    shape = checked([(count, batch, size)[axis] for axis in swap])
    starts = [_operand(call, i, *shape) if call.has(i) else Real.number(0).broadcast_to(shape) for i in initial]
    functions, outputs, ends = _functions(call, defaults * count), [], []
    for d, way in enumerate(directions):
        own = functions[d * len(defaults) : (d + 1) * len(defaults)]
        cell = _Cell(r[d].reshape([gates, size, size]), bias and bias[d, 1], peepholes and peepholes[d], own)
        fed = stacked_product(x, w[d].transpose()).reshape([length, batch, gates, size])
        fed = (fed + bias[d, 0] if bias else fed).transpose([0, 2, 1, 3])
        state, history = [start.transpose(swap)[d] for start in starts], []
        for t in range(length)[::way]:
            budget.tick()
            state = advance(call, cell, fed[t], *state)
            history.append(state[0])
        outputs.append(_stacked(history[::way]))
        ends.append(state)
    y = _stacked(outputs).transpose([2, 1, 0, 3] if batch_first else [1, 0, 2, 3])
    return [y, *(_stacked(states).transpose(swap) for states in zip(*ends, strict=True))]


def _stacked(parts: Sequence[Real]) -> Real:
    return as_real(joined(parts, 0, new_axis=True))
