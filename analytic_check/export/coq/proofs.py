"""Choosing how to prove a proposition."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import TypeVar

from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.algebra import Algebra
from analytic_check.export.coq.functions import Expansions, Finer, Symmetries, Units
from analytic_check.export.coq.script import Script, paired
from analytic_check.export.coq.terms import (
    RELATIONS,
    ZERO,
    Skipped,
    Term,
    compare,
    is_plainly_true,
    number,
    opened,
    walk,
)
from analytic_check.kernel import TooHard

Result = TypeVar("Result")

_RESTARTS = 30


class Prover(Script):
    """Its methods take terms with calls too, and work on their bodies."""

    def __init__(self) -> None:
        super().__init__()
        self.last_resort: Callable[[Term], str] | None = None  # for a relation that nothing here proves
        self._pending: set[Term] = set()

    def introduce(self, proposition: Term) -> str:
        """The goal is an implication from this."""
        self.do(f"intros {(name := self.fresh())}")
        self.assume(proposition, name)
        return name

    def assume(self, proposition: Term, proof: str) -> None:
        """Make a proved proposition, and its parts, known."""
        proposition = opened(proposition)
        self.facts[proposition] = proof
        if proposition.op in RELATIONS:
            signs.learn(self, proposition, proof)
            self._learn_bound(proposition, proof)
        elif proposition.op == "and" and proposition.args:
            names = [self.fresh() for _ in proposition.args]
            self.do(f"pose proof ({proof} : {self.text(proposition, 200)}) as ({' & '.join(names)})")
            for part, name in zip(proposition.args, names, strict=True):
                self.assume(part, name)

    def _learn_bound(self, relation: Term, proof: str) -> None:
        left, right = relation.args
        for x, end, side in ((left, right, 1), (right, left, -1)):
            if relation.op in ("<", "<=") and x.op == "variable" and (near := _rational_beyond(end, side)):
                self._bound(x, end, near, side, proof if relation.op == "<=" else f"(Rlt_le _ _ {proof})")

    def _bound(self, x: Term, end: Term, near: Term, side: int, proof: str) -> None:
        """On this side of x lies the end, and beyond that a number."""

        def outwards(inner: Term, relation: str, outer: Term) -> Term:
            return compare(inner, relation, outer) if side > 0 else compare(outer, relation, inner)

        if near is not end:
            proof = f"(Rle_trans _ _ _ {' '.join((proof, self.prove(outwards(end, '<=', near)))[::side])})"
        if (earlier := self.memory.get(("end", x, side))) and (earlier[0] - near.attr) * side <= 0:
            return
        self.memory["end", x, side] = near.attr, proof
        if near.attr * side < 0:
            proofs = " ".join((proof, self.prove(outwards(near, "<", ZERO)))[::side])
            signs.learn(self, outwards(x, "<", ZERO), f"(R{'le_lt' if side > 0 else 'lt_le'}_trans _ _ _ {proofs})")
        if ("end", x, -side) in self.memory:
            (lo, first), (hi, second) = self.memory["end", x, -1], self.memory["end", x, 1]
            self.bounds[x] = lo, hi, self.note(intervals.between(lo, x, hi), paired([first, second]))

    def prove(self, proposition: Term) -> str:
        goal = opened(proposition)
        if goal in self.facts:
            return self.facts[goal]
        if goal.op in RELATIONS:
            proof = self._relation(goal)
            return proof if len(proof) < 40 else self.note(goal, proof)
        if goal.op == "and":
            return self.attempt(intervals.by_enclosure, self, goal) or paired([self.prove(part) for part in goal.args])
        if goal.op == "->":
            with self.showing(goal) as name:
                hypothesis = self.introduce(goal.args[0])
                refuted = self._refutation(goal.args[0], hypothesis)
                self.do(f"exact (False_ind _ {refuted})" if refuted else f"exact {self.prove(goal.args[1])}")
            return name
        for i, part in enumerate(goal.args if goal.op == "or" else ()):
            if chosen := self.attempt(self.prove, part):
                chosen = chosen if part is goal.args[-1] else f"(or_introl {chosen})"
                return self.note(goal, "(or_intror " * i + chosen + ")" * i)
        if self.last_resort:
            return self.last_resort(goal)
        raise Skipped("no single case is shown to hold throughout")

    def _refutation(self, relation: Term, proof: str) -> str | None:
        if relation.op not in ("<", "<="):
            return None
        opposite = compare(relation.args[1], "<=" if relation.op == "<" else "<", relation.args[0])
        lemma = "Rlt_not_le" if relation.op == "<" else "Rle_not_lt"
        self.memory.pop(("told", signs.as_sign(relation)[0]), None)
        self.memory["generation"] = object()
        other = self.cheaply(opposite)
        signs.learn(self, relation, proof)
        return other and f"({lemma} _ _ {proof} {other})"

    def cheaply(self, relation: Term) -> str | None:
        """An inequality, by signs or by intervals."""
        if relation in self.facts:
            return self.facts[relation]
        return self.attempt(signs.by_signs, self, relation) or self.attempt(intervals.by_intervals, self, relation)

    def _relation(self, goal: Term) -> str:
        if is_plainly_true(goal):
            return self.have(goal, "clear; lra", 0.003)
        if goal in self._pending:
            raise Skipped("a step of the proof would rest on itself")
        methods: list[Callable[[Term], str]] = [partial(signs.by_signs, self)]
        methods += [self._identity] if goal.op == "=" else [partial(intervals.by_intervals, self), self._rewritten]
        reasons: list[str] = []
        self._pending.add(goal)
        try:
            for method in [*methods, *filter(None, [self.last_resort])]:
                if proof := self.attempt(_noting, reasons, method, goal):
                    return proof
        finally:
            self._pending.discard(goal)
        raise Skipped(reasons[1])

    def in_algebra(self, work: Callable[[Algebra], Result]) -> Result:
        """In the simplest algebra that will do."""
        units: Units = {}
        reasons: list[str] = []
        algebras: list[Callable[[], Algebra]] = [
            partial(Algebra, self, self.prove),
            partial(Symmetries, self, self.prove, self.cheaply),
            *[partial(Expansions, self, self.prove, self.cheaply, units)] * _RESTARTS,
        ]
        for level, algebra in enumerate(algebras):
            if (result := self.attempt(_noting, reasons, work, algebra())) is not None:
                return result
            if level >= 2 and reasons[-1] != Finer.__name__:
                break
        raise Skipped(reasons[-1])

    def _identity(self, goal: Term) -> str:
        return self.in_algebra(lambda algebra: algebra.equal(*goal.args))

    def _rewritten(self, goal: Term) -> str:
        """By the sign of the term with its branches chosen, or multiplied out."""
        term, wanted = signs.as_sign(goal)

        def by_form(algebra: Algebra) -> str:
            form = algebra.form(term)
            p = algebra.ring.lift(0) if algebra.is_zero(form.poly) else algebra.reduced(form.poly)
            for other in (algebra.written(p), form.term):
                if other is not term and (proof := self.cheaply(known := signs.as_relation(other, wanted))):
                    signs.learn(self, known, proof)
                    sign = signs.signs_of(self, other)
                    equal = self.note(compare(term, "=", other), algebra.equal(term, other))
                    signs.learn(
                        self, signs.as_relation(term, sign.signs), f"(of_sign (sign_equal {equal} {sign.proof}))"
                    )
                    return signs.by_signs(self, goal)
            raise Skipped("its normal form does not show the sign")

        return self.in_algebra(by_form)


def _noting(reasons: list[str], method: Callable[..., Result], *arguments: object) -> Result:
    try:
        return method(*arguments)
    except TooHard:
        reasons.append("the polynomials are too long for Coq")
    except Skipped as why:
        reasons.append(str(why) or type(why).__name__)
    raise Skipped


def _rational_beyond(end: Term, side: int) -> Term | None:
    """A number at the constant, or a little past it."""
    if end.op == "number":
        return end
    with suppress(Skipped):
        if not any(part.op == "variable" for part in walk(end)) and (found := intervals.enclosure(end, 100)):
            return number(Fraction(round(found.mid * 2**36) + side, 2**36))
    return None
