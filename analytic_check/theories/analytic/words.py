"""The claim `analytic` in words."""

from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.numerals import box_words
from analytic_check.wording.subject import SINGULAR


def analytic(problem: Problem, statement: Statement) -> str:
    box = box_words(statement["box"])
    if statement["verdict"] == "yes":
        return f"h is analytic on {box}"
    return f"on {box}, {SINGULAR} somewhere in {box_words(statement['singularity'])}"
