"""The claim `sign` in words."""

from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.numerals import box_words


def sign(problem: Problem, statement: Statement) -> str:
    each = "each element of " * (problem.h.size > 1)
    return f"{each}h is defined and strictly {statement['verdict']} on {box_words(statement['box'])}"
