"""Inputs, outputs, matrices and second models under the names that the user gave them."""

import re
from collections.abc import Sequence
from itertools import chain, count, groupby
from typing import NamedTuple

from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.graph import Node
from analytic_check.network.notation import Groups
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.problem import Problem

_RESERVED = {
    *ACTIVATIONS,
    *PRIMITIVES,
    *["h", "f", "e", "pi", "inf", "sum", "diff", "atan2", "if", "else", "not", "and", "or"],
}


class Element(NamedTuple):
    vector: str
    place: int
    size: int  # of the vector
    is_atom: bool = True  # the vector's words need no brackets


def label(name: str) -> str:
    """In quotes if the words use it for something else."""
    return repr(name) if name in _RESERVED else name


def elements_of(groups: Groups) -> list[Element]:
    return [Element(label(name), place, size) for name, size in groups for place in range(size)]


def runs(elements: Sequence[Element]) -> list[str]:
    """Neighbours in a vector go together, as a slice or as the whole."""
    found = []
    for _, run in groupby(enumerate(elements), lambda pair: pair[1]._replace(place=pair[1].place - pair[0])):
        first, *rest = (element for _, element in run)
        vector = first.vector if first.is_atom else f"({first.vector})"
        subscript = f"[{first.place}:{rest[-1].place + 1}]" if rest else f"[{first.place}]"
        found.append(vector + subscript if len(rest) + 1 < first.size else first.vector)
    return found


def groups_words(groups: Groups) -> str:
    names = [label(name) for name, _ in groups]
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def input_words(problem: Problem) -> str:
    """What stands before the = of a point."""
    return groups_words(problem.notation.variables) if problem.notation else "x"


def with_input_words(problem: Problem | None, reason: str) -> str:
    """For a reason that was written with no names at hand."""
    return re.sub(r"\b(at|near) x = ", rf"\1 {input_words(problem)} = ", reason) if problem and reason else reason


def coordinate_words(problem: Problem, index: int) -> str:
    return runs([elements_of(problem.notation.variables if problem.notation else (("x", problem.inputs),))[index]])[0]


def line_parameter(problem: Problem) -> str:
    taken = problem.notation.names if problem.notation else []
    others = (name for name in chain("s", map("t{}".format, count())) if name not in (*taken, *problem.weights))
    return next(others) if "t" in taken else "t"


def argument_of(function: Node, node: Node) -> Node | None:
    """The a for which the node is the function's graph with a in place of its input."""
    pairs, paired, argument = [(function, node)], {function: node}, None
    while pairs:
        form, part = pairs.pop()
        if form.size != part.size:
            return None
        if form.op == "input":
            argument = part
        elif (form.op, len(form.args)) != (part.op, len(part.args)) or _differ(form, part):
            return None
        for inner, arg in zip(form.args, part.args, strict=False):
            if inner not in paired:
                pairs.append((inner, arg))
            if paired.setdefault(inner, arg) != arg:
                return None
    return argument if argument != node else None


def _differ(form: Node, part: Node) -> bool:
    """In their attributes."""
    if form.op == "gather":
        return bool((form.attr != part.attr).any())
    return form != part if form.op == "const" else form.attr != part.attr
