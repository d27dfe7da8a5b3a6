"""Giving values to a model's weights."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite, weights_of
from analytic_check.network.names import element_names
from analytic_check.network.problem import Model
from analytic_check.readers.tensors import find_element, read_tensor
from analytic_check.readers.typography import quoted


def assigned(model: Model, values: Mapping[str, Any]) -> Model:
    """The model with new values for the named tensors, or for single elements such as W1_0_1."""
    tensors = weights_of(model.output)
    changed: dict[Node, Node] = {}
    elements: dict[str, dict[int, Node]] = defaultdict(dict)
    for name, value in values.items():
        if name in tensors:
            changed[tensors[name]] = tensors[name].with_args([read_tensor(value, *tensors[name].attr)])
        elif place := find_element(name, tensors):
            elements[place[0]][place[1]] = read_tensor(value, name, ())
        else:
            known = difflib.get_close_matches(name[:200], tensors, 8, 0)
            raise InputError(f"the network has no weight named {quoted(name)}; it has {', '.join(known) or 'none'}")
    for name, given in elements.items():
        if tensors[name] in changed:
            raise InputError(f"{name} is given both as a whole and by its elements")
        changed[tensors[name]] = _with_elements(tensors[name], given)

    labels: dict[Node, str] = {}

    def replace(node: Node, args: tuple[Node, ...]) -> Node:
        new = changed.get(node) or node.with_args(args)
        if node in model.labels:
            labels[new] = model.labels[node]
        return new

    return Model(rewrite(model.output, replace, stop=changed), model.inputs, model.fixed, labels, hidden=model.hidden)


def _with_elements(tensor: Node, given: Mapping[int, Node]) -> Node:
    if len(given) == tensor.size:
        return tensor.with_args([build.concat(given[i] for i in range(tensor.size))])
    if not tensor.args:
        # A tensor has a value or has none, so one that is partly known becomes scalars.
        return build.concat(build.weight(name, (), given.get(i)) for i, name in enumerate(element_names(*tensor.attr)))
    indices = np.arange(tensor.size)
    indices[list(given)] = tensor.size + np.arange(len(given))
    return tensor.with_args([build.gather([build.concat([*tensor.args, *given.values()])], indices)])
