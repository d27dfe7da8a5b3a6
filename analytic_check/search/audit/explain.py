"""Why an audit came out as it did: the layer that enforces a constraint, or the rounded constant that breaks it."""

from collections.abc import Collection, Iterator
from fractions import Fraction

import numpy as np

from analytic_check.network import build
from analytic_check.network.graph import Node, dependents, moving_nodes, substitute, walk
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.theories.violation import equalities

_PLUMBING = (
    "Reshape",
    "Identity",
    "Cast",
    "Squeeze",
    "Unsqueeze",
    "Flatten",
    "Transpose",
    "ZipMap",
    "Expand",
    "Gather",
)
_MOST_CANDIDATES = 6


def enforcing_layer(model: Model, learned: Collection[str]) -> str | None:
    """The operations that come after every learned tensor."""
    order = walk(model.output)
    tensors = [node for node in order if node.op == "weight" and node.attr[0] in learned]
    moving = moving_nodes(order)
    parameters = dependents(order, set(tensors).__contains__) - moving
    body = set(walk(*(node for node in moving if any(arg in parameters for arg in node.args))))
    head = [node for node in order if node in moving and node not in body]
    if not tensors or not head:
        return None
    labels = list(dict.fromkeys(model.labels[node] for node in head if node in model.labels))
    labels = [label for label in labels if not label.startswith(_PLUMBING)] or labels
    if len(labels) > 2:
        return f"the head ({', '.join(dict.fromkeys(label.split()[0] for label in labels))}) that ends in {labels[-1]}"
    return " and ".join(labels) or f"the head after {tensors[-1].attr[0]}"


def rounded_constant(problem: Problem, box: Box, model: Model) -> str | None:
    """Words for stored floats that stand for simple numbers, if with those numbers the equalities would hold."""
    if (h := equalities(problem.h, problem.relations)) is None:
        return None
    candidates = list(_rounded(problem.network))[-_MOST_CANDIDATES:]
    for chosen in [[candidate] for candidate in reversed(candidates)] + [candidates] * (len(candidates) > 1):
        ideals = {node: ideal for node, ideal, _ in chosen}
        # A substitution does not look inside weights, and a stored constant may be one.
        tensors = {w: w.with_args(substitute(value, ideals) for value in w.args) for w in problem.weights.values()}
        if find_identity(substitute(h, ideals | tensors), box):
            names = [text + (f" in {model.labels[node]}" if node in model.labels else "") for node, _, text in chosen]
            return " and ".join(dict.fromkeys(names))
    return None


def _rounded(network: Node) -> Iterator[tuple[Node, Node, str]]:
    for node in walk(network):
        if node.op == "const" and node.attr.is_float and len(values := np.unique(node.attr.nearest[:4096])) <= 24:
            values, places = np.unique(node.attr.nearest, return_inverse=True)
            ideals = [_ideal(value) for value in values[:24].tolist()]
            if any(ideals) and len(values) <= 24:
                parts = [
                    ideal[0] if ideal else build.const(Fraction(v)) for ideal, v in zip(ideals, values, strict=True)
                ]
                texts = [ideal[1] for ideal in ideals if ideal]
                yield node, build.gather([build.concat(parts)], places), ", ".join(texts[:3])


def _ideal(value: float) -> tuple[Node, str] | None:
    """The simple number of which this is the nearest float or next to it, but not the exact value."""
    with np.errstate(over="ignore"):
        kind = np.float32 if float(np.float32(value)) == value else np.float64
    simple = Fraction(value).limit_denominator(1000)
    if simple == value or not 1e-4 < abs(value) < 1e4:
        return None
    sign, square = (-1 if value < 0 else 1), Fraction(value * value).limit_denominator(100)
    turns = Fraction(value / np.pi).limit_denominator(24)
    forms = [
        (float(simple), build.const(simple), str(simple)),
        (sign * float(square) ** 0.5, build.mul(sign, build.sqrt(square)), f"{'-' * (value < 0)}sqrt({square})"),
        (float(turns) * np.pi, build.mul(turns, build.PI), "pi" if turns == 1 else f"{turns} pi"),
    ]
    rounded = ((node, f"{kind.__name__}({text})") for near, node, text in forms if float(kind(near)) == value)
    # A projection such as I - 1/3 is rounded twice.
    is_close = abs(value - float(simple)) <= 2 * float(np.finfo(kind).eps) * abs(value) and simple.denominator <= 64
    return next(rounded, (build.const(simple), f"about {kind.__name__}({simple})") if is_close else None)
