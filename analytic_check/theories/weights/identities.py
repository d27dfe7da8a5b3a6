"""Identities in all values of the learned weights: the claims `identity`, `forced` and `descent`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Analytic, Defined, Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.fitting.fit import Fit, with_symbols
from analytic_check.theories.weights import words
from analytic_check.theories.weights.formulas import STEP_SIZE, no_input, read_formula, read_tensors, residuals, stepped


def _vanishes(gap: Node, problem: Problem, learned: Collection[str], box: Box) -> list[Proposition]:
    """An identity holds only where both sides are defined, which might otherwise be nowhere."""
    f = with_symbols(gap, problem, learned)
    return [Defined(f, Domain(box)), Zero(f, Domain(box))]


@meaning_of("identity", words.identity)
def identity(problem: Problem, statement: Field) -> list[Proposition]:
    """h equals a formula in the input and the weights, on the box and for all values of the learned weights."""
    statement["verdict"].text(("yes",))
    learned = [tensor.attr[0] for tensor in read_tensors(problem, statement["learned"])]
    gap = formula_gap(problem, read_formula(problem, statement["formula"]))
    return _vanishes(gap, problem, learned, statement["box"].box(problem.inputs))


def formula_gap(problem: Problem, formula: Node) -> Node:
    require(formula.size == problem.h.size, f"the formula must have as many elements as h, {problem.h.size}")
    return build.sub(problem.h, formula)


@dataclass(frozen=True)
class ForcedByData(Proposition):
    """All values of the learned weights that fit the data exactly have h = 0 on the box."""

    fit: Fit
    box: Box


@meaning_of("forced", words.forced)
def forced(problem: Problem, statement: Field) -> list[Proposition]:
    statement["verdict"].text(("yes",))
    return [ForcedByData(Fit.read(problem, statement), statement["box"].box(problem.inputs))]


@rule(ForcedByData)
def by_multipliers(goal: ForcedByData, multipliers: Node) -> list[Proposition]:
    """For all weights h(x) = C(x, weights) (F - y), and the multipliers C are defined."""
    return _vanishes(remainder(goal.fit, multipliers), goal.fit.problem, goal.fit.learned, goal.box)


def remainder(fit: Fit, multipliers: Node) -> Node:
    """h - C (F - y)."""
    h, count = fit.problem.h, fit.problem.h.size * fit.equations
    require(multipliers.size == count, f"{count} multipliers are needed: one for each element of h, row and output")
    return build.sub(h, build.matmul(multipliers, residuals(fit), (h.size, fit.equations, 1)))


@meaning_of("descent", words.descent)
def descent(problem: Problem, statement: Field) -> list[Proposition]:
    """For all weights and step sizes the loss has a gradient, and a step takes the quantities to the stated values."""
    statement["verdict"].text(("yes",))
    fit, box = Fit.read(problem, statement), no_input(problem)
    decay = {name: rate.number() for name, rate in statement["decay"].entries().items()}
    gap = descent_gap(fit, decay, *(read_formula(problem, statement[key]) for key in ("quantities", "after")))
    smooth = Analytic(with_symbols(residuals(fit), problem, fit.learned), Domain(box))
    return [smooth, *_vanishes(gap, problem, fit.learned, box)]


def descent_gap(fit: Fit, decay: Mapping[str, Fraction], quantities: Node, after: Node) -> Node:
    """The quantities at the new weights, less `after` at the old ones."""
    weights = fit.problem.weights
    require(STEP_SIZE.attr[0] not in weights, "eta is the step size, so it cannot be a weight too")
    require(set(decay) <= set(fit.learned), "only a learned tensor can decay")
    require(quantities.size == after.size, "each quantity needs one value after the step")
    require(all(node.op != "input" for node in walk(quantities, after)), "a quantity cannot depend on the input")
    moved = stepped(fit, STEP_SIZE, {weights[name]: rate for name, rate in decay.items()})
    return build.sub(substitute(quantities, moved), after)
