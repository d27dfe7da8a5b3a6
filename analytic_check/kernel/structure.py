"""Rules that hold whatever the function is: restricting, gluing, cases, and from one proposition to a weaker one."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.facts import Fact, Proposition, rule
from analytic_check.kernel.propositions import Analytic, Defined, Domain, Hypothesis, Nonnegative, Pointwise, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, weights_of, without_values

_ELEMENTWISE = (Defined, Analytic, Zero, Nonnegative)


@rule(Pointwise)
def by_restriction(goal: Pointwise, larger: Domain) -> list[Proposition]:
    require(larger.covers(goal.domain), "the domain is not part of the larger one")
    return [replace(goal, domain=larger)]


@rule(Pointwise)
def by_splitting(goal: Pointwise, axis: int, at: Fraction) -> list[Proposition]:
    """A box is the union of its parts on either side of a plane."""
    side = goal.domain.box[axis]
    require(side.holds(at), "a box is split outside itself")
    return [replace(goal, domain=goal.domain.with_side(axis, *ends)) for ends in ((side.lo, at), (at, side.hi))]


@rule(Pointwise)
def by_sign_cases(goal: Pointwise, f: Node, element: int) -> list[Proposition]:
    """The element is at most 0 or at least 0. Where it is undefined, both hypotheses hold."""
    cases = Hypothesis(f, element, -math.inf, 0), Hypothesis(f, element, 0, math.inf)
    return [replace(goal, domain=goal.domain.assuming(case)) for case in cases]


@rule(Pointwise)
def by_lemmas(goal: Pointwise, bounds: Iterable[tuple[Node, int, Fraction, bool]]) -> list[Proposition]:
    """Lower or upper bounds on elements, each proved on the domain, may be assumed there."""
    lemmas, hypotheses = list[Proposition](), []
    for f, element, bound, is_lower in bounds:
        value = build.element(f, element)
        lemmas.append(Nonnegative(build.sub(value, bound) if is_lower else build.sub(bound, value), goal.domain))
        hypotheses.append(Hypothesis(f, element, *((bound, math.inf) if is_lower else (-math.inf, bound))))
    return [*lemmas, replace(goal, domain=goal.domain.assuming(*hypotheses))]


def by_lemma(goal: Pointwise, f: Node, element: int, bound: Fraction, is_lower: bool) -> Fact:
    return by_lemmas(goal, [(f, element, bound, is_lower)])


@rule(*_ELEMENTWISE)
def by_elements(goal: Pointwise) -> list[Proposition]:
    return [replace(goal, f=build.element(goal.f, index)) for index in range(goal.f.size)]


@rule(Pointwise)
def for_all_values(goal: Pointwise, tensors: Collection[str]) -> list[Proposition]:
    """What holds for all values of these tensors holds for the stored ones."""
    weights_of(goal.f, *(hypothesis.f for hypothesis in goal.domain.hypotheses))  # each name is one tensor
    return [replace(goal, f=without_values(goal.f, tensors))]


@rule(Defined)
def from_analytic(goal: Defined) -> list[Proposition]:
    return [Analytic(goal.f, goal.domain)]


@rule(Nonnegative)
def from_zero(goal: Nonnegative) -> list[Proposition]:
    return [Zero(goal.f, goal.domain)]
