"""Claims on analyticity, Taylor coefficients and zeros, in words."""

from collections.abc import Mapping

from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.numbers import brief, from_text
from analytic_check.wording import Statement
from analytic_check.wording.names import name_words
from analytic_check.wording.numerals import count, equals, listed, lower, point_words
from analytic_check.wording.subject import SINGULAR


def line_words(line: Statement) -> str:
    """The line, with its parameter t."""

    def moved(name: str) -> str:
        step = line["weight_direction"][name]
        values = Field(dict(step) if isinstance(step, Mapping) else list(step), name).tensor().fractions
        return f"t*[{listed(values, brief, 32)}] added to {name_words(name)}"

    steps = listed(list(line.get("weight_direction", ())), moved)
    inputs = f"x = {point_words(line['at'], 15)} + t*{point_words(line['direction'], 15)}"
    return f"along the line {inputs}" + f" with {steps}" * bool(steps)


def is_axis(line: Statement) -> bool:
    """Whether the line only moves the one input, at unit speed."""
    return list(map(from_text, line["direction"])) == [1] and not line.get("weight_direction")


def taylor(problem: Problem, statement: Statement) -> str:
    line = "" if is_axis(statement) else f"{line_words(statement)}, as a function of t, "
    point = "at t = 0" if line else f"at x = {point_words(statement['at'], 15)}"
    if statement["verdict"] == "not_analytic":
        return f"{line}{SINGULAR} {point}"
    coefficients, digits = statement["coefficients"], statement["digits"]
    orders = [k for k, c in enumerate(coefficients) if from_text(c["lo"]) or from_text(c["hi"])]
    values = listed(orders, lambda k: f"c{k} {equals(coefficients[k], min(digits, 15))}", 8)
    others = ", and the others are exactly 0" * (len(orders) < len(coefficients))
    found = f", enclosed to {count(digits, 'digit')}, are {values}{others}" if orders else " are all exactly 0"
    return (
        f"{line}h is analytic {point}, and its radius of convergence is {radius_words(statement)};"
        f" its Taylor coefficients to order {statement['order']}{found}"
    )


def radius_words(statement: Statement) -> str:
    if statement["entire"]:
        return "infinite"
    return f"at least {lower(statement['radius'])}" if from_text(statement["radius"]) else "positive"
