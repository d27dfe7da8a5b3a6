"""Constraints written in sympy: over x, y and f, or directly in terms of a network's own output expressions."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy as sp

from analytic_check.errors import InputError
from analytic_check.network import build, calculus
from analytic_check.network.formula import Comparison, Connective, Formula
from analytic_check.network.graph import Node, check_size, rewrite, substitute, walk, weights_of
from analytic_check.network.problem import Constraint, Model, Problem
from analytic_check.readers import vocabulary
from analytic_check.readers.recognition import Outputs, in_terms_of_y, may_cancel
from analytic_check.readers.symbolic import Reader, as_expressions, is_variable, parts_of
from analytic_check.readers.sympy_logic import CONNECTIVES
from analytic_check.readers.sympy_view import is_small
from analytic_check.readers.tensors import find_element

_RELATIONS = {"==": "=", ">=": ">=", "<=": "<="}
_USE_Y = 'write it as text, like "sum(y) = 1", or with net.y, like sum(net.y) - 1'


class ConstraintReader(Reader):
    """Knows x, x0, x[0], y, y0, y[0], the calls f(...), f0(...) and y0(...), and the network's own symbols."""

    def __init__(self, model: Model, input_names: Sequence[str]) -> None:
        self.x, self.outputs = build.inputs(model.inputs), model.output.size
        super().__init__({name: build.element(self.x, i) for i, name in enumerate(input_names)}, model.inputs)
        self.y = build.call(self.x, self.outputs)
        self._tensors: Mapping[str, Node] = weights_of(model.output)
        self._has_own_names = any(not re.fullmatch(rf"x(\[?{i}\]?)?", name) for i, name in enumerate(input_names))

    def variable(self, name: str) -> Node:
        if name in self.names:
            return self.names[name]
        if name in self._tensors and self._tensors[name].size == 1:
            return self._tensors[name]
        if place := find_element(name, self._tensors):
            return build.element(self._tensors[place[0]], place[1])
        match = re.fullmatch(r"([xy])(?:_?([0-9]{1,9})|\[([0-9]{1,9})\])?", name)
        # Beside inputs named x1 and x2, an x0 is a mistake and not the first input.
        if not match or (match[1] == "x" and match[2] and self._has_own_names):
            raise InputError(f"unknown symbol {name[:40]!r} in the constraint; use net.inputs and net.y")
        return _element(self.x if match[1] == "x" else self.y, match[2] or match[3], name)

    def undefined_function(self, name: str, arguments: Sequence[Node]) -> Node:
        if not (match := re.fullmatch(r"[fy](?:_?([0-9]{1,9}))?", name)):
            return super().undefined_function(name, arguments)
        return _element(vocabulary.constraint_functions(self.inputs, self.outputs)["f"](arguments), match[1], name)

    def derivative(self, node: Node, index: int) -> Node:
        return build.diff(node, index)


def _element(vector: Node, index: str | None, name: str) -> Node:
    if index is None:
        return vector
    if int(index) >= vector.size:
        raise InputError(f"{name} is out of range: indices count from 0, and the last is {vector.size - 1}")
    return build.element(vector, int(index))


def read_sympy_constraints(
    constraint: Any,
    model: Model,
    inputs: Sequence[Any],
    y: Sequence[Any],
    outputs: Callable[[], Sequence[Any]],
    for_all_weights: bool,
) -> list[Constraint | Formula]:
    """The constraints in terms of y. `outputs` gives the formulas that the user may have built them from.

    Outputs that are not recognised stay in the constraint as formulas. That is the same function at the stored
    weights, but it would not follow them as they change, so it is refused if the question is `for_all_weights`.
    """
    reader = ConstraintReader(model, [symbol.name for symbol in inputs])
    stored = [value for tensor in weights_of(model.output).values() for value in tensor.args]

    def has_cancelled() -> bool:
        """sympy may have cancelled every weight, and then the constraint is the same for all of them."""
        if stored or not weights_of(model.output):
            return not stored
        return is_small(model.output) and may_cancel(Outputs(outputs(), y, inputs, stored))

    def residual_of(left: Any, right: Any) -> Node:
        # Reading first refuses whatever is not a formula at all.
        residual = vocabulary.elementwise(build.sub, reader.read(left), reader.read(right))
        _refuse_foreign_symbols(parts_of(left, right), inputs, _has(residual, "call"))
        if not _has(residual, "call") and is_small(model.output) and is_small(residual):
            known = Outputs(outputs(), y, inputs, stored)
            sides = [in_terms_of_y(side, known, derivatives=2 * for_all_weights) for side in (left, right)]
            if all(side is not None for side in sides):
                residual = build.sub(*map(reader.read, sides))
        if for_all_weights and (_has(residual, "weight") or not (_has(residual, "call") or has_cancelled())):
            raise InputError(f"the network's outputs cannot be found in this sympy constraint; {_USE_Y}")
        return residual

    def formula(part: Any) -> Formula:
        if type(part) in CONNECTIVES:
            return Connective(CONNECTIVES[type(part)], tuple(map(formula, part.args)))
        if not isinstance(part, sp.Rel):
            raise InputError(f"sympy's {type(part).__name__} is no relation; use And, Or, Not and Implies on relations")
        return Comparison(residual_of(part.lhs, part.rhs), _RELATIONS.get(part.rel_op, part.rel_op), build.const(0))

    parts = (part for item in as_expressions(constraint) for part in _relations(item))
    return [
        Constraint(residual_of(part[0], part[2]), part[1]) if isinstance(part, tuple) else formula(part)
        for part in parts
    ]


def _refuse_foreign_symbols(parts: Iterable[Any], inputs: Sequence[Any], has_outputs: bool) -> None:
    """To sympy a fresh Symbol("x") is not the network's x: y.diff(x) is then 0, and y.subs(x, -x) is y."""
    found = set(filter(is_variable, parts))
    foreign_symbols = {symbol.name for symbol in found.difference(inputs)} & {symbol.name for symbol in inputs}
    if foreign_symbols and not (has_outputs and found.isdisjoint(inputs)):
        raise InputError(
            f"this {min(foreign_symbols)} is not the network's own symbol, so diff and subs ignore it; use net.inputs"
        )


def _has(node: Node, op: str) -> bool:
    return any(part.op == op for part in walk(node))


def _relations(constraint: Any) -> Iterator[Any]:
    """The left side, relation and right side of each plain part, and any other whole. A bare expression equals 0."""
    if isinstance(constraint, sp.And):
        for part in constraint.args:
            yield from _relations(part)
    elif constraint is sp.true or constraint is sp.false:
        raise InputError(f"sympy has already reduced the constraint to {constraint}; {_USE_Y}")
    elif type(constraint) in CONNECTIVES:
        yield constraint
    elif not isinstance(constraint, sp.Rel):
        yield constraint, "=", sp.S.Zero
    elif constraint.rel_op == "==" and all(isinstance(side, sp.MatrixBase) for side in constraint.args):
        if constraint.lhs.shape != constraint.rhs.shape:
            raise InputError(f"matrices of shapes {constraint.lhs.shape} and {constraint.rhs.shape} cannot be equal")
        yield from ((left, "=", right) for left, right in zip(*constraint.args, strict=True))
    elif constraint.rel_op in _RELATIONS:
        yield constraint.lhs, _RELATIONS[constraint.rel_op], constraint.rhs
    else:
        yield constraint


def as_function(constraints: Sequence[Constraint], model: Model) -> Problem:
    """Constraints that use the weights, restated on the network whose outputs are their residuals."""
    x = build.inputs(model.inputs)

    def write_out(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "call":
            node = substitute(model.output, {x: args[0]})
        elif node.op == "diff":
            node = calculus.partial(args[0], model.inputs, node.attr)
        else:
            return build.gather(args, node.attr) if node.op == "gather" else node.with_args(args)
        check_size(node)
        return node

    h = rewrite(build.concat(constraint.residual for constraint in constraints), write_out)
    relations = [constraint.relation for constraint in constraints for _ in range(constraint.residual.size)]
    y = build.call(x, h.size)
    return Problem(h, model.inputs, tuple(Constraint(build.element(y, i), sign) for i, sign in enumerate(relations)))
