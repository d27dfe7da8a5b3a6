"""Where the squared loss is stationary in the last layer, noisy labels that satisfy a linear constraint force it.

Let the constraint be g(x, y) = c . y + d(x), and let v be a direction in the last layer along which f moves by c h. If
g is 0 on every row, the slope along v of the loss, a sum of p_i |f(x_i) - y_i|^2 / 2, is the sum of p_i h(x_i)^2. So
h is 0 on the data where the loss is stationary, and everywhere if it is a `LinearForm` of full rank there.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.errors import NotProved, require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Defined, Domain, Zero
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, substitute, walk, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.audit.inductive_bias import learned_in
from analytic_check.theories.audit.margin import HasMargin
from analytic_check.theories.fitting import relations, words
from analytic_check.theories.fitting.fit import Fit, with_symbols
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.linear_form import LinearForm
from analytic_check.theories.violation import Holds


@dataclass(frozen=True)
class ZeroAtConvergence(Proposition):
    """This element of h is defined and 0 on the box, for all weights and data such that:

    - each learned weight outside the `last` tensors is within `radius` of its stored value;
    - the data's inputs lie in `extent` and include the anchors, and on each row the labels satisfy the constraint;
    - a sum of the rows' squared errors with positive factors has gradient 0 in the `last` tensors.
    """

    problem: Problem
    learned: tuple[str, ...]
    last: tuple[str, ...]
    radius: Fraction
    anchors: tuple[Point, ...]
    extent: Box
    box: Box
    element: int

    def __post_init__(self) -> None:
        inside = (Domain(self.box), *map(Domain.at, self.anchors))
        require(all(map(Domain(self.extent).covers, inside)), "the extent does not hold the box and the anchors")
        require(self.radius > 0 and set(self.last) <= set(self.learned), "the radius or the last layer is wrong")
        require(self.problem.has_values and set(self.problem.relations) == {"="}, "it needs weights, and equalities")

    @property
    def h(self) -> Node:
        return build.element(self.problem.h, self.element)

    @property
    def fit(self) -> Fit:
        """The anchors, with labels that nothing reads."""
        labels = (Fraction(0),) * self.problem.network.size
        return Fit(self.problem, self.learned, tuple(x + labels for x in self.anchors))

    def defined(self, *parts: Node) -> Defined:
        return Defined(with_symbols(build.concat(parts), self.problem, self.learned), Domain(self.extent))


@meaning_of("at_convergence", words.at_convergence)
def meaning(problem: Problem, statement: Field) -> list[Proposition]:
    box, learned = statement["box"].box(problem.inputs), learned_in(problem, statement)
    statement["verdict"].text(("learned",))
    if "last_layer" not in statement:
        return [Holds(without_values(problem.h, learned), Domain(box), problem.relations)]
    last = tuple(name.text() for name in statement["last_layer"].items())
    anchors = tuple(x.point(problem.inputs) for x in statement["anchors"].items())
    question = learned, last, statement["radius"].number(), anchors, statement["extent"].box(problem.inputs), box
    return [ZeroAtConvergence(problem, *question, element) for element in range(problem.h.size)]


@rule(ZeroAtConvergence)
def by_identity(goal: ZeroAtConvergence) -> list[Proposition]:
    return [goal.defined(goal.h), goal.fit.vanishes(goal.h, goal.extent)]


def slope_gap(goal: ZeroAtConvergence, c: Node, direction: Mapping[str, Node]) -> Node:
    """How f moves along the direction, less c h."""
    require(set(direction) <= set(goal.last), "the direction leaves the last layer")
    require(all(node.op != "input" for node in walk(*direction.values())), "the direction depends on the input")
    tangents = {goal.problem.weights[name]: tangent for name, tangent in direction.items()}
    require(all(tensor.size == tangent.size for tensor, tangent in tangents.items()), "the direction has another size")
    return build.sub(calculus.derivative(goal.problem.network, tangents), build.mul(c, goal.h))


def linearity(goal: ZeroAtConvergence, c: Node) -> tuple[Defined, Zero]:
    """That g(x, y) is g(x, 0) + c . y, for all y."""
    problem, row = goal.problem, relations.row_of(goal.problem)
    if (g := relations.of_constraints(problem)[goal.element]) is None:
        raise NotProved("the data say nothing of a derivative, or of f at another input")
    require(c.op == "const" and c.size == problem.network.size, "c needs a number for each output")
    x, y = build.gather([row], range(problem.inputs)), build.gather([row], range(problem.inputs, row.size))
    offset = substitute(g, {row: build.concat([x, build.const(np.zeros(c.size))])})
    gap = build.sub(build.sub(g, offset), build.total(build.mul(c, y)))
    rows = Domain(goal.extent + (Interval(-math.inf, math.inf),) * c.size)  # type: ignore[arg-type]
    return Defined(gap, rows), Zero(gap, rows)


def require_rank(goal: ZeroAtConvergence, linear: LinearForm, numerics: Numerics) -> None:
    used = {node.attr[0] for node in walk(linear.features) if node.op == "weight"}
    require(used.isdisjoint(goal.last), "the features depend on the last layer")
    with numerics.enclosures(smooth=False) as e:
        weights = goal.fit.stored(e) + e.hull(e.number(-goal.radius), e.number(goal.radius))
        linear.inverse(goal.fit, e, numerics.invert, weights, np.arange(len(goal.anchors)))


def idleness(goal: ZeroAtConvergence, linear: LinearForm) -> HasMargin:
    """That the idle features are 0 on the box."""
    idle = build.gather([linear.features], linear.idle)
    return HasMargin(build.concat([idle, build.neg(idle)]), Domain(goal.box), frozenset(goal.learned), goal.radius)


@rule(ZeroAtConvergence)
def by_stationarity(
    goal: ZeroAtConvergence, c: Node, direction: Mapping[str, Node], linear: LinearForm, numerics: Numerics
) -> list[Proposition]:
    gap, is_form = slope_gap(goal, c, direction), linear.equals(goal.h, goal.fit, goal.extent)
    require_rank(goal, linear, numerics)
    defined = goal.defined(goal.problem.network, gap, linear.value, *direction.values())
    idle = [idleness(goal, linear)] if linear.idle else []
    return [defined, *linearity(goal, c), goal.fit.vanishes(gap, goal.extent), is_form, *idle]
