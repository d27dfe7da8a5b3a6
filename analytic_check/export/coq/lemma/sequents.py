"""Following the evidence of a lemma, step by step.

Coq's functions are total, so an atom here says either which sign a term has, or that it is defined. That a divisor is
not zero, and the like, is otherwise shown where it is needed. The leaves of the evidence are proved afresh.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from analytic_check.elaborate import lemma as elaborate
from analytic_check.elaborate.evidence import Context as Replay
from analytic_check.export.coq import graphs, signs
from analytic_check.export.coq.graphs import Terms
from analytic_check.export.coq.lemma import cells, forms, line, methods
from analytic_check.export.coq.lemma.context import FALSE, HOLE, Context
from analytic_check.export.coq.lemma.linear import negation
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.terms import (
    RELATIONS,
    TRUE,
    Term,
    all_of,
    any_of,
    compare,
    conjuncts,
    defined,
    substitute,
    variables_in,
)
from analytic_check.kernel import Field, read_function
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node
from analytic_check.theories.lemma import (
    DEFINED,
    MOVING,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    atoms_of,
    complement,
    replaced,
)


class General(NamedTuple):
    """A lemma that can be used at any values."""

    variables: Sequence[Term]
    hypotheses: Sequence[Term]
    conclusion: Term
    proof: Callable[[str], str]  # given the text of the values


def _signs(flags: int) -> signs.Signs:
    return frozenset(sign for sign, flag in ((-1, NEGATIVE), (0, ZERO), (1, POSITIVE)) if flags & flag)


@dataclass(frozen=True)
class Follower:
    context: Context
    x: Sequence[Term]
    weights: Mapping[Node, Terms]
    given: Mapping[Entails, General]

    def terms(self, f: Node, parts: Mapping[Node, Terms] = {}) -> Terms:
        return graphs.elements(f, {build.inputs(len(self.x)): self.x, **self.weights, **parts})

    def term(self, f: Node, parts: Mapping[Node, Terms] = {}) -> Term:
        return self.terms(f, parts)[0]

    def proposition(self, condition: Condition) -> Term:
        if not isinstance(condition, Atom):
            return (all_of if isinstance(condition, All) else any_of)(map(self.proposition, condition.parts))
        term, allowed = self.term(condition.f), _signs(condition.signs)
        if condition.signs in (DEFINED, UNDEFINED):
            return defined(term) if allowed else negation(defined(term))
        return TRUE if allowed == signs.ANY else signs.as_relation(term, allowed) if allowed else FALSE

    def prove(self, goal: Entails, evidence: Field) -> None:
        """From hypotheses that may be written in another way."""
        self._restate(goal)
        self.follow(goal, evidence)

    def _restate(self, goal: Entails, before: Entails | None = None) -> None:
        for assumption in goal.assumptions:
            if not before or assumption not in before.assumptions:
                self.context.tried(self.context.know, self.proposition(assumption))

    def follow(self, goal: Entails, evidence: Field) -> None:
        """Make the conclusion known, when the assumptions are."""
        context, wanted, name = self.context, self.proposition(goal.conclusion), evidence["by"].value
        if all(part.op in RELATIONS and context.quickly(*signs.as_sign(part)) for part in conjuncts(wanted)):
            return context.know(wanted)
        if name in _STEPS:
            premises = elaborate.applied(goal, evidence, Replay(given=tuple(self.given))).premises
            _STEPS[name](self, goal, evidence, list(zip(premises, evidence["proofs"].items(), strict=True)))
        elif name == "signs":
            context.tried(methods.by_parts_of_facts, context, wanted)
        return context.know(wanted)

    def _function(self, goal: Entails, field: Field, *first: Node) -> Node:
        return read_function(field, len(self.x), [*first, *elaborate.shared_nodes(goal)])

    def _intersection(self, goal: Entails, _: Field, parts: "Parts") -> None:
        """That it is defined comes first, since the algebra needs it."""
        for part in sorted(parts, key=lambda part: getattr(part[0].conclusion, "signs", 0) != DEFINED):
            self.context.tried(self.follow, *part)

    def _each(self, goal: Entails, _: Field, parts: "Parts") -> None:
        for part in parts:
            self.follow(*part)

    def _narrowing(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        self.follow(*parts[0])
        x, bound = self.x[evidence["axis"].value], evidence["bound"].number()
        self.context.know(compare(x, ">=" if evidence["lower"].flag() else "<=", bound))
        self.follow(*parts[1])

    def _split(self, goal: Entails, conditions: Sequence[Term], parts: Sequence[tuple[Entails, Field] | None]) -> None:
        def each(i: int) -> None:
            if part := parts[i]:
                self._restate(part[0], goal)
                self.follow(*part)

        self.context.cases(self.proposition(goal.conclusion), conditions, each)

    def _cases(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        holds = self.proposition(Atom(self._function(goal, evidence["function"]), evidence["signs"].value))
        self._split(goal, [holds, negation(holds)], parts)

    def _alternatives(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        cases = getattr(goal.assumptions[evidence["assumption"].value], "parts", ())
        self._split(goal, list(map(self.proposition, cases)), parts)

    def _disjunction(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        cases = getattr(goal.conclusion, "parts", ())
        others = any_of(self.proposition(part) for i, part in enumerate(cases) if i != evidence["part"].value)
        self._split(goal, [others, negation(others)], [None, parts[0]])

    def _replacing(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        old, new = (self._function(goal, evidence[key]) for key in ("old", "new"))
        self.follow(*parts[0])
        equal = f"(eq_sym {self.context.show(compare(self.term(new), '=', self.term(old)))})"
        self._rewriting(goal, old, new, equal, evidence["everywhere"].flag(), parts[1])

    def _branch(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        kink, positive = self._function(goal, evidence["kink"]), evidence["positive"].flag()
        self.follow(*parts[0])
        new = calculus.branches(kink, kink.args)[0 if positive else 1]
        self._rewriting(goal, kink, new, forms.branch(self.context, self.term(kink), positive)[1], True, parts[1])

    def _rewriting(
        self, goal: Entails, old: Node, new: Node, equal: str, everywhere: bool, rest: tuple[Entails, Field]
    ) -> None:
        context = self.context

        def rewritten(f: Node) -> tuple[Term, Term, str]:
            before, after = self.term(f), self.term(replaced(f, {old: new}))
            if before is after:
                return before, after, ""
            a, b, proof = context.filled(self.term(f, {old: [HOLE]}), self.term(old), self.term(new), equal)
            if (a, b) != (before, after):
                steps = context.equal(before, a), proof, context.equal(after, b)
                proof = context.prover.note(compare(before, "=", after), f"(equal_through {' '.join(steps)})")
            return before, after, proof

        def forwards(f: Node) -> None:
            before, after, proof = rewritten(f)
            context.carry(after, before, f"(eq_sym {proof})")

        for atom in atoms_of(*goal.assumptions) if everywhere else ():
            context.tried(forwards, atom.f)
        self._restate(rest[0], goal)
        self.follow(*rest)
        for atom in atoms_of(goal.conclusion):
            context.tried(lambda f: context.carry(*rewritten(f)), atom.f)

    def _instance(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        context, (lemma, proof) = self.context, parts[0]
        general = self.given[lemma] if proof.is_null() else self._general(lemma, proof)
        values = dict(zip(general.variables, self.terms(self._function(goal, evidence["values"])), strict=False))
        self.follow(*parts[1])
        proofs = [context.show(substitute(hypothesis, values)) for hypothesis in general.hypotheses]
        applied = " ".join([general.proof(" ".join(map(context.prover.text, values.values()))), *proofs])
        conclusion = substitute(general.conclusion, values)
        context.prover.assume(conclusion, context.prover.note(conclusion, f"({applied})"))
        self._restate(parts[2][0], goal)
        self.follow(*parts[2])

    def _general(self, lemma: Entails, evidence: Field) -> General:
        module = self.context.module
        inner = replace(self, x=[module.variable(module.fresh("z")) for _ in lemma.domain.box])
        values = [inner.term(a.f) for a in lemma.assumptions if isinstance(a, Atom) and not a.signs & UNDEFINED]
        hypotheses = [p for p in (defined(*values), *map(inner.proposition, lemma.assumptions)) if p is not TRUE]
        conclusion, name = inner.proposition(lemma.conclusion), module.fresh("general")
        symbols = variables_in(*(w for weights in self.weights.values() for w in weights))

        def prove(prover: Prover) -> str:
            context = methods.context_for(module, prover)
            replace(inner, context=context).follow(lemma, evidence)
            return context.show(conclusion)

        before = module.seconds
        module.lemma(name, [*symbols, *inner.x], hypotheses, conclusion, prove)
        self.context.prover.spend(module.seconds - before)
        module.seconds = before
        return General(inner.x, hypotheses, conclusion, " ".join([name, *(w.attr for w in symbols), "{}"]).format)

    def _mean_value(self, goal: Entails, evidence: Field, parts: "Parts") -> None:
        context, s = self.context, self.context.new_variable()
        f = self.term(self._function(goal, evidence["function"], MOVING), {MOVING: [s]})
        start, end = (self.term(self._function(goal, evidence[key])) for key in ("start", "end"))
        self.follow(*parts[0])
        inner = replace(self, x=[*self.x, s])

        def between(strictly: bool) -> None:
            context.tried(inner.prove, *parts[1])
            if strictly:
                inner.prove(*parts[2])

        context.rise(f, s, start, end, _signs(evidence["slope"].value), between)
        self._restate(parts[3][0], goal)
        self.follow(*parts[3])

    def _pieces(self, goal: Entails, evidence: Field, _: "Parts") -> None:
        context, wanted = self.context, self.proposition(goal.conclusion)
        if context.tried(context.know, wanted):
            return
        x, reasons = self.x[evidence["axis"].value], evidence["reasons"].value
        points = [self.term(read_function(item, 0)) for item in evidence["points"].items()]
        sufficient = [goal.conclusion, *map(complement, goal.assumptions)]

        def from_point(i: int) -> None:
            if i == len(points):
                return by_reason(2 * i)
            cases = [compare(x, relation, points[i]) for relation in "<=>"]
            return context.cases(wanted, cases, lambda j: from_point(i + 1) if j == 2 else by_reason(2 * i + j))

        def by_reason(piece: int) -> None:
            if not context.tried(line.by_empty_range, context, x) and reasons[piece] < len(sufficient):
                context.know(self.proposition(sufficient[reasons[piece]]))

        from_point(0)

    def _cells(self, goal: Entails, evidence: Field, _: "Parts") -> None:
        wanted = self.proposition(goal.conclusion)
        assumed = (self.proposition(atom) for atom in goal.assumptions if isinstance(atom, Atom))
        enough = [part for part in (wanted, *map(negation, assumed)) if part.op in RELATIONS]
        self.context.tried(cells.by_cells, self.context, wanted, enough)


Parts = Sequence[tuple[Entails, Field]]

_STEPS: dict[str, Callable[[Follower, Entails, Field, Parts], None]] = {
    **dict.fromkeys(("conjunction", "cut", "weakening"), Follower._each),
    **dict.fromkeys(("given", "generalising"), Follower._instance),
    "intersection": Follower._intersection,
    "cells": Follower._cells,
    "narrowing": Follower._narrowing,
    "cases": Follower._cases,
    "alternatives": Follower._alternatives,
    "disjunction": Follower._disjunction,
    "replacing": Follower._replacing,
    "branch": Follower._branch,
    "mean value": Follower._mean_value,
    "pieces": Follower._pieces,
}
