"""Claims on learned weights and on fits to data, in words."""

from analytic_check.network.problem import Problem
from analytic_check.theories.audit.words import holds_words
from analytic_check.wording import Statement
from analytic_check.wording.names import learned_words, names_words
from analytic_check.wording.numerals import box_words, count, listed, lower, number, point_words, upper
from analytic_check.wording.subject import data_words, the_constraint

LOSS = "half the sum of squared errors"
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


def at_convergence(problem: Problem, statement: Statement) -> str:
    if "last_layer" not in statement:
        return "whatever the data, " + holds_words(problem, statement)
    last, anchors, radius = statement["last_layer"], statement["anchors"], lower(statement["radius"])
    hidden = learned_words(problem, [name for name in statement["learned"] if name not in last])
    near = f"{names_words(last)}, and each weight of {hidden} is within {radius} of its stored value"
    return (
        f"take any data in {box_words(statement['extent'])} whose labels all satisfy the constraint, with rows at the"
        f" {count(len(anchors), 'input')} {{{listed(anchors, point_words, 4, '; ')}}}; wherever the squared loss is"
        f" stationary in {learned_words(problem, last) if set(last) == set(statement['learned']) else near},"
        f" h is defined and {the_constraint(problem)} holds on {box_words(statement['box'])}"
    )


def basin(problem: Problem, statement: Statement) -> str:
    outcome = "satisfies {} on" if statement["verdict"] == "learned" else "violates {} somewhere on"
    return (
        f"from every start within Euclidean distance {lower(statement['start'])} of {_EARLIER}, gradient descent with"
        f" step {number(statement['step'])} on {LOSS} stays within {upper(statement['radius'])} of it, and converges"
        f" to an interpolant that {outcome.format(the_constraint(problem))} {box_words(statement['box'])}"
    )
