"""Taylor coefficients against mpmath's, and the discs' remainders against values at complex points."""

import cmath
from fractions import Fraction

import mpmath as mp
import oracle
import pytest

from analytic_check.backends import reals
from analytic_check.backends.choice import Arithmetic
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.taylor import discs, series

X = build.inputs(1)
on_both = pytest.mark.parametrize("backend", [reals.arb_reals(), reals.mpmath_reals()], ids=["arb", "mpmath"])
NAMES = {
    **{name: getattr(mp, name) for name in ("exp", "log", "sin", "cos", "tanh", "atan", "erfc")},
    "sigmoid": lambda t: 1 / (1 + mp.exp(-t)),
    "softplus": lambda t: mp.log(1 + mp.exp(t)) if t.real < 0 else t + mp.log(1 + mp.exp(-t)),
    "relu": lambda t: t if t.real > 0 else 0 * t,
}
SHAPES = [f"{name}(#)" for name in NAMES] + [f"(#)^({q})" for q in ("2", "3", "6", "-1", "-2", "1/2", "-1/2", "5/2")]


def function(text):
    code = compile(text.replace("^", "**"), text, "eval")
    return read_expression(text)[0], lambda t: eval(code, {**NAMES, "x": t})


@on_both
@pytest.mark.parametrize("shape", SHAPES)
def test_coefficients_are_those_of_the_function(backend, shape):
    f, plain = function(shape.replace("#", "1/2 + x - 3*x^2") + "*(2 + x)")
    with backend.precision(80):
        (found,) = series.expand(f, backend.exact(0), 4, backend)
    assert list(map(float, found)) == pytest.approx([float(c) for c in mp.taylor(plain, 0, 4)], rel=1e-9)


@on_both
def test_an_element_that_is_not_analytic_spoils_only_what_uses_it(backend):
    bad = build.apply("log", build.sub(X, 1))
    pair, good = build.concat([bad, X]), build.concat([X, X])
    spoilt = [build.add(bad, X), build.add(X, bad), build.mul(bad, X), build.mul(X, bad), build.apply("exp", bad)]
    spoilt += [build.matmul(a, b, (1, 2, 1)) for a, b in ((pair, good), (good, pair), (pair, build.const([0, 1])))]
    spoilt += [build.where(X, 1, 2), build.apply("relu", X), build.sqrt(X), build.where(build.add(X, 1), bad, 1)]
    found = series.expand(build.concat([*spoilt, build.where(build.add(X, 1), X, bad)]), backend.exact(0), 2, backend)
    assert found[:-1] == [None] * len(spoilt) and list(map(float, found[-1])) == [0, 1, 0]


@on_both
@pytest.mark.parametrize("name", ["sigmoid", "tanh", "softplus", "atan"])
def test_coefficients_on_a_wide_ball_hold_those_at_its_points(backend, name):
    f = build.apply(name, X)
    with backend.precision(64):
        for lo, hi in ((-40, 41), (-1, 2)):
            (wide,) = series.expand(f, backend.between(Fraction(lo), Fraction(hi)), 2, backend)
            (thin,) = series.expand(f, backend.exact(1), 2, backend)
            assert wide is None or all(reals.ends(a).covers(reals.ends(b)) for a, b in zip(wide, thin, strict=True))


def assert_disc_holds(f, plain, radius):
    with Arithmetic().at(64) as balls:
        interpreter = discs._Discs(balls, balls.points([[radius]]))
        disc = run(f, interpreter, {X: discs.Disc(balls.number(0), balls.number(1), balls.number(0))})
    assert interpreter.analytic.all()
    value, slope, rest = (float(part[0, 0]) for part in interpreter.filled(disc))
    for k in range(5):
        t = mp.mpc(float(radius) * cmath.exp(0.25j * cmath.pi * k))
        assert abs(plain(t) - value - slope * t) <= rest * (1 + 1e-9) + 1e-14


@pytest.mark.parametrize("shape", SHAPES)
def test_the_remainder_of_a_function_holds_on_the_circle(shape):
    positive_only = shape.startswith("log") or "/2" in shape
    for inner in ("1 + x", "1 - x", "3 + x", "1 - x^2", "1/4 + x/4") + ("-1 + x", "-3 - x^2") * (not positive_only):
        for radius in (Fraction(1, 10), Fraction(9, 10)):
            assert_disc_holds(*function(shape.replace("#", inner)), radius)


@pytest.mark.parametrize(
    "text",
    ["-3*x^2", "x^2*(-3)", "(x^2 - 2)*(x - 3)", "(x - 3)*(x^2 - 2)", "(-x)*(x + 1/100)", "x^2 + x^3 + x", "1 + x^2"]
    + [f"{name}(x)" for name in NAMES if name not in ("log", "relu")],
)
def test_the_remainder_of_a_product_or_a_sum_holds_on_the_circle(text):
    for radius in (Fraction(1, 10), Fraction(99, 100)):
        assert_disc_holds(*function(text), radius)


@pytest.mark.parametrize(
    "text, radius",
    [
        *((f"{name}(x - 2)", 2) for name in ("relu", "abs")),
        *((f"(2 - x)^({q})", 2) for q in ("-1", "1/2", "3/2")),
        ("1/(x - 2)", 2),
        ("log(2 - x)", 2),
        ("atan(x)", 1),
        ("atan(x + 2)", 5**0.5),
        ("tanh(x)", cmath.pi / 2),
        ("tanh(x - 2)", abs(2 + 0.5j * cmath.pi)),
        ("sigmoid(x)", cmath.pi),
        ("softplus(x)", cmath.pi),
        ("1/(4 - x^2)", 2),
        ("1/(3 - x) + 1/(2 - x)", 2),
    ],
)
def test_a_disc_stops_just_short_of_the_nearest_singularity(text, radius):
    f, radii = read_expression(text)[0], [Fraction(radius) * share for share in (Fraction(99, 100), Fraction(101, 100))]
    with Arithmetic().at(64) as balls:
        assert discs.analytic_within(f, radii, balls).tolist() == [True, False]
    assert not discs.is_entire(f)


@pytest.mark.parametrize("order", [1, -1])
def test_a_disc_keeps_both_values_when_a_constant_is_added_on_either_side(order):
    # The pole of 1 / (exp(x) - 2) is at log 2.
    f = build.power(Node("add", (build.apply("exp", X), build.const(-2))[::order]), -1)
    with Arithmetic().at(64) as balls:
        assert discs.analytic_within(f, [Fraction(1, 2), Fraction(7, 10)], balls).tolist() == [True, False]


@pytest.mark.parametrize("shift", [1, -1])
def test_a_disc_does_not_reach_a_switch_in_any_element(shift):
    conditions = build.add(X, build.const([5, shift]))
    with Arithmetic().at(64) as balls:
        found = discs.analytic_within(build.where(conditions, X, 0), [Fraction(1, 2), Fraction(1), Fraction(2)], balls)
    assert found.tolist() == [True, False, False]
    assert not discs.is_entire(build.where(conditions, X, 0))


@pytest.mark.parametrize("text", ["exp(x)*sin(x)^2", "x*log(2) + tanh(1)", "erfc(x)^0"])
def test_singular_functions_of_constants_leave_a_function_entire(text):
    f = read_expression(text)[0]
    assert discs.is_entire(f) and mp.isfinite(oracle.evaluate(f, [0])[0])


def test_a_disc_adds_constants():
    assert_disc_holds(*function("x*(exp(1) + sin(1))"), Fraction(1))


@on_both
def test_one_series_is_added_to_each_of_several(backend):
    (first, second) = series.expand(build.add(X, build.const([1, 2])), backend.exact(0), 1, backend)
    assert list(map(float, first + second)) == [1, 1, 2, 1]


def test_the_cost_of_a_series_counts_products_functions_order_and_precision():
    dense = build.matmul(build.const([2, 3]), X, (2, 1, 1))
    assert series.cost(dense, 9, 100) == 2 * 10 * 100
    assert series.cost(dense, 9, 2) == 2 * 10 * 64
    assert series.cost(build.apply("exp", dense), 9, 2000) == (4 + 2 * 10) * 10 * 2000 * 2


def test_a_dense_layer_keeps_the_orders_of_every_block(monkeypatch):
    monkeypatch.setattr("analytic_check.theories.taylor.arb_series._ORDERS_AT_ONCE", 2)
    arb, f = reals.arb_reals(), build.matmul(build.const([2]), function("(1 + x)^3")[0], (1, 1, 1))
    assert list(map(float, series.expand(f, arb.exact(0), 3, arb)[0])) == [2, 6, 6, 2]
