"""Finding a network's outputs in a sympy expression that was built from them, such as `sum(net.outputs) - 1`.

sympy merges the terms of sums and the factors of products, so an output rarely survives as a subexpression. Each sum
is therefore solved for a combination of outputs, their products and their derivatives.

The result always equals the expression. With symbolic weights it does so for all weights, and any reading will do.
With stored weights two readings can agree at those weights alone. Then the combination must be the only one, and
only a polynomial in the inputs may be left beside it: any other function might be a piece of the network.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from analytic_check.readers.symbolic import is_variable, parts_of

_MOST_CANDIDATES = 60
_MOST_DIFFERENTIATED = 20_000  # about the size of the derivatives; sympy takes seconds over more


class Outputs(NamedTuple):
    formulas: Sequence[Any]
    y: Sequence[Any]
    inputs: Sequence[Any]
    has_stored_weights: bool


class _NotRecognised(Exception):
    pass


def in_terms_of_y(expr: Any, outputs: Outputs, derivatives: int) -> Any | None:
    """The expression with y in place of the outputs and their derivatives up to an order, or None."""
    for candidates in _families(outputs, derivatives):
        try:
            return _Matcher(candidates, outputs).rewritten(expr)
        except _NotRecognised:
            continue
    return None


def _families(outputs: Outputs, derivatives: int) -> Iterator[list[tuple[Any, Any]]]:
    """Ever larger lists of (formula, its name), since derivatives are slow to take."""
    values = list(zip(outputs.formulas, outputs.y, strict=True))
    yield values
    if len(values) ** 2 <= 2 * _MOST_CANDIDATES:
        # The product of two sums keeps its factors, and is found through them.
        single = [pair for pair in values if not pair[0].is_Add]
        yield values + [(a * b, p * q) for (a, p), (b, q) in combinations_with_replacement(single, 2)]
    pairs = values
    size = sum(1 for formula in outputs.formulas for _ in sp.preorder_traversal(formula))
    for order in range(1, derivatives + 1):
        directions = list(combinations_with_replacement(outputs.inputs, order))
        if len(directions) * len(pairs) > _MOST_CANDIDATES or len(directions) * size * 4**order > _MOST_DIFFERENTIATED:
            return
        # sympy writes diff(x, 2) and diff(x).diff(x) differently.
        forms = [
            (derivative, name.diff(*along))
            for formula, name in pairs
            for along in directions
            for derivative in (formula.diff(*along), reduce(sp.diff, along, formula))
        ]
        values = values + list(dict.fromkeys(forms))
        yield values


def _terms(expr: Any) -> dict[Any, Any]:
    return dict(term.as_coeff_Mul(rational=True)[::-1] for term in sp.Add.make_args(expr))


class _Matcher:
    def __init__(self, candidates: list[tuple[Any, Any]], outputs: Outputs) -> None:
        self._candidates, self._inputs, self._is_strict = candidates, set(outputs.inputs), outputs.has_stored_weights
        self._columns = [{t: c for t, c in _terms(value).items() if self._is_inner(t)} for value, _ in candidates]
        self._known = list(dict.fromkeys(term for column in self._columns for term in column))

    def _is_inner(self, expr: Any) -> bool:
        return any(map(self._may_be_network, parts_of(expr)))

    def _may_be_network(self, expr: Any) -> bool:
        if is_variable(expr):
            return expr not in self._inputs
        is_power = expr.is_Pow and (
            expr.base.is_Rational and expr.exp.is_Rational or expr.exp.is_Integer and expr.exp > 0
        )
        return self._is_strict and bool(expr.args) and not (expr.is_Add or expr.is_Mul or is_power)

    def rewritten(self, expr: Any) -> Any:
        if not self._is_inner(expr):
            return expr
        terms = _terms(expr)
        if not terms.keys().isdisjoint(self._known):
            found = list(zip(self._solved(terms), self._candidates, strict=True))
            rest = sp.Add(expr, *(-c * value for c, (value, _) in found))
            if not _terms(rest).keys().isdisjoint(self._known):
                raise _NotRecognised
            return sp.Add(self.rewritten(rest), *(c * name for c, (_, name) in found))
        if expr.is_Mul:
            for term in self._known:
                if term.is_Mul and set(term.args) < set(expr.args):
                    others = sp.Mul(*(factor for factor in expr.args if factor not in term.args))
                    return self.rewritten(term) * self.rewritten(others)
        args = [] if is_variable(expr) else [self.rewritten(arg) for arg in expr.args]
        if not args or tuple(args) == expr.args:
            raise _NotRecognised
        return expr.func(*args)

    def _solved(self, terms: dict[Any, Any]) -> list[Any]:
        """The coefficient of each candidate."""
        count, columns = len(self._columns), [*self._columns, terms]
        rows = [[sp.QQ.from_sympy(column.get(term, sp.S.Zero)) for column in columns] for term in self._known]
        reduced, pivots = DomainMatrix(rows, (len(rows), count + 1), sp.QQ).rref()
        if count in pivots or (self._is_strict and len(pivots) < count):
            raise _NotRecognised
        solution = {pivot: reduced[row, count].to_sympy() for row, pivot in enumerate(pivots)}
        return [solution.get(column, sp.S.Zero) for column in range(count)]
