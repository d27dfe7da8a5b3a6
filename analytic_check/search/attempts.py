"""Running a prover so that it is undecided for lack of time only when the time is spent, and then says so."""

from collections.abc import Callable

from analytic_check import budget
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.explain.causes import STOPS, Cause
from analytic_check.search.answer import Answer

Prover = Callable[[], Answer]


def attempt(prover: Prover, share: float = 1) -> Answer:
    """One try, in a share of the time left. A search that was cut short cannot say that there is nothing to find."""
    with budget.watching() as stops:
        try:
            with budget.portion(share):
                answer = budget.undisturbed(prover)
        except (OutOfTime, NotProved) as error:
            answer = Answer.failed(error)
    return Answer.failed(stops[0]) if stops and Cause.NOT_FOUND in answer.causes else answer


def was_stopped(answer: Answer) -> bool:
    return not answer.claim and not STOPS.isdisjoint(answer.causes)


def retried(answer: Answer, prover: Prover) -> Answer:
    """If the answer was stopped and time is left, a second try in which no stage is held to a share."""
    if not was_stopped(answer):
        return answer
    if stop := budget.spent():
        return Answer.failed(stop)
    try:
        with budget.unshared():
            answer = budget.undisturbed(prover)
    except (OutOfTime, NotProved) as error:
        answer = Answer.failed(error)
    stop = budget.spent()
    return Answer.failed(stop) if stop and Cause.NOT_FOUND in answer.causes else answer


def decided_in_time(prover: Prover) -> Answer:
    return retried(attempt(prover), prover)
