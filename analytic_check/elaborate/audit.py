"""Evidence for `Holds`, and for the claims `inductive_bias` and `satisfied`."""

from collections.abc import Collection

from analytic_check.elaborate.analytic import undefined_at
from analytic_check.elaborate.covers import covered, regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.elaborate.regions import by_regions
from analytic_check.errors import NotProved, require
from analytic_check.kernel import (
    Analytic,
    Encloses,
    Fact,
    Field,
    Json,
    Undefined,
    Zero,
    evaluation,
    graph_json,
    read_function,
    structure,
)
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point
from analytic_check.theories.audit import inductive_bias, margin, satisfied
from analytic_check.theories.violation import Holds, by_relations


@elaborator
def holds(goal: Holds, evidence: Field, context: Context, stored: Collection[Node] = ()) -> Fact:
    """`stored` is as for `identity`."""
    if "regions" in evidence:
        require(not symbols_in(goal.f), "regions say nothing of other weights")
        return by_regions(goal, evidence["regions"], context)
    step = by_relations(goal)
    return step.given(
        *(
            identity(part, evidence["identity"], context, stored)
            if isinstance(part, Zero)
            else nonnegative(part, evidence["inequalities"], context)
            for part in step.premises
        )
    )


def inductive_bias_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = inductive_bias.meaning(problem, statement)
    (goal,) = step.premises
    if isinstance(goal, Holds):
        require("regions" not in evidence or not statement["learned"], "regions say nothing of other weights")
        return step.given(holds(goal, evidence, context, [problem.weights[name] for name in statement["learned"]]))
    witness = inductive_bias.by_witness(goal, *read_witness(problem, evidence))
    (sign,) = witness.premises
    return step.given(witness, evaluation.by_balls(sign, evidence["bits"].bits(sign.f), context.arithmetic))


def _stored_nodes(problem: Problem) -> list[Node]:
    """Other values of a tensor name these by their places."""
    return walk(*(value for tensor in problem.weights.values() for value in tensor.args))


def weights_json(problem: Problem, values: dict[str, Node]) -> Json:
    stored = _stored_nodes(problem)
    return {name: graph_json(value, stored) for name, value in values.items()}


def read_weights(problem: Problem, weights: Field) -> dict[str, Node]:
    stored = _stored_nodes(problem)
    return {name: read_function(field, 0, stored) for name, field in weights.entries().items()}


def read_witness(problem: Problem, evidence: Field) -> tuple[dict[str, Node], Point, int]:
    """Other values of some tensors, an input, and an element of h."""
    values = read_weights(problem, evidence["weights"])
    return values, evidence["x"].point(problem.inputs), evidence["element"].integer(0, problem.h.size - 1)


def satisfied_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = satisfied.meaning(problem, statement)
    first, *others = step.premises
    if isinstance(first, Undefined):
        return step.given(undefined_at(first, evidence, context))
    if isinstance(first, Encloses):
        return step.given(evaluation.by_balls(first, evidence["bits"].bits(problem.h), context.arithmetic))
    defined, (whole, *margins) = first, others
    facts = [covered(part, evidence["margin"]["cover"], context) for part in margins]
    reduced = margin.by_margin(whole, problem, *margins).given(*facts) if margins else None
    if evidence["holds"].is_null() and reduced and not reduced.premises:
        return step.given(reduced, margin.by_margin(defined, problem, *margins), *facts)
    if "defined" in evidence or not (analytic := context.recalled(Analytic(defined.f, defined.domain))):
        facts.append(regular(defined, evidence["defined"], context))
    else:
        facts.append(structure.from_analytic(defined).given(analytic))
    if evidence["holds"].is_null():
        return step.given(enforced(whole, context), *facts)
    if reduced:
        return step.given(reduced, holds(reduced.premises[0], evidence["holds"], context), *facts)
    return step.given(holds(whole, evidence["holds"], context), *facts)


def enforced(goal: Holds, context: Context) -> Fact:
    """From an earlier claim about all values of some tensors."""
    for claim in context.earlier:
        step = structure.for_all_values(goal, claim.statement["learned"]) if claim.kind == "inductive_bias" else None
        if step and (fact := context.recalled(*step.premises)):
            return step.given(fact)
    raise NotProved("nothing shows that the constraint holds")
