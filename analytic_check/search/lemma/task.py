"""A goal in the middle of a search, and the short derivations that all strategies share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from analytic_check import budget
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.lemma import function_json, proved
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.kernel import Field, Json, Zero
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Box
from analytic_check.search.lemma.samples import Samples
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.theories.lemma import DEFINED, UNDEFINED, ZERO, Atom, Condition, Entails

# Guesses are made in floats, which cannot hold every number. Past their range, a strategy does not apply.
INAPPLICABLE = (NotProved, InputError, OverflowError)


@dataclass(frozen=True)
class Task:
    goal: Entails
    samples_on: Callable[[Box], Samples]
    equivalent: Prover  # for a goal that is true if this one is
    sufficient: Prover  # for a goal that is a guess, which uses up some of the search's depth
    effort: int  # how often the search has been deepened

    @property
    def atom(self) -> Atom:
        assert isinstance(self.goal.conclusion, Atom)
        return self.goal.conclusion

    @property
    def samples(self) -> Samples:
        return self.samples_on(self.goal.domain.box)

    def on(self, goal: Entails) -> "Task":
        return replace(self, goal=goal)

    def at_no_cost(self) -> "Task":
        """For a strategy whose goals are simpler, and are true if this one is."""
        return replace(self, sufficient=self.equivalent)

    def seen(self, f: Node) -> int:
        return self.samples.seen(f, self.goal.assumptions)

    def is_likely(self, condition: Condition) -> bool:
        return not self.samples.refute(self.goal.assumptions, condition)


def by_signs(goal: Entails) -> Proved | None:
    return by(goal, "signs")


def cut(goal: Entails, atom: Atom, *provers: Prover) -> Proved | None:
    return by(goal, "cut", *provers, function=function_json(goal, atom.f), signs=atom.signs)


def cases(goal: Entails, atom: Atom, *provers: Prover) -> Proved | None:
    return by(goal, "cases", *provers, function=function_json(goal, atom.f), signs=atom.signs)


def without(goal: Entails, index: int, prover: Prover) -> Proved | None:
    return by(goal, "weakening", prover, assumption=index)


def using(goal: Entails, facts: Sequence[Atom], prover: Prover, then: Prover) -> Any:
    """Prove each fact from the goal's own assumptions, and then the goal with them all."""
    new = [fact for fact in dict.fromkeys(facts) if fact not in goal.assumptions]

    def alone(part: Entails) -> Any:
        count = len(part.assumptions)
        return prover(part) if count == len(goal.assumptions) else without(part, count - 1, alone)

    def from_fact(index: int, part: Entails) -> Any:
        return then(part) if index == len(new) else cut(part, new[index], alone, partial(from_fact, index + 1))

    return from_fact(0, goal)


def replacing(goal: Entails, old: Node, new: Node, equal: Prover, then: Prover, everywhere: bool = False) -> Any:
    graphs = {"old": function_json(goal, old), "new": function_json(goal, new)}
    return by(goal, "replacing", equal, then, **graphs, everywhere=everywhere)


def as_form(task: Task, form: Node, facts: Sequence[Atom] = ()) -> Proved | None:
    """The function equals a form whose sign is plain from these facts."""
    equal = partial(by_identity, defined=task.equivalent)
    return using(task.goal, facts, task.sufficient, lambda goal: replacing(goal, task.atom.f, form, equal, by_signs))


def where_defined(goal: Entails, core: Prover, defined: Prover = by_signs) -> Proved | None:
    """The core's proposition, which says nothing where the function is undefined, and then that it is defined."""
    assert isinstance(goal.conclusion, Atom)
    signs = [goal.conclusion.signs | UNDEFINED, DEFINED]
    return by(goal, "intersection", lambda part: by(part, "closure", core), defined, signs=signs)


def by_identity(goal: Entails, defined: Prover = by_signs) -> Proved | None:
    assert isinstance(goal.conclusion, Atom)
    signs = [ZERO | UNDEFINED, DEFINED]
    return by(goal, "intersection", lambda part: by(part, "closure", _by_algebra), defined, signs=signs)


def _by_algebra(goal: Zero) -> Json | None:
    """First as a polynomial in the functions that it applies, which is far cheaper."""
    applied = [place for place, node in enumerate(walk(goal.f)) if node.op in ("apply", "where")]
    for cuts in (applied, []) if applied else ([],):
        with suppress(NotProved):
            return Proved({"cuts": cuts}, proved(goal, Field({"cuts": cuts}, "evidence"), Context()))
    return None


def briefly(attempt: Callable[[], Any], share: float) -> Any:
    with suppress(OutOfTime, *INAPPLICABLE), budget.searching(share):
        return attempt()
    return None
