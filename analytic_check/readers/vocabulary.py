"""What the names and operators of a formula mean."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from analytic_check import limits, numbers
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS, atan2, softmax
from analytic_check.network.graph import Node, rational

Function = Callable[[Sequence[Node]], Node]

E = build.apply("exp", 1)
CONSTANTS = {"pi": build.PI, "e": E}
ALIASES = {
    "π": "pi",
    "ln": "log",
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **{f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")},
    **{f"hard_{name}": f"hard{name}" for name in ("tanh", "sigmoid", "swish")},
    "leakyrelu": "leaky_relu",
    "logsoftmax": "log_softmax",
    "sgn": "sign",
    "clamp": "clip",
    "silu": "swish",
    "logistic": "sigmoid",
    "expit": "sigmoid",
    "fabs": "abs",
    "maximum": "max",
    "minimum": "min",
}
ELEMENTWISE: dict[str, Callable[..., Node]] = {
    **ACTIVATIONS,
    "erfc": partial(build.apply, "erfc"),
    "expm1": lambda t: build.sub(build.apply("exp", t), 1),
    "log1p": lambda t: build.apply("log", build.add(t, 1)),
    "reciprocal": lambda t: build.power(t, -1),
}
# Functions of more than one argument, with each way to call them.
_SIGNATURES = {
    "atan2": (atan2, ["y, x"]),
    "clip": (ACTIVATIONS["hardtanh"], ["x, lo, hi"]),
    "hardtanh": (ACTIVATIONS["hardtanh"], ["x", "x, lo, hi"]),
    "hardsigmoid": (ACTIVATIONS["hardsigmoid"], ["x", "x, slope, offset"]),
    "leaky_relu": (ACTIVATIONS["leaky_relu"], ["x", "x, slope"]),
    "prelu": (ACTIVATIONS["leaky_relu"], ["x, slope"]),
    **{name: (ACTIVATIONS[name], ["x", "x, alpha"]) for name in ("elu", "celu")},
    **{name: (ACTIVATIONS[name], ["x", "x, edge"]) for name in ("softshrink", "hardshrink", "thresholded_relu")},
}


def canonical(name: str) -> str:
    return ALIASES.get(name.lower(), name.lower())


def raised(base: Node, exponent: Node) -> Node:
    if base == E:
        return build.apply("exp", exponent)
    if exponent.op == "const" and exponent.size > 1:
        # One at a time, so that each stays a power, which allows a negative base.
        bases = build.broadcast(base, exponent.size)
        return build.concat(raised(build.element(bases, i), build.element(exponent, i)) for i in range(exponent.size))
    if (value := rational(exponent)) is not None and abs(value) <= limits.POWER:
        limits.at_most(numbers.size_in_bits(value), 3 * limits.NUMBER_LENGTH, "the number of bits in an exponent")
    return build.power(base, exponent)


def elementwise(operation: Callable[[Node, Node], Node], a: Node, b: Node) -> Node:
    if a.size != b.size and 1 not in (a.size, b.size):
        raise InputError(f"vectors of {a.size} and {b.size} elements cannot be combined")
    return operation(a, b)


def _of_one(name: str, function: Callable[[Node], Node], arguments: Sequence[Node]) -> Node:
    if len(arguments) != 1:
        fix = "write log(x)/log(b) for another base" if name == "log" else "decimals are written with a point"
        raise InputError(f"{name} takes one argument, not {len(arguments)}; {fix}")
    return function(arguments[0])


def _of_several(name: str, function: Callable[..., Node], forms: Sequence[str], arguments: Sequence[Node]) -> Node:
    if len(arguments) not in (form.count(",") + 1 for form in forms):
        raise InputError(f"{name} is written {' or '.join(f'{name}({form})' for form in forms)}")
    if len(sizes := sorted({argument.size for argument in arguments} - {1})) > 1:
        raise InputError(f"vectors of {sizes[0]} and {sizes[1]} elements cannot be combined")
    return function(*arguments)


def _log_softmax(z: Node) -> Node:
    return build.sub(z, build.apply("log", build.total(build.apply("exp", z))))


def _extreme(operation: Callable[[Node, Node], Node], arguments: Sequence[Node]) -> Node:
    if len(arguments) == 1:
        limits.at_most(arguments[0].size, limits.NODES // 10, "the length of a vector in min or max")
        arguments = [build.element(arguments[0], i) for i in range(arguments[0].size)]
    return reduce(partial(elementwise, operation), arguments)


def _mean(vector: Node) -> Node:
    return build.div(build.total(vector), vector.size)


FUNCTIONS: Mapping[str, Function] = {
    **{
        name: partial(_of_one, name, function)
        for name, function in {**ELEMENTWISE, "sum": build.total, "mean": _mean, "softmax": softmax}.items()
    },
    **{name: partial(_of_several, name, *signature) for name, signature in _SIGNATURES.items()},
    "log_softmax": partial(_of_one, "log_softmax", _log_softmax),
    "max": partial(_extreme, build.maximum),
    "min": partial(_extreme, build.minimum),
}


def constraint_functions(inputs: int, outputs: int) -> dict[str, Function]:
    """The functions that speak of the network: f, diff and div."""
    return {
        "f": partial(_network_at, inputs, outputs),
        "diff": partial(_derivative, inputs),
        "div": partial(_of_one, "div", partial(_divergence, inputs)),
    }


def _network_at(inputs: int, outputs: int, arguments: Sequence[Node]) -> Node:
    given = sum(argument.size for argument in arguments)
    if given != inputs:
        raise InputError(f"f takes {inputs} input{'s' * (inputs != 1)}, and is given {given}")
    is_x = [input_index(argument) for argument in arguments] == list(range(inputs))
    return build.call(build.inputs(inputs) if is_x else build.concat(arguments), outputs)


def input_index(node: Node) -> int | None:
    """j, if the node is x[j]."""
    if node.size == 1 and node.op == "input":
        return 0
    return int(node.attr[0]) if node.size == 1 and node.op == "gather" and node.args[0].op == "input" else None


def _derivative(inputs: int, arguments: Sequence[Node]) -> Node:
    result, *rest = arguments
    indices: list[int] = []
    may_repeat = False
    for argument in rest:
        index, order = input_index(argument), rational(argument)
        if index is not None:
            indices.append(index)
        elif may_repeat and order is not None and order.denominator == 1 and order > 0:
            limits.at_most(len(indices) + int(order) - 1, limits.NESTING, "the order of a derivative")
            indices += indices[-1:] * (int(order) - 1)
        else:
            indices = []
            break
        may_repeat = index is not None
    if not indices:
        example = "x" if inputs == 1 else "x[0]"
        raise InputError(f"diff takes an expression, one input and perhaps an order, like diff(y[0], {example}, 2)")
    limits.at_most(len(indices), limits.NESTING, "the order of a derivative")
    return reduce(build.diff, indices, result)


def _divergence(inputs: int, field: Node) -> Node:
    if field.size != inputs:
        raise InputError(
            f"div needs as many outputs as inputs, and here there are {field.size} outputs and {inputs} inputs;"
            " choose the components with a slice, or add up diff(y[i], x[j]) yourself"
        )
    limits.at_most(inputs, limits.NODES // 10, "the number of inputs in div")
    return build.add_all(build.diff(build.element(field, j), j) for j in range(inputs))
