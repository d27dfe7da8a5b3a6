"""What the questions `taylor` and `zeros` share: the line, and the meaning of so many digits."""

from collections.abc import Sequence

from analytic_check.errors import require
from analytic_check.kernel.constants import Constant
from analytic_check.kernel.fields import Field
from analytic_check.network.graph import Node
from analytic_check.network.lines import along
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval


def read_line(problem: Problem, statement: Field, at: Sequence[Constant] = ()) -> Node:
    """The point is rational, unless the caller has read it."""
    require(problem.h.size == 1, "the constraint has more than one residual")
    at, direction = at or statement["at"].point(problem.inputs), statement["direction"].point(problem.inputs)
    fields = statement["weight_direction"].entries() if "weight_direction" in statement else {}
    steps = {name: field.tensor() for name, field in fields.items()}
    for name, step in steps.items():
        require(name in problem.weights and problem.weights[name].size == step.size, f"{name[:40]!r} fits no tensor")
    return along(problem.h, at, direction, steps)


def is_narrow(enclosure: Interval, digits: int) -> bool:
    """It has so many significant digits, or holds 0 and lies within 10^-digits of it."""
    (a, b), (c, d) = (end.as_integer_ratio() for end in enclosure)
    lo, hi = a * d, c * b  # over the denominator b d
    if lo <= 0 <= hi:
        return max(-lo, hi) * 10**digits <= b * d
    return (hi - lo) * 10**digits <= min(abs(lo), abs(hi))
