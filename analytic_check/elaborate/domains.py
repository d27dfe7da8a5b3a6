"""Evidence for claims with exact or infinite ends, hypotheses or logic."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from analytic_check.elaborate import lemma
from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.audit import holds, read_weights
from analytic_check.elaborate.bounds import upper_bound
from analytic_check.elaborate.covers import regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.zero_count import has_zeros
from analytic_check.kernel import (
    Defined,
    Fact,
    Field,
    Json,
    Proposition,
    StrictSign,
    evaluation,
    read_constant,
    read_ends,
    read_function,
    structure,
)
from analytic_check.network.graph import walk, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.bounds import lower
from analytic_check.theories.domains import claims, rules, zeros
from analytic_check.theories.domains.scope import Scope, read_scope
from analytic_check.theories.lemma import Entails

_BITS = 2048  # for constants


def _constant(goal: Defined | StrictSign, context: Context) -> Fact:
    return evaluation.by_balls(goal, _BITS if len(walk(goal.f)) < 1000 else 256, context.arithmetic)


def _range(field: Field) -> Interval:
    lo, hi = field.items(2)
    return Interval(*read_ends(lo, hi))


def _scope(problem: Problem, statement: Json) -> Scope:
    return read_scope(problem, Field(statement, "statement"))


def _on_outer_box(goal: Any, scope: Scope, evidence: Field, context: Context, inner: Callable[[Any], Fact]) -> Fact:
    step = rules.by_outer_box(goal, scope.sides, tuple(map(_range, evidence["box"].items(len(scope.sides)))))
    first, *gaps = step.premises
    return step.given(inner(first), *(_constant(gap, context) for gap in gaps))


@elaborator
def analytic_on(goal: rules.AnalyticOn, evidence: Field, context: Context) -> Fact:
    if "proof" in evidence:
        step = rules.by_hazards(goal)
        return step.given(lemma.entailed(step.premises[0], evidence["proof"], context))
    step = rules.from_analytic(goal)
    return step.given(regular(step.premises[0], evidence["analytic"], context))


def _singular_in(goal: rules.SingularIn, evidence: Field, context: Context) -> Fact:
    size = len(goal.domain.box)
    if "point" in evidence:
        step = rules.by_exact_place(goal, [read_constant(item) for item in evidence["point"].items(size)])
    else:
        step = rules.by_place(goal, evidence["place"].box(size))
    is_singular, is_inside = step.premises
    inside = lemma.entailed(is_inside, evidence["inside"], context)
    return step.given(singular(is_singular, evidence["singular"], context), inside)


def on_box(goal: Entails, problem: Problem, eps: Fraction, evidence: Field, context: Context, symbols: Any) -> Fact:
    """`symbols` names the tensors that the goal has without their values, and the evidence those to free besides."""
    free = [item.text(problem.weights) for item in evidence["free"].items()] if "free" in evidence else []
    if "proof" in evidence:
        step = rules.for_all_values(goal, free)
        if "shares" in evidence:
            shared = strict_shares(step.premises[0], evidence["shares"])
            proof = shared.given(*_each(shared, evidence["proof"], context))
        else:
            proof = lemma.entailed(step.premises[0], evidence["proof"], context)
        return step.given(proof) if free else proof
    step = rules.by_whole_box(goal, without_values(problem.h, symbols), problem.relations, eps)
    whole, *defined = step.premises
    if "bound" in evidence:
        return step.given(*upper_bound(whole, evidence["bound"], context))
    general, stored = structure.for_all_values(whole, free), [problem.weights[name] for name in (*symbols, *free)]
    fact = holds(general.premises[0], evidence["holds"], context, stored)
    return step.given(
        general.given(fact) if free else fact, *(regular(part, evidence["defined"], context) for part in defined)
    )


def strict_shares(goal: Entails, place: Field) -> Fact:
    order = lemma.shared_nodes(goal)
    return rules.by_strict_shares(goal, order[place.integer(0, len(order) - 1)])


def _throughout(goal: Entails, problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    eps = Fraction(0)
    if "max_violation" in statement:
        eps = Field(statement, "statement")["max_violation"]["hi"].number()

    def inner(narrowed: Entails) -> Fact:
        return on_box(narrowed, problem, eps, evidence, context, statement.get("learned", ()))

    return _on_outer_box(goal, _scope(problem, statement), evidence, context, inner)


def _each(step: Fact, evidence: Field, context: Context, first: int = 0) -> list[Fact]:
    """For the premises from the first on, which are about signs or about being analytic."""
    goals = step.premises[first:]
    return [proved(goal, proof, context) for goal, proof in zip(goals, evidence.items(len(goals)), strict=True)]


def proved(goal: Proposition, evidence: Field, context: Context) -> Fact:
    if isinstance(goal, rules.AnalyticOn):
        return analytic_on(goal, evidence, context)
    return lemma.proved(goal, evidence, context)


def analytic_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claims.analytic_meaning(problem, statement)
    goal, *ends = step.premises
    if isinstance(goal, rules.SingularIn):
        return step.given(_singular_in(goal, evidence, context))
    fact = _on_outer_box(
        goal, _scope(problem, statement), evidence, context, lambda g: analytic_on(g, evidence, context)
    )
    return step.given(fact, *(_constant(end, context) for end in ends))


def inductive_bias_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claims.inductive_bias_meaning(problem, statement)
    goal, *ends = step.premises
    if isinstance(goal, Entails):
        fact = _throughout(goal, problem, statement, evidence, context)
        return step.given(fact, *(_constant(end, context) for end in ends))
    values = read_weights(problem, evidence["weights"])
    witness = claims.by_witness(goal, values, [read_constant(item) for item in evidence["x"].items(problem.inputs)])
    fails, *defined = witness.premises
    facts = (evaluation.by_balls(value, 53, context.arithmetic) for value in defined)
    return step.given(witness.given(lemma.entailed(fails, evidence["proof"], context), *facts))


def satisfied_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claims.satisfied_meaning(problem, statement)
    goal, *ends = step.premises
    if statement["verdict"] == "no":
        return step.given(lemma.entailed(goal, evidence["proof"], context))
    fact = _throughout(goal, problem, statement, evidence, context)
    return step.given(fact, *(_constant(end, context) for end in ends))


def bound_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    evidence.entries()  # an object, even where the statement needs nothing from it
    step, facts = claims.bound_meaning(problem, statement), []
    goals = iter(step.premises)
    for goal in goals:
        if isinstance(goal, lower.Reaches):
            facts.append(lower.by_value(goal, evidence["bits"].bits(goal.f), context.arithmetic))
            facts.append(lemma.entailed(next(goals), evidence["inside"], context))
        elif isinstance(goal, Entails):
            facts.append(_throughout(goal, problem, statement, evidence["upper"], context))
        elif isinstance(goal, rules.SingularIn):
            facts.append(_singular_in(goal, evidence["singularity"], context))
        elif isinstance(goal, rules.Unbounded):
            growing = along_curve(goal, evidence["unbounded"])
            facts.append(growing.given(*_each(growing, evidence["unbounded"]["proofs"], context)))
        else:
            facts.append(_constant(goal, context))
    return step.given(*facts)


def along_curve(goal: rules.Unbounded, choices: Field) -> Fact:
    curve, growth = read_function(choices["curve"], 1), choices["growth"].text(rules.GROWTHS)
    return rules.by_curve(goal, curve, choices["from"].number(), choices["factor"].number(), growth)


def zeros_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    if "box" in statement:
        return _zero_set_claim(problem, statement, evidence, context)
    step = claims.zeros_meaning(problem, statement)
    goal, *recurring = step.premises
    if isinstance(goal, rules.SingularIn):
        return step.given(_singular_in(goal, evidence, context))
    split, middle = zeros.by_middle(goal, evidence["range"].range()), evidence["middle"]
    if goal.zeros is None:
        facts = [identity(split.premises[0], middle["identity"], context, analytic=True)]
        facts.append(regular(split.premises[1], middle["analytic"], context))
    else:
        facts = [has_zeros(split.premises[0], middle, context)]
    facts = [split.given(*facts, *_each(split, evidence["proofs"], context, len(facts)))]
    for endless in recurring:
        signs = recurring_signs(endless, evidence["recurring"])
        facts.append(signs.given(*_each(signs, evidence["recurring"]["proofs"], context)))
    return step.given(*facts)


def _zero_set_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claims.zero_set_meaning(problem, statement)
    goal, *others = step.premises
    if isinstance(goal, rules.SingularIn):
        return step.given(_singular_in(goal, evidence, context))
    smooth = evidence["analytic"]
    facts = [
        _on_outer_box(goal, _scope(problem, statement), smooth, context, lambda g: analytic_on(g, smooth, context))
    ]
    if statement["verdict"] == "zero":
        function = Problem.of_function(problem.h, problem.inputs)
        facts.append(_throughout(others[0], function, statement, evidence["identity"], context))
        return step.given(*facts, *(_constant(end, context) for end in others[1:]))
    nonzero = evaluation.by_balls(others[1], evidence["bits"].bits(problem.h), context.arithmetic)
    return step.given(*facts, lemma.entailed(others[0], evidence["inside"], context), nonzero)


def recurring_signs(goal: zeros.Recurring, choices: Field) -> Fact:
    order = walk(goal.f)
    waves = [order[place] for place in choices["waves"].integers(0, len(order) - 1)]
    period, above, below = (read_constant(choices[key]) for key in ("period", "above", "below"))
    return zeros.by_recurring_signs(goal, waves, period, above, below, _range(choices["ray"]))
