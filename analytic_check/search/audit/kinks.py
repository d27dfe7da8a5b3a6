"""Saying so when a constraint takes a derivative across a kink."""

from contextlib import suppress

from analytic_check import budget
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.network.calculus import has_jump
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.search.analytic.singular import Singularity, find_singular
from analytic_check.search.answer import Answer

_WORDS = "a derivative across a kink"


def differentiates_kinks(problem: Problem) -> bool:
    return any(map(has_jump, walk(problem.h)))


def crossed_kink(problem: Problem, box: Box) -> Singularity | None:
    """A place in the box at which h differentiates a kink, for the stored weights."""
    if differentiates_kinks(problem) and problem.has_values:
        with suppress(OutOfTime, NotProved), budget.searching(0.2):
            found = find_singular(problem.h, box, kinks=False)
            return found if found and has_jump(found.node) else None
    return None


def with_kinks_named(problem: Problem, box: Box, answers: dict[str, Answer]) -> dict[str, Answer]:
    if not differentiates_kinks(problem):
        return answers
    is_defined = "yes" in (answers["analytic"].verdict, answers["satisfied"].verdict)
    kink = None if is_defined else crossed_kink(problem, box)
    remark = f"h takes {kink.words}" if kink else f"h may take {_WORDS}"

    def named(kind: str, answer: Answer) -> Answer:
        # The wording of an inductive bias names the kinks itself.
        if (kind, answer.verdict) == ("inductive_bias", "yes") or is_defined or Cause.KINK in answer.causes:
            return answer
        return answer.remarking(f"{remark}, and is undefined there", Cause.KINK)

    return {kind: named(kind, answer) for kind, answer in answers.items()}
