"""The normal form has the graph's value, and the zero test accepts only zero."""

import math
from fractions import Fraction

import mpmath as mp
import oracle
import pytest
from algebra.polynomial import exact, is_zero, value_at
from hypothesis import assume, given, settings
from random_graphs import graphs, rationals

from analytic_check.backends import reals
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra, prime_powers
from analytic_check.kernel.algebra.polynomials import TURN, TooHard
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.readers.expressions import read_expression

ARB, X = reals.arb_reals(), build.inputs(1)


def normal_form(f, near=None, steps=200_000):
    algebra = Algebra(ARB, steps)
    symbol = algebra.symbol(near)
    return algebra, symbol, run(f, exact(algebra), {X: row([symbol])})[0, 0]


@pytest.mark.parametrize("knows_the_point", [False, True])
@settings(max_examples=300)
@given(f=graphs(8), point=rationals)
def test_the_normal_form_has_the_value_of_the_graph(knows_the_point, f, point):
    (truth,), (check,) = oracle.evaluate(f, [point], 80), oracle.evaluate(f, [point + Fraction(1, 10**60)], 120)
    assume(abs(truth - check) < 1e-40)
    with ARB.precision(300):
        algebra, symbol, p = normal_form(f, ARB.exact(point) if knows_the_point else None)
        value = value_at(p, ARB.exact(point))
    assume(value.is_finite())
    assert abs(reals.ends(value.re).mid - oracle.exact(truth)) < 1e-40 + reals.ends(value.re).width
    assert not reals.sign(value.im)


@settings(max_examples=300)
@given(graphs(), graphs(), rationals)
def test_what_is_called_zero_without_any_ball_is_zero(f, g, point):
    difference = build.sub(f, g)
    algebra, _, p = normal_form(difference)
    (truth,) = oracle.evaluate(difference, [point])
    assert not is_zero(p) or mp.isnan(truth) or abs(truth) < 1e-40


@pytest.mark.parametrize(
    "text, expected",
    [
        ("relu(x) - relu(-x) - x", True),
        ("relu(x)*relu(-x)", True),
        ("abs(x)^2 - x^2", True),
        ("relu(3*x) - 3*relu(x)", True),
        ("exp(log(x)) - x", True),
        ("log(sigmoid(x)) + softplus(-x)", True),
        ("sin(x) + sin(x + 2*pi/5) + sin(x + 4*pi/5) + sin(x + 6*pi/5) + sin(x + 8*pi/5)", True),
        ("relu(x) - x", False),
        ("relu(x)", False),
        ("relu(-3*x) + 3*relu(x)", False),
        ("sqrt(x^2) - x", False),
        ("log(x^2) - 2*log(x) + sqrt(x^2) - x", False),
        ("sqrt(x^2 + 2*x + 1) - x - 1", False),
        ("atan(x) + atan(1/x) - pi/2", False),
        ("sin(x) + sin(x + 2*pi/5) + sin(x + 4*pi/5) + sin(x + 6*pi/5)", False),
    ],
)
def test_with_nothing_known_of_x_only_universal_identities_pass(text, expected):
    algebra, _, p = normal_form(read_expression(text)[0])
    assert is_zero(p) is expected


def test_a_branch_that_is_not_taken_leaves_no_undefined_atom():
    guarded = build.where(build.power(X, 2), build.div(1, X), 1)
    algebra, _, p = normal_form(guarded)
    assert algebra.is_total(p)


@pytest.mark.parametrize("order", [3, 4, 6, 9, 15, 35])
def test_roots_of_unity_cancel_only_when_all_are_there(order):
    algebra = Algebra(ARB)
    roots = [algebra.term({TURN: Fraction(2 * k, order)}) for k in range(order)]
    x = algebra.symbol()
    assert is_zero(algebra.total(roots) * x)
    assert not is_zero(algebra.total(roots[1:]) * x)


@pytest.mark.parametrize("n", [1, 2, 12, 997**2, 2**40 * 3, (10**9 + 7) ** 2 * 50])
def test_prime_powers_multiply_back(n):
    assert n == math.prod(p**k for p, k in prime_powers(n).items())


def test_the_algebra_stops_at_its_limit_of_steps():
    f, _ = read_expression("(x + sin(x) + exp(x) + 1)^200 - 1")
    with pytest.raises(TooHard):
        algebra, _, p = normal_form(f, steps=20_000)
        is_zero(p)


@pytest.mark.parametrize("sign, expected", [(1, True), (-1, False)])
def test_three_equal_terms_have_norm_zero_without_summing_to_zero(sign, expected):
    """With r = 2 written as a cube root, 4 + 2r + r^2 = 12 and 8 - 2r - r^2 = 0, and both have norm 0."""
    text = "8 - 2*R - R^2" if sign > 0 else "4 + 2*R + R^2"
    f, _ = read_expression(text.replace("R", "((sin(x)^2 + cos(x)^2 + 7 + sqrt(x^2 + 2*x + 1) - x - 1)^(1/3))"))
    with ARB.precision(64):
        algebra, _, p = normal_form(f, ARB.between(Fraction(1), Fraction(1001, 1000)), steps=2_000_000)
        assert is_zero(p) is expected
