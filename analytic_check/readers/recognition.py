"""Finding a network's outputs in a sympy expression that was built from them, such as `sum(net.outputs) - 1`.

sympy merges the terms of sums and the factors of products, so an output rarely survives as a subexpression. Each sum
is therefore solved for a combination of outputs, their products and their derivatives. The result always equals the
expression. It is accepted only if it is the one such combination, and nothing of the network is left beside it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from analytic_check.readers.symbolic import is_variable, parts_of

_MOST_CANDIDATES = 60


class _NotRecognised(Exception):
    pass


def in_terms_of(expr: Any, outputs: Sequence[Any], y: Sequence[Any], inputs: Sequence[Any]) -> Any | None:
    """The expression with each `y[i]` in place of `outputs[i]`, or None if that cannot be done in just one way."""
    innards = _innards(outputs, inputs)
    for candidates in _families(outputs, y, inputs):
        try:
            return _Matcher(candidates, innards).rewritten(expr)
        except _NotRecognised:
            continue
    return None


def _is_polynomial(expr: Any) -> bool:
    return bool(expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0))


def _innards(outputs: Sequence[Any], inputs: Sequence[Any]) -> tuple[set[Any], set[Any]]:
    """The weights' symbols, and the arguments of the outputs' non-polynomial functions."""
    parts = list(parts_of(*outputs))
    arguments = {arg for part in parts if not _is_polynomial(part) for arg in part.args if isinstance(arg, sp.Expr)}
    moving = {arg for arg in arguments if not arg.is_number}
    return set(filter(is_variable, parts)) - set(inputs), moving | {-arg for arg in moving}


def _families(outputs: Sequence[Any], y: Sequence[Any], inputs: Sequence[Any]) -> Iterator[list[tuple[Any, Any]]]:
    """Ever larger lists of (expression, its name), since derivatives are slow to take."""
    values = list(zip(outputs, y, strict=True))
    yield values
    if len(values) ** 2 <= 2 * _MOST_CANDIDATES:
        # The product of two sums keeps its factors, and is found through them.
        single = [pair for pair in values if not pair[0].is_Add]
        yield values + [(a * b, p * q) for (a, p), (b, q) in combinations_with_replacement(single, 2)]
    for order in (1, 2):
        directions = list(combinations_with_replacement(inputs, order))
        if len(values) + len(directions) * len(outputs) > _MOST_CANDIDATES:
            return
        pairs = zip(outputs, y, strict=True)
        values = values + [(value.diff(*along), name.diff(*along)) for value, name in pairs for along in directions]
        yield values


def _terms(expr: Any) -> dict[Any, Any]:
    return dict(term.as_coeff_Mul(rational=True)[::-1] for term in sp.Add.make_args(expr))


class _Matcher:
    def __init__(self, candidates: list[tuple[Any, Any]], innards: tuple[set[Any], set[Any]]) -> None:
        self._weights, self._arguments = innards
        self._candidates = candidates
        self._columns = [{t: c for t, c in _terms(value).items() if self.is_inner(t)} for value, _ in candidates]
        self._known = list(dict.fromkeys(term for column in self._columns for term in column))

    def is_inner(self, expr: Any) -> bool:
        return any(map(self._betrays_network, parts_of(expr)))

    def _betrays_network(self, expr: Any) -> bool:
        if is_variable(expr):
            return expr in self._weights
        if isinstance(expr, sp.Derivative | sp.Tuple | sp.core.function.AppliedUndef) or _is_polynomial(expr):
            return False
        return any(arg in self._arguments for arg in expr.args)

    def rewritten(self, expr: Any) -> Any:
        if not self.is_inner(expr):
            return expr
        terms = _terms(expr)
        if not terms.keys().isdisjoint(self._known):
            found = list(zip(self._solved(terms), self._candidates, strict=True))
            rest = sp.Add(expr, *(-c * value for c, (value, _) in found))
            if not _terms(rest).keys().isdisjoint(self._known):
                raise _NotRecognised
            return sp.Add(self.rewritten(rest), *(c * name for c, (_, name) in found))
        if expr.is_Mul:
            for value, name in self._candidates:
                factors = set(sp.Mul.make_args(value.as_coeff_Mul(rational=True)[1]))
                if value.is_Mul and self.is_inner(value) and factors <= set(expr.args):
                    self._solved(_terms(value))
                    return name * self.rewritten(expr / value)
        if is_variable(expr):
            raise _NotRecognised
        args = [self.rewritten(arg) for arg in expr.args]
        if self._betrays_network(expr) and tuple(args) == expr.args:
            raise _NotRecognised
        return expr.func(*args)

    def _solved(self, terms: dict[Any, Any]) -> list[Any]:
        columns = [*self._columns, terms]
        rows = [[sp.QQ.from_sympy(column.get(term, sp.S.Zero)) for column in columns] for term in self._known]
        reduced, pivots = DomainMatrix(rows, (len(rows), len(columns)), sp.QQ).rref()
        if pivots != tuple(range(len(self._columns))):
            raise _NotRecognised
        return [reduced[i, len(pivots)].to_sympy() for i in pivots]
