"""Wherever the hypotheses are true, the lemma is; or here is a point at which they are and it is not."""

from fractions import Fraction

from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Follows, Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build
from analytic_check.network.formula import Formula, with_sides
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS
from analytic_check.theories.lemma import words
from analytic_check.theories.lemma.conditions import DEFINED, All, Atom, Entails, at, complement, where
from analytic_check.theories.lemma.statement import Lemma, read_statement


def sequent(problem: Problem, lemma: Formula, hypotheses: tuple[Formula, ...]) -> Entails:
    conclusion, *assumptions = (where(with_sides(formula, problem.written_out)) for formula in (lemma, *hypotheses))
    return Entails(Domain((REALS,) * problem.inputs), (), conclusion).assuming(*assumptions)


def sequent_of(lemma: Lemma) -> Entails:
    """For a lemma that is about no network."""
    return sequent(Problem.of_variables(len(lemma.variables)), lemma.lemma, lemma.hypotheses)


@meaning_of("lemma", words.lemma)
def meaning(problem: Problem, statement: Field) -> list[Proposition]:
    stated = read_statement(problem, statement)
    general = sequent(problem, stated.lemma, stated.hypotheses)
    if stated.counterexample is None:
        return [Follows(tuple(map(sequent_of, stated.given)), general) if stated.given else general]
    defined = (Atom(value, DEFINED) for value in stated.counterexample)
    failure = at(All((*general.assumptions, complement(general.conclusion))), build.concat(stated.counterexample))
    return [Entails(Domain.at((Fraction(0),)), (), All((*defined, failure)))]
