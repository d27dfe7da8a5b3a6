"""What claims are about, in words: the network, its stored weights and the constraint."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check.kernel import signs
from analytic_check.kernel.constants import INFINITE_ENDS
from analytic_check.network import build
from analytic_check.network.calculus import is_partial
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.interpreter import trace
from analytic_check.network.notation import Groups, Notation
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import REALS, brief, from_text
from analytic_check.wording import Statement
from analytic_check.wording.formulas import constraints_text, expression_text, fingerprint
from analytic_check.wording.names import name_words, names_words
from analytic_check.wording.notation import groups_words, label
from analytic_check.wording.numerals import count, listed, point_words

_NETWORK_LENGTH = 400


def subject_words(problem: Problem) -> dict[str, str]:
    """Each part of the subject, by its label."""
    if problem == Problem.of_variables(problem.inputs):
        return {}
    tensors = list(problem.weights.values())
    stored = [tensor for tensor in tensors if tensor.args]
    kind, output = ("function", "h") if is_function(problem) else ("network", _output_words(problem))
    if formula := formula_words(problem, problem.network, _NETWORK_LENGTH):
        parts = {kind: f"{output} = {formula}"}
        if stored:
            parts["stored"] = listed(
                stored, lambda tensor: f"{_tensor_words(problem, tensor.attr[0])} = {stored_words(tensor.args[0])}"
            )
    else:
        weights = sum(tensor.size for tensor in tensors)
        inputs = problem.inputs - (len(problem.notation.free) if problem.notation else 0)
        sizes = f"{count(inputs, 'input')}, {count(problem.network.size, 'output')}, {count(weights, 'weight')}"
        parts = {kind: f"{sizes}; too long to show, {fingerprint(problem.network)}"}
    if symbols := [tensor.attr[0] for tensor in tensors if not tensor.args]:
        parts["symbols"] = f"{names_words(symbols)}, with no stored value"
    if problem.notation:
        parts |= _notation_words(problem.notation)
    if not is_function(problem):
        constraints = constraints_text(problem)
        parts["constraint"] = f"{constraints}; h is {'each' if problem.h.size > 1 else 'the'} left side less the right"
    return parts


def _output_words(problem: Problem) -> str:
    return groups_words(problem.notation.outputs) if problem.notation else "y"


def _tensor_words(problem: Problem, name: str) -> str:
    is_taken = problem.notation and name in problem.notation.names
    return f"(the tensor {name_words(name)})" if is_taken else name_words(name)


def _notation_words(notation: Notation) -> dict[str, str]:
    def sized(groups: Groups) -> str:
        return ", ".join(label(name) + f"[0:{size}]" * (size > 1) for name, size in groups)

    parts = {}
    if [name for name, _ in (*notation.inputs, *notation.outputs)] != ["x", "y"] or len(notation.inputs) > 1:
        parts["names"] = f"{sized(notation.inputs)} -> {sized(notation.outputs)}"
    if notation.free:
        parts["free"] = f"{', '.join(map(label, notation.free))}; a point or a box lists {sized(notation.variables)}"
    for name, value, columns in notation.given:
        if not value.is_constant:
            inputs = next(node.size for node in walk(value) if node.op == "input")
            sizes = f"{count(inputs, 'input')} and {count(value.size, 'output')}"
            what = f"a second model with {sizes}, whose weights stay as stored"
        elif columns:
            what = f"a {value.size // columns} x {columns} matrix, by rows {stored_words(value, 6)}"
        else:
            what = stored_words(value, 6)
        is_whole = value.op == "const" and value.size == 1
        parts[f"let {label(name)}"] = what + f"; {fingerprint(value)}" * (not is_whole)
    return parts


def subject_lines(problem: Problem) -> list[str]:
    return [f"  {part}: {words}" for part, words in subject_words(problem).items()]


def is_function(problem: Problem) -> bool:
    return not problem.formula and problem.constraints == (Constraint(build.call(problem.x, problem.network.size)),)


def the_constraint(problem: Problem) -> str:
    return "the constraint" + " h = 0" * is_function(problem)


def the_violation(problem: Problem) -> str:
    return "violation" + " |h|" * is_function(problem)


def formula_words(problem: Problem, formula: Node, limit: int) -> str | None:
    """The formula with the network's tensors by name, or None if that is longer than the limit."""
    tensors = [node for node in walk(formula) if node.op == "weight" and problem.weights.get(node.attr[0]) == node]
    if sum(tensor.size for tensor in tensors) > limit:
        return None

    def symbols(name: str, shape: tuple[int, ...]) -> Node:
        places = (f"[{','.join(map(str, index))}]" * bool(shape) for index in np.ndindex(*shape))
        return build.concat(build.weight(_tensor_words(problem, name) + place, ()) for place in places)

    named = substitute(formula, {tensor: symbols(*tensor.attr) for tensor in tensors})
    texts = (expression_text(named, limit, by_elements, (), problem.notation) for by_elements in (False, True))
    return min(filter(None, texts), key=len, default=None)


def stated_formula(problem: Problem, formula: Node, limit: int = 2_000) -> str:
    return formula_words(problem, formula, limit) or f"(a formula too long to show, {fingerprint(formula)})"


def stored_words(value: Node, most: int = 32) -> str:
    if value.op != "const":
        return expression_text(value, _NETWORK_LENGTH) or f"(a constant too long to show, {fingerprint(value)})"
    numbers = listed(value.attr.fractions, brief, most)
    return numbers if value.size == 1 else f"[{numbers}]"


def constant_words(problem: Problem, constant: Node) -> str:
    """By the name of the tensor that is its only use, or else by its value."""
    users = [node for node in walk(problem.network) if constant in node.args]
    return name_words(users[0].attr[0]) if [node.op for node in users] == ["weight"] else stored_words(constant)


def data_words(problem: Problem, statement: Statement) -> str:
    rows, n = statement["data"], problem.inputs
    shown = listed(rows, lambda row: f"{point_words(row[:n])} -> {point_words(row[n:])}", 8, "; ")
    return f"{count(len(rows), 'row')} of data {{{shown}}}"


def _outer_end(side: Sequence[Any], end: int) -> Fraction:
    return REALS[end] if isinstance(side[end], list) or side[end] in INFINITE_ENDS else from_text(side[end])


def where_defined(problem: Problem, statement: Statement) -> str:
    """The caveat of a claim that holds only where h is defined. Empty if signs show that this is the whole box."""
    lo, hi = (np.array([_outer_end(side, end) for side in statement["box"]], dtype=object) for end in (0, 1))
    free = (tensor for name, tensor in problem.weights.items() if name in statement["learned"] or not tensor.args)
    given = {tensor: np.full(tensor.size, signs.ANY, dtype=np.uint8) for tensor in free}
    given[problem.x] = signs.flags(lo < 0, (lo <= 0) & (hi >= 0), hi > 0)
    found = trace([problem.h], signs.Signs(False), given)
    if not (found[problem.h] & signs.TROUBLE).any():
        return ""
    suspects = [node for node, flags in found.items() if is_partial(node) and (flags & signs.TROUBLE).any()]
    kinks = {node for node in suspects if node.op == "apply" and node.attr == "step"}
    causes = ["a derivative across a kink is undefined"] * bool(kinks)
    if first := next((node for node in suspects if node not in kinks), None):
        causes.append(f"{formula_words(problem, first, 80) or 'a division, root or logarithm'} may have no value")
    return f", but only where h is defined, which is not shown to be everywhere: {', and '.join(causes)}"


# The rules look at h as it is written: relu(x) - relu(-x) has a kink in this sense.
SINGULAR = "h as written is not analytic: a part of it has a kink, a pole or a branch point, or is undefined,"
