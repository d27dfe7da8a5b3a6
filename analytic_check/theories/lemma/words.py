"""The claim `lemma` in words."""

from collections.abc import Sequence

from analytic_check.kernel.fields import Field
from analytic_check.network.formula import CONNECTIVES, Comparison, Formula
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.lemma.statement import Lemma, read_statement
from analytic_check.wording import Statement
from analytic_check.wording.formulas import expression_text, fingerprint

_LENGTH = 20_000


def lemma(problem: Problem, statement: Statement) -> str:
    stated = read_statement(problem, Field(statement, "statement"))
    if stated.given:
        given = " and that ".join(f"({lemma_words(other)})" for other in stated.given)
        return f"given that {given}, it follows that {lemma_words(stated)}"
    if stated.counterexample is None:
        return lemma_words(stated)
    values = (
        f"{name} = {value_words(value)}" for name, value in zip(stated.variables, stated.counterexample, strict=False)
    )
    place = f"at {', '.join(values)} " * bool(stated.variables) + "the hypotheses hold, and " * bool(stated.hypotheses)
    return f"it is not true that {lemma_words(stated)}: {place}the statement is false or undefined"


def lemma_words(stated: Lemma) -> str:
    names = stated.variables
    hypotheses = " and ".join(formula_words(hypothesis, names, "and") for hypothesis in stated.hypotheses)
    scope = f"for all real {', '.join(names)}{' with ' * bool(hypotheses)}" if names else "if " * bool(hypotheses)
    return f"{scope}{hypotheses}{', ' * bool(scope)}{formula_words(stated.lemma, names)}"


def formula_words(formula: Formula, names: Sequence[str], within: str | None = None) -> str:
    if isinstance(formula, Comparison):
        text = f"{value_words(formula.left, names)} {formula.relation} {value_words(formula.right, names)}"
        return f"({text})" if within == "not" else text
    parts = [formula_words(part, names, formula.name) for part in formula.parts]
    text = f"not {parts[0]}" if formula.name == "not" else f" {formula.name} ".join(parts)
    is_looser = within and (
        within == "=>" == formula.name or CONNECTIVES.index(formula.name) > CONNECTIVES.index(within)
    )
    return f"({text})" if is_looser else text


def value_words(value: Node, names: Sequence[str] = ()) -> str:
    return expression_text(value, _LENGTH, variables=names) or f"(too long to show, {fingerprint(value)})"
