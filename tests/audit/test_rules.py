"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import pytest

from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.margin import require_margin
from analytic_check.theories.audit.witness import violation

X = build.inputs(1)
ZERO = Fraction(0)
ONE = Fraction(1)


W = build.weight("w", (), build.const(1))


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]
CONTEXT = Context()


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}


def field(value):
    return Field(value, "evidence")


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


OTHER_BOX = (Interval(Fraction(0), Fraction(1)),)


W = build.weight("w", ())


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


Y = build.call(X, 1)


OTHER_BOX = (Interval(Fraction(0), ONE),)
UNIT = [["0", "1"]]


def at_least_zero(network):
    return Problem(network, 1, (Constraint(Y, ">="),))


def test_one_weight_without_a_value_leaves_no_margin():
    problem = Problem(build.add(W, build.weight("v", ())), 1, (Constraint(build.call(X, 1), ">="),))
    with refused("stored weights"):
        require_margin(problem, BOX, ZERO, [], field({"cover": ONE_CELL}), CONTEXT)


def test_the_enclosure_of_a_witness_does_not_end_at_zero():
    statement = {"box": SIDES, "verdict": "no", "witness": {"x": ["-1"], "h": {"lo": "-2", "hi": "0"}}}
    with refused("holds zero"):
        certify(function(X), "satisfied", statement, {"bits": 64})


def test_a_witness_is_in_the_box_in_every_coordinate():
    problem = Problem.of_function(build.total(build.inputs(2)), 2)
    with pytest.raises(NotProved, match="outside the box"):
        violation(problem, OTHER_BOX * 2, (Fraction(1), Fraction(2)), 0, 64, Context())


def test_a_weight_without_a_value_must_be_learned():
    with other_refused("not learned"):
        certify(Problem.of_function(W, 1), "inductive_bias", {"box": [["0", "1"]], "learned": [], "verdict": "no"}, {})


@pytest.mark.parametrize(
    "network, radius, margin, reason",
    [(W, -1, 0, "negative"), (W, 0, -1, "negative"), (build.weight("w", ()), 0, 0, "stored weights")],
)
def test_a_margin_is_not_negative_and_is_about_stored_weights(network, radius, margin, reason):
    with other_refused(reason):
        require_margin(at_least_zero(network), OTHER_BOX, radius, ["w"], field({"cover": ONE_CELL}), Context(), margin)


def test_a_stated_margin_is_checked_in_every_element():
    problem = Problem(build.concat([W, build.add(W, 5)]), 1, (Constraint(build.call(X, 2), ">="),))
    statement = {"box": UNIT, "verdict": "yes", "witness": None}
    evidence = {"margin": {"cover": ONE_CELL}, "holds": None}
    certify(problem, "satisfied", {**statement, "margin": "1/2"}, evidence)
    with other_refused("not shown on the cover"):
        certify(problem, "satisfied", {**statement, "margin": "2"}, evidence)


def test_a_witness_lies_in_the_box_and_has_a_value_that_can_be_written():
    statement = {"box": [["1", "2"]], "verdict": "no", "witness": {"x": ["0"], "h": None}}
    with other_refused("outside the box"):
        certify(
            Problem.of_function(build.power(X, -1), 1),
            "satisfied",
            statement,
            {"node": 1, "element": 0, "bits": 64},
        )
    statement["witness"] = {"x": ["1"], "h": {"lo": "1", "hi": "2"}}
    with other_refused("its enclosure"):
        certify(Problem.of_function(build.apply("exp", build.mul(10**9, X)), 1), "satisfied", statement, {"bits": 64})
