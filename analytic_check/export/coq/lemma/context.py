"""The state of a proof of an inequality, and the steps that all its methods share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from analytic_check.export.coq import derivatives, printing, signs
from analytic_check.export.coq.lemma.linear import Polynomials, by_linear, from_premises, negation
from analytic_check.export.coq.module import Module
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import (
    RELATIONS,
    TRUE,
    Skipped,
    Term,
    TooLarge,
    any_of,
    compare,
    fold,
    substitute,
    variable,
)
from analytic_check.kernel import TooHard

Method = Callable[["Context", Term, Signs], None]  # makes it known that the term has one of the signs, or raises

HOLE = variable("hole")
NULL, NONZERO = frozenset([0]), frozenset([-1, 1])
FALSE = Term("or")

_MOST_GOALS, _MOST_NESTED = 1_000, 32
_MOST_FAILURES = 12  # under one outermost goal


class Context:
    """It becomes the prover's last resort. The `quick` methods set no further goals."""

    def __init__(self, module: Module, prover: Prover, quick: Sequence[Method], thorough: Sequence[Method]) -> None:
        self.module, self.prover, self.polynomials = module, prover, Polynomials()
        self.normal: set[Term] = set()  # factors of normal forms
        self._quick, self._thorough, self._goals = quick, thorough, 0
        self._open: list[tuple[Term, Signs, int]] = []
        self._scopes = self._failures = 0
        prover.last_resort = self.show
        module.libraries.add("Inequalities")

    def tried(self, step: Callable[..., object], *arguments: object) -> bool:
        """Whether the step succeeds. If not, it leaves no trace."""

        def whole() -> bool:
            try:
                step(*arguments)
            except TooHard:
                raise Skipped from None
            return True

        return bool(self.prover.attempt(whole))

    def possible(self, term: Term) -> Signs:
        return signs.possible(self.prover, term)

    def learn(self, term: Term, known: Signs, proof: str) -> None:
        relation = signs.as_relation(term, known)
        self.prover.assume(relation, proof if proof.isalnum() else self.prover.note(relation, proof))

    def linear(self, goal: Term) -> str:
        self.prover.assume(goal, proof := by_linear(self.prover, self.polynomials, goal))
        return proof

    def quickly(self, term: Term, wanted: Signs) -> bool:
        """Whether the term is now known to have one of these signs."""
        if self.possible(term) and self.possible(term) <= wanted:
            return True
        return any(self.tried(method, self, term, wanted) for method in self._quick)

    def sign(self, term: Term, wanted: Signs) -> None:
        """Make it known that the term has one of these signs."""
        if self.quickly(term, wanted):
            return
        self._goals += 1
        if self._goals > _MOST_GOALS:
            raise TooLarge(f"the export of a lemma is limited to {_MOST_GOALS:,} goals")
        self._failures *= bool(self._open)
        is_spent = len(self._open) >= _MOST_NESTED or self._failures >= _MOST_FAILURES
        if (goal := (term, wanted, self._scopes)) not in self._open and not is_spent:
            self._open.append(goal)
            try:
                if any(self.tried(method, self, term, wanted) for method in self._thorough):
                    return
            finally:
                self._open.pop()
        self._failures += 1
        raise Skipped(f"the export has no method that shows {_brief(signs.as_relation(term, wanted))}")

    def show(self, goal: Term) -> str:
        """The proof of a proposition without calls."""
        prover = self.prover
        if goal in prover.facts or goal is TRUE:
            return prover.prove(goal)
        if goal.op == "and":
            return paired([self.show(part) for part in goal.args])
        if goal.op in RELATIONS and (proof := prover.attempt(signs.by_signs, prover, goal)):
            return proof
        if self.tried(self.linear, goal):
            return prover.facts[goal]
        if goal.op in RELATIONS:
            self.sign(*signs.as_sign(goal))
            return prover.attempt(signs.by_signs, prover, goal) or self.linear(goal)
        if goal.op == "->":
            with prover.showing(goal) as name:
                prover.introduce(goal.args[0])
                prover.do(f"exact {self.show(goal.args[1])}")
            return name
        if goal is FALSE:
            return self.absurd()
        return self._disjunction(goal)

    def _disjunction(self, goal: Term) -> str:
        """One part holds wherever the others fail."""
        for part in goal.args:
            rest = any_of(other for other in goal.args if other is not part)
            if self.tried(
                self.cases, goal, [rest, negation(rest)], lambda i, part=part: self.know(part if i else TRUE)
            ):
                return self.prover.facts[goal]
        raise Skipped("no part of a disjunction is shown to hold where the others fail")

    def know(self, goal: Term) -> None:
        if goal is not TRUE and goal not in self.prover.facts:
            proof = self.show(goal)
            self.prover.assume(goal, proof if proof.isalnum() else self.prover.note(goal, proof))

    def absurd(self) -> str:
        """The proof of False, from signs that exclude each other."""
        prover = self.prover
        for key, told in list(prover.memory.items()):
            if key[0] == "told" and not self.possible(key[1]):
                if not told.signs:
                    return prover.note(FALSE, f"(of_sign {told.proof})")
                if proof := prover.attempt(self._against, key[1], told):
                    return proof
        return by_linear(prover, self.polynomials, FALSE)

    def _against(self, term: Term, told: signs.Known) -> str:
        del self.prover.memory["told", term]
        self.prover.memory["generation"] = object()
        return self.prover.note(FALSE, f"(of_sign (sign_both {told.proof} {signs.signs_of(self.prover, term).proof}))")

    def cases(self, goal: Term, conditions: Sequence[Term], each: Callable[[int], object]) -> None:
        """One of the conditions holds, by linear arithmetic. Under each, `each` prepares the goal's proof."""
        prover = self.prover
        whole = by_linear(prover, self.polynomials, Term("or", conditions))
        del prover.facts[Term("or", conditions)]
        with prover.showing(goal) as name:
            names = [prover.fresh() for _ in conditions]
            prover.do(f"destruct {whole} as {''.join(f'[{n} | ' for n in names[:-1])}{names[-1]}{']' * len(names[1:])}")
            for i, condition in enumerate(conditions):
                with self._branch():
                    prover.assume(condition, names[i])
                    if not (refuted := prover.attempt(self.absurd)):
                        each(i)
                    prover.do(f"exact (False_ind _ {refuted})" if refuted else f"exact {self.show(goal)}")
        prover.assume(goal, name)

    @contextmanager
    def _branch(self) -> Iterator[None]:
        self.prover.lines.append("{")
        self._scopes += 1
        try:
            with self.prover.scope():
                yield
        finally:
            self._scopes -= 1
        self.prover.lines.append("}")

    def equal(self, a: Term, b: Term) -> str:
        if a is b:
            return f"(@eq_refl R {self.prover.text(a)})"
        goal = compare(a, "=", b)
        if self.prover.attempt(lambda: not self.polynomials.of(a - b)):
            return from_premises(self.prover, [], [], goal, "lra")
        return self.prover.note(goal, self.prover.in_algebra(lambda algebra: algebra.equal(a, b)))

    def filled(self, pattern: Term, a: Term, b: Term, equal: str) -> tuple[Term, Term, str]:
        """The pattern with a for HOLE, and with b, and the proof that they are equal as a and b are."""
        left, right = (substitute(pattern, {HOLE: part}) for part in (a, b))
        self.prover.text(left)
        function = printing.text(pattern, self.prover.names)
        return (
            left,
            right,
            self.prover.note(compare(left, "=", right), f"(f_equal (fun hole : R => {function}) {equal})"),
        )

    def carry(self, term: Term, other: Term, equal: str) -> None:
        """The term equals the other, so it has its signs."""
        if term is not other and (known := signs.signs_of(self.prover, other)).signs != signs.ANY:
            self.learn(term, known.signs, f"(of_sign (sign_equal {equal} {known.proof}))")

    def replacing(self, term: Term, wanted: Signs, old: Term, new: Term, equal: str) -> None:
        """By the sign of the term with new for old."""
        _, other, proof = self.filled(substitute(term, {old: HOLE}), old, new, equal)
        self.sign(other, wanted)
        self.carry(term, other, proof)

    def new_variable(self) -> Term:
        return variable(self.prover.fresh("point"))

    def rise(self, f: Term, s: Term, a: Term, b: Term, slope: Signs, between: Callable[[bool], None]) -> None:
        """Make the sign of f(b) - f(a) known. `between` prepares for s from a to b, or strictly between them."""
        prover, found = self.prover, derivatives.slope(f, s)
        order = prover.attempt(self._ordered, a, "<", b)
        name, known = ("strict_rise", slope) if order else ("weak_rise", slope | NULL)
        order = order or self._ordered(a, "<=", b)
        difference = substitute(f, {s: b}) - substitute(f, {s: a})
        goal = signs.as_relation(difference, known)
        tree = derivatives.tree(prover, f, s)
        with prover.showing(goal) as proof:
            prover.do(f"refine ({name} {signs.written(slope)} {tree} {prover.text(a)} {prover.text(b)} {order} _ _)")
            for relation in ("<=", "<"):
                with self._branch():
                    prover.do(f"intros {s.attr}")
                    prover.introduce(Term("and", (compare(a, relation, s), compare(s, relation, b))))
                    between(relation == "<")
                    if relation == "<=":
                        prover.do(f"exact {self._all(_continuity_demands(f, s))}")
                    else:
                        sign = self.show(signs.as_relation(found.term, slope))
                        prover.do(f"exact (conj {self._all(found.demands)} {sign})")
        prover.assume(goal, proof)

    def _ordered(self, a: Term, relation: str, b: Term) -> str:
        if not self.quickly(*signs.as_sign(goal := compare(a, relation, b))):
            raise Skipped("the ends are not shown to be in order")
        return self.show(goal)

    def _all(self, goals: Sequence[Term]) -> str:
        for goal in goals:
            self.know(goal)
        return paired([*map(self.show, goals), "Logic.I"])


def _continuity_demands(root: Term, x: Term) -> list[Term]:
    """As in Inequalities.v."""

    def demands(term: Term, parts: list[list[Term] | None]) -> list[Term] | None:
        if term is x or all(part is None for part in parts):
            return [] if term is x else None
        own = [compare(0, "<", term.args[0])] * (term.op in ("ln", "real_power"))
        own += [compare(term.args[-1], "<>", 0)] * (term.op in ("heaviside", "/") and parts[-1] is not None)
        return [*(demand for part in parts for demand in part or ()), *own]

    return fold(root, demands) or []


def _brief(relation: Term) -> str:
    text = printing.text(relation) if relation.size < 200 else ""
    return f"that {text}" if 0 < len(text) <= 100 else "the sign of a long formula"
