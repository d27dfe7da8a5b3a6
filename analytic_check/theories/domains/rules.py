"""From a part of a box to the propositions that other theories prove on whole boxes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from analytic_check.errors import require
from analytic_check.kernel.constants import Constant, Side
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Defined, Domain, Singular, StrictSign, Undefined
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, substitute, walk, weights_of, without_values
from analytic_check.network.lines import T
from analytic_check.numbers import INFINITY, Box, Interval
from analytic_check.theories.covers import hazards
from analytic_check.theories.domains.scope import ORIGIN, at_point, at_values, between, compared, with_functions
from analytic_check.theories.inequalities.shares import is_shares
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    EVERY_SIGN,
    SIGNS,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    Some,
    atoms_of,
)
from analytic_check.theories.violation import FAILING_SIGNS, Holds

# Each tends to infinity.
GROWTHS: Mapping[str, Callable[[Node], Node]] = {
    "t": lambda t: t,
    "root": build.sqrt,
    "log": partial(build.apply, "log"),
}


@dataclass(frozen=True)
class AnalyticOn(Proposition):
    """f is `Analytic` at each point of the domain that meets the assumptions."""

    f: Node
    domain: Domain
    assumptions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class SingularIn(Proposition):
    """At some point of the domain that meets the condition, f is undefined, or only not analytic."""

    f: Node
    domain: Domain
    condition: Condition
    is_undefined: bool = False


@dataclass(frozen=True)
class Unbounded(Proposition):
    """For each number, one of the functions exceeds it at some point of the domain that meets the condition."""

    functions: tuple[Node, ...]
    domain: Domain
    condition: Condition


def excesses(h: Node, relations: Sequence[str]) -> tuple[Node, ...]:
    """The violation is the largest of these and 0."""
    return tuple(build.mul(sign, build.element(h, i)) for i, r in enumerate(relations) for sign in FAILING_SIGNS[r])


def within(h: Node, relations: Sequence[str], eps: Fraction = Fraction(0), is_defined: bool = True) -> All:
    """The violation is at most eps. Without `is_defined`, an element may be undefined instead."""
    if eps:
        atoms = [compared(eps, ">=", excess) for excess in excesses(h, relations)]
    else:
        atoms = [Atom(build.element(h, i), SIGNS[relation]) for i, relation in enumerate(relations)]
    return All(tuple(Atom(atom.f, atom.signs | UNDEFINED * (not is_defined)) for atom in atoms))


@rule(Entails, AnalyticOn)
def by_outer_box(goal: Entails | AnalyticOn, sides: Sequence[Side], box: Box) -> list[Proposition]:
    """Each end of the new box lies beyond that of the domain, or beyond a constant that is assumed to be an end."""
    x = build.inputs(len(box))
    require(set(between(x, sides, Node)) <= set(goal.assumptions), "an end is not assumed")
    gaps = []
    for old, exact, new in zip(goal.domain.box, sides, box, strict=True):
        for sign, known, end, bound in zip((1, -1), old, exact, new, strict=True):
            if sign * known < sign * bound:
                require(isinstance(end, Node) and not moving_nodes(walk(end)), "the outer box leaves out points")
                gaps.append(StrictSign(build.sub(end, bound), ORIGIN, (sign,)))
    return [replace(goal, domain=Domain(box, goal.domain.hypotheses)), *gaps]


def freed(goal: Entails, tensors: Collection[str]) -> Entails:
    conditions = (goal.conclusion, *goal.assumptions)
    weights_of(*(atom.f for atom in atoms_of(*conditions)))  # each name is one tensor
    conclusion, *assumptions = (with_functions(part, lambda f: without_values(f, tensors)) for part in conditions)
    return Entails(goal.domain.whole_box, tuple(assumptions), conclusion)


@rule(Entails)
def for_all_values(goal: Entails, tensors: Collection[str]) -> list[Proposition]:
    """What holds for all values of these tensors holds for the stored ones."""
    return [freed(goal, tensors)]


@rule(Entails)
def by_whole_box(goal: Entails, h: Node, relations: tuple[str, ...], eps: Fraction) -> list[Proposition]:
    """A bound on the violation that needs no assumption."""
    holds = Holds(h, goal.domain, relations, eps)
    if goal.conclusion == within(h, relations, eps, is_defined=False):
        return [holds]
    require(goal.conclusion == within(h, relations, eps), "the goal is not that bound on the violation")
    return [holds, Defined(h, goal.domain)]


@rule(Entails)
def by_strict_shares(goal: Entails, node: Node) -> list[Proposition]:
    """Where each of several terms is positive, each is less than their sum. The goal may assume that."""
    require(is_shares(node) and node.size > 1, "the node is not a vector over its sum")
    positive = All(tuple(Atom(build.element(node.args[0], i), SIGNS[">"]) for i in range(node.size)))
    known, used = [], set(walk(*(atom.f for atom in atoms_of(goal.conclusion))))
    for i in range(node.size):
        known += [compared(build.element(node, i), "<", 1), Atom(build.element(build.sub(node, 1), i), SIGNS["<"])]
        known += [compared(1, ">", build.element(node, i)), Atom(build.element(build.sub(1, node), i), SIGNS[">"])]
    return [goal.showing(positive), goal.assuming(*(atom for atom in known if atom.f in used))]


@rule(AnalyticOn)
def from_analytic(goal: AnalyticOn) -> list[Proposition]:
    return [Analytic(goal.f, goal.domain)]


@rule(AnalyticOn)
def by_hazards(goal: AnalyticOn) -> list[Proposition]:
    """Where it is defined, an operation is analytic unless its first argument is 0."""
    arguments = [node.args[0] for node in hazards(goal.f, goal.domain.box, True)]
    parts = [*((argument, EVERY_SIGN ^ ZERO) for argument in arguments), (goal.f, DEFINED)]
    atoms = tuple(Atom(build.element(f, i), signs) for f, signs in parts for i in range(f.size))
    return [Entails(goal.domain, goal.assumptions, All(atoms))]


@rule(SingularIn)
def by_place(goal: SingularIn, place: Box) -> list[Proposition]:
    """A singular point lies in a box that meets the condition throughout."""
    require(goal.domain.covers(Domain(place)), "the singularity lies outside the box")
    return [(Undefined if goal.is_undefined else Singular)(goal.f, place), Entails(Domain(place), (), goal.condition)]


@rule(SingularIn)
def by_exact_place(goal: SingularIn, point: Sequence[Constant]) -> list[Proposition]:
    """With the origin moved to the point, f is singular at the origin."""
    x, origin = build.inputs(len(point)), ORIGIN.box * len(point)
    moved = substitute(goal.f, {x: build.add(x, build.concat(point))})
    return [(Undefined if goal.is_undefined else Singular)(moved, origin), at_point(point, goal.domain, goal.condition)]


@rule(Unbounded)
def by_curve(goal: Unbounded, curve: Node, start: Fraction, factor: Fraction, growth: str) -> list[Proposition]:
    """From some t on, a curve meets the condition, and a function stays above a positive multiple of a growth."""
    require(factor > 0, "the rate of growth must be positive")
    values = (substitute(f, {build.inputs(curve.size): curve}) for f in goal.functions)
    large = Some(tuple(compared(value, ">=", build.mul(factor, GROWTHS[growth](T))) for value in values))
    ray = Domain((Interval(start, INFINITY),))
    return [Entails(ray, (), All((large, at_values(curve, goal.domain, goal.condition))))]
