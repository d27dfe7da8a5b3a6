"""Exact values of Taylor coefficients, by exact algebra on jets."""

from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends.reals import Reals
from analytic_check.errors import require
from analytic_check.kernel.algebra.exact import Exact, Simplify, row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.vanishing import Vanishes, vanishing
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.taylor.jets import Jets


@dataclass(frozen=True)
class HasCoefficients(Proposition):
    """At each point of `near` where f is analytic, and `pinned` is defined and equals the constant, f's Taylor
    coefficients of these orders have these values. A value may be a constant graph, which counts only if it is defined.
    """

    f: Node
    pinned: Node
    constant: Node
    near: Interval
    values: tuple[tuple[int, Fraction | Node], ...]


@rule(HasCoefficients)
def by_exact_jets(goal: HasCoefficients, reals: Reals, steps: int, simplify: Simplify) -> list[Proposition]:
    """The point is a symbol, and the constant stands for the value of `pinned`, which is analytic if f uses it."""
    constants = [goal.constant, *(value for _, value in goal.values if isinstance(value, Node))]
    require(all(g.size == 1 for g in (goal.f, goal.pinned, *constants)), "a function has more than one element")
    require(T not in walk(*constants), "a constant depends on the input")
    require(all(k >= 0 for k, _ in goal.values), "an order is negative")
    exact = Exact(Algebra(reals, steps, abbreviate=False), simplify)
    jets = Jets(exact, max((k for k, _ in goal.values), default=0))
    given = {T: jets.variable(row([exact.algebra.symbol(reals.between(*goal.near))]))}
    constant, (general, *slopes) = run(goal.constant, exact, {}), run(goal.pinned, jets, given)
    jet = jets.filled(run(goal.f, jets, {**given, goal.pinned: [constant, *slopes]}))
    errors = [jet[k][0, 0] - (run(v, exact, {})[0, 0] if isinstance(v, Node) else v) for k, v in goal.values]
    relation = general[0, 0] - constant[0, 0]
    return [*vanishing(exact.subtracted), *(Vanishes(error, relation) for error in errors if error)]
