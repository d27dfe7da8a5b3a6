"""Claims: statements in JSON, each of which means some propositions, and is accepted once those are proved."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from analytic_check.errors import require
from analytic_check.kernel.facts import Fact, Proposition, inference, rule
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem

Json = dict[str, Any]
Words = Callable[[Problem, Json], str]


@dataclass(frozen=True)
class Stated(Proposition):
    """Each proposition of `meaning`, which is what the statement says of the problem, after the earlier claims."""

    problem: Problem
    kind: str
    statement: str  # JSON
    earlier: tuple["Claim", ...]  # those that its words refer to, as in "that interpolant"
    meaning: tuple[Proposition, ...]
    words: Words


def meaning_of(
    kind: str, words: Words, with_logic: bool = False
) -> Callable[[Callable[..., Iterable[Proposition]]], Callable[..., Fact]]:
    """Trusts `read(problem, statement, *earlier)` to give the propositions that a statement of this kind means.

    The result takes the statement as JSON, and gives a fact with those premises. No part of it may be left unread.
    """

    def decorate(read: Callable[..., Iterable[Proposition]]) -> Callable[..., Fact]:
        @wraps(read)
        def infer(problem: Problem, statement: Any, *earlier: Claim) -> tuple[Stated, tuple[Proposition, ...]]:
            require(all(claim.problem == problem for claim in earlier), "an earlier claim is about another subject")
            require(with_logic or not problem.formula, "this kind of claim takes no strict relation or logic")
            text = json.dumps(statement)
            field = Field(json.loads(text), "statement")
            meaning = tuple(read(problem, field, *earlier))
            field.require_all_read()
            return Stated(problem, kind, text, earlier, meaning, words), meaning

        return inference(infer)

    return decorate


@rule(Proposition)
def from_claim(goal: Proposition, claim: "Claim") -> list[Proposition]:
    stated = claim.fact.conclusion
    require(goal in stated.meaning, "the earlier claim does not say that")
    return [stated]


@dataclass(frozen=True)
class Claim:
    """A proved statement, with the evidence from which it can be proved again. Each reader of either gets a copy."""

    fact: Fact
    evidence_text: str
    version: int = 1  # the earliest format that can hold it

    def __post_init__(self) -> None:
        require(type(self.fact) is Fact and type(self.fact.conclusion) is Stated, "only a fact makes a claim")
        unproved = sorted({type(premise).__name__ for premise in self.fact.premises})
        require(not unproved, f"a premise is not proved ({', '.join(unproved)})")

    @property
    def problem(self) -> Problem:
        return self.fact.conclusion.problem

    @property
    def kind(self) -> str:
        return self.fact.conclusion.kind

    @property
    def meaning(self) -> tuple[Any, ...]:
        return self.fact.conclusion.meaning

    @property
    def statement(self) -> Json:
        return json.loads(self.fact.conclusion.statement)

    @property
    def evidence(self) -> Json:
        return json.loads(self.evidence_text)

    def require_answers(self, problem: Problem, kind: str, statement: Json, earlier: Sequence["Claim"]) -> None:
        """An elaborator could prove something else than was asked, or mean another claim by "the one above"."""
        stated = self.fact.conclusion
        asked = (stated.problem, stated.kind, stated.statement) == (problem, kind, json.dumps(statement))
        require(asked and stated.earlier in ((), tuple(earlier)), "the fact is about another statement")

    def describe(self) -> str:
        return self.fact.conclusion.words(self.problem, self.statement)
