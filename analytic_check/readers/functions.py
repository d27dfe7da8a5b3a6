"""Functions and networks given as formulas, in text or sympy. sympy is imported only for the latter."""

import re
from collections.abc import Sequence
from typing import Any

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Model
from analytic_check.readers.expressions import inputs_used, parameter_nodes, read_expression, read_formula
from analytic_check.readers.values import comes_from, described, items_of, read_count, read_number


def read_function(h: Any, inputs: int | None = None) -> tuple[Node, int]:
    """The graph of one formula, and its number of inputs. A count of 1 may come from a range that stands for all."""
    count = None if inputs is None or inputs == 1 else read_count(inputs, "the number of inputs", limits.NODES)
    if isinstance(h, str):
        return read_expression(h, inputs=count)
    if not comes_from(h, "sympy"):
        if callable(h) or isinstance(h, bool) or not hasattr(h, "__float__"):
            raise InputError(f"a function is text, a sympy expression or net.residual(...), not {described(h)}")
        return build.const(read_number(h)), count or 1
    from analytic_check.readers.symbolic import from_sympy, variables_of

    symbols = _placed(variables_of(h), count)
    node = from_sympy(h, symbols)
    if node.size != 1:
        raise InputError(f"one expression is needed, and there are {node.size}")
    return node, len(symbols)


def _placed(variables: list[Any], count: int | None) -> list[Any]:
    """The inputs in order. x[2] is always the third; x2 is the third if some are missing, and x0 is not."""
    import sympy as sp

    pattern = r"x\[([0-9]{1,9})\]" if count in (None, len(variables)) else r"x\[?([0-9]{1,9})\]?"
    by_index = {int(match[1]): variable for variable in variables if (match := re.fullmatch(pattern, variable.name))}
    if len(by_index) < len(variables):
        return variables
    if 0 not in by_index and (unplaced := [variable for variable in variables if "[" not in variable.name]):
        raise InputError(
            f"of {count} inputs only {len(variables)} appear, and {unplaced[0].name} may be counted from 0 or from 1;"
            " list their symbols, as in Network.from_expressions(h, inputs=[x1, x2, x3])"
        )
    size = read_count(max(count or 1, max(by_index, default=0) + 1), "the number of inputs", limits.NODES)
    return [by_index[i] if i in by_index else sp.Symbol(f"x[{i}]") for i in range(size)]


def read_network(outputs: Any, inputs: Any, parameters: Any) -> tuple[Model, list[Any], list[Any]]:
    """The model, with its inputs and its parameters as the user named them."""
    formulas, weights = _as_list(outputs), _variables(() if parameters is None else parameters)
    count, variables = None, []
    if hasattr(inputs, "__index__") and items_of(inputs) is None:
        count = read_count(inputs, "the number of inputs", limits.NODES)
    elif inputs is not None and not (variables := _variables(inputs)):
        raise InputError("a network needs at least one input")
    if not formulas:
        raise InputError("a network needs at least one output")
    texts = [isinstance(formula, str) for formula in formulas]
    if all(texts):
        return _from_text(formulas, count, variables, weights), variables, weights
    if any(texts):
        raise InputError("write all outputs as text, or all in sympy")
    import sympy as sp

    from analytic_check.readers.symbolic import as_expressions, from_sympy, variables_of

    exprs = [expr for formula in formulas for expr in as_expressions(formula)]
    found = {variable.name: variable for variable in variables_of(exprs)}
    variables, weights = (
        [found.get(item, sp.Symbol(item)) if isinstance(item, str) else item for item in items]
        for items in (variables, weights)
    )
    if not variables:
        learned = {weight.name for weight in weights}
        variables = _placed([variable for name, variable in found.items() if name not in learned], count)
        if count not in (None, len(variables)):
            raise InputError(f"the outputs have {len(variables)} variables, not {count}; list the inputs' symbols")
    return Model(from_sympy(exprs, variables, weights), len(variables)), variables, weights


def parameter_names(parameters: Any) -> list[str]:
    return [getattr(item, "name", item) for item in _variables(() if parameters is None else parameters)]


def _as_list(value: Any) -> list[Any]:
    items = items_of(value)
    return [value] if items is None else items


def _variables(value: Any) -> list[Any]:
    items = value.replace(",", " ").split() if isinstance(value, str) else _as_list(value)
    items = [entry for item in items for entry in _as_list(item)]
    for item in items:
        is_symbol = comes_from(item, "sympy") and getattr(item, "is_symbol", False) is True and hasattr(item, "name")
        if not isinstance(item, str) and not is_symbol:
            raise InputError(f"inputs and parameters are lists of names or sympy symbols; {described(item)} is neither")
    return items


def _from_text(formulas: Sequence[str], count: int | None, variables: Sequence[Any], weights: Sequence[Any]) -> Model:
    input_names, weight_names = list(map(str, variables)), list(map(str, weights))
    if not variables:
        count = count or max(map(inputs_used, formulas))
        return Model(build.concat(read_expression(text, weight_names, count)[0] for text in formulas), count)
    x = build.inputs(len(variables))
    # Beside a single input named t, an x is a variable that was left out of the list, and not t again.
    names = ({"x": x} if x.size > 1 else {}) | parameter_nodes([*input_names, *weight_names])
    names.update({name: build.element(x, i) for i, name in enumerate(input_names)})
    return Model(build.concat(read_formula(text, names) for text in formulas), x.size)
