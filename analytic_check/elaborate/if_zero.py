"""The steps of evidence for `IfZero`. They form one tree with those of a lemma."""

from collections.abc import Callable
from functools import partial

from analytic_check import limits
from analytic_check.elaborate.evidence import Context
from analytic_check.kernel import Fact, Field, read_function
from analytic_check.network.graph import Node, walk
from analytic_check.theories.parameters import Derivative, IfZero, Segment, Unit, condition_of, read_branches, rules

_MOST_DERIVATIVES = 4


def shared_nodes(goal: IfZero) -> list[Node]:
    """A graph in a step names these by their places."""
    return walk(goal.h, *(atom.f for atom in goal.assumptions))


def _function(goal: IfZero, field: Field) -> Node:
    return read_function(field, len(goal.box), shared_nodes(goal))


def _segment(goal: IfZero, choices: Field) -> Segment:
    at, direction = (choices[key].point(len(goal.box)) for key in ("at", "direction"))
    return Segment(choices["element"].integer(0, goal.h.size - 1), at, direction)


def _by_coefficient(goal: IfZero, choices: Field, context: Context) -> Fact:
    values = [_function(goal, item) for item in choices["coefficients"].items()]
    limits.at_most(len(values), limits.ORDER, "the order")
    solved = choices["solved"].integers(0, len(goal.assumptions) - 1)
    return rules.by_coefficient(goal, _segment(goal, choices), solved, values)


def _by_units(rule: Callable[..., Fact], goal: IfZero, choices: Field, context: Context) -> Fact:
    def powers(term: Field) -> tuple[tuple[int, ...], int]:
        return tuple(term["x"].integers(0, limits.ORDER)), term["s"].integer(0, limits.ORDER)

    def unit(field: Field) -> Unit:
        slope = tuple(_function(goal, item) for item in field["slope"].items(len(goal.box)))
        terms = {powers(term): _function(goal, term["times"]) for term in field["terms"].items()}
        return Unit(slope, _function(goal, field["bias"]), terms)

    axes = tuple(choices["axes"].integers(0, len(goal.box) - 1))
    limits.at_most(len(axes), _MOST_DERIVATIVES, "the order of the derivative")
    part = Derivative(choices["element"].integer(0, goal.h.size - 1), axes)
    return rule(goal, part, list(map(unit, choices["units"].items())), _function(goal, choices["entire"]))


STEPS: dict[str, Callable[[IfZero, Field, Context], Fact]] = {
    "branch": lambda goal, c, _: rules.by_branch(goal, c["index"].integer(0, len(goal.branches) - 1)),
    "branches": lambda goal, c, _: rules.by_branches(
        goal, tuple(map(condition_of, read_branches(c["branches"], shared_nodes(goal))))
    ),
    "cases": lambda goal, c, _: rules.by_cases(goal, _function(goal, c["value"])),
    "contradiction": lambda goal, c, _: rules.by_contradiction(goal, _function(goal, c["value"])),
    "coefficient": _by_coefficient,
    "poles": partial(_by_units, rules.by_poles),
    "mish_poles": partial(_by_units, rules.by_mish_poles),
    "gaussians": partial(_by_units, rules.by_gaussians),
}
