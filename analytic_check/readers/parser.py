"""An operator-precedence parser from tokens to graphs. It keeps its own stacks, so no text can overflow Python's."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, rational
from analytic_check.readers import hints, matrices, vocabulary
from analytic_check.readers.tokens import Source, Token
from analytic_check.readers.typography import quoted

_BINARY: dict[str, tuple[int, Callable[[Node, Node], Node]]] = {
    "+": (1, build.add),
    "-": (1, build.sub),
    "*": (2, build.mul),
    "/": (2, build.div),
    "@": (2, build.mul),  # for its precedence; `matrices.product` builds it
    "^": (4, vocabulary.raised),
}
_BRACKET, _NEGATION = 0, 3
_NODE_COST = 16
_CLOSERS = {"(": ")", "[": "]"}
_TERMINATORS = ("", "=", ">=", "<=", ";")
_COMMA_FIX = "Write decimals with a point (1.5), and join constraints with a semicolon."


class _Pending(NamedTuple):
    """An operator that waits for its right side, or an open bracket."""

    token: Token
    precedence: int
    height: int = 0  # of the operand stack when the bracket opened
    function: Token | None = None


class Parser:
    def __init__(
        self, source: Source, names: Mapping[str, matrices.Operand], functions: Mapping[str, vocabulary.Function]
    ) -> None:
        self.source, self.functions = source, functions
        self.names = {**vocabulary.CONSTANTS, **names}
        self.position = 0
        self._operands: list[Any] = []
        self._pending: list[_Pending] = []
        self._outputs: set[Node] = set()  # of second models, which are vectors even if they have one element
        self._depth = 0
        self._work = 0

    @property
    def next(self) -> Token:
        return self.source.tokens[self.position]

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def expression(self, end: int | None = None) -> Node:
        """Read up to a relation, a semicolon or the end, or to the token at `end`."""
        self._read_operand()
        while self._read_operator(end):
            self._read_operand()
        self._reduce(above=_BRACKET)
        if self._pending:
            bracket = self._pending[-1].token
            raise self.source.error(bracket, f"unbalanced bracket: this {bracket.text!r} is never closed")
        return self._vector(self.source.tokens[self.position - 1], self._operands.pop())

    def _vector(self, token: Token, operand: matrices.Operand) -> Node:
        return operand if isinstance(operand, Node) else self.built(token, matrices.vector, operand)

    def built(self, token: Token, constructor: Callable[..., Any], *arguments: Any) -> Any:
        """The constructor's result. A refusal is given the token's place."""
        try:
            node = constructor(*arguments)
            self._charge(_cost(node) if isinstance(node, Node) else _NODE_COST)
        except InputError as error:
            raise self.source.error(token, str(error)) from None
        return node

    def _charge(self, work: int) -> None:
        self._work += work
        limits.at_most(self._work, limits.ALGEBRA_STEPS, "the work on a formula's constants and vectors")

    def _read_operand(self) -> None:
        while True:
            token = self.take()
            if token.kind == "number":
                return self._operands.append(self._number(token))
            if token.kind == "name":
                name = self._spelling(token.text)
                if name in self.names and not (name in self.functions and self.next.text == "("):
                    return self._operands.append(self.names[name])
                self._open_call(token._replace(text=name), token.text)
            elif token.text in _CLOSERS:
                self._open(token)
            elif token.text == "-":
                self._pending.append(_Pending(token, _NEGATION))
            elif token.text != "+":
                raise self._unexpected(token)

    def _spelling(self, written: str) -> str:
        """Case is free in the language's own names. A user's `a` and `A` are different variables."""
        name = vocabulary.canonical(written)
        is_users = name in self.names and name not in ("x", "y") and self.names[name] != vocabulary.CONSTANTS.get(name)
        return written if written in self.names or written in self.functions or is_users else name

    def _number(self, token: Token) -> Node:
        return self.built(token, lambda: build.const(numbers.from_text(token.text)))

    def _open(self, bracket: Token, function: Token | None = None) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise self.source.error(bracket, f"the nesting of brackets is limited to {limits.NESTING} levels")
        self._pending.append(_Pending(bracket, _BRACKET, len(self._operands), function))

    def _open_call(self, function: Token, written: str) -> None:
        name, is_called = function.text, self.next.text == "("
        if name in ("y", "f", "diff", "div") and name not in self.functions and "f" not in self.functions:
            cause = f"{name!r} belongs in a constraint on a network"
            raise self.source.error(function, cause, self._name_fix(written, is_called))
        if name not in self.functions:
            cause = f"unknown {'function' if is_called else 'name'} {quoted(written)}"
            raise self.source.error(function, cause, self._name_fix(written, is_called))
        if self.next.text == "^" or self.next.kind == "superscript":
            fix = f"Write {name}(x)^2 for the square, and 1/{name}(x) for the reciprocal."
            raise self.source.error(self.next, f"a power of the name {name} is ambiguous", fix)
        if not is_called:
            raise self.source.error(function, f"{name} needs round brackets", f"Write {name}(x).")
        self._open(self.take(), function)

    def _name_fix(self, name: str, is_called: bool) -> str:
        return hints.for_name(name, self.names, self.functions, is_called)

    def _read_operator(self, end: int | None) -> bool:
        """Read what follows an operand. Returns whether another operand is due."""
        while self.next.text not in _TERMINATORS and self.position != end:
            token = self.take()
            if token.kind == "superscript":
                if self.next.kind == "superscript":
                    raise self.source.error(self.next, "a raised exponent is one whole number", "Write x^(3 - 1).")
                base = self._vector(token, self._operands.pop())
                self._operands.append(self.built(token, vocabulary.raised, base, self._number(token)))
            elif token.text in _BINARY:
                precedence = _BINARY[token.text][0]
                self._reduce(above=precedence if token.text == "^" else precedence - 1)
                self._pending.append(_Pending(token, precedence))
                return True
            elif token.text == ",":
                self._reduce(above=_BRACKET)
                if not self._pending or (self._pending[-1].token.text == "(" and not self._pending[-1].function):
                    raise self.source.error(token, "unexpected comma", _COMMA_FIX)
                return True
            elif token.text == "[":
                self._subscript(token)
            elif token.text in _CLOSERS.values():
                self._close(token)
            elif token.kind != "symbol" or token.text == "(":
                raise self._missing_operator(token)
            else:
                raise self._unexpected(token)
        return False

    def _reduce(self, above: int) -> None:
        while self._pending and self._pending[-1].precedence > above:
            token, precedence, *_ = self._pending.pop()
            right = self._operands.pop()
            if precedence == _NEGATION:
                result = self.built(token, matrices.negated, right)
            else:
                result = self.built(token, _joined, token.text, self._operands.pop(), right)
            self._operands.append(result)

    def _close(self, closer: Token) -> None:
        self._reduce(above=_BRACKET)
        if not self._pending:
            raise self.source.error(closer, f"unbalanced bracket: this {closer.text!r} closes nothing")
        opener, _, height, function = self._pending.pop()
        if _CLOSERS[opener.text] != closer.text:
            raise self.source.error(closer, f"unbalanced bracket: {opener.text!r} is closed by {closer.text!r}")
        self._depth -= 1
        if function or len(self._operands) > height + 1:
            self._operands[height:] = [self._vector(opener, operand) for operand in self._operands[height:]]
        if function and function.text in ("max", "min", "div"):
            self._charge(_NODE_COST * 10 * sum(operand.size for operand in self._operands[height:]))
        if function or len(self._operands) > height + 1:
            constructor = self.functions[function.text] if function else build.concat
            self._operands[height:] = [self.built(function or opener, constructor, self._operands[height:])]
            if function and "f" in self.functions and function.text not in (*vocabulary.FUNCTIONS, "div"):
                self._outputs.add(self._operands[-1])

    def _subscript(self, opener: Token) -> None:
        owner = self.source.tokens[self.position - 2]
        first = self.position
        while self.next.kind == "number" or self.next.text in ("-", ":"):
            self.take()
        inside = " ".join(token.text for token in self.source.tokens[first : self.position])
        if self.next.text in ("", ")"):
            raise self.source.error(opener, "unbalanced bracket: this '[' is never closed")
        parts = [part.strip() for part in inside.split(":")]
        is_integers = all(re.fullmatch(r"((- )?[0-9]{1,18})?", part) for part in parts)
        if self.take().text != "]" or not inside or len(parts) > 3 or not is_integers:
            fix = "Write an index like x[0] or a slice like x[0:2]. To multiply, write * and round brackets."
            raise self.source.error(opener, "an index must be a whole number", fix)
        vector = self._vector(opener, self._operands.pop())
        # 2[0] and (x + 1)[0] are more likely products than elements.
        is_vector = vector.size > 1 or _can_be_indexed(owner, vector) or vector in self._outputs
        if owner.kind in ("number", "superscript") or not is_vector:
            raise self.source.error(opener, "only a vector can be indexed", "To multiply, write * and round brackets.")
        bounds = [int(part.replace(" ", "")) if part else None for part in parts]
        name = owner.text if owner.kind == "name" else "this vector"
        if vector.op == "gather" and vector in self._outputs:
            # The model's graph stays whole, so that the words can call it by its name.
            part = self.built(opener, _selected, build.inputs(vector.size), bounds, name)
            self._operands.append(Node("gather", (vector,), part.attr) if part.args else vector)
        else:
            self._operands.append(self.built(opener, _selected, vector, bounds, name))

    def _missing_operator(self, token: Token) -> InputError:
        previous = self.source.tokens[self.position - 2]
        left, right = previous.text[:20], token.text[:20]
        fix = f"Write {left}*{right} for a product." if previous.kind in ("number", "name") else "Write * to multiply."
        if token.text == "(":
            is_vector = previous.text in ("x", "y")
            fix = f"Write {left}*(...) for a product" + f", or {left}[0] for an element" * is_vector + "."
        elif previous.kind == "number" and (token.kind == "number" or token.text.startswith("_")):
            fix = "Write a number with one point and no separators, or put * between two numbers."
        elif "\n" in self.source.text[previous.end : token.start] and "f" in self.functions:
            fix = "Put a semicolon between two constraints."
        return self.source.error(token, f"an operator is missing before {quoted(token.text)}", fix)

    def _unexpected(self, token: Token) -> InputError:
        if token.kind == "end":
            return self.source.error(token, "the text ends where a value is needed")
        if token.text in (*_BINARY, *_TERMINATORS, *_CLOSERS.values(), ",") or token.kind == "superscript":
            return self.source.error(token, f"a value is missing before {quoted(token.text)}")
        return self.source.error(token, f"unexpected {token.text!r}", hints.FOR_SYMBOL.get(token.text))


def _joined(operator: str, a: matrices.Operand, b: matrices.Operand) -> matrices.Operand:
    if operator == "@":
        return matrices.product(a, b)
    if isinstance(a, Node) and isinstance(b, Node):
        return vocabulary.elementwise(_BINARY[operator][1], a, b)
    return matrices.combined(operator, _BINARY[operator][1], a, b)


def _cost(node: Node) -> int:
    """About the microseconds that the node took. A few characters can ask for 100,000 digits, or 200 derivatives."""
    if node.op == "const":
        return sum(_number_cost(numbers.size_in_bits(value)) for value in node.attr.fractions)
    if node.op == "power" and (base := rational(node.args[0])) and node.attr.denominator == 1:
        return _number_cost(numbers.size_in_bits(base) * abs(node.attr.numerator))
    if node.op in ("gather", "matmul"):
        return max(node.size, node.args[0].size * (node.op == "matmul")) // 20 + _NODE_COST * len(node.args)
    order = 0
    while node.op == "diff" and order < limits.NESTING:
        node, order = node.args[0], order + 1
    return _NODE_COST * order


def _number_cost(bits: int) -> int:
    return _NODE_COST + bits // 40 + (max(bits - 10_000, 0) // 300) ** 2


def _can_be_indexed(owner: Token, vector: Node) -> bool:
    return vector.op in ("input", "call", "diff") or (owner.text in ("]", "x") and vector.op == "gather")


def _selected(vector: Node, bounds: list[int | None], name: str) -> Node:
    size = vector.size
    extent = f"{name} has {size} element{'s' * (size != 1)}, counted from 0"
    if len(bounds) == 1 and bounds[0] is not None:
        if not -size <= bounds[0] < size:
            raise InputError(f"index {bounds[0]} is out of range: {extent}")
        return build.element(vector, bounds[0] % size)
    # Python would clip the slice, which would quietly check less than was asked.
    if any(bound is not None and abs(bound) > size for bound in bounds[:2]):
        raise InputError(f"the slice is out of range: {extent}")
    chosen = range(0) if bounds[2:] == [0] else range(size)[slice(*bounds)]
    if not chosen:
        raise InputError("the slice is empty; its end is not included, so x[0:2] is x[0] and x[1]")
    return build.gather([vector], np.arange(chosen.start, chosen.stop, chosen.step))
