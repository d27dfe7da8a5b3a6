"""The order in which the ways to prove a goal are tried."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.evidence import Proved
from analytic_check.network import build
from analytic_check.network.graph import symbols_in, walk
from analytic_check.search.lemma import forms, hypotheses, leaves, new_variables
from analytic_check.search.lemma.combinations import by_combination
from analytic_check.search.lemma.one_variable import Stuck, prove_in_one_variable
from analytic_check.search.lemma.samples import Samples
from analytic_check.search.lemma.sliding import by_sliding
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.task import INAPPLICABLE, Task, briefly, by_identity, by_signs, cut
from analytic_check.search.lemma.terms import (
    AT_LEAST,
    AT_MOST,
    FALSE,
    NONZERO,
    is_constant,
    is_scalar,
    is_small,
    mirrored,
    used,
    variables,
)
from analytic_check.theories.lemma import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Entails,
    Some,
    atoms_of,
)

Strategy = Callable[[Task], Proved | None]

_ROUNDS = ((3, 400), (5, 1_000), (7, 2_000), (7, 2_000))  # how many guesses in a row, and how many goals in all
_MOST_NESTED = 60


def prove(goal: Entails) -> Proved | None:
    return Search().prove(goal)


class Search:
    """Iterative deepening. After a failure, `stuck` is a part of the goal that was not proved."""

    def __init__(self) -> None:
        self.stuck: Entails | None = None
        self.samples_on = cache(Samples)
        self._effort = self._depth = self._goals_left = 0
        self._proofs: dict[Entails, Proved] = {}
        self._failed: dict[Entails, int] = {}  # with the depth that was allowed
        self._open: list[Entails] = []
        self.stuck_alone: dict[Entails, Stuck] = {}  # where the search in one variable gave up

    def prove(self, goal: Entails, efforts: range = range(len(_ROUNDS))) -> Proved | None:
        for effort in efforts:
            self._failed.clear()
            self._effort, (self._depth, self._goals_left) = effort, _ROUNDS[effort]
            if proof := self._prove(self._depth, goal):
                return proof
        return None

    def _prove(self, depth: int, goal: Entails) -> Proved | None:
        budget.tick()
        if proof := self._proofs.get(goal) or by_signs(goal):
            return proof
        is_needed = depth == self._depth
        self._goals_left -= not is_needed
        is_spent = depth < 0 or len(self._open) >= _MOST_NESTED or (self._goals_left < 0 and not is_needed)
        if is_spent or self._failed.get(goal, -1) >= depth or goal in self._open:
            return leaves.by_ranges(goal) if isinstance(goal.conclusion, Atom) else None
        task = Task(goal, self.samples_on, partial(self._prove, depth), partial(self._prove, depth - 1), self._effort)
        self._open.append(goal)
        outer_stuck = self.stuck
        if is_needed and all(len(outer.domain.box) == len(goal.domain.box) for outer in self._open):
            self.stuck = goal
        try:
            proof = self._attempt(task)
        except INAPPLICABLE:
            proof = None
        finally:
            self._open.pop()
        if proof:
            self._proofs[goal], self.stuck = proof, outer_stuck
        else:
            self._failed[goal] = depth
        return proof

    def _attempt(self, task: Task) -> Proved | None:
        goal = task.goal
        if isinstance(goal.conclusion, All):
            return by(goal, "conjunction", task.equivalent)
        for index, assumption in enumerate(goal.assumptions):
            if isinstance(assumption, Some):
                return by(goal, "alternatives", task.equivalent, assumption=index)
        if isinstance(goal.conclusion, Some):
            return _by_disjunction(task)
        if not any(side.width for side in goal.domain.box) and not symbols_in(task.atom.f):
            if proof := leaves.of_constant(task):
                return proof
        elif step := hypotheses.idle_step(task) or hypotheses.linear_step(task):
            return step()
        if not task.is_likely(task.atom):
            return None
        if proof := leaves.by_ranges(goal) or self._in_one_variable(task):
            return proof
        if step := hypotheses.kink_step(task) or hypotheses.definedness_step(task) or hypotheses.tidying_step(task):
            return step() or leaves.by_cover(task)
        stuck = self.stuck
        try:
            for strategy in _strategies(task):
                with suppress(*INAPPLICABLE):
                    if proof := strategy(task):
                        return proof
        finally:
            self.stuck = stuck  # the goals of a strategy would mean little to the user
        return None

    def _in_one_variable(self, task: Task) -> Proved | None:
        goal = task.goal
        names = variables(goal)
        own = used(names, task.atom.f)
        if (
            len(own) > 1
            or task.atom == FALSE
            or symbols_in(task.atom.f)
            or goal in self.stuck_alone
            or not is_small(task.atom.f)
        ):
            return None
        if task.samples.refute([atom for atom in atoms_of(*goal.assumptions) if used(names, atom.f) == own], task.atom):
            return None
        stuck: list[Stuck] = []
        proof = briefly(lambda: prove_in_one_variable(goal, stuck), 0.5)
        self.stuck_alone.update((goal, part) for part in stuck)
        return proof


def _by_disjunction(task: Task) -> Proved | None:
    goal = task.goal
    assert isinstance(goal.conclusion, Some)
    parts = goal.conclusion.parts
    if not parts:
        return cut(goal, FALSE, task.equivalent, by_signs)
    # A part that is true by itself goes first, and an equation last.
    order = sorted(
        range(len(parts) - 1, -1, -1),
        key=lambda i: (not task.is_likely(parts[i]), getattr(parts[i], "signs", 0) == ZERO),
    )
    return next(filter(None, (by(goal, "disjunction", task.equivalent, part=part) for part in order)), None)


def _strategies(task: Task) -> Iterator[Strategy]:
    signs, seen, goal = task.atom.signs, task.seen(task.atom.f), task.goal
    if not is_scalar(task.atom.f) or not is_small(task.atom.f):
        yield from (leaves.by_cover, hypotheses.by_sampled_bounds)
        if signs == ZERO:
            yield from (_by_identity, leaves.by_near_identity)
        yield from (_turned if signs == AT_MOST else leaves.by_algebra, leaves.by_inequality_search)
        return
    if task.atom == FALSE:
        yield from (by_combination, hypotheses.by_contraposition, hypotheses.by_sides, leaves.by_cover)
        return
    if signs & UNDEFINED and signs != UNDEFINED:
        yield partial(_with_signs, signs & DEFINED, signs & DEFINED)
        return
    if signs in (NEGATIVE, AT_MOST):
        yield _turned
        return
    if signs & ZERO and not seen & NONZERO:
        yield _by_identity
    yield new_variables.without_idle_variables
    if not task.samples.meeting(goal.assumptions).any():
        yield lambda task: cut(goal, FALSE, task.sufficient, by_signs)
    if signs == ZERO:
        yield hypotheses.by_factors_of_equation
        yield from (forms.by_splitting_logarithm, new_variables.by_one_term, by_sliding)
        yield partial(_with_signs, AT_LEAST, AT_MOST)
        yield leaves.by_near_identity
    elif signs == NONZERO:
        if seen & NONZERO != NONZERO:
            yield partial(_with_signs, seen & NONZERO or POSITIVE, seen & NONZERO or POSITIVE)
        yield from (forms.by_factors, new_variables.by_one_term, leaves.by_cover)
    elif signs in (POSITIVE, AT_LEAST):
        covers = (leaves.by_cover, hypotheses.by_sampled_bounds) if _has_margin(task) else ()
        if any(node.op == "apply" and not is_constant(node) for node in walk(task.atom.f)):
            yield from (partial(by_sliding, most=0), new_variables.by_one_term, forms.by_written_factors)
            yield from (forms.by_factors, leaves.by_algebra)
            yield from (by_combination, *covers, forms.by_completing_square, forms.by_summands, by_sliding)
            yield forms.by_ordering
            yield from (forms.by_squaring, leaves.by_cover, forms.by_multiplier)
        else:
            yield from (forms.by_factors, by_combination, leaves.by_algebra, *covers)
            yield from (forms.by_squaring, forms.by_ordering)
            yield from (forms.by_completing_square, forms.by_multiplier, new_variables.by_one_term, leaves.by_cover)
            yield from (forms.by_summands, by_sliding)
    yield from (hypotheses.by_sides, hypotheses.by_defined_assumptions)
    yield from (hypotheses.by_sampled_bounds, hypotheses.by_contraposition, hypotheses.by_signs_of_variables)
    yield leaves.by_inequality_search


def _has_margin(task: Task) -> bool:
    values = task.samples.values(task.atom.f)[task.samples.meeting(task.goal.assumptions)]
    return len(values) > 0 and bool(values.min() > np.median(values) / 50)


def _by_identity(task: Task) -> Proved | None:
    return by_identity(task.goal, task.equivalent)


def _with_signs(first: int, second: int, task: Task) -> Proved | None:
    return by(task.goal, "intersection", task.equivalent, signs=[first, second])


def _turned(task: Task) -> Proved | None:
    """f <= 0 as -f >= 0."""
    return cut(task.goal, Atom(build.neg(task.atom.f), mirrored(task.atom.signs)), task.equivalent, by_signs)
