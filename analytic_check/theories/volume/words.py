"""Claims on the share of a box where a constraint holds, in words."""

from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.numerals import box_words, lower, number, upper
from analytic_check.wording.subject import the_violation


def volume(problem: Problem, statement: Statement) -> str:
    lo, hi = statement["volume"]["lo"], statement["volume"]["hi"]
    share = f"exactly {lo}" if lo == hi == number(lo) else f"from {lower(lo)} to {upper(hi)}"
    words = (
        f"h is defined and the {the_violation(problem)} is at most eps = {number(statement['eps'])}"
        f" on a share of {box_words(statement['box'])} that is {share}"
    )
    if "rate" in statement:
        constant, order = upper(statement["rate"]["constant"]), statement["rate"]["order"]
        words += f"; for every eps the share is at most {constant} * eps{f'^(1/{order})' * (order > 1)}"
    return words + "; the share tends to 0 with eps" * ("tends_to_zero" in statement)
