"""Evidence for `Nonnegative`, which is a tree whose key `by` names the lemma at its root, and for the claim `sign`."""

from collections.abc import Collection, Sequence

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.branches import by_branches
from analytic_check.elaborate.covers import covered, regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.sign_test import SignTest
from analytic_check.elaborate.zero_count import has_zeros
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Fact, Field, Json, Nonnegative, Vanishes, Zero, evaluation, read_function, structure
from analytic_check.network.graph import Node, check_size, symbols_in, walk
from analytic_check.network.problem import Problem
from analytic_check.theories.inequalities import claim, exact, rules, shares
from analytic_check.theories.substitution import by_shortfalls

MOST_CASES = 4


def sign_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claim.sign(problem, statement)
    return step.given(covered(step.premises[0], evidence, context))


@elaborator
def nonnegative(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    require(proof.path.count(".") <= limits.NESTING, "a proof of an inequality is nested too deeply")
    check_size(goal.f)
    return _LEMMAS[proof["by"].text(_LEMMAS)](goal, proof, context)


def _closed(step: Fact, parts: Sequence[Field], context: Context) -> Fact:
    """Each premise has its own part of the evidence."""
    facts = []
    for premise, part in zip(step.premises, parts, strict=True):
        elaborate = {Nonnegative: nonnegative, Zero: identity}.get(type(premise), regular)
        facts.append(elaborate(premise, part, context))  # type: ignore[operator]
    return step.given(*facts)


def _by_ranges(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    order = walk(goal.f)

    def element(field: Field) -> tuple[Node, int]:
        node = order[field["node"].integer(0, len(order) - 1)]
        return node, field["element"].integer(0, node.size - 1)

    items = proof["facts"].items()
    step = structure.by_lemmas(goal, [(*element(item), item["bound"].number(), item["lower"].flag()) for item in items])
    *bounds, assuming = step.premises
    facts = [nonnegative(bound, item["proof"], context) for bound, item in zip(bounds, items, strict=True)]
    cases = [element(item) for item in proof["cases"].items()]
    require(len(cases) <= MOST_CASES, f"a proof by ranges is limited to {MOST_CASES} cases")
    return step.given(*facts, _by_cases(assuming, cases, context.arithmetic))


def _by_cases(goal: Nonnegative, cases: Sequence[tuple[Node, int]], arithmetic: Arithmetic) -> Fact:
    if not cases:
        return exact.by_ranges(goal, arithmetic)
    step = structure.by_sign_cases(goal, *cases[0])
    return step.given(*(_by_cases(case, cases[1:], arithmetic) for case in step.premises))


def by_algebra(goal: Nonnegative, cuts: Collection[Node], arithmetic: Arithmetic) -> Fact:
    simplifier, test, facts = Simplifier(), SignTest(), []
    with arithmetic.reals.precision(arithmetic.working_bits(exact.BITS)):
        step = exact.by_normal_form(goal, cuts, arithmetic, limits.SIGN_STEPS, simplifier)
        for premise in step.premises:
            if not (fact := simplifier.prove(premise) if isinstance(premise, Vanishes) else test.prove(premise)):
                raise NotProved("exact algebra does not give the inequality")
            facts.append(fact)
    return step.given(*facts)


def _by_algebra(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    order = walk(goal.f)
    return by_algebra(goal, [order[place] for place in proof["cuts"].integers(0, len(order) - 1)], context.arithmetic)


def _by_cover(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    require(not symbols_in(goal.f), "a cover says nothing of other weights")
    return covered(goal, proof["cover"], context)


def _by_branches(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    require(not symbols_in(goal.f), "branches say nothing of other weights")
    step = by_shortfalls(goal)
    return step.given(by_branches(step.premises[0], proof["branches"], context))


def _by_identity(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    return _closed(structure.from_zero(goal), [proof["identity"]], context)


def _by_elements(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    parts = proof["proofs"].items(goal.f.size)
    return _closed(structure.by_elements(goal), parts, context)


def _by_split(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    step = structure.by_splitting(goal, proof["axis"].integer(0, len(goal.domain.box) - 1), proof["at"].number())
    return _closed(step, proof["proofs"].items(2), context)


def _by_form(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    step = rules.by_form(goal, read_function(proof["form"], len(goal.domain.box), walk(goal.f)))
    return _closed(step, [proof["defined"], proof["identity"], proof["proof"]], context)


def _by_monotonicity(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    step = rules.by_monotonicity(goal, proof["axis"].integer(0, len(goal.domain.box) - 1), proof["rising"].flag())
    return _closed(step, [proof["defined"], proof["slope"], proof["face"]], context)


def _by_shift(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    size = len(goal.domain.box)
    f, start, end = (read_function(proof[key], size, walk(goal.f)) for key in ("function", "start", "end"))
    shift = proof["shift"].point(size)
    if "length" in proof:
        length = read_function(proof["length"], size, walk(goal.f))
        step = rules.by_scaled_shift(goal, f, start, end, shift, length, context.arithmetic)
    else:
        step = rules.by_shift(goal, f, start, end, shift, context.arithmetic)
    return _closed(step, [proof["defined"], proof["identity"], proof["apart"]], context)


def _by_convexity(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    step = rules.by_convexity(goal, proof["at"].point(len(goal.domain.box)))
    return _closed(step, [proof["analytic"], proof["pivots"], proof["flat"], proof["value"]], context)


def _by_zeros(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    zeros = tuple((item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in proof["zeros"].items())
    witness = proof["count"]["witness"]
    step = rules.by_zeros(goal, zeros, witness["at"].number())
    counted, positive = step.premises
    count = has_zeros(counted, proof["count"], context)
    return step.given(count, evaluation.by_balls(positive, witness["bits"].bits(positive.f), context.arithmetic))


def _by_shares(goal: Nonnegative, proof: Field, context: Context) -> Fact:
    order = walk(goal.f)
    step = shares.by_shares(goal, order[proof["node"].integer(0, len(order) - 1)])
    return _closed(step, proof["proofs"].items(2), context)


_LEMMAS = {
    "ranges": _by_ranges,
    "algebra": _by_algebra,
    "cover": _by_cover,
    "branches": _by_branches,
    "identity": _by_identity,
    "elements": _by_elements,
    "split": _by_split,
    "form": _by_form,
    "monotonicity": _by_monotonicity,
    "shift": _by_shift,
    "convexity": _by_convexity,
    "zeros": _by_zeros,
    "shares": _by_shares,
}
