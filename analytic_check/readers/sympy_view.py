"""Graphs as sympy expressions, for people to read and work with. No verdict rests on this direction."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import Any

import sympy as sp
from sympy.core.cache import clear_cache
from sympy.functions.elementary.piecewise import ExprCondPair

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.names import element_names

# sympy's automatic simplification walks an expression as a tree, so it is left out above this many leaves.
_EVALUATED_SIZE = 5_000
_EVALUATED_DEPTH = 60


def to_sympy(node: Node, inputs: Sequence[Any], parameters: Sequence[Any] = ()) -> list[Any]:
    """One expression for each element. A weight is its stored value, or else a symbol: one of `parameters` by name.

    Those of a large graph are unevaluated and share their parts, so they take no more memory than the graph does.
    """
    order = walk(node)
    limits.at_most(products(order), limits.WEIGHTS // 5, "the number of operations in a network shown in sympy")
    writer = _Evaluating() if is_small(node) else _Sharing()
    symbols = {symbol.name: symbol for symbol in parameters}
    uses = Counter(arg for part in order for arg in part.args)
    # A chain of sums becomes one flat sum.
    inner = {arg for part in order if part.op == "add" for arg in part.args if arg.op == "add" and uses[arg] == 1}
    values: dict[Node, list[Any]] = {}
    for part in order:
        if part not in inner:
            args = _terms(part, inner) if part.op == "add" else part.args
            values[part] = _elements(part, [values[arg] for arg in args], writer, inputs, symbols)
    return values[node]


def is_small(node: Node) -> bool:
    """Whether each element is small even when every shared part is written out."""
    sizes: dict[Node, tuple[int, int]] = {}
    for part in walk(node):
        leaves = [sizes[arg][0] for arg in part.args] or [1]
        size = max(leaves) if part.op == "gather" else sum(leaves) * (part.attr[1] if part.op == "matmul" else 1)
        depth = max((sizes[arg][1] + (part.op != "add" or arg.op != "add") for arg in part.args), default=0)
        if size > _EVALUATED_SIZE or depth > _EVALUATED_DEPTH:
            return False
        sizes[part] = size, depth
    return True


def _terms(total: Node, inner: set[Node]) -> list[Node]:
    terms, stack = [], list(total.args[::-1])
    while stack:
        node = stack.pop()
        if node in inner:
            stack += node.args[::-1]
        else:
            terms.append(node)
    return terms


class _Evaluating:
    def number(self, value: Fraction) -> Any:
        return sp.Rational(value.numerator, value.denominator)

    def make(self, function: Callable[..., Any], *args: Any) -> Any:
        return function(*args)

    def dot(self, pairs: Sequence[tuple[Any, Any]]) -> Any:
        """A polynomial in calls, such as tanh(b), has nothing to evaluate, and sympy is slow to find that out."""
        bases = [v.base if v.is_Pow and v.exp.is_Integer else v for _, v in pairs if v is not sp.S.One]
        is_plain = all(base.is_Function for base in bases) and len({v for _, v in pairs}) == len(pairs)
        if not (is_plain and all(u.is_Rational and u.p for u, _ in pairs)):
            return self._summed(pairs)
        terms = [v if u is sp.S.One else sp.Mul(u, v, evaluate=False) for u, v in pairs if v is not sp.S.One]
        terms.sort(key=cmp_to_key(sp.Basic.compare))
        return sp.Add(*(u for u, v in pairs if v is sp.S.One), *terms, evaluate=False)

    def _summed(self, pairs: Sequence[tuple[Any, Any]]) -> Any:
        return self.make(sp.Add, *(u if v is sp.S.One else self.make(sp.Mul, u, v) for u, v in pairs))

    def relu(self, t: Any) -> Any:
        return sp.Max(0, t) if t.is_comparable else sp.Max(0, t, evaluate=False)

    def where(self, condition: Any, yes: Any, no: Any) -> Any:
        if condition.is_extended_real is False or condition is sp.nan:
            return sp.nan
        return sp.Piecewise((yes, condition > 0), (no, True))


class _Sharing(_Evaluating):
    """Makes equal parts one object, since sympy compares two distinct ones leaf by leaf."""

    def __init__(self) -> None:
        clear_cache()
        self._made: dict[object, Any] = {}

    def number(self, value: Fraction) -> Any:
        key = value.numerator, value.denominator
        if key not in self._made:
            self._made[key] = super().number(value)
        return self._made[key]

    def make(self, function: Any, *args: Any) -> Any:
        key = function, *map(id, args)
        if key not in self._made:
            if function in (sp.Add, sp.Mul):
                # The constructor would look through every argument, even with evaluate=False.
                expr = args[0] if len(args) == 1 else sp.Basic.__new__(function, *args)
                if len(args) > 1:
                    expr.is_commutative = True
            elif function in (sp.Piecewise, ExprCondPair, sp.StrictGreaterThan):
                expr = sp.Basic.__new__(function, *args)
            else:
                expr = function(*args, evaluate=False)
            hash(expr)  # cached from the leaves up, it never recurses deeply
            self._made[key] = expr
        return self._made[key]

    def dot(self, pairs: Sequence[tuple[Any, Any]]) -> Any:
        return self._summed(pairs)

    def relu(self, t: Any) -> Any:
        return self.where(t, t, sp.S.Zero)

    def where(self, condition: Any, yes: Any, no: Any) -> Any:
        test = self.make(sp.StrictGreaterThan, condition, sp.S.Zero)
        return self.make(sp.Piecewise, self.make(ExprCondPair, yes, test), self.make(ExprCondPair, no, sp.true))


def _elements(
    node: Node, args: list[list[Any]], writer: _Evaluating, inputs: Sequence[Any], symbols: Mapping[str, Any]
) -> list[Any]:
    make = writer.make
    match node.op:
        case "input" if node.size == len(inputs):
            return list(inputs)
        case "input" | "call" | "diff":
            raise InputError(f"only a function of {len(inputs)} inputs can be written in these symbols")
        case "const":
            return [writer.number(value) for value in node.attr.fractions]
        case "pi":
            return [sp.pi]
        case "weight":
            names = element_names(*node.attr)
            return args[0] if args else [symbols.get(name, sp.Symbol(name, real=True)) for name in names]
        case "gather":
            flat = [value for arg in args for value in arg]
            return [flat[i] for i in node.attr]
        case "matmul":
            (p, q, r), (a, b) = node.attr, args
            rows = ([(a[i * q + k], b[k * r + j]) for k in range(q)] for i in range(p) for j in range(r))
            return list(map(writer.dot, rows))
        case "power":
            return [make(sp.Pow, t, writer.number(node.attr)) for t in args[0]]
        case "apply":
            return [_applied(node.attr, t, writer) for t in args[0]]
    columns = zip(*(arg * (node.size // len(arg)) for arg in args), strict=True)
    if node.op == "where":
        return [writer.where(*column) for column in columns]
    return [make(sp.Add if node.op == "add" else sp.Mul, *column) for column in columns]


def _applied(name: str, t: Any, writer: _Evaluating) -> Any:
    make, one, minus_one = writer.make, sp.S.One, sp.S.NegativeOne
    match name:
        case "sigmoid":
            return make(sp.Pow, make(sp.Add, one, make(sp.exp, make(sp.Mul, minus_one, t))), minus_one)
        case "softplus":
            return make(sp.log, make(sp.Add, one, make(sp.exp, t)))
        case "relu":
            return writer.relu(t)
        case "step":
            return writer.where(t, one, writer.where(make(sp.Mul, minus_one, t), sp.S.Zero, sp.nan))
    return make(getattr(sp, name), t)
