"""Expressions and constraints from text. The text is parsed, never executed, and nothing is simplified."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.formula import Formula
from analytic_check.network.graph import Node, check_size
from analytic_check.network.problem import RELATIONS, Constraint
from analytic_check.readers import hints, vocabulary
from analytic_check.readers.glossary import Glossary
from analytic_check.readers.logic import read_logic
from analytic_check.readers.parser import Parser
from analytic_check.readers.tokens import Source, Token
from analytic_check.readers.values import described, read_count

_BEYOND_PLAIN = ("<", ">", "!=", "not", "or", "=>")
_OF_VECTORS = ("sum", "mean", "div", "diff")


def read_expression(text: str, parameters: Sequence[str] = (), inputs: int | None = None) -> tuple[Node, int]:
    """The graph of an expression in x, and its number of inputs. Each parameter is a weight with no value."""
    count = read_count(inputs_used(text) if inputs is None else inputs, "the number of inputs", limits.NODES)
    if "x" in parameters:
        raise InputError("x is the input, so it cannot be a parameter too")
    return read_formula(text, {"x": build.inputs(count), **parameter_nodes(parameters)}), count


def free_names(text: str) -> list[str]:
    """The names in an expression that are neither constants nor functions, in order of appearance."""
    tokens = Source(text, "expression").tokens
    known = {*vocabulary.CONSTANTS, *vocabulary.FUNCTIONS}
    names = (
        token.text
        for token, after in zip(tokens, tokens[1:], strict=False)
        if token.kind == "name" and after.text != "("
    )
    return [name for name in dict.fromkeys(names) if vocabulary.canonical(name) not in known]


def parameter_nodes(parameters: Sequence[str]) -> dict[str, Node]:
    for name in parameters:
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f"{described(name)} cannot be the name of a variable")
    if repeated := [name for name, count in Counter(parameters).items() if count > 1]:
        raise InputError(f"the name {repeated[0]!r} is given twice")
    return {name: build.weight(name, ()) for name in parameters}


def read_vector(text: str, names: Mapping[str, Node]) -> Node:
    """The graph of an expression in which the names stand for the given nodes."""
    source = Source(text, "expression")
    parser = Parser(source, names, vocabulary.FUNCTIONS)
    node = parser.expression()
    if parser.next.text in RELATIONS:
        cause = f"an expression has no {parser.next.text!r}"
        raise source.error(parser.next, cause, f"For L = R write L - (R). {hints.FOR_STATEMENT}")
    if parser.next.kind != "end":
        raise source.error(parser.next, "only one expression can be given")
    check_size(node)
    return node


def read_formula(text: str, names: Mapping[str, Node]) -> Node:
    node = read_vector(text, names)
    if node.size != 1:
        raise InputError(
            f"the expression is a vector of {node.size} elements, and one number is needed;"
            " with several inputs write x[0], x[1], ... or sum(x)"
        )
    return node


def inputs_used(text: str) -> int:
    """The fewest inputs for which every x[i] and x[i:j] in the text exists."""
    source = Source(text, "expression")
    tokens, count = source.tokens, 1
    for position, token in enumerate(tokens):
        if token.text not in ("x", "X") or tokens[position + 1].text != "[":
            continue
        first, second, third = [*(item.text for item in tokens[position + 2 : position + 5]), "", ""][:3]
        last, extra = (second, 0) if first == ":" else (third, 0) if second == ":" else (first, 1)
        if last in ("-", "]", ":") and first != "]":
            raise source.error(token, "the number of inputs is not known here", "Write each index out: x[0], x[1:3].")
        if last.isascii() and last.isdigit() and len(last) <= 18:
            count = max(count, int(last) + extra)
    return count


def read_constraints(
    text: str,
    inputs: int,
    outputs: int,
    input_names: Sequence[str] = (),
    parameters: Collection[str] = (),
    glossary: Glossary | None = None,
) -> tuple[Constraint | Formula, ...]:
    """One constraint for each relation in the text, on a network of the given size. No relation means `= 0`.

    Text with a strict relation or logic is one formula.

    The names that the user gave to inputs and parameters are not part of a constraint's language; a glossary's are.
    """
    source = Source(text, "constraint")
    _refuse_own_names(source, input_names, parameters)
    language = (glossary or Glossary((inputs, outputs))).language(source)
    if any(token.text in _BEYOND_PLAIN for token in source.tokens):
        return (read_logic(source, *language),)
    parser = Parser(source, *language)
    constraints: list[Constraint] = []
    while parser.next.kind != "end":
        constraints += _chain(parser)
        parser.take()
    check_size(*(constraint.residual for constraint in constraints))
    return tuple(constraints)


def read_hypothesis(
    text: str,
    inputs: int,
    outputs: int,
    input_names: Sequence[str] = (),
    parameters: Collection[str] = (),
    glossary: Glossary | None = None,
) -> Formula:
    """A formula in the language of constraints."""
    source = Source(text, "hypothesis")
    _refuse_own_names(source, input_names, parameters)
    return read_logic(source, *(glossary or Glossary((inputs, outputs))).language(source))


def _refuse_own_names(source: Source, input_names: Sequence[str], parameters: Collection[str]) -> None:
    """A parameter E would read as Euler's number, and the x of the inputs (x, t) as the vector of both."""
    # A constraint speaks of the outputs somewhere, so its only y is theirs.
    has_one_y = sum(token.text.lower() in ("y", "f") for token in source.tokens) == 1
    texts = ["", "", *(token.text for token in source.tokens)]
    for token, function, bracket, after in zip(source.tokens, texts, texts[1:], texts[3:], strict=False):
        if token.kind != "name" or after in ("(", "["):
            continue
        if token.text in parameters:
            fix = "Write its value, or make it part of the network's outputs."
            raise source.error(token, f"a constraint in text cannot use the parameter {token.text}", fix)
        if token.text not in input_names:
            continue
        name = token.text.lower()
        is_vector = name in ("x", "y") and function in _OF_VECTORS and bracket == "(" and after in (")", ",")
        if not (is_vector or (name == "y" and has_one_y) or (name == "x" and len(input_names) == 1)):
            whole = f", and {name}[:] for all {'inputs' if name == 'x' else 'outputs'}" * (name in ("x", "y"))
            fix = f"Write x[{input_names.index(token.text)}] for it{whole}."
            raise source.error(token, f"a constraint in text does not know the input {token.text} by its name", fix)


def _chain(parser: Parser) -> list[Constraint]:
    left = parser.expression()
    if parser.next.text not in RELATIONS:
        if parser.source.text[parser.next.start : parser.next.end] == "and":
            fix = "Give each side of it a relation, as in y[0] >= 0 and y[1] >= 0."
            raise parser.source.error(parser.next, "'and' joins whole constraints", fix)
        return [Constraint(left)]
    constraints = []
    while parser.next.text in RELATIONS:
        relation, first = parser.take(), parser.position
        right = parser.expression()
        if parser.next.text in RELATIONS:
            _refuse_line_break(parser.source, parser.source.tokens[first : parser.position])
        residual = parser.built(relation, vocabulary.elementwise, build.sub, left, right)
        constraints.append(Constraint(residual, relation.text))
        left = right
    return constraints


def _refuse_line_break(source: Source, middle: Sequence[Token]) -> None:
    """`a >= 0` above `-b >= 0` would read as the chain `a >= 0 - b >= 0`."""
    for before, token in zip(middle, middle[1:], strict=False):
        if token.text in ("+", "-") and "\n" in source.text[before.end : token.start]:
            fix = "Put a semicolon between two constraints, or write the chain on one line."
            raise source.error(token, "this line may start a new constraint or continue the last one", fix)
