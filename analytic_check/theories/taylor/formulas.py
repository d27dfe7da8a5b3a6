"""Taylor coefficients as formulas in the weights that have no value."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from analytic_check.backends.reals import Reals
from analytic_check.errors import InputError, require
from analytic_check.kernel.algebra.exact import Exact, Simplify
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import NEVER_ZERO, Poly
from analytic_check.kernel.algebra.vanishing import vanishing
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.lines import T
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor.laurent import Laurent


class Condition(NamedTuple):
    """The formula is defined and not 0. If `positive`, it is above 0."""

    formula: Node
    positive: bool


@dataclass(frozen=True)
class HasFormulas(Proposition):
    """For all weights that meet the conditions, f is analytic at 0, and the values are defined and are its first
    Taylor coefficients there. If `removable`, that holds of a function which equals f near 0, except perhaps at 0.
    """

    f: Node
    values: tuple[Node, ...]
    conditions: tuple[Condition, ...] = ()
    removable: bool = False


def read_formulas(problem: Problem, statement: Field, count: int) -> tuple[tuple[Node, ...], tuple[Condition, ...]]:
    """A statement's coefficients, which are the elements of one graph, and its conditions."""
    symbols = symbols_in(problem.network)
    names = [name for symbol in symbols for name in element_names(*symbol.attr)]
    if len(set(names)) < len(names):
        raise InputError("two weights have one name")
    values = read_function(statement["exact"], 0, symbols)
    require(values.size == count, f"there must be {count} formulas, not {values.size}")
    conditions = (
        Condition(read_function(item["formula"], 0, symbols), item["relation"].text((">", "!=")) == ">")
        for item in statement["conditions"].items()
    )
    return tuple(build.element(values, k) for k in range(count)), tuple(conditions)


@rule(HasFormulas)
def by_exact_series(
    goal: HasFormulas,
    extra_terms: int,
    reals: Reals,
    steps: int,
    simplify: Simplify,
    is_zero: Callable[[Poly], bool],
    named_in_f: Callable[[Node, Poly], bool],
    named_in_formulas: Callable[[Node, Poly], bool],
) -> list[Proposition]:
    """The series of f and the formulas are the same polynomials, and the conditions keep both from singularities."""
    constants = [*goal.values, *(condition.formula for condition in goal.conditions)]
    require(all(g.size == 1 for g in (goal.f, *constants)), "a function has more than one element")
    require(goal.values and extra_terms >= 0 and T not in walk(*constants), "the formulas are not constants")
    exact = Exact(Algebra(reals, steps, abbreviate=False), simplify)
    series = Laurent(exact, lambda p: goal.removable and is_zero(p))
    found = series.coefficients(goal.f, len(goal.values), extra_terms, _naming(named_in_f))

    def values_of(formulas: Sequence[Node], gets_a_name: Callable[[Node, Poly], bool]) -> list[Poly]:
        return list(series.coefficients(build.concat(formulas), 1, 0, _naming(gets_a_name))[0][0])

    errors = [part[0, 0] - p for part, p in zip(found, values_of(goal.values, named_in_formulas), strict=True)]
    demands, namings = list(series.demands), (named_in_formulas, lambda *_: False)
    assumed = [(values_of([g], naming)[0], positive) for g, positive in goal.conditions for naming in namings]
    require(
        not unmet(demands, [*assumed, *series.granted] if assumed else []),
        "h or a formula may be singular at the point",
    )
    return vanishing([*exact.subtracted, *series.zeros, *errors])


def _naming(gets_a_name: Callable[[Node, Poly], bool]) -> Callable[[Node, Poly], Poly]:
    return lambda node, p: p.ring.named(p) if p and gets_a_name(node, p) else p


def unmet(demands: Iterable[tuple[Poly, bool]], assumed: list[tuple[Poly, bool]]) -> list[tuple[Poly, bool]]:
    """The demands, each that a polynomial is not 0 or is positive, that do not follow from the assumed ones."""
    require(all(p for p, _ in assumed), "a condition never holds")
    positives = [p for p, positive in assumed if positive]
    products = [*(p.ring.named(p) for p, _ in assumed), *(p.ring.power(p, Fraction(1, 2)) for p in positives)]
    factors = {atom for product in products for atom in product.atoms()}

    def is_met(p: Poly, positive: bool) -> bool:
        algebra, product = p.ring, p.ring.named(p)
        if positive:
            return any(algebra.values.sign(q) > 0 for q in (p, *(product * algebra.named(q, -1) for q in positives)))
        others = (algebra.term({a: 1}) for a in product.atoms() - factors if algebra.atoms[a].kind not in NEVER_ZERO)
        return all(algebra.is_positive(q) or algebra.values.of(q).excludes_zero() for q in others)

    return [(p, positive) for p, positive in demands if not (p and is_met(p, positive))]
