"""Deciding the question `taylor`: enclosures or formulas, along a line or in all inputs, or else a singularity."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.caching import cached_property
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.taylor import ProvedParts, defined_constant, enclosed_terms, from_parts, widened
from analytic_check.errors import NotProved, require
from analytic_check.kernel import (
    Analytic,
    Claim,
    Defined,
    Domain,
    Encloses,
    Fact,
    Json,
    are_rational,
    evaluation,
    graph_json,
)
from analytic_check.network import build
from analytic_check.network.graph import Node, products, rational, symbols_in, walk
from analytic_check.network.interpreter import trace
from analytic_check.numbers import Interval
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.taylor.line import Centre, Line
from analytic_check.search.taylor.radius import Radius, find_radius
from analytic_check.search.taylor.refinement import Refinement, to_digits
from analytic_check.theories.taylor import ORIGIN, HasSeries, series, terms

_NOWHERE = Domain((ORIGIN,))
_SMALL, _FEW_STEPS = 100, 50_000  # of a graph whose terms are worth finding exactly, though nobody asked


class _Found(NamedTuple):
    statement: Json
    evidence: Json
    facts: list[Fact]
    version: int = 2


def decide_taylor(
    place: Line | Centre, order: int, digits: int, exact: bool = False, removable: bool = False
) -> Answer:
    """The answer is also exact if a weight has no value, or if it passes through 0/0."""
    question = _Question(place, order, digits)
    return decided_in_time(lambda: question.decide(exact or not place.problem.has_values, removable))


class _Question:
    def __init__(self, place: Line | Centre, order: int, digits: int) -> None:
        self.place, self.order, self.digits, self.bits = place, order, digits, int(digits * 3.33) + 25 + order
        self.asked = {**place.to_json(), "order": order, "digits": digits}
        self.version = 1 if isinstance(place, Line) and are_rational(place.at) else 2

    def decide(self, exact: bool, removable: bool) -> Answer:
        try:
            found = self.formulas() if exact else self.series() if isinstance(self.place, Line) else self.terms()
            return Answer(self.certified(found))
        except NotProved as error:
            failure = error
        if removable:
            try:
                return Answer(self.certified(self.formulas(removable=True)))
            except NotProved as error:
                failure = error
        if answer := self.singular:
            return answer.remarking(f"no continuation was found: {failure}") if removable else answer
        raise failure

    def certified(self, found: _Found) -> Claim:
        constants = [defined_constant(Defined(x, _NOWHERE), Context()) for x in self.place.at if isinstance(x, Node)]
        statement = {**self.asked, "verdict": "analytic", **found.statement}
        evidence, version = ProvedParts(found.evidence, found.facts + constants), max(found.version, self.version)
        return certify(self.place.problem, "taylor", statement, evidence, version=version)

    @cached_property
    def singular(self) -> Answer | None:
        from analytic_check.search.analytic.singular import find_singular

        h, box = self.place.h, (ORIGIN,) * (1 if isinstance(self.place, Line) else len(self.place.at))
        if symbols_in(h):
            return None
        with suppress(NotProved):
            evaluation.by_balls(Analytic(h, Domain(box)), self.bits, AUTO)
            return None
        if not (found := find_singular(h, box)):
            return None
        statement = {**self.asked, "verdict": "not_analytic", "coefficients": []}
        claim = certify(self.place.problem, "taylor", statement, found.evidence, version=self.version)
        return Answer(claim, f"{found.cause.rstrip(',')} at the point")

    def series(self) -> _Found:
        h = self.place.h
        series.check_cost(h, self.order, self.bits)
        refinement = Refinement(h, self.order, self.digits, self.bits)
        require(refinement.enclosures(self.bits) or not self.singular, "h is not analytic at the point")
        (coefficients, facts), radius = refinement.finish(), find_radius(h)
        statement = {"coefficients": [c.to_json() for c in coefficients], **radius.to_json()}
        evidence = {"bits": refinement.bits, "vanishing": refinement.vanishing, **radius.evidence}
        fact = from_parts(HasSeries(h, coefficients, radius.value), [*facts, *filter(None, [radius.fact])])
        return _Found(statement, {k: v for k, v in evidence.items() if v}, [fact], 1 + ("radius_scale" in evidence))

    def terms(self) -> _Found:
        from analytic_check.search.taylor.formulas import TooLarge

        h, n, facts = self.place.h, len(self.place.at), dict[int, Fact]()
        if products(walk(h)) <= _SMALL:
            with suppress(NotProved, TooLarge):
                return self.formulas(steps=_FEW_STEPS)

        def enclose(bits: int) -> Sequence[Interval]:
            facts[bits] = enclosed_terms(h, n, self.order, bits, AUTO)
            return facts[bits].conclusion.coefficients

        stated, bits = to_digits(enclose, self.digits, self.bits + 8 * self.order)
        fact = widened(terms.HasTerms(h, n, self.order, tuple(stated)), facts[bits])
        return _Found({"coefficients": [c.to_json() for c in stated]}, {"bits": bits}, [fact])

    def formulas(self, removable: bool = False, steps: int = limits.COEFFICIENT_STEPS) -> _Found:
        from analytic_check.search.taylor.formulas import find_formulas, find_terms

        h, problem = self.place.h, self.place.problem
        statement: Json = {"coefficients": None}
        radius = Radius(None, {})
        if isinstance(self.place, Line):
            proved = find_formulas(h, self.order, removable, steps)
            values, radius = proved.fact.conclusion.values, radius if removable else find_radius(h)
            statement |= {
                **(radius.to_json() if radius.fact else {"radius": None, "entire": False}),
                "removable": removable,
            }
        else:
            proved, values = find_terms(h, terms.any_direction(problem.network, problem.inputs), self.order, steps)
        symbols, evidence = symbols_in(problem.network), {**proved, **radius.evidence}
        statement["exact"] = graph_json(build.concat(values), symbols)
        statement["conditions"] = [
            {"formula": graph_json(formula, symbols), "relation": ">" if positive else "!="}
            for formula, positive in proved.fact.conclusion.conditions
        ]
        facts = [proved.fact, *filter(None, [radius.fact])]
        if problem.has_values:
            stated, bits = self.enclosures(values)
            goals = [Encloses(v, _NOWHERE, c) for v, c in zip(values, stated, strict=True) if rational(v) is None]
            facts += [evaluation.by_balls(goal, bits, AUTO) for goal in goals]
            statement["coefficients"] = [c.to_json() for c in stated]
            evidence |= {"value_bits": bits} if goals else {}
        return _Found(statement, evidence, facts)

    def enclosures(self, values: Sequence[Node]) -> tuple[list[Interval], int]:
        formulas = [value for value in values if rational(value) is None]

        def enclose(bits: int) -> list[Interval | None]:
            with AUTO.at(bits) as balls:
                found = trace(formulas, balls, {})
                return [balls.ends(found[formula])[0] for formula in formulas]

        stated, bits = to_digits(enclose, self.digits, max(self.bits, 64))
        known = dict(zip(formulas, stated, strict=True))
        return [known.get(value) or Interval(*value.attr.fractions * 2) for value in values], bits
