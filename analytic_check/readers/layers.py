"""Dense networks as graphs: layers, activations and heads. sympy is imported only if the caller brings it."""

import re
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from analytic_check import host, limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.activations import softmax
from analytic_check.network.graph import Node, rewrite
from analytic_check.network.names import element_names
from analytic_check.network.problem import Model
from analytic_check.readers import hints, vocabulary
from analytic_check.readers.expressions import free_names, read_vector
from analytic_check.readers.tensors import flattened, read_tensor
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import comes_from, described, items_of, read_count

Layer = Callable[[Node], Node]


def _unit_norm(z: Node) -> Node:
    return build.div(z, build.sqrt(build.total(build.power(z, 2))))


def _zero_mean(z: Node) -> Node:
    return build.sub(z, build.div(build.total(z), z.size))


def _mean_subtraction(z: Node) -> Node:
    return build.add(_zero_mean(z), Fraction(1, z.size))


HEADS: dict[str, Layer] = {
    "softmax": softmax,
    "unit_norm": _unit_norm,
    "mean_subtraction": _mean_subtraction,
    "zero_mean": _zero_mean,
}
_NO_FUNCTION = ("linear", "identity", "none")


def _as_name(text: str) -> str | None:
    """The table key that text such as "Unit norm" or "gelu-tanh" spells. Formulas, such as "t - u", spell none."""
    words = re.split(r"[-_ ]", text.strip())
    is_name = all(word.isalpha() for word in words) and all(len(word) > 1 for word in words)
    name = vocabulary.canonical("_".join(words))
    return name if is_name or name in vocabulary.ELEMENTWISE else None


def read_head(head: Any) -> Layer:
    """One of HEADS, or an activation for the last layer."""
    if isinstance(head, str) and (name := _as_name(head)):
        if name in HEADS:
            return HEADS[name]
        if name not in (*vocabulary.ELEMENTWISE, *_NO_FUNCTION):
            raise InputError(f"unknown head {quoted(head)}; the heads are {', '.join(HEADS)}, or an activation")
    return read_activation(head)


def read_activation(activation: Any) -> Layer:
    """A name, a formula in one variable (text or sympy), or a function that sympy can evaluate."""
    if activation is None:
        return lambda z: z
    if isinstance(activation, str):
        name = _as_name(activation)
        if name in _NO_FUNCTION:
            return lambda z: z
        if name in vocabulary.ELEMENTWISE:
            return vocabulary.ELEMENTWISE[name]
        if name:
            fix = "Pass it as head." if name in HEADS else hints.for_name(name, (), vocabulary.ELEMENTWISE, True)
            raise InputError(f"unknown activation {quoted(activation)}. {fix}")
        names = free_names(activation)
        _check_one_variable(names)
        return partial(_formula_of_layer, activation, names)
    return partial(_at_layer, _symbolic_activation(activation))


def _formula_of_layer(text: str, names: Sequence[str], z: Node) -> Node:
    """The variable is the whole layer, so that z/sum(z) and z - z[0] mean what they say."""
    formula = read_vector(text, dict.fromkeys(names, build.inputs(z.size)))
    if formula.size != z.size and (names or formula.size > 1):
        raise InputError(f"{quoted(text)} must give one number for each of its layer's {z.size}, not {formula.size}")
    return _at_layer(formula, z)


def _check_one_variable(names: Sequence[object]) -> None:
    if len(names) > 1:
        raise InputError(f"an activation has one variable, and this one has {', '.join(map(str, names[:5]))}")


def _symbolic_activation(activation: Any) -> Node:
    if not callable(activation) and not comes_from(activation, "sympy"):
        raise InputError(f"an activation is a name, a formula or a sympy function, not {described(activation)}")
    import sympy as sp

    from analytic_check.readers.symbolic import from_sympy, variables_of

    if isinstance(activation, sp.Lambda) or not isinstance(activation, sp.Basic):
        function, t = activation, sp.Symbol("t", real=True)
        try:
            activation = function(t)
        except Exception as error:  # the function is the user's own, and may raise anything
            raise InputError(
                f"the activation does not work on a sympy symbol ({quoted(str(error), 100)});"
                ' pass a name such as "tanh", or write it with sympy functions'
            ) from None
        if variables_of(activation) != [t] or _mixes_units(function):
            raise InputError(
                "an activation given as a function must depend on its argument alone, one number at a time;"
                ' write a function of the whole layer as text, like "z - mean(z)"'
            )
    variables = variables_of(activation)
    _check_one_variable(variables)
    formula = from_sympy(activation, variables)
    if formula.size != 1:
        raise InputError("an activation must give one number")
    return formula


def _mixes_units(function: Callable[[Any], Any]) -> bool:
    """numpy's sum and mean take a lone symbol for a vector of one, so only a longer vector shows them."""
    import sympy as sp

    units = sp.symbols("t0 t1", real=True)
    try:
        with host.SETTINGS, warnings.catch_warnings(action="ignore"):
            first = sp.sympify(np.ravel(function(np.array(units)))[0], strict=True)
        # A sympy function wraps the whole array, which says nothing.
        return first.has(units[1]) and not first.has(sp.NDimArray)
    except Exception:  # it is no function of arrays
        return False


def _at_layer(formula: Node, z: Node) -> Node:
    result = rewrite(formula, lambda node, args: z if node.op == "input" else node.with_args(args))
    return build.broadcast(result, z.size)


def dense_model(
    sizes: Any, activation: Any, head: Any, bias: Any, weights: Any, biases: Any
) -> tuple[Model, list[Any]]:
    """The graph of `mlp`, which documents the arguments, and the user's own symbols among the weights."""
    widths = _widths(sizes)
    depth = len(widths) - 1
    listed = items_of(activation)
    hidden = [read_activation(activation)] * (depth - 1) if listed is None else list(map(read_activation, listed))
    if len(hidden) != depth - 1:
        raise InputError(f"there are {depth - 1} hidden layers, and {len(hidden)} activations")
    has_bias = _for_each_layer([bias] * depth if items_of(bias) is None else bias, "bias", depth)
    if not all(isinstance(flag, bool | np.bool_) for flag in has_bias):
        raise InputError("bias is True or False, or a list of those for the layers; pass values as biases=")
    matrices, vectors = _given_values(weights, biases, depth)

    z = build.inputs(widths[0])
    symbols: dict[str, Any] = {}
    for layer, function in enumerate([*hidden, read_head(head)]):
        rows, matrix, vector = widths[layer + 1], matrices[layer], vectors[layer]
        z = build.matmul(_tensor(f"W{layer + 1}", (rows, z.size), matrix, symbols), z, (rows, z.size, 1))
        if has_bias[layer]:
            start = np.zeros(rows) if vector is None and matrix is not None else vector
            z = build.add(z, _tensor(f"b{layer + 1}", (rows,), start, symbols))
        elif vector is not None:
            raise InputError(f"layer {layer + 1} has bias=False, and yet a value is given for its bias")
        z = function(z)
    return Model(z, widths[0]), list(symbols.values())


def _widths(sizes: Any) -> list[int]:
    items = items_of(sizes)
    if items is None or len(items) < 2:
        raise InputError("sizes lists the widths from the input to the output, like [2, 4, 3]")
    limits.at_most(len(items), limits.NODES // 20, "the number of layers")
    widths = [read_count(item, "the width of a layer", limits.WEIGHTS) for item in items]
    count = sum(a * b for a, b in zip(widths, widths[1:], strict=False))
    limits.at_most(count, limits.WEIGHTS, "the number of weights")
    return widths


def _for_each_layer(value: Any, what: str, depth: int) -> list[Any]:
    items = [None] * depth if value is None else items_of(value)
    if items is None or len(items) != depth:
        given = described(value) if items is None else len(items)
        raise InputError(f"{what} needs a list with one entry for each of the {depth} layers, not {given}")
    return items


def _given_values(weights: Any, biases: Any, depth: int) -> tuple[list[Any], list[Any]]:
    matrices, vectors = _for_each_layer(weights, "weights", depth), _for_each_layer(biases, "biases", depth)
    for layer, entry in enumerate(matrices):
        if _is_pair(entry):
            if biases is not None:
                raise InputError("the biases are given twice: in (W, b) pairs, and as biases=")
            matrices[layer], vectors[layer] = entry
    return matrices, vectors


def _is_pair(entry: Any) -> bool:
    """Whether this is (W, b). The first item of a matrix with two rows is a row, and not a matrix."""
    if not isinstance(entry, list | tuple) or len(entry) != 2:
        return False
    first = items_of(entry[0])
    return bool(first and items_of(first[0]) is not None)


def _tensor(name: str, shape: tuple[int, ...], value: Any, symbols: dict[str, Any]) -> Node:
    """The tensor's graph. Any symbols in its value are added to `symbols`."""
    if value is None:
        return build.weight(name, shape)
    entries = [] if isinstance(value, np.ndarray) and value.dtype != object else flattened(value, name, shape)
    if not any(comes_from(entry, "sympy") and getattr(entry, "free_symbols", None) for entry in entries):
        return build.weight(name, shape, read_tensor(value, name, shape))
    from analytic_check.readers.symbolic import check_names, from_sympy, variables_of

    for symbol in (symbol for entry in entries if comes_from(entry, "sympy") for symbol in variables_of(entry)):
        check_names({symbol, symbols.setdefault(symbol.name, symbol)})
    # The user's own symbols, perhaps tied between entries, are scalar weights, and so are the numbers beside them.
    return build.concat(
        from_sympy(entry, (), variables_of(entry))
        if getattr(entry, "free_symbols", None)
        else build.weight(element, (), read_tensor(entry, element, ()))
        for element, entry in zip(element_names(name, shape), entries, strict=True)
    )
