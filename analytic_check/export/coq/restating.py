"""Using a lemma that is proved, whose relations may be written otherwise than those at hand."""

from collections.abc import Sequence
from fractions import Fraction

from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import RELATIONS, Skipped, Term, compare, opened, variables_in


def use(prover: Prover, name: str, statement: Term, variables: Sequence[Term]) -> None:
    """Make its conclusion known, at the variables that it is stated in."""
    binders = " ".join(variable.attr for variable in variables)
    if statement.op != "text" or not statement.attr.startswith(f"forall {binders} :"):
        raise Skipped("a theorem that it needs has other variables")
    proof, (body,) = f"{name} {binders}", statement.args
    while body.op == "->":
        proof, body = f"{proof} {restated(prover, body.args[0])}", body.args[1]
    prover.assume(body, f"({proof})")


def restated(prover: Prover, proposition: Term) -> str:
    """A proof, for which each relation is first sought among the facts, as the sign of an equal term."""
    goal = opened(proposition)
    if goal.op == "and" and goal not in prover.facts:
        return paired([restated(prover, part) for part in goal.args])
    if goal.op in RELATIONS and goal not in prover.facts:
        term, wanted = signs.as_sign(goal)
        for known in [signs.as_sign(fact)[0] for fact in prover.facts if fact.op in RELATIONS]:
            for other in (known, -known):
                is_promising = signs.possible(prover, other) <= wanted and _may_be_equal(term, other)
                if is_promising and (proof := prover.attempt(_through, prover, goal, other)):
                    return proof
    return prover.prove(goal)


def _through(prover: Prover, goal: Term, other: Term) -> str:
    term, sign = signs.as_sign(goal)[0], signs.signs_of(prover, other)
    if term is not other:
        equal = prover.in_algebra(lambda algebra: algebra.equal(term, other))
        proof = f"(of_sign (sign_equal {prover.note(compare(term, '=', other), equal)} {sign.proof}))"
        signs.learn(prover, signs.as_relation(term, sign.signs), proof)
    return prover.note(goal, signs.by_signs(prover, goal))


def _may_be_equal(a: Term, b: Term) -> bool:
    """By their values at one point, which spares most of the algebra."""
    point = {x: (Fraction(i + 2, 2 * i + 7),) * 2 for i, x in enumerate(variables_in(a, b))}
    gap = intervals.enclosure(a - b, 64, point)
    return gap is None or gap.holds(Fraction(0))
