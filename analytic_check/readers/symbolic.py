"""sympy expressions as graphs. An expression is read as it stands, each shared part once, and never simplified."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import activations, build, calculus
from analytic_check.network.build import PI, add, apply, div, mul, power, sqrt, sub, where
from analytic_check.network.graph import Node, check_size, rational
from analytic_check.readers import vocabulary
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import comes_from, described, items_of, model_library, read_number

_UNDEFINED = power(0, -1)
_SYMPY_NAMES = set(sp.functions.__all__) - {"log", "sqrt"}  # which have their own cases

_BY_NAME: dict[type, Callable[..., Node]] = {
    **{getattr(sp, name): function for name, function in vocabulary.ELEMENTWISE.items() if name in _SYMPY_NAMES},
    sp.Abs: activations.absolute,
    sp.atan2: activations.atan2,
    # sympy brings these in by itself for a symbol that is not declared real. Every value here is.
    sp.re: lambda t: t,
    sp.im: lambda t: mul(0, t),
    sp.conjugate: lambda t: t,
    sp.UnevaluatedExpr: lambda t: t,
}
_OF_MANY = {sp.Add: add, sp.Mul: mul, sp.Max: build.maximum, sp.Min: build.minimum}
_CONSTANTS = {sp.pi: PI, sp.E: vocabulary.E, sp.GoldenRatio: div(add(1, sqrt(5)), 2)}
_FIXES = {
    sp.Subs: "leave the derivative unevaluated, as in Derivative(f(-x), x)",
    sp.Sum: "call .doit() on it first",
    sp.Product: "call .doit() on it first",
    sp.Integral: "call .doit() on it first",
    sp.Order: "call .removeO() on the series first",
    sp.Lambda: "call it on a symbol first",
    sp.DiracDelta: "it is a derivative across a kink",
}


def is_variable(expr: Any) -> bool:
    return isinstance(expr, sp.Symbol | sp.Indexed)


def parts_of(*roots: Any, known: Callable[[Any], bool] = is_variable) -> Iterator[Any]:
    """Each part once, arguments first, without looking inside the known ones.

    sympy's own traversals visit a shared part once for each use, which takes exponential time on a deep network.
    """
    seen: set[int] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        expr, finished = stack.pop()
        if finished:
            yield expr
        elif id(expr) not in seen:
            seen.add(id(expr))
            stack.append((expr, True))
            if not known(expr):
                stack.extend((arg, False) for arg in reversed(expr.args))


def as_expressions(value: Any) -> list[Any]:
    """One expression, or a list or matrix of them, as a flat list."""
    if isinstance(value, sp.MatrixExpr) and not isinstance(value, sp.MatrixBase):
        raise InputError("a sympy matrix expression is not supported; call .as_explicit() on it first")
    items = list(value) if isinstance(value, sp.MatrixBase) else items_of(value)
    if items == []:
        raise InputError("at least one expression is needed")
    return [_as_expression(item) for item in items or [value]]


def _as_expression(value: Any) -> Any:
    if isinstance(value, sp.Poly):
        return value.as_expr()
    if isinstance(value, sp.Basic):
        return value
    if model_library(value):
        raise InputError("this is a model: pass it to load first, and use the Network or its residual here")
    if comes_from(value, "keras") or comes_from(value, "flax"):
        raise InputError(f"export the {type(value).__name__} to ONNX, and pass that file or its ModelProto")
    if isinstance(value, str) or callable(value):
        raise InputError(f"a sympy expression is needed here, not {described(value)}")
    number = read_number(value)
    return sp.Rational(number.numerator, number.denominator)


def natural_key(name: str) -> list[tuple[str, int, str]]:
    """Sorts x2 before x10."""
    return [(text, len(digits.lstrip("0")), digits.lstrip("0")) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def variables_of(exprs: Any) -> list[Any]:
    """The symbols and indexed symbols, sorted by name."""
    found = list(dict.fromkeys(filter(is_variable, parts_of(*as_expressions(exprs)))))
    check_names(found)
    return sorted(found, key=lambda variable: (natural_key(variable.name), variable.name))


def check_names(variables: Iterable[Any]) -> None:
    names: set[str] = set()
    for variable in variables:
        if not is_variable(variable):
            raise InputError(f"inputs and parameters are sympy symbols, not {described(variable)}")
        if variable.name in names:
            raise InputError(f"two symbols are named {quoted(variable.name)}; use one symbol for each variable")
        names.add(variable.name)


def from_sympy(exprs: Any, inputs: Sequence[Any], parameters: Sequence[Any] = ()) -> Node:
    """The graph of one expression or of several end to end. Each parameter is a weight with no value."""
    check_names([*inputs, *parameters])
    x = build.inputs(max(len(inputs), 1))
    names = {symbol.name: build.element(x, i) for i, symbol in enumerate(inputs)}
    names.update({symbol.name: build.weight(symbol.name, ()) for symbol in parameters})
    reader = Reader(names, x.size)
    node = build.concat([reader.read(expr) for expr in as_expressions(exprs)])
    check_size(node)
    return node


class Reader:
    """Turns expressions into graphs, given what each symbol's name stands for."""

    def __init__(self, names: Mapping[str, Node], inputs: int) -> None:
        self.names, self.inputs = names, inputs
        # Holding each expression keeps its id from being reused.
        self._graphs: dict[int, tuple[Any, Node | None]] = {}

    def read(self, root: Any) -> Node:
        for expr in parts_of(root, known=self._is_leaf):
            if id(expr) not in self._graphs:
                self._graphs[id(expr)] = expr, self._graph(expr) if _is_value(expr) else None
                limits.at_most(len(self._graphs), 2 * limits.NODES, "the number of parts of a sympy expression")
        return self.graph_of(root)

    def _is_leaf(self, expr: Any) -> bool:
        # What is in _FIXES binds a symbol, and should be refused for itself and not for that.
        return is_variable(expr) or id(expr) in self._graphs or type(expr) in _FIXES

    def graph_of(self, expr: Any) -> Node:
        node = self._graphs[id(expr)][1]
        if node is None:
            if isinstance(expr, sp.Rel):
                raise InputError("an expression is needed, not a relation; for L = R write L - R")
            raise InputError(f"sympy's {type(expr).__name__} is not a real number or function")
        return node

    def variable(self, name: str) -> Node:
        if name not in self.names:
            known = f"the symbols here are {', '.join(list(self.names)[:8])}" if self.names else "a constant is needed"
            raise InputError(f"unknown symbol {quoted(name)}; {known}")
        return self.names[name]

    def undefined_function(self, name: str, arguments: Sequence[Node]) -> Node:
        if vocabulary.canonical(name) not in vocabulary.ELEMENTWISE:
            raise InputError(f"unknown function {quoted(name)}")
        return vocabulary.FUNCTIONS[vocabulary.canonical(name)](arguments)

    def derivative(self, node: Node, index: int) -> Node:
        result = calculus.partial(node, self.inputs, index)
        check_size(result)
        return result

    def _graph(self, expr: Any) -> Node:
        kind = type(expr)
        if is_variable(expr):
            return self.variable(expr.name)
        if expr.is_Number:
            return build.const(read_number(expr))
        if not expr.args and expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if kind is sp.Piecewise:
            return self._piecewise(expr)
        if kind is sp.Derivative:
            return self._derivative(expr)
        if kind is sp.Heaviside and expr.args[1] is sp.nan:
            return apply("step", self.graph_of(expr.args[0]))
        if kind not in (*_BY_NAME, *_OF_MANY, sp.Pow, sp.log, sp.Heaviside) and not isinstance(expr, AppliedUndef):
            fix = _FIXES.get(kind, "use real numbers and the functions of the expression language")
            raise InputError(f"sympy's {kind.__name__} is not supported; {fix}")
        args = [self.graph_of(arg) for arg in expr.args]
        if kind in _BY_NAME:
            return _BY_NAME[kind](*args)
        if kind in _OF_MANY:
            return reduce(lambda a, b: vocabulary.elementwise(_OF_MANY[kind], a, b), args)
        if kind is sp.Pow:
            return _power(*args)
        if kind is sp.log:
            return reduce(div, map(_log, args))
        if kind is sp.Heaviside:
            return activations.by_sign(args[0], 0, args[1], 1)
        return self.undefined_function(expr.name, args)

    def _derivative(self, expr: Any) -> Node:
        node = self.graph_of(expr.args[0])
        for variable, order in expr.variable_count:
            index = vocabulary.input_index(self.graph_of(variable))
            if index is None or not order.is_Integer:
                raise InputError("a derivative must be in an input, and of a whole order")
            limits.at_most(int(order), limits.NESTING, "the order of a derivative")
            node = reduce(self.derivative, [index] * int(order), node)
        return node

    def _piecewise(self, expr: Any) -> Node:
        result = _UNDEFINED
        for value, condition in reversed([pair.args for pair in expr.args]):
            result = self._choice(condition, _UNDEFINED if value is sp.nan else self.graph_of(value), result)
        return result

    def _choice(self, condition: Any, yes: Node, no: Node) -> Node:
        if condition is sp.true or condition is sp.false:
            return yes if condition is sp.true else no
        if isinstance(condition, sp.Not):
            return self._choice(condition.args[0], no, yes)
        if isinstance(condition, sp.And):
            return reduce(lambda rest, part: self._choice(part, rest, no), condition.args, yes)
        if isinstance(condition, sp.Or):
            return reduce(lambda rest, part: self._choice(part, yes, rest), condition.args, no)
        if isinstance(condition, sp.ITE):
            test, first, second = condition.args
            return self._choice(test, self._choice(first, yes, no), self._choice(second, yes, no))
        if not isinstance(condition, sp.Rel):
            raise InputError(f"sympy's {type(condition).__name__} is not supported as the condition of a Piecewise")
        left, right = map(self.graph_of, condition.args)
        match condition.rel_op:
            case ">" | "<=":
                return where(sub(left, right), *((yes, no) if condition.rel_op == ">" else (no, yes)))
            case "<" | ">=":
                return where(sub(right, left), *((yes, no) if condition.rel_op == "<" else (no, yes)))
        equal, unequal = (yes, no) if condition.rel_op == "==" else (no, yes)
        return activations.by_sign(sub(left, right), unequal, equal, unequal)


def _is_value(expr: Any) -> bool:
    return isinstance(expr, sp.Expr) and expr is not sp.nan


def _exponent_beside_one(node: Node) -> Node | None:
    """u, if the node is 1 + exp(u)."""
    if node.op == "add":
        for one, other in (node.args, node.args[::-1]):
            if rational(one) == 1 and other.op == "apply" and other.attr == "exp":
                return other.args[0]
    return None


# sympy has neither sigmoid nor softplus. Their primitives mean the same, and stay accurate when saturated.
def _power(base: Node, exponent: Node) -> Node:
    if rational(exponent) == -1 and (u := _exponent_beside_one(base)):
        return apply("sigmoid", u.args[1] if u.op == "mul" and rational(u.args[0]) == -1 else build.neg(u))
    return vocabulary.elementwise(vocabulary.raised, base, exponent)


def _log(argument: Node) -> Node:
    u = _exponent_beside_one(argument)
    return apply("softplus", u) if u else apply("log", argument)
