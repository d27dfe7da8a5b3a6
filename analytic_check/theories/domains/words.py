"""These claims in words."""

from analytic_check.network.problem import Problem
from analytic_check.theories.audit import witness_words
from analytic_check.theories.bounds.words import bound_on
from analytic_check.theories.zeros import words as zero_words
from analytic_check.wording import Statement
from analytic_check.wording.domains import scope_words
from analytic_check.wording.names import for_values
from analytic_check.wording.numerals import box_words, point_words
from analytic_check.wording.subject import SINGULAR, the_constraint, where_defined


def analytic(problem: Problem, statement: Statement) -> str:
    if statement["verdict"] == "yes":
        return f"h is analytic on {scope_words(statement, problem)}"
    return f"on {scope_words(statement, problem)}, {SINGULAR} somewhere in {box_words(statement['singularity'])}"


def inductive_bias(problem: Problem, statement: Statement) -> str:
    constraint, scope, learned = the_constraint(problem), scope_words(statement, problem), statement["learned"]
    if statement["verdict"] == "yes":
        return f"{constraint} holds on {scope}, {for_values(problem, learned)}{where_defined(problem, statement)}"
    return f"{constraint} fails somewhere on {scope}, {for_values(problem, learned, 'some')}"


def satisfied(problem: Problem, statement: Statement) -> str:
    start = "with the stored weights, " * any(t.args for t in problem.weights.values()) + the_constraint(problem)
    if statement["verdict"] == "yes":
        return f"{start} holds throughout {scope_words(statement, problem)}"
    return f"{start} fails on {scope_words(statement, problem)}, {witness_words(statement['witness'], problem)}"


def bound(problem: Problem, statement: Statement) -> str:
    return bound_on(problem, statement, scope_words(statement, problem), "domain")


def zeros(problem: Problem, statement: Statement) -> str:
    return zero_words.zeros(problem, statement) + "; in all it has infinitely many" * ("infinitely_many" in statement)


def zero_set(problem: Problem, statement: Statement) -> str:
    on = f"on {box_words(statement['box'])}"
    if statement["verdict"] == "not_analytic":
        return f"{on}, {SINGULAR} somewhere in {box_words(statement['singularity'])}"
    if statement["verdict"] == "zero":
        return f"h is analytic and identically zero {on}"
    return f"h is analytic {on}, and not zero at {point_words(statement['x'])}, so its zeros are a null set of that box"
