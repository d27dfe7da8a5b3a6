"""A lemma's words name its variables, and nothing else has those names."""

from dataclasses import replace

import pytest

from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.network.formula import Comparison
from analytic_check.network.notation import Notation
from analytic_check.network.problem import Problem
from analytic_check.theories.lemma import Lemma

X, SIGNS = build.inputs(1), {"by": "signs", "proofs": []}


def test_a_variable_cannot_pass_for_the_output_of_a_network():
    problem = Problem.of_function(build.apply("exp", X), 1)
    stated = Lemma(("t",), Comparison(build.call(X, 1), ">", build.const(0)))
    assert certify(problem, "lemma", stated.to_json(), SIGNS).describe() == "for all real t, y > 0"
    with pytest.raises(NotProved, match="y names both"):
        certify(problem, "lemma", replace(stated, variables=("y",)).to_json(), SIGNS)


def test_an_input_that_is_used_has_a_name():
    stated = Lemma(("t",), Comparison(build.power(X, 2), ">=", build.const(0)))
    assert certify(Problem.of_variables(1), "lemma", stated.to_json(), SIGNS)
    with pytest.raises(NotProved, match="needs a name"):
        certify(Problem.of_variables(0), "lemma", replace(stated, variables=()).to_json(), SIGNS)


def test_the_inputs_have_no_second_set_of_names():
    x = build.inputs(2)
    problem = Problem.of_function(build.power(build.element(x, 0), 2), 2)
    stated = Lemma(("b", "a"), Comparison(build.call(x, 1), ">=", build.const(0))).to_json()
    assert certify(problem, "lemma", stated, SIGNS)
    with pytest.raises(NotProved, match="names its own variables"):
        certify(replace(problem, notation=Notation((("a", 1), ("b", 1)), (("y", 1),))), "lemma", stated, SIGNS)
