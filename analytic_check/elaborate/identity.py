"""Evidence for `Zero`."""

from collections.abc import Collection, Sequence

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.covers import regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Fact, Field, Zero, identities
from analytic_check.network.graph import Node, substitute, symbols_in, walk, without_values_by_node

BITS = 128


def steps_at(bits: int) -> int:
    """The limit of steps. At a very high precision, the balls that go with each step cost most of its time."""
    return limits.ALGEBRA_STEPS // (1 + (bits // 8192) ** 2)


@elaborator
def identity(
    goal: Zero, evidence: Field, context: Context, stored: Collection[Node] = (), analytic: bool = False
) -> Fact:
    """The evidence counts places as if the goal's symbols for the `stored` tensors had their values.

    With `analytic`, the caller will prove that f is analytic on the box, so that may be left as a premise.
    """
    order = places(goal.f, stored)
    cuts = [order[place] for place in evidence["cuts"].integers(0, len(order) - 1)]
    if "backwards" in evidence:
        top = frozenset(order[place] for place in evidence["backwards"].integers(0, len(order) - 1))
        return by_algebra(goal, context.arithmetic, cuts, top=top)
    if "congruent" in evidence:
        require(evidence["congruent"].flag(), "congruent is true, or left out")
        return by_algebra(goal, context.arithmetic, cuts, congruent=True)
    if "near" not in evidence:
        return by_algebra(goal, context.arithmetic, cuts)
    bits = evidence["bits"].bits(goal.f)
    require(not symbols_in(goal.f), "an identity in free weights cannot be shown near one point")
    step = identities.by_continuation(goal, evidence["near"].point(len(goal.domain.box)), bits)
    nearby, is_analytic = step.premises
    facts = [] if analytic else [regular(is_analytic, evidence["analytic"], context)]
    return step.given(*facts, by_algebra(nearby, context.arithmetic, cuts, bits, enclose=True))


def places(f: Node, stored: Collection[Node]) -> Sequence[Node]:
    """For each place in f with these tensors' values put back, the node of f that stands there."""
    if not stored:
        return walk(f)
    written = substitute(f, {tensor.with_args(()): tensor for tensor in stored})
    return list(without_values_by_node(written, {tensor.attr[0] for tensor in stored}).values())


def by_algebra(
    goal: Zero,
    arithmetic: Arithmetic,
    cuts: Collection[Node] = (),
    bits: int = BITS,
    enclose: bool = False,
    top: Collection[Node] | None = None,
    congruent: bool = False,
) -> Fact:
    """Through the normal form, by regrouping `top`, or by congruence. Raises NotProved if that does not give zero."""
    simplifier, reals = Simplifier(), arithmetic.reals
    with reals.precision(arithmetic.working_bits(bits)):
        if congruent:
            step = identities.by_congruence(goal, cuts, reals, steps_at(bits), simplifier)
        elif top is None:
            step = identities.by_normal_form(goal, cuts, enclose, reals, steps_at(bits), simplifier)
        else:
            step = identities.by_regrouping(goal, cuts, top, reals, steps_at(bits), simplifier)
        return closed(step, simplifier)


def closed(step: Fact, simplifier: Simplifier) -> Fact:
    """For a step whose premises are all polynomials that vanish."""
    facts = []
    for premise in step.premises:
        if not (fact := simplifier.prove(premise)):
            raise NotProved("exact algebra does not give zero")
        facts.append(fact)
    return step.given(*facts)
