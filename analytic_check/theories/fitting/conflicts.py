"""Rows of data that no weights can fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.theories.fitting import relations
from analytic_check.theories.fitting.fit import Fit, with_symbols
from analytic_check.theories.violation import Holds


@dataclass(frozen=True)
class Conflict(Proposition):
    """No values of the learned tensors fit all of these rows."""

    fit: Fit
    rows: frozenset[int]

    def __post_init__(self) -> None:
        require(self.rows and all(0 <= row < len(self.fit.rows) for row in self.rows), "no row is named")


@rule(Conflict)
def by_same_inputs(goal: Conflict) -> tuple[()]:
    named = {goal.fit.rows[row] for row in goal.rows}
    inputs = {row[: goal.fit.problem.inputs] for row in named}
    require(len(inputs) == 1 and len(named) > 1, "the rows do not give one input different outputs")
    return ()


@rule(Conflict)
def by_combination(
    goal: Conflict, equations: Sequence[int], coefficients: Sequence[Fraction], constant: Fraction
) -> list[Proposition]:
    """For all weights, a combination of these rows' residuals is a constant other than 0."""
    fit = goal.fit
    involved = {equation // fit.problem.network.size for equation in equations}
    require(constant != 0 and involved == goal.rows, "the rows are not shown to contradict the architecture")
    return [fit.vanishes(relations.combined_residuals(fit, equations, coefficients, constant), fit.box)]


@rule(Conflict)
def by_relation(goal: Conflict, relation: Node, arithmetic: Arithmetic) -> list[Proposition]:
    """The outputs obey a relation for all weights, and the labels of each row do not."""
    on_labels = relations.signs_on_data(relation, goal.fit, arithmetic)
    require(all(on_labels[row] for row in goal.rows), "a row is not shown to break the relation")
    return [goal.fit.vanishes(relations.along(relation, goal.fit.problem), goal.fit.box)]


@rule(Conflict)
def by_constraint(goal: Conflict, element: int, box: Box, arithmetic: Arithmetic) -> list[Proposition]:
    """The constraint holds on the box for all weights, and each row lies there, with labels that break an element."""
    fit, problem = goal.fit, goal.fit.problem
    broken = relations.rows_against(fit, element, box, arithmetic) if len(box) == problem.inputs else []
    require(goal.rows <= set(broken), "a row is not shown to break a constraint that is enforced there")
    return [Holds(with_symbols(problem.h, problem, fit.learned), Domain(box), problem.relations)]


@rule(Conflict)
def by_range(goal: Conflict) -> tuple[()]:
    require(goal.rows <= set(rows_out_of_range(goal.fit)), "a row's outputs are not shown to be out of reach")
    return ()


def rows_out_of_range(fit: Fit) -> list[int]:
    """The rows with a label whose sign the output can never have, such as 0 under a softmax."""
    labels = np.array([row[fit.problem.inputs :] for row in fit.rows], dtype=object)
    reachable = signs.flags(labels < 0, labels == 0, labels > 0) & fit.possible_signs(fit.problem.network, False)
    return np.flatnonzero(~reachable.all(axis=1)).tolist()
