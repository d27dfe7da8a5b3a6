"""Whether some values of the learned weights fit the data exactly."""

from fractions import Fraction

import numpy as np

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting import relations
from analytic_check.theories.fitting.fit import Fit, Interpolant
from analytic_check.theories.fitting.forcing import require_linear

FIGURES = ("distance", "rank", "dimension", "reduced_dimension")


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    fit = Fit.read(problem, statement)
    if statement["verdict"].text(("yes", "no")) == "yes":
        _check_yes(fit, statement, evidence, context)
        return
    require(all(statement[key].is_null() for key in FIGURES), "without an interpolant there are no figures")
    rows = [row - 1 for row in statement["conflicting_rows"].integers(1, len(fit.rows))]
    require(rows, "no row is named")
    _CONFLICTS[evidence["cause"].text(_CONFLICTS)](fit, rows, evidence, context)


def _check_yes(fit: Fit, statement: Field, evidence: Field, context: Context) -> None:
    """Krawczyk solves the kept equations, and relations imply the others, at that point and near it."""
    point, network = Interpolant.read(fit, evidence), fit.problem.network
    bits = evidence["bits"].bits(network, times=fit.equations + len(point.columns) ** 2)
    point.require_exists(context.arithmetic, bits, evidence["residual_bits"].bits(network, times=len(fit.rows)))
    solved = point.equations.tolist()
    for entry in evidence["combinations"].items():
        (equation, *others), constant = _combination(fit, entry, context)
        require(constant == 0 and set(others) <= set(solved), "a combination does not imply its equation")
        with context.arithmetic.at(bits, smooth=True) as enclosures:
            residual = fit.residuals(enclosures, point.weights.enclosed(enclosures))[:, equation]
            require(enclosures.finite(residual).all(), "the data may reach a kink or a pole")
        solved.append(equation)
    proved: list[Node] = []
    for entry in evidence["relations"].items():
        proved.append(_relation_on_data(point, solved, proved, bits, entry, context))
    with context.arithmetic.at(bits, smooth=True) as enclosures:
        relations.require_rows_fit(point, solved, np.arange(len(fit.rows)), proved, enclosures)

    require(point.distance(context.arithmetic) <= statement["distance"].number(), "the distance may be larger")
    rank = len(point.equations)
    statement["rank"].integer(rank, rank)
    stated, absent = ("dimension", "reduced_dimension")[:: 1 if rank == fit.equations else -1]
    statement[stated].integer(fit.size - rank, fit.size - rank)
    require(statement[absent].is_null(), f"{absent} must be null")


def _relation_on_data(
    point: Interpolant, solved: list[int], proved: list[Node], bits: int, entry: Field, context: Context
) -> Node:
    """A relation that holds at each row of the data, both for the labels and for the interpolant's outputs."""
    fit = point.fit
    relation = _read_relation(fit, entry)
    on_labels = relations.signs_on_data(relation, fit, context.arithmetic)
    require(all(sign == 0 for sign in on_labels), "the labels are not shown to satisfy a relation exactly")
    with context.arithmetic.at(bits, smooth=True) as enclosures:
        weights = point.weights.enclosed(enclosures)
        network = relations.on_branches(fit, enclosures, weights) if entry["on_branches"].flag() else None
        h = relations.along(relation, fit.problem, network)
        if "anchors" in entry:
            anchors = np.array(entry["anchors"].integers(0, len(fit.rows) - 1), dtype=np.int64)
            relations.require_rows_fit(point, solved, anchors, proved, enclosures)
            linear = require_linear(h, fit, fit.box, entry, context)
            # Most weights are single points of this box, and a feature that is 0 there need not be 0 beside it.
            require(not linear.idle, "an idle feature says nothing of the interpolants nearby")
            linear.inverse(fit, enclosures, weights, anchors)
        else:
            require_identity(h, fit.box, fit.tensors, entry["identity"], context)
    return relation


def _read_relation(fit: Fit, entry: Field) -> Node:
    relation = read_function(entry["relation"], relations.row_of(fit.problem).size)
    require(relation.size == 1, "a relation has one element")
    return relation


def _combination(fit: Fit, entry: Field, context: Context) -> tuple[list[int], Fraction]:
    """Equations whose first residual is, for all weights, the constant plus a combination of the others."""
    equations, constant = entry["equations"].integers(0, fit.equations - 1), entry["constant"].number()
    h = relations.combined_residuals(fit, equations, entry["coefficients"].point(len(equations) - 1), constant)
    require_identity(h, fit.box, fit.tensors, entry["identity"], context)
    return equations, constant


def _against_combination(fit: Fit, rows: list[int], evidence: Field, context: Context) -> None:
    equations, constant = _combination(fit, evidence, context)
    involved = {equation // fit.problem.network.size for equation in equations}
    require(constant != 0 and involved == set(rows), "the rows are not shown to contradict the architecture")


def _same_inputs(fit: Fit, rows: list[int], evidence: Field, context: Context) -> None:
    named = {fit.rows[row] for row in rows}
    inputs = {row[: fit.problem.inputs] for row in named}
    require(len(inputs) == 1 and len(named) > 1, "the rows do not give one input different outputs")


def _against_relation(fit: Fit, rows: list[int], evidence: Field, context: Context) -> None:
    relation = _read_relation(fit, evidence)
    require_identity(relations.along(relation, fit.problem), fit.box, fit.tensors, evidence["identity"], context)
    on_labels = relations.signs_on_data(relation, fit, context.arithmetic)
    require(all(on_labels[row] for row in rows), "a row is not shown to break the relation")


def _against_constraint(fit: Fit, rows: list[int], evidence: Field, context: Context) -> None:
    index = evidence["element"].integer(0, len(fit.problem.relations) - 1)
    box = relations.enforced_on(fit.learned, context.earlier)
    broken = relations.rows_against(fit, index, box, context.arithmetic) if box else []
    require(set(rows) <= set(broken), "a row is not shown to break a constraint that is enforced there")


def _out_of_range(fit: Fit, rows: list[int], evidence: Field, context: Context) -> None:
    require(set(rows) <= set(rows_out_of_range(fit)), "a row's outputs are not shown to be out of reach")


def rows_out_of_range(fit: Fit) -> list[int]:
    """The rows with a label whose sign the output can never have, such as 0 under a softmax."""
    labels = np.array([row[fit.problem.inputs :] for row in fit.rows], dtype=object)
    reachable = signs.flags(labels < 0, labels == 0, labels > 0) & fit.possible_signs(fit.problem.network, False)
    return np.flatnonzero(~reachable.all(axis=1)).tolist()


_CONFLICTS = {
    "same_inputs": _same_inputs,
    "relation": _against_relation,
    "constraint": _against_constraint,
    "combination": _against_combination,
    "range": _out_of_range,
}
