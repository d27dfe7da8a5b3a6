"""What follows for the weights if h is identically zero."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.network.lines import along
from analytic_check.numbers import Box, Point
from analytic_check.theories.lemma.conditions import DEFINED, ZERO, All, Atom, Condition, Entails, atoms_of, complement
from analytic_check.theories.lemma.rewriting import substituted
from analytic_check.theories.taylor.formulas import HasFormulas

CONSTANTS = Domain.at((Fraction(0),))
_ENTIRE = ("exp", "sin", "cos", "erfc")


@dataclass(frozen=True)
class IfZero(Proposition):
    """All weights that meet the assumptions, and at which h is defined and 0 on the whole box, meet some branch."""

    h: Node
    box: Box
    assumptions: tuple[Atom, ...]
    branches: tuple[All, ...]

    def __post_init__(self) -> None:
        require(all(isinstance(branch, All) for branch in self.branches), "a branch is a conjunction")
        _require_constant(*(atom.f for atom in atoms_of(*self.assumptions, *self.branches)))

    def assuming(self, *conditions: Condition) -> "IfZero":
        require(all(isinstance(condition, Atom) for condition in conditions), "an assumption is one sign")
        return replace(self, assumptions=tuple(dict.fromkeys((*self.assumptions, *atoms_of(*conditions)))))

    def with_zeros(self, *values: Node) -> "IfZero":
        return self.assuming(*(Atom(value, ZERO) for value in values))

    def showing(self, conclusion: Condition) -> Entails:
        return Entails(CONSTANTS, self.assumptions, conclusion)


class Segment(NamedTuple):
    """One element of h at the inputs `at` + t `direction`, for t from 0 to 1."""

    element: int
    at: Point
    direction: Point

    def function(self, h: Node, box: Box) -> Node:
        ends = self.at, tuple(a + d for a, d in zip(self.at, self.direction, strict=True))
        require(all(Domain(box).covers(Domain.at(end)) for end in ends), "the segment leaves the box")
        return along(build.element(h, self.element), self.at, self.direction)


class Derivative(NamedTuple):
    """Of one element of h, along each of these axes in turn. There may be none."""

    element: int
    axes: tuple[int, ...]

    def function(self, h: Node, box: Box) -> Node:
        f = build.element(h, self.element)
        for axis in self.axes:
            f = calculus.partial(f, len(box), axis)
        return f


class Unit(NamedTuple):
    """The sum of c x^m s(slope . x + bias)^n over the entries (m, n): c, for a family's s and a row m of powers."""

    slope: tuple[Node, ...]
    bias: Node
    terms: Mapping[tuple[tuple[int, ...], int], Node]


class Family(NamedTuple):
    function: Callable[[Node], Node]
    power: float  # the highest in a unit
    has_symmetry: bool  # the function is even or odd
    beside: tuple[str, ...]  # the functions of the input that may stand beside the units


TANH = Family(lambda u: build.apply("tanh", u), math.inf, True, _ENTIRE)
MISH = Family(lambda u: build.apply("tanh", build.apply("softplus", u)), 1, False, _ENTIRE)
GAUSSIAN = Family(lambda u: build.apply("exp", build.neg(build.power(u, 2))), 1, True, ())


def _require_constant(*values: Node) -> None:
    require(all(value.size == 1 for value in values), "a value has more than one element")
    require(not any(node.op == "input" for node in walk(*values)), "a value depends on the input")


@rule(IfZero)
def by_branch(goal: IfZero, index: int) -> list[Proposition]:
    return [goal.showing(goal.branches[index])]


@rule(IfZero)
def by_branches(goal: IfZero, others: tuple[All, ...]) -> list[Proposition]:
    """The weights meet one of some other branches, and each of those gives the goal."""
    return [replace(goal, branches=others), *(goal.assuming(*other.parts) for other in others)]


@rule(IfZero)
def by_cases(goal: IfZero, value: Node) -> list[Proposition]:
    """The value is defined, and is 0 or is not."""
    defined = Entails(CONSTANTS, (), Atom(value, DEFINED))
    return [defined, goal.with_zeros(value), goal.assuming(Atom(value, DEFINED ^ ZERO))]


@rule(IfZero)
def by_contradiction(goal: IfZero, value: Node) -> list[Proposition]:
    return [goal.showing(Atom(value, ZERO)), goal.showing(complement(Atom(value, ZERO)))]


@rule(IfZero)
def by_coefficient(goal: IfZero, segment: Segment, solved: Sequence[int], values: Sequence[Node]) -> list[Proposition]:
    """A function that is analytic at 0, and 0 from there to 1, has only zero Taylor coefficients. The last is used."""
    f = substituted(segment.function(goal.h, goal.box), [goal.assumptions[i] for i in solved])
    return [HasFormulas(f, tuple(values)), goal.with_zeros(values[-1])]


@rule(IfZero)
def by_poles(goal: IfZero, part: Derivative, units: Sequence[Unit], entire: Node) -> list[Proposition]:
    """Let a derivative of h be an entire function plus units of tanh, each n being at least 1. Then the first unit has
    only zero terms, or its slope is 0, or its slope and bias are another's, or their negatives.

    Otherwise the same is so on almost every line through the box, so let there be one input, t. The sum is meromorphic,
    so it is 0 in the whole plane. Merge the units that are equal up to sign, and drop those with slope 0 or only zero
    terms. Of those left, take one with the largest |slope|. Its tanh has a pole at (i pi p/2 - bias)/slope for each odd
    p, and for all large primes p no other unit has that pole. The polynomial in t before its highest power of tanh is
    not 0 at all of these, so the sum has a pole, which is impossible.
    """
    return _cancelling(goal, part, units, entire, TANH)


@rule(IfZero)
def by_mish_poles(goal: IfZero, part: Derivative, units: Sequence[Unit], entire: Node) -> list[Proposition]:
    """The same for s(u) = tanh(softplus(u)) with n = 1, except that only equal units can cancel.

    s(u) = 1 - 2/((1 + e^u)^2 + 1) has simple poles, at u = log(2)/2 + i pi p/4 for p = 3 or 5 modulo 8. Merge equal
    units, and take the steepest, A(t) s(u). For large primes p = 3 modulo 8, only a unit B(t) s(log(2) - u) can share
    its pole. The residues cancel only where A = iB. Both polynomials are real and A is not 0, so some pole stays.
    """
    return _cancelling(goal, part, units, entire, MISH)


@rule(IfZero)
def by_gaussians(goal: IfZero, part: Derivative, units: Sequence[Unit], entire: Node) -> list[Proposition]:
    """The same as `by_poles` for s(u) = exp(-u^2) with n = 1, if the entire part is a polynomial.

    Exponentials of polynomials are linearly independent over the polynomials, unless two exponents differ by a
    constant. With a slope other than 0, u^2 is not constant, and u^2 - v^2 is constant only if u = v or u = -v.
    """
    return _cancelling(goal, part, units, entire, GAUSSIAN)


def _cancelling(
    goal: IfZero, part: Derivative, units: Sequence[Unit], entire: Node, family: Family
) -> list[Proposition]:
    require(all(side.lo < side.hi for side in goal.box), "the box has no interior")
    x, total = build.inputs(len(goal.box)), entire
    inputs = [build.element(x, axis) for axis in range(x.size)]
    for node in moving_nodes(walk(entire)):
        is_polynomial = node.op in ("add", "mul", "matmul", "gather") or node == x
        is_power = node.op == "power" and not calculus.is_partial(node)
        is_allowed = node.op == "apply" and node.attr in family.beside
        require(is_polynomial or is_power or is_allowed, "a part may not be entire, or may cancel a unit")
    for slope, bias, terms in units:
        _require_constant(*slope, bias, *terms.values())
        require(terms and all(len(slope) == len(m) == x.size for m, _ in terms), "a unit does not fit the inputs")
        require(all(min(m) >= 0 and 1 <= n <= family.power for m, n in terms), "a unit's powers are out of range")
        s = family.function(build.add_all([*map(build.mul, slope, inputs), bias]))
        for (m, n), c in terms.items():
            total = build.add(total, reduce(build.mul, [c, *map(build.power, inputs, m), build.power(s, n)]))
    equal = Entails(Domain(goal.box), goal.assumptions, Atom(build.sub(part.function(goal.h, goal.box), total), ZERO))
    return [equal, *(goal.with_zeros(*values) for values in alternatives(units, family))]


def alternatives(units: Sequence[Unit], family: Family) -> list[tuple[Node, ...]]:
    """For each way in which the first unit can drop out, the values that are 0."""
    (slope, bias, terms), *others = units
    ways = (build.sub, build.add) if family.has_symmetry else (build.sub,)
    shared = [(*map(op, slope, other.slope), op(bias, other.bias)) for other in others for op in ways]
    return [tuple(terms.values()), slope, *shared]
