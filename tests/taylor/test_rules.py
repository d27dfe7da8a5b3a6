"""Each hypothesis of these rules is needed."""

from fractions import Fraction

import pytest
from shorthand import between, f, field

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.legacy import has_exact_coefficients
from analytic_check.errors import InputError, NotProved
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import discs, series
from analytic_check.theories.taylor.line import is_narrow, read_line


def refused(reason):
    return pytest.raises(NotProved, match=reason)


X = build.inputs(1)


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


PAIR = build.concat([X, X])


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


ZERO = build.const(0)


LINE = {"at": ["0"], "direction": ["1"]}


SERIES = {**LINE, "order": 0, "digits": 5}


ARB = reals.arb_reals()
HALF = Fraction(1, 2)


def test_digits_count_from_the_end_that_is_worse():
    assert not is_narrow(between(0, "1/9"), 1) and not is_narrow(between(-10, -9), 1)


def test_an_enclosure_that_ends_at_zero_holds_it():
    assert is_narrow(between(0, "1/10"), 1) and is_narrow(between("-1/10", 0), 1)


def test_a_radius_that_was_shown_does_not_vouch_for_a_larger_one():
    def claim(radius):
        statement = {"at": ["0"], "direction": ["1"], "order": 0, "digits": 5, "verdict": "analytic", "entire": False}
        statement |= {"coefficients": [{"lo": "1", "hi": "1"}], "radius": radius}
        return certify(Problem.of_function(f("1/(1 - x)"), 1), "taylor", statement, {"bits": 64, "radius_bits": 64})

    assert claim("1/2").kind == "taylor"
    with refused("radius"):
        claim("2")


def test_every_coefficient_has_its_digits():
    coefficients = [{"lo": "0", "hi": "0"}, {"lo": "1/2", "hi": "2"}]
    statement = {"at": ["0"], "direction": ["1"], "order": 1, "digits": 5, "verdict": "analytic"}
    with refused("digits"):
        certify(function(X), "taylor", {**statement, "coefficients": coefficients}, {"bits": 64})


def test_every_coefficient_must_have_its_exact_value():
    def has(*values):
        return has_exact_coefficients(f("1 + 2*x"), (X, ZERO), between(0, 0), enumerate(values), 64, AUTO)

    assert has(1, 2, 0) and not has(1, 3, 0) and not has(0, 0, 0)


def test_a_pinned_function_has_its_value_also_where_it_is_written_another_way():
    def has(value):
        pin = f("x^3 + x"), build.const(2)
        return has_exact_coefficients(f("x*(x^2 + 1)"), pin, between("9/10", "11/10"), [(0, value)], 64, AUTO)

    assert has(2) and not has(0)


def test_a_series_cannot_demand_endless_work():
    order, problem = limits.ORDER, Problem.of_function(f("sin(x)"), 1)
    statement = {
        **SERIES,
        "order": order,
        "verdict": "analytic",
        "coefficients": [{"lo": "0", "hi": "0"}] * (order + 1),
    }
    with other_refused("work for a series"):
        certify(problem, "taylor", statement, {"bits": limits.BITS})


def test_a_line_is_about_one_residual_and_steps_that_fit():
    with other_refused("more than one residual"):
        read_line(Problem.of_function(PAIR, 1), field(LINE))
    stored = Problem.of_function(build.total(build.weight("w", (2,), build.const([1, 2]))), 1)
    with other_refused("fits no tensor"):
        read_line(stored, field({**LINE, "weight_direction": {"w": ["1"]}}))


@pytest.mark.parametrize(
    "lo, hi, narrow", [("-1/10", "1/10", True), ("-1/9", 0, False), (10, 11, True), (9, 10, False)]
)
def test_one_digit_is_a_tenth(lo, hi, narrow):
    assert is_narrow(between(lo, hi), 1) is narrow


def test_a_constant_beside_a_moving_element_does_not_freeze_it():
    pair = build.concat([2, X])
    with AUTO.at(64) as e:
        assert [float(c) for c in series.expand(pair, ARB.exact(3), 1, ARB)[1]] == [3, 1]
        for function in (
            build.power(build.add(pair, 1), -1),
            build.div(build.sqrt(2), build.sub(build.power(X, 0), X)),
        ):
            assert discs.analytic_within(function, [HALF, Fraction(2)], e).tolist() == [True, False]
