"""The claim `bound` in words."""

from analytic_check.network.problem import Problem
from analytic_check.numbers import from_text
from analytic_check.wording import Statement
from analytic_check.wording.notation import input_words
from analytic_check.wording.numerals import box_words, lower, number, point_words, upper
from analytic_check.wording.subject import SINGULAR, the_violation


def bound(problem: Problem, statement: Statement) -> str:
    return bound_on(problem, statement, box_words(statement["box"]), "box")


def bound_on(problem: Problem, statement: Statement, place: str, noun: str) -> str:
    lo, hi, x = (statement["max_violation"][key] for key in ("lo", "hi", "x"))
    words = f"at least {lower(lo)}" + f", as at {input_words(problem)} = {point_words(x)}" * bool(from_text(lo))
    if "unbounded" in statement:
        words += ", and has no finite bound"
    elif hi is None:
        words += f"; no upper bound is shown, nor that h is defined on the whole {noun}"
    else:
        words = f"{words}, and at most {upper(hi)}" if from_text(hi) else "exactly 0"
    parts = [f"the largest {the_violation(problem)} on {place} is {words}"]
    if "singularity" in statement:
        fault = "h is undefined" if statement["singularity"] == "undefined" else SINGULAR
        parts.append(f"{fault} somewhere in the {noun}")
    if "gap" in statement:
        parts.append(f"the bounds are within a relative gap of {upper(statement['gap'])}")
    if "tol" in statement:
        parts.append(f"the tolerance {number(statement['tol'])} is {'met' if statement['within_tol'] else 'not met'}")
    return "; ".join(parts)
