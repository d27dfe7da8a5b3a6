"""Each branch makes h identically zero and fits the data. If the list is complete, no other weights do."""

from collections.abc import Iterator

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.lemma.conditions import DEFINED, All, Atom, Condition, Entails, complement, rewritten
from analytic_check.theories.parameters import words
from analytic_check.theories.parameters.rules import CONSTANTS, IfZero
from analytic_check.theories.parameters.statement import Question, condition_of, read_branches


@meaning_of("zeros", words.zeros)
def meaning(problem: Problem, statement: Field) -> Iterator[Proposition]:
    question = Question.read(problem, statement)
    branches = tuple(map(condition_of, read_branches(statement["zero_when"], question.weights)))
    verdict = statement["verdict"].text(("zero", "nonzero", "depends", "undecided"))
    is_complete = statement["complete"].flag()
    require(is_complete or verdict == "undecided", "a verdict needs all the branches")
    require(verdict != "zero" or branches == (All(()),), "the verdict zero has one branch, with no equation")
    require(verdict != "nonzero" or not branches, "the verdict nonzero has no branch")
    require(branches or is_complete, "the statement says nothing")
    for branch in branches:
        yield Entails(Domain(question.box), (), question.wanted).assuming(branch)
    if is_complete:
        yield IfZero(question.h, question.box, question.fits, branches)
    if verdict == "depends":
        inside, outside = statement["zero_at"], statement["not_zero_at"]
        yield _at(question, inside["weights"], branches[inside["branch"].integer(0, len(branches) - 1)], {})
        x = outside["x"].point(problem.inputs)
        require(Domain(question.box).covers(Domain.at(x)), "the input is outside the range")
        yield _at(question, outside["weights"], complement(question.wanted), {problem.x: build.const(x)})


def _at(question: Question, weights: Field, condition: Condition, inputs: dict[Node, Node]) -> Entails:
    values = [read_function(item, 0) for item in weights.items(len(question.weights))]
    there = rewritten(condition, {**inputs, **dict(zip(question.weights, values, strict=True))})
    return Entails(CONSTANTS, (), All((there, *(Atom(value, DEFINED) for value in values))))
