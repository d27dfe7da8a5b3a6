"""Evidence for the claim `bound`."""

from dataclasses import replace
from fractions import Fraction

from analytic_check import limits
from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.branches import by_branches
from analytic_check.elaborate.covers import covered, regular
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.errors import NotProved
from analytic_check.kernel import Defined, Domain, Fact, Field, Json, Singular, Undefined, Zero, read_function
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import to_text
from analytic_check.theories.bounds import claim, forms, lower, upper
from analytic_check.theories.covers import METHODS
from analytic_check.theories.substitution import by_excesses, defined_by_excesses
from analytic_check.theories.violation import Holds, by_room_below, from_smaller_bound


def bound_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    evidence.entries()  # an object, even where the statement needs nothing from it
    step, facts = claim.bound(problem, statement), []
    evidence.entries()  # it may be empty, when nothing is claimed that needs any
    for goal in step.premises:
        if isinstance(goal, lower.Reaches):
            facts.append(lower.by_value(goal, evidence["bits"].bits(goal.f), context.arithmetic))
        elif isinstance(goal, Holds):
            facts += upper_bound(goal, evidence, context)
        elif isinstance(goal, Singular | Undefined):
            facts.append(singular(goal, evidence["singularity"], context))
    return step.given(*facts)


def upper_bound(goal: Holds, evidence: Field, context: Context) -> list[Fact]:
    """Facts that give the goal, and that its function is defined."""
    defined = Defined(goal.f, goal.domain)
    if "holds" in evidence:
        is_defined, step = regular(defined, evidence["defined"], context), by_room_below(goal)
        return [is_defined, step, nonnegative(step.premises[0], evidence["holds"], context)]
    if "branches" in evidence:
        return _by_branches(goal, evidence["branches"], context)
    if "cover" not in evidence:
        step = from_smaller_bound(goal, Fraction(0))
        satisfied = replace(context, earlier=tuple(each for each in context.earlier if each.kind == "satisfied"))
        is_known, holds = satisfied.recalled(defined), satisfied.recalled(step.premises[0])
        if not (is_known and holds):
            raise NotProved("hi needs a cover, or an earlier claim that the constraint holds")
        return [is_known, step, holds]
    scale = upper.Scale()
    if "gauge" in evidence:
        gauge = evidence["gauge"]
        scale = upper.Scale(gauge["base"].number(), gauge["twos"].integer(-limits.NUMBER_BITS, limits.NUMBER_BITS))
    form, facts = equal_form(goal.f, goal.domain, evidence, context)
    bounded = upper.Bounded(upper.Violation(form, goal.relations, scale), goal.domain, goal.eps)
    steps = [forms.by_equal_form(goal, form)] if facts else []
    facts += [upper.holds(bounded), upper.defined(bounded)]
    if "method" in evidence:
        facts.append(upper.by_method(bounded, evidence["method"].text(tuple(METHODS))))
        (bounded,) = facts[-1].premises
    return [*steps, *facts, covered(bounded, evidence["cover"], context)]


def measuring_json(violation: upper.Violation) -> Json:
    return scale_json(violation.scale) | ({} if violation.method == "plain" else {"method": violation.method})


def _by_branches(goal: Holds, evidence: Field, context: Context) -> list[Fact]:
    step = by_excesses(goal)
    defined = defined_by_excesses(Defined(goal.f, goal.domain), goal.relations, goal.eps)
    return [step, defined, by_branches(step.premises[0], evidence, context)]


def scale_json(scale: upper.Scale) -> Json:
    return {} if scale == upper.Scale() else {"gauge": {"base": to_text(scale.base), "twos": scale.twos}}


def equal_form(h: Node, domain: Domain, evidence: Field, context: Context) -> tuple[Node, list[Fact]]:
    """h itself and no facts; or a form of h, with the facts that h is defined and that h - form is zero."""
    if "defined" not in evidence:
        return h, []
    defined = regular(Defined(h, domain), evidence["defined"], context)
    if "form" not in evidence:
        return forms.with_safe_roots(h), [defined, forms.safe_roots_agree(h, domain)]
    form = read_function(evidence["form"], len(domain.box), walk(h))
    if form.size != h.size:
        raise NotProved("the other form of h has another size")
    return form, [defined, identity(Zero(build.sub(h, form), domain), evidence["identity"], context)]
