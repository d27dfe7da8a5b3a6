"""Evidence for an interpolant, or for rows that rule one out."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import identity
from analytic_check.errors import NotProved, require
from analytic_check.kernel import (
    Claim,
    Fact,
    Field,
    Json,
    Zero,
    read_function,
    structure,
)
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point
from analytic_check.theories.fitting import (
    Fit,
    Interpolant,
    LinearForm,
    Numerics,
    Weights,
    conflicts,
    existence,
    interpolant,
    relations,
)
from analytic_check.theories.fitting.existence import Fits, Obeys
from analytic_check.theories.violation import Holds


def approximate_inverse(matrix: np.ndarray) -> np.ndarray:
    """Solving with the transpose is what makes the error on the left small."""
    try:
        return np.linalg.inv(matrix.T).T if len(matrix) == len(matrix.T) else np.linalg.pinv(matrix, rcond=0)
    except np.linalg.LinAlgError:
        return np.full(matrix.T.shape, np.nan)


def numerics_at(bits: int, arithmetic: Arithmetic = AUTO) -> Numerics:
    return Numerics(arithmetic, bits, approximate_inverse)


def interpolant_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    claim = interpolant.interpolant(problem, statement, partial(read_point, evidence=evidence))
    if isinstance(claim.premises[0], conflicts.Conflict):
        return claim.given(_conflict(claim.premises[0], evidence, context))
    fits, near = claim.premises
    return claim.given(_fits(fits, evidence, context), interpolant.by_distance(near, context.arithmetic))


def read_point(fit: Fit, evidence: Field) -> Interpolant:
    fit.check_size()
    equations = np.setdiff1d(np.arange(fit.equations), evidence["dropped"].integers(0, fit.equations - 1))
    columns = np.array(evidence["columns"].integers(0, fit.size - 1), dtype=np.int64)
    correction, radii = np.zeros((2, fit.size))
    if not evidence["correction"].is_null():
        correction[columns] = _floats(evidence["correction"], len(columns))
    radii[columns] = 2.0 ** evidence["log2_radius"].integer(-300, 10)
    return Interpolant(fit, Weights(_floats(evidence["centre"], fit.size), correction, radii), equations, columns)


def _floats(field: Field, size: int) -> np.ndarray:
    tensor = field.tensor()
    require(tensor.is_float and tensor.size == size, f"{field.path} must hold {size} float64 numbers")
    return tensor.nearest


def read_form(h: Node, fit: Fit, evidence: Field) -> LinearForm:
    shared = walk(h)
    features = read_function(evidence["features"], fit.problem.inputs, shared)
    form = read_function(evidence["form"], features.size, shared)
    return LinearForm(features, form, tuple(evidence["idle"].integers(0, features.size - 1)))


def with_identity(step: Fact, fit: Fit, entry: Field, context: Context) -> Fact:
    """Proves the step's identity in all learned weights."""
    (zero,) = (premise for premise in step.premises if isinstance(premise, Zero))
    return step.given(identity(zero, entry["identity"], context, fit.tensors))


def _fits(goal: Fits, evidence: Field, context: Context) -> Fact:
    point, fit, network = goal.point, goal.point.fit, goal.point.fit.problem.network
    bits = evidence["bits"].bits(network, times=fit.equations + len(point.columns) ** 2)
    numerics, solved = numerics_at(bits, context.arithmetic), frozenset(point.equations.tolist())
    residual_bits = evidence["residual_bits"].bits(network, times=len(fit.rows))
    facts = [existence.by_krawczyk(Fits(point, solved), numerics, residual_bits)]
    for entry in evidence["combinations"].items():
        equations, coefficients, constant = _read_combination(fit, entry)
        require(constant == 0, "a combination does not imply its equation")
        step = existence.by_combination(Fits(point, solved | {equations[0]}), solved, equations, coefficients, numerics)
        facts.append(with_identity(step, fit, entry, context))
        solved |= {equations[0]}
    obeyed: list[Node] = []
    for entry in evidence["relations"].items():
        obeys, on_branches = Obeys(point, _read_relation(fit, entry)), entry["on_branches"].flag()
        if "anchors" in entry:
            anchors = entry["anchors"].integers(0, len(fit.rows) - 1)
            form_of = partial(read_form, fit=fit, evidence=entry)
            step = existence.by_anchors(obeys, on_branches, form_of, anchors, numerics)
            step = step.given(existence.by_relations(step.premises[0], solved, obeyed, numerics))
        else:
            step = existence.by_architecture(obeys, on_branches, numerics)
        facts.append(with_identity(step, fit, entry, context))
        obeyed.append(obeys.relation)
    # Each fact rests on those before it alone.
    return existence.by_relations(goal, solved, obeyed, numerics).given(*reversed(facts))


def _read_relation(fit: Fit, entry: Field) -> Node:
    return read_function(entry["relation"], relations.row_of(fit.problem).size)


def _read_combination(fit: Fit, entry: Field) -> tuple[list[int], Point, Fraction]:
    equations = entry["equations"].integers(0, fit.equations - 1)
    return equations, entry["coefficients"].point(len(equations) - 1), entry["constant"].number()


def _conflict(goal: conflicts.Conflict, evidence: Field, context: Context) -> Fact:
    fit = goal.fit
    match evidence["cause"].text(("same_inputs", "relation", "constraint", "combination", "range")):
        case "same_inputs":
            return conflicts.by_same_inputs(goal)
        case "range":
            return conflicts.by_range(goal)
        case "constraint":
            element = evidence["element"].integer(0, len(fit.problem.relations) - 1)
            box = enforced_on(fit.learned, context.earlier) or ()
            step = conflicts.by_constraint(goal, element, box, context.arithmetic)
            return step.given(enforced(step.premises[0], fit.learned, context))
        case "relation":
            step = conflicts.by_relation(goal, _read_relation(fit, evidence), context.arithmetic)
        case _:
            step = conflicts.by_combination(goal, *_read_combination(fit, evidence))
    return with_identity(step, fit, evidence, context)


def _inductive_bias(names: Collection[str], earlier: Sequence[Claim]) -> Claim | None:
    claims = (claim for claim in earlier if claim.kind == "inductive_bias" and claim.statement["verdict"] == "yes")
    return next((claim for claim in claims if set(names) <= set(claim.statement["learned"])), None)


def enforced_on(names: Collection[str], earlier: Sequence[Claim]) -> Box | None:
    """The box on which an earlier claim shows that the constraint holds for all values of these tensors."""
    claim = _inductive_bias(names, earlier)
    return claim.meaning[0].domain.box if claim else None


def enforced(goal: Holds, names: Collection[str], context: Context) -> Fact:
    if claim := _inductive_bias(names, context.earlier):
        step = structure.for_all_values(goal, claim.statement["learned"])
        if fact := context.recalled(step.premises[0]):
            return step.given(fact)
    raise NotProved("no earlier claim shows an inductive bias")
