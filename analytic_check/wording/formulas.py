"""Small graphs as text, to tell people what a result or a certificate is about."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check import numbers
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS, atan2
from analytic_check.network.formula import CONNECTIVES, Comparison, Formula
from analytic_check.network.graph import Node, products, rational, walk
from analytic_check.network.names import element_names
from analytic_check.network.notation import Notation
from analytic_check.network.problem import Constraint, Problem
from analytic_check.wording.notation import Element, argument_of, elements_of, groups_words, label, runs

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_CONSTRAINT_LENGTH = 2_000
_FORMULA_LENGTH = 20_000

_HOLES = build.weight("", ()), build.weight(" ", ())
_CLOSED_FORMS = {
    **{name: form for name, function in ACTIVATIONS.items() if (form := function(_HOLES[0])).op != "apply"},
    "atan2": atan2(*_HOLES),
}


class _Text(NamedTuple):
    text: str
    precedence: int = _ATOM

    def within(self, precedence: int) -> str:
        """The text, in brackets if it binds less tightly than its place needs."""
        return self.text if self.precedence >= precedence else f"({self.text})"

    def after_operator(self, precedence: int) -> str:
        return f"({self.text})" if self.text.startswith("-") else self.within(precedence)


def expression_text(
    node: Node,
    limit: int = 400,
    by_elements: bool = False,
    variables: Sequence[str] = (),
    notation: Notation | None = None,
) -> str | None:
    """The graph as a formula, or None if that is longer than the limit. A stored weight shows as its value.

    `variables` are names for the inputs.
    """
    order = walk(node)
    if len(order) > 20 * limit:
        return None
    if by_elements or (not notation and any(map(_needs_elements, order))):
        if products(order) > 20 * limit:
            return None
        node = with_scalars(order)
    texts = {build.element(build.inputs(len(variables)), i): _Text(name) for i, name in enumerate(variables)}
    if len(variables) > 1:
        texts[build.inputs(len(variables))] = _listed(list(texts.values()))
    named = notation and _Named(notation, texts, limit)
    for part in walk(node):
        try:
            text = texts.get(part) or (named.text(part) if named else _text(part, texts, limit, variables))
        except KeyError:  # a piece of it is too long already
            continue
        if text and len(text.text) <= limit:
            texts[part] = text
    return texts[node].text if node in texts else None


def constraint_text(constraint: Constraint, inputs: int, notation: Notation | None = None) -> str:
    """The constraint as `L = R`, `L >= R` or `L <= R`."""
    residual = constraint.residual
    left, right = residual, build.const(0)
    if residual.op == "add" and (subtracted := _negated(residual.args[1]) or _negated_constant(residual.args[1])):
        left, right = residual.args[0], subtracted
    elif constraint.relation != "=" and (subtracted := _negated(residual)):
        left, right = right, subtracted
    only = groups_words(notation.inputs) if notation else "x"
    long = f"a long expression in {only if inputs == 1 else f'{inputs} inputs'}"
    sides = (
        expression_text(side, _CONSTRAINT_LENGTH, notation=notation) or f"({long}, {fingerprint(side)})"
        for side in (left, right)
    )
    return f" {constraint.relation} ".join(sides)


def constraints_text(problem: Problem, separator: str = " and ") -> str:
    if problem.formula:
        return formula_words(problem.formula, (), None, problem.notation)
    return separator.join(constraint_text(c, problem.inputs, problem.notation) for c in problem.constraints)


def formula_words(
    formula: Formula, names: Sequence[str], within: str | None = None, notation: Notation | None = None
) -> str:
    if isinstance(formula, Comparison):
        text = f" {formula.relation} ".join(
            value_words(side, names, notation) for side in (formula.left, formula.right)
        )
        return f"({text})" if within == "not" else text
    parts = [formula_words(part, names, formula.name, notation) for part in formula.parts]
    text = f"not {parts[0]}" if formula.name == "not" else f" {formula.name} ".join(parts)
    is_looser = within and (
        within == "=>" == formula.name or CONNECTIVES.index(formula.name) > CONNECTIVES.index(within)
    )
    return f"({text})" if is_looser else text


def value_words(value: Node, names: Sequence[str] = (), notation: Notation | None = None) -> str:
    return (
        expression_text(value, _FORMULA_LENGTH, False, names, notation) or f"(too long to show, {fingerprint(value)})"
    )


def fingerprint(node: Node) -> str:
    """Tells apart graphs that are too long to show."""
    return f"fingerprint {node.digest[:8].hex()}"


def _negated(node: Node) -> Node | None:
    return node.args[1] if node.op == "mul" and rational(node.args[0]) == -1 else None


def _negated_constant(node: Node) -> Node | None:
    return build.const([-value for value in node.attr.fractions]) if node.op == "const" else None


def _is_total(node: Node) -> bool:
    return node.op == "matmul" and node.size == 1 and node == build.total(node.args[0])


def _needs_elements(node: Node) -> bool:
    return (node.op == "matmul" and not _is_total(node)) or (node.op == "weight" and node.size > 1)


def with_scalars(order: Sequence[Node]) -> Node:
    """The last node of the walk, written with scalars alone."""
    elements: dict[Node, list[Node]] = {}
    for node in order:
        elements[node] = _elements(node, [elements[arg] for arg in node.args])
    return build.concat(elements[order[-1]])


def _elements(node: Node, args: list[list[Node]]) -> list[Node]:
    match node.op:
        case "weight":
            return args[0] if args else [build.weight(name, ()) for name in element_names(*node.attr)]
        case "gather":
            flat = [element for arg in args for element in arg]
            return [flat[i] for i in node.attr]
        case "matmul":
            (p, q, r), (a, b) = node.attr, args
            rows = ([(a[i * q + k], b[k * r + j]) for k in range(q)] for i in range(p) for j in range(r))
            return [
                build.add_all(_or_zero(build.mul(*(pair[::-1] if pair[1].op == "const" else pair))) for pair in row)
                for row in rows
            ]
        case "input" | "const" | "pi" | "call":
            whole = node.with_args(map(build.concat, args))
            return [build.element(whole, i) for i in range(node.size)]
    columns = zip(*(arg * (node.size // len(arg)) for arg in args), strict=True)
    join = {"add": build.add, "mul": build.mul}.get(node.op)
    return [_or_zero(join(*column) if join else node.with_args(column)) for column in columns]


def _or_zero(node: Node) -> Node:
    """0 times a symbol or an input is 0. Any other factor stays, as it may be undefined somewhere."""
    is_zero = node.op == "mul" and any(rational(a) == 0 and _is_variable(b) for a, b in (node.args, node.args[::-1]))
    return build.const(0) if is_zero else node


def _is_variable(node: Node) -> bool:
    return node.op in ("weight", "input") or (node.op == "gather" and all(arg.op == "input" for arg in node.args))


def _matches(form: Node, node: Node, found: dict[Node, Node]) -> bool:
    if form.op == "weight":
        return found.setdefault(form, node) == node
    if form.op != node.op or form.attr != node.attr:
        return False
    return all(_matches(part, arg, found) for part, arg in zip(form.args, node.args, strict=True))


def _text(node: Node, texts: Mapping[Node, _Text], limit: int, variables: Sequence[str]) -> _Text | None:
    for name, form in _CLOSED_FORMS.items():
        found: dict[Node, Node] = {}
        if _matches(form, node, found):
            return _Text(f"{name}({', '.join(texts[found[hole]].text for hole in _HOLES if hole in found)})")
    match node.op:
        case "input":
            return _Text("x")
        case "pi":
            return _Text("pi")
        case "const":
            return _constant(node, limit)
        case "weight":
            return texts[node.args[0]] if node.args else _Text(node.attr[0])
        case "gather":
            return _gathered(node, texts, limit)
        case "add":
            left, right = (texts[arg].text for arg in node.args)
            return _Text(f"{left} - {right[1:]}" if right.startswith("-") else f"{left} + {right}", _SUM)
        case "mul":
            return _product(node, texts)
        case "matmul":
            return _Text(f"sum({texts[node.args[0]].text})")
        case "power":
            base = texts[node.args[0]]
            if node.attr == -1:
                return _Text(f"1/{base.within(_POWER)}", _PRODUCT)
            exponent = _constant(build.const(node.attr), limit)
            return exponent and _Text(f"{base.within(_ATOM)}^{exponent.within(_ATOM)}", _POWER)
        case "apply":
            return _Text(
                "e" if (node.attr, rational(node.args[0])) == ("exp", 1) else f"{node.attr}({texts[node.args[0]].text})"
            )
        case "where":
            return _Text("({1} if {0} > 0 else {2})".format(*(texts[arg].text for arg in node.args)))
        case "call":
            (argument,) = node.args
            text = texts[argument].text
            is_list = argument.op in ("const", "gather") and text[0] == "[" and text[-1] == "]"
            return _Text("y" if argument.op == "input" else f"f({text[1:-1] if is_list else text})")
    variable = variables[node.attr] if variables else "x" if build.inputs(1) in texts else f"x[{node.attr}]"
    return _Text(f"diff({texts[node.args[0]].text}, {variable})")


class _Named:
    """Writes nodes in a notation, each after its arguments."""

    def __init__(self, notation: Notation, texts: dict[Node, _Text], limit: int) -> None:
        self._notation, self._texts, self._limit = notation, texts, limit
        self._inputs = elements_of(notation.variables)
        self._elements: dict[Node, list[Element]] = {}
        self._matrices = {(g.value, g.columns): _Text(label(g.name)) for g in notation.given if g.columns}
        self._vectors: dict[Node, _Text] = {}
        for name, value, columns in notation.given:
            # One number shows as itself, since the same number may stand elsewhere.
            if value.op == "const" and value.size > 1 and not columns:
                self._vectors |= {build.neg(value): _Text(f"-{label(name)}", _PRODUCT), value: _Text(label(name))}

    def text(self, node: Node) -> _Text | None:
        for name, function, _ in self._notation.given:
            if not function.is_constant and (at := argument_of(function, node)):
                return _Text(f"{label(name)}({', '.join(runs(self._of(at)))})")
        if node.op == "input":
            return self._made_of(node, self._inputs)
        if node.op == "gather":
            flat = [element for arg in node.args for element in self._of(arg)]
            return self._made_of(node, [flat[i] for i in node.attr])
        if node.op == "call":
            argument, used = self._of(node.args[0]), len(self._inputs) - len(self._notation.free)
            if argument == self._inputs:
                return self._made_of(node, elements_of(self._notation.outputs))
            return _Text(
                f"f({', '.join(runs(argument[:used] if argument[used:] == self._inputs[used:] else argument))})"
            )
        if node.op == "diff":
            return _Text(f"diff({self._texts[node.args[0]].text}, {runs([self._inputs[node.attr]])[0]})")
        if node.op == "matmul" and not _is_total(node):
            (p, q, r), (a, b) = node.attr, node.args
            left = self._texts[a] if p == 1 else self._matrices[a, q]
            right = self._texts[b] if r == 1 else self._matrices[b, r]
            # Always in brackets within a product, since w*A @ x reads as (w*A) @ x.
            return _Text(f"{left.within(_POWER)} @ {right.within(_POWER)}", _SUM)
        return None if _needs_elements(node) else self._vectors.get(node) or _text(node, self._texts, self._limit, ())

    def _of(self, node: Node) -> list[Element]:
        if node in self._elements:
            return self._elements[node]
        if node.op == "const" and node in self._texts and node not in self._vectors:
            return [Element(_number(value).text, 0, 1, False) for value in node.attr.fractions]
        text = self._texts[node]
        return [Element(text.text, i, node.size, text.precedence == _ATOM) for i in range(node.size)]

    def _made_of(self, node: Node, elements: list[Element]) -> _Text:
        self._elements[node], items = elements, runs(elements)
        if len(items) > 1:
            return _Text(f"[{', '.join(items)}]")
        return _Text(items[0], _ATOM if elements[0].is_atom or node.size < elements[0].size else _SUM)


def _constant(node: Node, limit: int) -> _Text | None:
    if node.size > limit or not all(map(numbers.has_text, node.attr.fractions)):
        return None
    return _listed([_number(value) for value in node.attr.fractions])


def _number(value: Fraction) -> _Text:
    text = numbers.to_text(value)
    return _Text(text, _PRODUCT if "/" in text or value < 0 else _ATOM)


def _listed(items: Sequence[_Text]) -> _Text:
    return items[0] if len(items) == 1 else _Text(f"[{', '.join(item.text for item in items)}]")


def _product(node: Node, texts: Mapping[Node, _Text]) -> _Text:
    a, b = node.args
    if rational(a) == -1:
        return _Text(f"-{texts[b].after_operator(_PRODUCT)}", _PRODUCT)
    left, factor = texts[a].within(_PRODUCT), rational(b)
    if b.op == "power" and b.attr == -1:
        return _Text(f"{left}/{texts[b.args[0]].within(_POWER)}", _PRODUCT)
    if factor and factor.numerator == 1 and len(texts[b].text) >= len(divisor := numbers.to_text(1 / factor)):
        return _Text(f"{left}/{divisor}", _PRODUCT)
    return _Text(f"{left}*{texts[b].after_operator(_PRODUCT)}", _PRODUCT)


def _gathered(node: Node, texts: Mapping[Node, _Text], limit: int) -> _Text | None:
    indices, first = node.attr, int(node.attr[0])
    if len(node.args) == 1 and node.size > 1 and np.array_equal(indices, np.arange(first, first + node.size)):
        return _Text(f"{texts[node.args[0]].within(_ATOM)}[{first}:{first + node.size}]")
    if node.size > limit:
        return None
    starts = np.cumsum([0, *(arg.size for arg in node.args)])
    if np.array_equal(indices, np.arange(starts[-1])) and all(a.op == "gather" or a.size == 1 for a in node.args):
        return _listed([texts[part] for part in node.args])
    items = []
    for index, owner in zip(indices, np.searchsorted(starts, indices, side="right") - 1, strict=True):
        part, offset = node.args[owner], int(index - starts[owner])
        if part.op == "const" and part.size > 1 and part in texts:
            items.append(_number(part.attr.fractions[offset]))
        else:
            items.append(texts[part] if part.size == 1 else _Text(f"{texts[part].within(_ATOM)}[{offset}]"))
    return _listed(items)
