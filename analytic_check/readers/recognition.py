"""Finding a network's outputs in a sympy expression that was built from them, such as `sum(net.outputs) - 1`.

sympy merges the terms of sums and the factors of products, so an output rarely survives as a subexpression. Each sum
is therefore solved for a combination of outputs, their products and their derivatives.

The result always equals the expression. With symbolic weights it does so for all weights, and any reading will do.
With stored weights two readings can agree at those weights alone: if y = tanh(x), then 1 - y^2 is also y'. So the
combination must be the only one, only a polynomial in the inputs may be left beside it, and see `_is_safe`.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from analytic_check import numbers
from analytic_check.network.graph import Node
from analytic_check.readers.symbolic import as_expressions, is_variable, parts_of
from analytic_check.readers.values import read_number

_MOST_CANDIDATES = 60
_TYPED_BITS = 14  # a number of more bits is taken for a trained weight, and not for a typed coefficient
_TYPED_DIGITS = 6  # the same for a Float, in decimal
_MOST_DIFFERENTIATED = 20_000  # about the size of the derivatives; sympy takes seconds over more


class Outputs(NamedTuple):
    formulas: Sequence[Any]
    y: Sequence[Any]
    inputs: Sequence[Any]
    stored: Sequence[Node]  # the values of the tensors that have one


class _NotRecognised(Exception):
    pass


def in_terms_of_y(expr: Any, outputs: Outputs, derivatives: int) -> Any | None:
    """The expression with y in place of the outputs and their derivatives up to an order, or None."""
    # Arithmetic on Floats rounds, and the reading would no longer equal the expression.
    floats = {part: read_number(part) for part in parts_of(expr) if part.is_Float}
    expr = expr.xreplace({part: as_expressions(value)[0] for part, value in floats.items()})
    typed = set(filter(_is_short_decimal, floats.values()))
    for candidates in _families(outputs, derivatives):
        try:
            reading = _Matcher(candidates, outputs).rewritten(expr)
        except _NotRecognised:
            continue
        if not outputs.stored or _is_safe(reading, outputs, typed):
            return reading
    return None


def may_cancel(outputs: Outputs) -> bool:
    """Whether a combination of outputs and derivatives may be free of the weights, as a head's sum is."""
    *_, candidates = _families(outputs, 2)
    formulas = {name: formula for formula, name in candidates}
    if not any(name.is_Derivative for name in formulas):
        return True  # they are too large to tell
    # A second derivative that is plainly 0 says only that the network is affine.
    kept = [
        (formula, name)
        for name, formula in formulas.items()
        if formula != 0 or getattr(name, "derivative_count", 0) < 2
    ]
    return not _Matcher(kept, outputs).is_independent()


def _is_short_decimal(number: Fraction) -> bool:
    return abs(numbers.round_nearest(number, _TYPED_DIGITS) - number) <= abs(number) / 2**53


def _is_safe(reading: Any, outputs: Outputs, typed: Collection[Fraction]) -> bool:
    """Whether no stored weight can have passed for one of the constraint's own numbers."""
    found = map(read_number, reading.atoms(sp.Rational))
    if any(numbers.size_in_bits(number) > _TYPED_BITS and number not in typed for number in found):
        return False
    if all(map(_is_trained, outputs.stored)):
        return True
    # Short weights leave no trace. Then trust only a linear reading, of outputs that their derivatives do not repeat.
    is_linear = all(term in outputs.y or not term.has(*outputs.y) for term in _terms(reading))
    repeating = (sp.exp, sp.sin, sp.cos)
    terms = (term for formula in outputs.formulas for term in _terms(formula) if term.has(*repeating))
    return is_linear and not any(
        all(isinstance(factor, repeating) or factor.is_polynomial() for factor in sp.Mul.make_args(term))
        for term in terms
    )


def _is_trained(value: Node) -> bool:
    entries = [entry for entry in value.attr.fractions if entry] if value.op == "const" else [0]
    return 10 * sum(numbers.size_in_bits(entry) <= _TYPED_BITS for entry in entries) <= len(entries)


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
    """Each term and its rational coefficient. A condition in a Piecewise has none."""
    if not isinstance(expr, sp.Expr):
        return {}
    return dict(term.as_coeff_Mul(rational=True)[::-1] for term in sp.Add.make_args(expr))


class _Matcher:
    def __init__(self, candidates: list[tuple[Any, Any]], outputs: Outputs) -> None:
        self._candidates, self._inputs, self._is_strict = candidates, set(outputs.inputs), bool(outputs.stored)
        self._columns = [{t: c for t, c in _terms(value).items() if self._is_inner(t)} for value, _ in candidates]
        self._known = list(dict.fromkeys(term for column in self._columns for term in column))

    def _is_inner(self, expr: Any) -> bool:
        return any(map(self._may_be_network, parts_of(expr)))

    def _may_be_network(self, expr: Any) -> bool:
        if is_variable(expr):
            return expr not in self._inputs
        if not self._is_strict or not expr.args or not isinstance(expr, sp.Expr) or expr.is_Add or expr.is_Mul:
            return False
        is_surd = expr.is_Pow and expr.base.is_Rational and expr.exp.is_Rational
        return not (is_surd or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0))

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

    def is_independent(self) -> bool:
        return bool(self._matrix(self._columns).rank() == len(self._columns))

    def _matrix(self, columns: list[dict[Any, Any]]) -> Any:
        rows = [[sp.QQ.from_sympy(column.get(term, sp.S.Zero)) for column in columns] for term in self._known]
        return DomainMatrix(rows, (len(rows), len(columns)), sp.QQ)

    def _solved(self, terms: dict[Any, Any]) -> list[Any]:
        """The coefficient of each candidate."""
        count = len(self._columns)
        reduced, pivots = self._matrix([*self._columns, terms]).rref()
        if count in pivots or (self._is_strict and len(pivots) < count):
            raise _NotRecognised
        solution = {pivot: reduced[row, count].to_sympy() for row, pivot in enumerate(pivots)}
        return [solution.get(column, sp.S.Zero) for column in range(count)]
