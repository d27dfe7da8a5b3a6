"""Claims on whether a constraint holds on a box, and on how far it fails, in words."""

from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.names import for_values, learned_words
from analytic_check.wording.notation import input_words
from analytic_check.wording.numerals import box_words, equals, lower, point_words
from analytic_check.wording.subject import the_constraint, where_defined


def satisfied(problem: Problem, statement: Statement) -> str:
    box, stored = (
        box_words(statement["box"]),
        "with the stored weights, " * any(t.args for t in problem.weights.values()),
    )
    if statement["verdict"] == "no":
        return f"{stored}{the_constraint(problem)} fails on {box}, {witness_words(statement['witness'], problem)}"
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


def witness_words(witness: Statement, problem: Problem) -> str:
    h = f"h[{witness['element']}]" if "element" in witness else "h"
    value = equals(witness["h"]) if witness["h"] else "is undefined"
    return f"at {input_words(problem)} = {point_words(witness['x'])}, where {h} {value}"


def inductive_bias(problem: Problem, statement: Statement) -> str:
    if statement["verdict"] == "yes":
        return holds_words(problem, statement)
    some = for_values(problem, statement["learned"], "some")
    return f"{the_constraint(problem)} fails somewhere on {box_words(statement['box'])}, {some}"


def holds_words(problem: Problem, statement: Statement) -> str:
    box, values = box_words(statement["box"]), for_values(problem, statement["learned"])
    return f"{the_constraint(problem)} holds on {box}, {values}{where_defined(problem, statement)}"
