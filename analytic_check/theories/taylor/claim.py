"""Along a line or in all inputs, h has these Taylor coefficients and this radius of convergence, or is singular."""

import math
from collections.abc import Sequence

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.constants import read_constant
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Defined, Domain, Encloses, End, Singular
from analytic_check.network.graph import Node, rational
from analytic_check.network.lines import centred
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.taylor import terms, words
from analytic_check.theories.taylor.formulas import HasFormulas, read_formulas
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.taylor.rules import ORIGIN, HasRadius, HasSeries

_NOWHERE = Domain((ORIGIN,))  # for constants


@meaning_of("taylor", words.taylor)
def taylor(problem: Problem, statement: Field) -> list[Proposition]:
    at = [read_constant(item) for item in statement["at"].items(problem.inputs)]
    order = statement["order"].integer(0, limits.ORDER)
    meaning = (
        _of_line(problem, statement, at, order)
        if "direction" in statement
        else _of_terms(problem, statement, at, order)
    )
    return [*meaning, *(Defined(x, _NOWHERE) for x in at if isinstance(x, Node))]


def _of_line(problem: Problem, statement: Field, at: list, order: int) -> list[Proposition]:
    h = read_line(problem, statement, at)
    if _is_singular(statement):
        return [Singular(h, (ORIGIN,))]
    if "exact" not in statement:
        return [HasSeries(h, _enclosures(statement, order + 1), _radius(statement))]
    values, conditions = read_formulas(problem, statement, order + 1)
    formulas = HasFormulas(h, values, conditions, statement["removable"].flag())
    meaning = [formulas, *_enclosing(statement, values)]
    if statement["radius"].is_null() and not statement["entire"].flag():
        return meaning
    require(not formulas.removable, "the radius of a continuation is not shown")
    return [*meaning, HasRadius(h, _radius(statement))]


def _of_terms(problem: Problem, statement: Field, at: list, order: int) -> list[Proposition]:
    require(problem.h.size == 1, "the constraint has more than one residual")
    h, n = centred(problem.h, at), problem.inputs
    if _is_singular(statement):
        return [Singular(h, (ORIGIN,) * n)]
    powers = terms.all_powers(n, order)
    if "exact" not in statement:
        return [terms.HasTerms(h, n, order, _enclosures(statement, len(powers)))]
    (values, conditions), d = read_formulas(problem, statement, len(powers)), terms.any_direction(problem.network, n)
    formulas = HasFormulas(terms.through_origin(h, d), terms.by_degree(powers, values, d), conditions)
    return [formulas, *_enclosing(statement, values)]


def _is_singular(statement: Field) -> bool:
    statement["digits"].integer(1, limits.DIGITS)
    if is_singular := statement["verdict"].text(("analytic", "not_analytic")) == "not_analytic":
        statement["coefficients"].items(0)
    return is_singular


def _enclosures(statement: Field, count: int) -> tuple[Interval, ...]:
    digits = statement["digits"].integer(1, limits.DIGITS)
    stated = tuple(item.enclosure() for item in statement["coefficients"].items(count))
    require(all(is_narrow(enclosure, digits) for enclosure in stated), f"a coefficient has fewer than {digits} digits")
    return stated


def _enclosing(statement: Field, values: Sequence[Node]) -> list[Proposition]:
    if statement["coefficients"].is_null():
        return []
    pairs = list(zip(values, _enclosures(statement, len(values)), strict=True))
    numbers = ((rational(value), stated) for value, stated in pairs)
    require(all(q is None or stated.holds(q) for q, stated in numbers), "a coefficient lies outside its enclosure")
    return [Encloses(value, _NOWHERE, stated) for value, stated in pairs if rational(value) is None]


def _radius(statement: Field) -> End:
    if statement["entire"].flag():
        require(statement["radius"].is_null(), "an entire function has no finite radius")
        return math.inf
    radius = statement["radius"].number()
    require(radius >= 0, "the radius is negative")
    return radius
