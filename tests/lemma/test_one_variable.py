"""The prover for one variable, on lemmas of each kind."""

import json

import pytest
from one_variable_cases import FALSE, TRUE, lines

from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.lemma import entailed
from analytic_check.kernel import Field
from analytic_check.network.problem import Problem
from analytic_check.readers.logic import read_lemma
from analytic_check.search.lemma.one_variable import prove_in_one_variable
from analytic_check.theories.lemma import atoms_of, sequent


def goals(line):
    statement, _, hypotheses = line.partition("|")
    names, lemma, assumed = read_lemma(statement, [text for text in hypotheses.split(";") if text])
    goal = sequent(Problem.of_variables(len(names)), lemma, assumed)
    return [goal.showing(atom) for atom in atoms_of(goal.conclusion)]


def replayed(goal, proof, arithmetic="auto"):
    evidence = Field(json.loads(json.dumps(proof)), "evidence")
    fact = entailed(goal, evidence, Context(Arithmetic(arithmetic)))
    evidence.require_all_read()
    return fact.conclusion == goal and not fact.premises


@pytest.mark.parametrize("line", [line for kind in TRUE.values() for line in lines(kind)])
def test_a_true_lemma_is_proved_and_replays(line):
    for goal in goals(line):
        proof = prove_in_one_variable(goal)
        assert proof
        assert replayed(goal, proof)


@pytest.mark.parametrize("line", lines(FALSE))
def test_a_false_lemma_is_not(line):
    assert not all(map(prove_in_one_variable, goals(line)))
