"""The prover for one variable, on lemmas of each kind."""

import pytest
from one_variable_cases import FALSE, TRUE, goals, lines, replayed

from analytic_check.search.lemma.one_variable import prove_in_one_variable
from analytic_check.search.lemma.special_points import approximate


@pytest.mark.parametrize("line", [line for kind in TRUE.values() for line in lines(kind)])
def test_a_true_lemma_is_proved_and_replays(line):
    for goal in goals(line):
        assert replayed(goal, prove_in_one_variable(goal))


@pytest.mark.parametrize("arithmetic", ["arb", "mpmath"])
@pytest.mark.parametrize("line", [lines(kind)[2] for kind in TRUE.values()])
def test_a_proof_replays_in_each_arithmetic(line, arithmetic):
    for goal in goals(line):
        assert replayed(goal, prove_in_one_variable(goal), arithmetic)


@pytest.mark.parametrize("line", lines(FALSE))
def test_a_false_lemma_gets_a_point_at_which_it_fails(line):
    stuck = []
    assert not all(prove_in_one_variable(goal, stuck) for goal in goals(line))
    assert stuck[-1].point


@pytest.mark.parametrize(
    ("line", "point"), [("cosh(t - 3) > 1", 3), ("sin(t) > 0 | 0 < t <= pi", 3.141592654), ("t < 5 | t^2 <= 25", 5)]
)
def test_a_single_point_of_failure_is_found(line, point):
    stuck = []
    assert not prove_in_one_variable(*goals(line), stuck)
    assert float(approximate(stuck[0].point)) == pytest.approx(point)


def test_a_zero_without_a_closed_form_is_located():
    stuck = []
    assert not prove_in_one_variable(*goals("cos(t) != t"), stuck)
    assert 0.739 < approximate(stuck[0].lo) < 0.7390851332 < approximate(stuck[0].hi) < 0.7391


def test_other_variables_and_their_assumptions_are_ignored():
    (goal,) = goals("u > 0 and tanh(t) < t | u*t > 1; t > 0; u < 3")[1:]
    assert replayed(goal, prove_in_one_variable(goal))
    stuck = []
    assert not prove_in_one_variable(*goals("u + t > 0 | u > 0; t > 0"), stuck)
    assert not stuck
