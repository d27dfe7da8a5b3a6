"""Exact Taylor coefficients."""

from fractions import Fraction

from shorthand import between, f

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.coefficients import exact_coefficients
from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.theories.taylor.exact import HasCoefficients, by_exact_jets

X, ZERO = build.inputs(1), build.const(0)


def has(h, values, pinned=X, constant=ZERO, near=(0, 0)):
    try:
        goal = HasCoefficients(h, pinned, constant, between(*near), tuple(values))
        return not exact_coefficients(goal, 64, AUTO).premises
    except NotProved:
        return False


def test_every_coefficient_must_have_its_exact_value():
    h = f("1 + 2*x")
    assert has(h, enumerate([1, 2, 0])) and not has(h, enumerate([1, 3, 0])) and not has(h, enumerate([0, 0, 0]))
    assert not has(h, [(1, 3), (1, 2)])


def test_a_value_may_be_a_formula():
    assert has(f("exp(1 + x)"), [(2, f("exp(1)/2"))]) and not has(f("exp(1 + x)"), [(2, f("exp(1)"))])


def test_a_pinned_function_has_its_value_also_where_it_is_written_another_way():
    pin = f("x^3 + x"), build.const(2), ("9/10", "11/10")
    assert has(f("x*(x^2 + 1)"), [(0, 2)], *pin) and not has(f("x*(x^2 + 1)"), [(0, 0)], *pin)


def test_orders_do_not_count_from_the_end():
    assert not has(f("1 + 2*x"), [(1, 2), (-1, 2)])


def test_no_element_is_overlooked_and_constants_do_not_move():
    pair = build.add(X, build.const([0, 1]))
    assert not has(pair, [(0, 0)]) and not has(build.element(build.apply("sin", pair), 1), [(0, 0)], pair)
    assert not has(X, [(0, X)]) and not has(X, [(0, 0)], X, X)


def test_what_the_simplifier_takes_away_is_left_to_prove():
    goal = HasCoefficients(f("1 + x"), X, ZERO, between(0, 0), ((0, Fraction(0)),))
    assert by_exact_jets(goal, AUTO.reals, 1000, lambda p, _: p).premises
