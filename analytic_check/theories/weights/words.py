"""Claims on formulas in the weights, in words."""

from analytic_check.kernel.fields import Field
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting.words import LOSS
from analytic_check.theories.weights.formulas import STEP_SIZE, read_formula
from analytic_check.wording import Statement
from analytic_check.wording.names import for_values, learned_words, name_words, names_words
from analytic_check.wording.notation import input_words
from analytic_check.wording.numerals import box_words, listed, number, point_words
from analytic_check.wording.subject import data_words, stated_formula


def rank(problem: Problem, statement: Statement) -> str:
    if statement["of"] == "outputs":
        opening, of = (
            "at the stored weights,",
            f"the outputs at {input_words(problem)} = {listed(statement['inputs'], point_words)}",
        )
    elif statement["of"] == "fit":
        opening, of = f"the stored weights fit the {data_words(problem, statement)} exactly, and there", "the errors"
    else:
        step, data = number(statement["step"]), data_words(problem, statement)
        opening, of = "at the stored weights,", f"a gradient step of size {step} on {LOSS} on the {data}"
    return (
        f"{opening} the {statement['rows']} by {statement['columns']} Jacobian in {names_words(statement['learned'])}"
        f" of {of} has rank {statement['rank']}, so its rows are {'in' * (statement['verdict'] == 'full')}dependent"
    )


def forced(problem: Problem, statement: Statement) -> str:
    return (
        f"{for_values(problem, statement['learned'])}: if the network fits the {data_words(problem, statement)}"
        f" exactly, then h = 0 on all of {box_words(statement['box'])}"
    )


def descent(problem: Problem, statement: Statement) -> str:
    quantities, after = (read_formula(problem, Field(statement[key], key)) for key in ("quantities", "after"))
    decay = "".join(f" plus {number(rate)}*|{name_words(name)}|^2/2" for name, rate in statement["decay"].items())
    return (
        f"{for_values(problem, statement['learned'])}, and for every step size eta, one gradient step on {LOSS} on the"
        f" {data_words(problem, statement)}{decay} takes {stated_formula(problem, quantities)} to"
        f" {stated_formula(problem, after)}, in terms of the weights before the step"
    )


def identity(problem: Problem, statement: Statement) -> str:
    formula = read_formula(problem, Field(statement["formula"], "formula"))
    values = for_values(problem, statement["learned"]) + ", and for every eta" * (STEP_SIZE in walk(formula))
    return f"h = {stated_formula(problem, formula)} on {box_words(statement['box'])}, {values}"


def weights_words(problem: Problem, statement: Statement) -> str:
    """The set Theta."""
    words = f"values of {learned_words(problem, statement['learned'])}"
    if statement.get("positive") is None:
        return words
    margins = read_formula(problem, Field(statement["positive"], "positive"))
    return f"{words} with {'each of ' * (margins.size > 1)}{stated_formula(problem, margins)} > 0"


def _interpolants(problem: Problem, statement: Statement) -> str:
    return f"the {weights_words(problem, statement)} that fit the {data_words(problem, statement)} exactly"


def connected(problem: Problem, statement: Statement) -> str:
    return f"{_interpolants(problem, statement)} form a set that is not empty, and is path-connected"


def regular(problem: Problem, statement: Statement) -> str:
    return (
        f"at all {_interpolants(problem, statement)}, if there are any, the errors are analytic in those weights and"
        f" their Jacobian has rank {len(statement['data']) * problem.network.size}, which is the number of equations"
    )


def _runs(problem: Problem, statement: Statement) -> str:
    lo, hi = map(number, statement["steps"])
    return (
        f"for every step size with {lo} < eta < {hi}, and from all {weights_words(problem, statement)}, gradient"
        f" descent on {LOSS} on the {data_words(problem, statement)}"
    )


def converges(problem: Problem, statement: Statement) -> str:
    return f"{_runs(problem, statement)} converges, and its limit fits the data exactly"


def avoids(problem: Problem, statement: Statement) -> str:
    return f"{_runs(problem, statement)} fits them exactly after finitely many steps only if it did at the start"
