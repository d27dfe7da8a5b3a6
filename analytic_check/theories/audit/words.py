"""Claims on whether a constraint holds on a box, and on how far it fails, in words."""

from analytic_check.kernel.wording import Statement
from analytic_check.network.problem import Problem
from analytic_check.numbers import from_text
from analytic_check.theories.taylor.words import SINGULAR
from analytic_check.wording.names import for_values, learned_words
from analytic_check.wording.numerals import box_words, equals, lower, number, point_words, upper
from analytic_check.wording.subject import the_constraint, the_violation, where_defined


def bound(problem: Problem, statement: Statement) -> str:
    lo, hi, x = (statement["max_violation"][key] for key in ("lo", "hi", "x"))
    words = f"at least {lower(lo)}" + f", as at x = {point_words(x)}" * bool(from_text(lo))
    if hi is None:
        words += "; no upper bound is shown, nor that h is defined on the whole box"
    else:
        words = f"{words}, and at most {upper(hi)}" if from_text(hi) else "exactly 0"
    parts = [f"the largest {the_violation(problem)} on {box_words(statement['box'])} is {words}"]
    if "singularity" in statement:
        fault = "h is undefined" if statement["singularity"] == "undefined" else SINGULAR
        parts.append(f"{fault} somewhere in the box")
    if "gap" in statement:
        parts.append(f"the bounds are within a relative gap of {upper(statement['gap'])}")
    if "tol" in statement:
        parts.append(f"the tolerance {number(statement['tol'])} is {'met' if statement['within_tol'] else 'not met'}")
    return "; ".join(parts)


def sign(problem: Problem, statement: Statement) -> str:
    each = "each element of " * (problem.h.size > 1)
    return f"{each}h is defined and strictly {statement['verdict']} on {box_words(statement['box'])}"


def satisfied(problem: Problem, statement: Statement) -> str:
    box, stored = (
        box_words(statement["box"]),
        "with the stored weights, " * any(t.args for t in problem.weights.values()),
    )
    if statement["verdict"] == "no":
        return f"{stored}{the_constraint(problem)} fails on {box}, {witness_words(statement['witness'])}"
    words = f"{stored}h is defined and {the_constraint(problem)} holds on all of {box}"
    if "margin" in statement:
        words += f"; each inequality holds with a margin of {lower(statement['margin'])}"
    if "weight_radius" in statement:
        radius, learned = lower(statement["weight_radius"]), statement["learned"]
        if not learned:
            return f"{words}; no tensor is learned, so the weight radius {radius} adds nothing"
        words += f", also when each weight of {learned_words(problem, learned)} moves by up to {radius}"
        words += "; the equalities are shown only for the stored weights" * ("=" in problem.relations)
    return words


def witness_words(witness: Statement) -> str:
    h = f"h[{witness['element']}]" if "element" in witness else "h"
    return f"at x = {point_words(witness['x'])}, where {h} {equals(witness['h']) if witness['h'] else 'is undefined'}"


def inductive_bias(problem: Problem, statement: Statement) -> str:
    if statement["verdict"] == "yes":
        return holds_words(problem, statement)
    some = for_values(problem, statement["learned"], "some")
    return f"{the_constraint(problem)} fails somewhere on {box_words(statement['box'])}, {some}"


def holds_words(problem: Problem, statement: Statement) -> str:
    box, values = box_words(statement["box"]), for_values(problem, statement["learned"])
    return f"{the_constraint(problem)} holds on {box}, {values}{where_defined(problem, statement)}"
