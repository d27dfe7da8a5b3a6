"""Evidence for the claim `taylor`."""

import math
from contextlib import suppress

from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.coefficients import exact_coefficients
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Fact, Field, Json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import HasSeries, at_origin, rules
from analytic_check.theories.taylor.claim import taylor

MIRROR_DERIVATIVES = 3


def taylor_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = taylor(problem, statement)
    (goal,) = step.premises
    return step.given((has_series if isinstance(goal, HasSeries) else singular)(goal, evidence, context))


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
    if goal.radius == math.inf:
        facts.append(rules.by_entire_operations(h))
    elif goal.radius:
        facts.append(rules.by_discs(h, [goal.radius], evidence["radius_bits"].bits(h), arithmetic))
    return from_parts(goal, facts)


def symmetric(h: Node, order: int, evidence: Field, context: Context) -> Fact:
    parity = None if evidence["parity"].is_null() else evidence["parity"].integer(0, 1)
    start, radius = evidence["from"].integer(0, MIRROR_DERIVATIVES), evidence["radius"].number()
    step = rules.by_symmetry(h, order, parity, start, radius)
    return step.given(identity(step.premises[0], evidence["identity"], context))


def from_parts(goal: HasSeries, facts: list[Fact]) -> Fact:
    return rules.by_parts(goal, [fact.conclusion for fact in facts]).given(*facts)
