"""The claim `lemma` in words."""

from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.theories.lemma.statement import Lemma, read_statement
from analytic_check.wording import Statement
from analytic_check.wording.formulas import formula_words, value_words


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
