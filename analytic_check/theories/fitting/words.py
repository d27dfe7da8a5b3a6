"""Claims on learned weights and on fits to data, in words."""

from analytic_check.kernel.fields import Field
from analytic_check.kernel.wording import Statement
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.theories.audit.words import holds_words
from analytic_check.theories.weights.formulas import STEP_SIZE, read_formula
from analytic_check.wording.names import for_values, learned_words, name_words, names_words
from analytic_check.wording.numerals import box_words, listed, lower, number, point_words, upper
from analytic_check.wording.subject import data_words, stated_formula, the_constraint

_LOSS = "half the sum of squared errors"
_EARLIER = "the interpolant certified above"


def interpolant(problem: Problem, statement: Statement) -> str:
    data, learned = data_words(problem, statement), statement["learned"]
    tensors = learned_words(problem, learned)
    if statement["verdict"] == "no":
        rows = statement["conflicting_rows"]
        opening = f"no values of {tensors} fit" if learned else "no tensor is learned, and the network does not fit"
        conflict = f"rows {listed(rows, str)} cannot all" if len(rows) > 1 else f"row {rows[0]} cannot"
        return f"{opening} the {data} exactly: {conflict} be fitted"
    full = statement["dimension"] is not None
    return (
        f"some values of {tensors or 'no tensor'}, each within {upper(statement['distance'])} of the stored one, fit"
        f" the {data} exactly; the Jacobian there has rank {statement['rank']}, which is {'' if full else 'less than '}"
        "the number of equations, and the interpolants nearby form a manifold of dimension"
        f" {statement['dimension' if full else 'reduced_dimension']}"
    )


def learnability(problem: Problem, statement: Statement) -> str:
    box, tensors = box_words(statement["box"]), names_words(statement["learned"]) or "no tensor"
    if statement["verdict"] == "enforced":
        return "whatever the data, " * bool(statement["learned"]) + holds_words(problem, statement)
    if statement["verdict"] == "learned":
        return (
            f"every interpolant whose weights in {tensors} are each within {lower(statement['radius'])} of {_EARLIER}"
            f" has h defined, and satisfies {the_constraint(problem)}, on {box}"
        )
    within = " without meeting a kink, a pole or a branch point" * statement["within_pattern"]
    words = (
        f"of the regular interpolants in {tensors} that are connected to {_EARLIER}{within}, almost every one violates"
        f" {the_constraint(problem)} somewhere on {box}"
    )
    if (bound := statement["violation_bound"]) is not None:
        words += f"; at that interpolant itself, each equality has |h| at most {upper(bound)} on the box"
        words += ", and nothing is shown of the inequalities" * (set(problem.relations) != {"="})
    return words


def basin(problem: Problem, statement: Statement) -> str:
    outcome = "satisfies {} on" if statement["verdict"] == "learned" else "violates {} somewhere on"
    return (
        f"from every start within Euclidean distance {lower(statement['start'])} of {_EARLIER}, gradient descent with"
        f" step {number(statement['step'])} on {_LOSS} stays within {upper(statement['radius'])} of it, and converges"
        f" to an interpolant that {outcome.format(the_constraint(problem))} {box_words(statement['box'])}"
    )


def rank(problem: Problem, statement: Statement) -> str:
    if statement["of"] == "outputs":
        opening, of = "at the stored weights,", f"the outputs at x = {listed(statement['inputs'], point_words)}"
    elif statement["of"] == "fit":
        opening, of = f"the stored weights fit the {data_words(problem, statement)} exactly, and there", "the errors"
    else:
        step, data = number(statement["step"]), data_words(problem, statement)
        opening, of = "at the stored weights,", f"a gradient step of size {step} on {_LOSS} on the {data}"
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
        f"{for_values(problem, statement['learned'])}, and for every step size eta, one gradient step on {_LOSS} on the"
        f" {data_words(problem, statement)}{decay} takes {stated_formula(problem, quantities)} to"
        f" {stated_formula(problem, after)}, in terms of the weights before the step"
    )


def identity(problem: Problem, statement: Statement) -> str:
    formula = read_formula(problem, Field(statement["formula"], "formula"))
    values = for_values(problem, statement["learned"]) + ", and for every eta" * (STEP_SIZE in walk(formula))
    return f"h = {stated_formula(problem, formula)} on {box_words(statement['box'])}, {values}"
