"""The claim `lemma`. A lemma that it takes as given is an earlier theorem, or failing that a hypothesis."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from analytic_check.export.coq.constraints import constant
from analytic_check.export.coq.lemma.context import FALSE
from analytic_check.export.coq.lemma.linear import from_premises, negation
from analytic_check.export.coq.lemma.methods import context_for
from analytic_check.export.coq.lemma.sequents import Follower, General
from analytic_check.export.coq.module import Module, Subject, for_all
from analytic_check.export.coq.printing import Names
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import Term, all_of, conjuncts, defined, number, opened, raw, substitute
from analytic_check.kernel import Claim, Field
from analytic_check.network.problem import Problem
from analytic_check.theories.lemma import Lemma, read_statement, sequent, sequent_of


class Statement(NamedTuple):
    subject: Subject
    variables: Sequence[Term]
    hypotheses: Sequence[Term]
    conclusion: Term

    @property
    def whole(self) -> Term:
        body = self.conclusion
        for hypothesis in reversed(self.hypotheses):
            body = Term("->", (hypothesis, body))
        return for_all(self.variables, body)


def _statement(module: Module, lemma: Lemma, problem: Problem | None = None) -> Statement:
    """Each statement names its variables afresh."""
    problem = problem or Problem.of_variables(len(lemma.variables))
    subject = Subject(replace(module, names=Names()), problem, inputs=lemma.variables)
    hypotheses, conclusion = list(map(subject.formula, lemma.hypotheses)), subject.formula(lemma.lemma)
    module.names = subject.module.names
    return Statement(subject, [*subject.weights, *subject.x[: len(lemma.variables)]], hypotheses, conclusion)


def _stated(claim: Claim) -> Lemma:
    return read_statement(claim.problem, Field(claim.statement, "statement"))


def _source(module: Module, given: Lemma) -> Module | None:
    earlier = takewhile(lambda other: other is not module, module.earlier)
    lemmas = ((other, other.claim) for other in earlier if other.claim and other.claim.kind == "lemma")
    return next((other for other, claim in lemmas if replace(_stated(claim), given=()) == given), None)


def _assumed(module: Module) -> list[Lemma]:
    """The lemmas that its theorem has as hypotheses."""
    found = []
    for given in _stated(module.claim).given if module.claim else ():
        found += _assumed(source) if (source := _source(module, given)) else [given]
    return list(dict.fromkeys(found))


def lemma_theorem(module: Module, claim: Claim) -> None:
    lemma = _stated(claim)
    assumed = {given: _statement(module, given).whole for given in _assumed(module)}
    statement = _statement(module, lemma, claim.problem)
    if lemma.counterexample:
        module.theorem(_refuted(module, statement, list(map(constant, lemma.counterexample))))
        return

    def general(prover: Prover, given: Lemma) -> General:
        _, variables, hypotheses, conclusion = _statement(Module("", ""), given)
        if source := _source(module, given):
            name = module.reference(source)
            for _ in source.slopes:
                name = f"(proj2 {name})"
            proof = " ".join([name, "{}", *(prover.facts[opened(assumed[other])] for other in _assumed(source))])
        else:
            proof = f"{prover.facts[opened(assumed[given])]} {{}}"
        return General(variables, list(map(opened, hypotheses)), opened(conclusion), proof.format)

    def prove(prover: Prover) -> str:
        context, subject, conclusion = context_for(module, prover), statement.subject, opened(statement.conclusion)
        while conclusion.op == "->":
            prover.introduce(conclusion.args[0])
            conclusion = conclusion.args[1]
        given = {sequent_of(other): general(prover, other) for other in lemma.given}
        x = subject.x if lemma.variables else [number(0)]
        goal = sequent(claim.problem, lemma.lemma, lemma.hypotheses)
        Follower(context, x, subject.tensors, given).prove(goal, Field(claim.evidence, "evidence"))
        return context.show(conclusion)

    hypotheses = [*assumed.values(), *statement.hypotheses]
    module.theorem(module.part(statement.variables, hypotheses, statement.conclusion, prove))


def _refuted(module: Module, statement: Statement, point: Sequence[Term]) -> tuple[str, Term]:
    values = dict(zip(statement.subject.x, point, strict=True))
    holds = all_of((defined(*point), *(substitute(hypothesis, values) for hypothesis in statement.hypotheses)))
    lemma = substitute(statement.conclusion, values)

    def prove(prover: Prover) -> str:
        context, against = context_for(module, prover), negation(opened(lemma))
        fails = from_premises(prover, [against], [context.show(against)], Term("->", (opened(lemma), FALSE)), "lra")
        return paired([*map(context.show, map(opened, conjuncts(holds))), fails])

    return module.part(statement.subject.weights, [], all_of((*conjuncts(holds), raw("~ {0}", lemma))), prove)
