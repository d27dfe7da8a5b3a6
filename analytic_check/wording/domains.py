"""A box and the hypotheses that cut it, in words."""

from collections.abc import Iterable, Sequence
from typing import Any

from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_formula
from analytic_check.network.formula import Formula
from analytic_check.network.notation import Notation
from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.formulas import formula_words
from analytic_check.wording.numerals import box_words


def domain_words(box: Sequence[Sequence[Any]], hypotheses: Iterable[Formula], notation: Notation | None = None) -> str:
    assumed = " and ".join(formula_words(formula, (), "and", notation) for formula in hypotheses)
    return f"the part of {box_words(box)} where {assumed}" if assumed else box_words(box)


def scope_words(statement: Statement, problem: Problem) -> str:
    hypotheses = (read_formula(Field(formula, "a hypothesis")) for formula in statement.get("assume", ()))
    return domain_words(statement["box"], hypotheses, problem.notation)
