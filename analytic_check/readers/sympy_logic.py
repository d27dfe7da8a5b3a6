"""Lemmas written in sympy: relations and logic, with the assumptions of their symbols as hypotheses."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.formula import Comparison, Connective, Formula
from analytic_check.network.graph import Node, check_size
from analytic_check.readers.logic import NOT_A_STATEMENT, read_logic, variables_in, vocabulary_for
from analytic_check.readers.symbolic import Reader, variables_of
from analytic_check.readers.tokens import Source
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import described

CONNECTIVES = {sp.And: "and", sp.Or: "or", sp.Not: "not", sp.Implies: "=>"}
# The first that a symbol has says all that the later ones do.
_SIGNS = {"zero": "=", "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


def read_sympy_lemma(statement: Any, hypotheses: Sequence[Any]) -> tuple[tuple[str, ...], Formula, tuple[Formula, ...]]:
    """As `read_lemma`. Any of the formulas may be text, whose variables are the symbols of the same names."""
    formulas = [statement, *hypotheses]
    symbols = _symbols([formula for formula in formulas if not isinstance(formula, str)])
    sources = {text: Source(text, "formula") for text in formulas if isinstance(text, str)}
    written = (name for source in sources.values() for name in variables_in(source))
    variables = tuple(dict.fromkeys((*(symbol.name for symbol in symbols), *written)))
    names, functions = vocabulary_for(variables)
    reader = Reader(names, max(len(variables), 1))
    first, *others = (
        read_logic(sources[formula], names, functions) if isinstance(formula, str) else _formula(formula, reader)
        for formula in formulas
    )
    return variables, first, (*_assumptions(symbols, names), *others)


def _symbols(formulas: Sequence[Any]) -> list[Any]:
    for formula in formulas:
        if isinstance(formula, bool) or formula is sp.true or formula is sp.false:
            raise InputError(
                f"the formula has already been reduced to {formula}, so there is nothing to check; write it as text,"
                " or with Eq(a, b) for a == b, and evaluate=False"
            )
        if not isinstance(formula, sp.Basic):
            raise InputError(f"a lemma or a hypothesis is text or a sympy relation, not {described(formula)}")
    symbols = variables_of(list(formulas))
    for symbol in symbols:
        if not symbol.name.isidentifier() or symbol.name in ("e", "pi", "π", *CONNECTIVES.values()):
            raise InputError(f"a variable cannot be named {quoted(symbol.name)}; rename the symbol")
        if symbol.is_real is False or (not symbol.is_zero and (symbol.is_algebraic or symbol.is_irrational)):
            raise InputError(f"a lemma is about all real values, which the assumptions of {symbol.name} rule out")
    return symbols


def _assumptions(symbols: Sequence[Any], names: dict[str, Node]) -> Iterator[Formula]:
    for symbol in symbols:
        relations = [relation for name, relation in _SIGNS.items() if getattr(symbol, f"is_{name}")]
        for relation in relations[:1] or ["!="] * (symbol.is_zero is False):
            yield Comparison(names[symbol.name], relation, build.const(0))


def _formula(formula: Any, reader: Reader, depth: int = 0) -> Formula:
    limits.at_most(depth, limits.NESTING // 4, "the nesting of a formula")
    if isinstance(formula, sp.Rel):
        left, right = map(reader.read, formula.args)
        check_size(left, right)
        return Comparison(left, formula.rel_op.replace("==", "="), right)
    if isinstance(formula, sp.Expr):
        raise InputError(f"a relation is missing. {NOT_A_STATEMENT}")
    if type(formula) not in (*CONNECTIVES, sp.Equivalent):
        raise InputError(f"sympy's {type(formula).__name__} is not supported; use And, Or, Not, Implies or Equivalent")
    parts = tuple(_formula(part, reader, depth + 1) for part in formula.args)
    if isinstance(formula, sp.Equivalent):
        return Connective("and", tuple(Connective("=>", (parts[i - 1], part)) for i, part in enumerate(parts)))
    return Connective(CONNECTIVES[type(formula)], parts)
