"""What all elaborators share. An elaborator takes a goal and its evidence, and calls the rules that prove it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.kernel import Claim, Fact, Field, Json, Proposition, from_claim

Goal = TypeVar("Goal", bound=Proposition)
Rest = ParamSpec("Rest")


@dataclass(frozen=True)
class Context:
    arithmetic: Arithmetic = AUTO
    earlier: tuple[Claim, ...] = ()  # about the same problem
    given: tuple[Any, ...] = ()  # the propositions that the statement takes to be true

    def recalled(self, goal: Proposition) -> Fact | None:
        """If an earlier claim says so."""
        claims = (claim for claim in self.earlier if goal in claim.meaning)
        return next((from_claim(goal, claim).given(claim.fact) for claim in claims), None)


class Proved(dict[str, Any]):
    """Evidence together with the fact that a search has already got from it, which need not be proved twice."""

    def __init__(self, evidence: Json, fact: Fact) -> None:
        super().__init__(evidence)
        self.fact = fact


def elaborator(
    elaborate: Callable[Concatenate[Goal, Field, Rest], Fact],
) -> Callable[Concatenate[Goal, Field, Rest], Fact]:
    """Takes the fact that comes with `Proved` evidence, if it is the one that is wanted."""

    @wraps(elaborate)
    def reusing(goal: Goal, evidence: Field, /, *rest: Rest.args, **options: Rest.kwargs) -> Fact:
        if isinstance(evidence.value, Proved) and evidence.value.fact.conclusion == goal:
            return evidence.whole().fact
        return elaborate(goal, evidence, *rest, **options)

    return reusing
