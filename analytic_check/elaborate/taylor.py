"""Evidence for the claim `taylor`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.coefficients import exact_coefficients, has_formulas
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.radius import has_radius
from analytic_check.elaborate.zero_test import attempt
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Defined, Encloses, Fact, Field, Json, Proposition, Singular, evaluation
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import HasFormulas, HasRadius, HasSeries, at_origin, rules, series, terms
from analytic_check.theories.taylor.claim import taylor

MIRROR_DERIVATIVES = 3
_CONSTANT_BITS = 2048


def taylor_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = taylor(problem, statement)
    if isinstance(evidence.value, ProvedParts):
        return step.given(*evidence.whole().facts)
    return step.given(*(_proved(goal, evidence, context) for goal in step.premises))


class ProvedParts(dict[str, Any]):
    """Evidence together with a fact for each proposition that the statement means."""

    def __init__(self, evidence: Json, facts: Iterable[Fact]) -> None:
        super().__init__(evidence)
        self.facts = tuple(facts)


def _proved(goal: Proposition, evidence: Field, context: Context) -> Fact:
    if isinstance(goal, Defined):
        return defined_constant(goal, context)
    if isinstance(goal, Encloses):
        bits = evidence["value_bits"].bits(goal.f)
        fact = attempt(evaluation.by_balls, goal, bits, context.arithmetic)
        return fact or evaluation.by_balls(goal, 2 * bits, context.arithmetic)
    provers: dict[type, Any] = {HasSeries: has_series, HasFormulas: has_formulas, HasRadius: has_radius}
    provers |= {Singular: singular, terms.HasTerms: has_terms}
    return provers[type(goal)](goal, evidence, context)


def defined_constant(goal: Defined, context: Context) -> Fact:
    return evaluation.by_balls(goal, _CONSTANT_BITS, context.arithmetic)


def has_terms(goal: terms.HasTerms, evidence: Field, context: Context) -> Fact:
    bits, arithmetic = evidence["bits"].bits(goal.f), context.arithmetic
    with suppress(NotProved):  # another arithmetic's balls may be wider than those of the search
        return widened(goal, enclosed_terms(goal.f, goal.inputs, goal.order, bits, arithmetic))
    return widened(goal, enclosed_terms(goal.f, goal.inputs, goal.order, 2 * bits, arithmetic))


def enclosed_terms(f: Node, inputs: int, order: int, bits: int, arithmetic: Arithmetic) -> Fact:
    powers = terms.all_powers(inputs, order)
    work = len(powers) * series.cost(f, order, bits)
    limits.at_most(work, limits.SERIES_WORK, "the work for a series (size x terms x order x precision)")
    lines = {d: rules.by_series(terms.through_origin(f, build.const(d)), order, bits, arithmetic) for d in powers}
    step = terms.by_differences(f, inputs, order, {d: fact.conclusion for d, fact in lines.items()})
    return step.given(evaluation.by_balls(step.premises[0], bits, arithmetic), *lines.values())


def widened(goal: terms.HasTerms, fact: Fact) -> Fact:
    return terms.by_widening(goal, fact.conclusion.coefficients).given(fact)


@elaborator
def has_series(goal: HasSeries, evidence: Field, context: Context) -> Fact:
    h, stated, bits, arithmetic = goal.f, goal.coefficients, evidence["bits"].bits(goal.f), context.arithmetic
    facts, order, zeros = [rules.by_series(h, len(stated) - 1, bits, arithmetic)], len(stated) - 1, {}
    balls = facts[0].conclusion.coefficients
    if "vanishing" in evidence:
        facts.append(symmetric(h, order, evidence["vanishing"], context))
        zeros = dict(facts[-1].conclusion.values)
    unproved = [k for k in range(order + 1) if k not in zeros and not stated[k].covers(balls[k])]
    if any(stated[k].width for k in unproved):
        with suppress(NotProved):  # another arithmetic's balls may be wider than those of the search
            facts.append(rules.by_series(h, order, 2 * bits, arithmetic))
            unproved = [k for k in unproved if not stated[k].covers(facts[-1].conclusion.coefficients[k])]
    for k in unproved:
        possible = not stated[k].width and balls[k].covers(stated[k])
        require(possible, f"coefficient {k} is not shown to lie in its enclosure")
    if unproved:
        facts.append(exact_coefficients(at_origin(h, ((k, stated[k].lo) for k in unproved)), bits, arithmetic))
    if goal.radius:
        facts.append(has_radius(HasRadius(h, goal.radius), evidence, context))
    return from_parts(goal, facts)


def symmetric(h: Node, order: int, evidence: Field, context: Context) -> Fact:
    parity = None if evidence["parity"].is_null() else evidence["parity"].integer(0, 1)
    start, radius = evidence["from"].integer(0, MIRROR_DERIVATIVES), evidence["radius"].number()
    step = rules.by_symmetry(h, order, parity, start, radius)
    return step.given(identity(step.premises[0], evidence["identity"], context))


def from_parts(goal: HasSeries, facts: list[Fact]) -> Fact:
    return rules.by_parts(goal, [fact.conclusion for fact in facts]).given(*facts)
