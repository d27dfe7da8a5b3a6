"""Every choice of the learned weights that fits the data exactly has h = 0 on the box.

It does if h(x) = C(x, weights) (F - y) for all weights, with multipliers C that are defined everywhere.
"""

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.weights.formulas import read_formula, require_total, residuals


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    statement["verdict"].text(("yes",))
    fit, box = Fit.read(problem, statement), statement["box"].box(problem.inputs)
    rest = remainder(fit, read_formula(problem, evidence["multipliers"]))
    require_identity(rest, box, fit.tensors, evidence["identity"], context)


def remainder(fit: Fit, multipliers: Node) -> Node:
    """h - C (F - y)."""
    h, count = fit.problem.h, fit.problem.h.size * fit.equations
    require(multipliers.size == count, f"{count} multipliers are needed: one for each element of h, row and output")
    rest = build.sub(h, build.matmul(multipliers, residuals(fit), (h.size, fit.equations, 1)))
    require_total(rest, fit.tensors, "h or a multiplier")
    return rest
