"""The network or the function that an argument stands for: text, sympy, a file, a model or a residual."""

import os
from typing import Any

from analytic_check.api.network import Network, Residual, is_file, load
from analytic_check.errors import InputError
from analytic_check.network.problem import Problem
from analytic_check.options import option
from analytic_check.readers.functions import read_function
from analytic_check.readers.values import model_library


def network_of(
    net: Any, example: Any = None, output: Any = None, names: Any = None, let: Any = None, free: Any = None
) -> Network:
    if is_file(net) or model_library(net):
        net = load(net, output, example=example)
    elif output:
        raise InputError(f"{option('output')} chooses among the outputs of a model that is still to be loaded")
    network = net if isinstance(net, Network) else Network.from_expressions(net)
    return network._with_names(names, let, free, output=output, example=example)


def residual_of(
    h: Any, constraint: Any, example: Any, output: Any, names: Any, let: Any, free: Any, parameters: Any = ()
) -> Any:
    """H as `problem_of` takes it, from the keywords that `taylor`, `zeros` and `bound` share."""
    if constraint is not None:
        if isinstance(h, Residual):
            raise InputError(f"a residual has its constraint already; leave out {option('constraint')}")
        if parameters and not (isinstance(h, Network) or is_file(h) or model_library(h)):
            h = Network.from_expressions(h, parameters=parameters)
        return network_of(h, example, output, names, let, free).residual(constraint)
    if unused := [key for key, value in {"names": names, "let": let, "free": free}.items() if value is not None]:
        raise InputError(f"{option(unused[0])} gives names to use in a constraint: give {option('constraint')} too")
    return network_of(h, example, output) if model_library(h) or isinstance(h, os.PathLike) or output else h


def problem_of(h: Any, inputs: int | None = None) -> Problem:
    """The question that H asks: text, a sympy expression, a Residual, or a Network with one output.

    `inputs` is the number of inputs of an expression that does not mention the last ones.
    """
    if isinstance(h, Problem):
        return h
    if isinstance(h, Residual):
        return h.problem
    if model_library(h):
        h = load(h)
    if isinstance(h, Network):
        if h.model.output.size != 1:
            raise InputError(f'the network has {h.model.output.size} outputs; choose one, as in net.residual("y[0]")')
        return Problem.of_function(h.model.output, h.model.inputs)
    return Problem.of_function(*read_function(h, inputs))
