"""Facts, and the one way to make them.

Anyone can write down a proposition. A fact says that one follows from some others, its premises, and only a rule
makes one. With no premises left, the proposition is proved.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from analytic_check import budget
from analytic_check.errors import require

Goal = TypeVar("Goal", bound="Proposition")
Choices = ParamSpec("Choices")


class Proposition:
    """A subclass is a frozen dataclass of immutable values, and its docstring is its meaning."""


@dataclass(frozen=True)
class Follows(Proposition):
    """If all the given propositions are true, so is the conclusion."""

    given: tuple[Proposition, ...]
    conclusion: Proposition


class Step(NamedTuple):
    """One use of a rule."""

    rule: str
    conclusion: Any
    premises: tuple[Any, ...]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Fact:
    """If all the premises are true, so is the conclusion."""

    conclusion: Any
    premises: tuple[Any, ...]
    _derivation: Step | tuple[Any, ...]  # steps, in nested tuples

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only a rule makes a fact")

    def given(self, *facts: "Fact") -> "Fact":
        """Each fact in turn replaces the premise that it concludes, if there is one, by its own premises."""
        premises, derivation = dict.fromkeys(self.premises), [self._derivation]
        for fact in facts:
            require(type(fact) is Fact, "only a fact can prove a premise")
            if fact.conclusion in premises:
                del premises[fact.conclusion]
                premises.update(dict.fromkeys(fact.premises))
                derivation.append(fact._derivation)
        return _fact(self.conclusion, tuple(premises), tuple(derivation))

    def discharging(self, given: tuple[Proposition, ...]) -> "Fact":
        """That the conclusion `Follows` from these, which are then premises no longer."""
        step = Step("kernel.facts.discharging", Follows(given, self.conclusion), (self.conclusion,))
        return _fact(step.conclusion, tuple(p for p in self.premises if p not in given), (step, self._derivation))

    def steps(self) -> Iterator[Step]:
        """The rules that were used, from the conclusion down. A copy of a fact does not keep them."""
        pending = [self._derivation]
        while pending:
            if isinstance(part := pending.pop(), Step):
                yield part
            else:
                pending += reversed(part)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_derivation": ()}


def _fact(conclusion: Proposition, premises: tuple[Proposition, ...], derivation: tuple[Any, ...]) -> Fact:
    hash((conclusion, premises))  # refuses a list, a dict or an array, which could be changed afterwards
    fact = object.__new__(Fact)
    vars(fact).update(conclusion=conclusion, premises=premises, _derivation=derivation)
    return fact


def inference(infer: Callable[Choices, tuple[Proposition, Iterable[Proposition]]]) -> Callable[Choices, Fact]:
    """Trusts a function that gives a conclusion, and premises that imply it. Otherwise it raises NotProved."""
    name = f"{infer.__module__.removeprefix('analytic_check.')}.{infer.__name__}"

    @wraps(infer)
    def apply(*arguments: Choices.args, **options: Choices.kwargs) -> Fact:
        budget.tick()
        conclusion, premises = infer(*arguments, **options)
        step = Step(name, conclusion, tuple(premises))
        return _fact(conclusion, step.premises, step)

    return apply


def rule(
    *kinds: type[Proposition],
) -> Callable[
    [Callable[Concatenate[Goal, Choices], Iterable[Proposition]]], Callable[Concatenate[Goal, Choices], Fact]
]:
    """An inference that is told its conclusion, a goal of one of these kinds, and gives only the premises."""

    def decorate(reduce: Callable[..., Iterable[Proposition]]) -> Callable[..., Fact]:
        @wraps(reduce)
        def infer(goal: Proposition, *choices: Any, **options: Any) -> tuple[Proposition, Iterable[Proposition]]:
            require(isinstance(goal, kinds), f"{reduce.__name__} does not prove that kind of proposition")
            return goal, reduce(goal, *choices, **options)

        return inference(infer)

    return decorate
