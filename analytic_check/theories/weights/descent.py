"""After one step of gradient descent, some quantities have the stated values, for all weights and step sizes."""

from collections.abc import Mapping
from fractions import Fraction

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.weights.formulas import (
    STEP_SIZE,
    no_input,
    read_formula,
    require_total,
    residuals,
    stepped,
)


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    statement["verdict"].text(("yes",))
    fit = Fit.read(problem, statement)
    decay = {name: rate.number() for name, rate in statement["decay"].entries().items()}
    quantities, after = (read_formula(problem, statement[key]) for key in ("quantities", "after"))
    require_identity(difference(fit, decay, quantities, after), no_input(problem), fit.tensors, evidence, context)


def difference(fit: Fit, decay: Mapping[str, Fraction], quantities: Node, after: Node) -> Node:
    """The quantities at the new weights, less `after` at the old ones."""
    weights = fit.problem.weights
    require(STEP_SIZE.attr[0] not in weights, "eta is the step size, so it cannot be a weight too")
    require(set(decay) <= set(fit.learned), "only a learned tensor can decay")
    require(quantities.size == after.size, "each quantity needs one value after the step")
    require(all(node.op != "input" for node in walk(quantities, after)), "a quantity cannot depend on the input")
    require_total(residuals(fit), fit.tensors, "the loss", smooth=True)
    moved = stepped(fit, STEP_SIZE, {weights[name]: rate for name, rate in decay.items()})
    gap = build.sub(substitute(quantities, moved), after)
    require_total(gap, fit.tensors, "a quantity")
    return gap
