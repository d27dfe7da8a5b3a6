"""Balls, series and signs hold the truth at any precision."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_graphs import graphs, rationals

from analytic_check.backends import reals
from analytic_check.kernel import signs
from analytic_check.kernel.evaluation import signs_on
from analytic_check.network import build, calculus
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.numbers import Interval
from analytic_check.theories.taylor import series

BACKENDS = st.sampled_from([reals.arb_reals(), reals.mpmath_reals()])
X = build.inputs(1)
SCALES = st.sampled_from([Fraction(1), Fraction(1, 10**40), Fraction(1, 10**6), Fraction(8), Fraction(200)])


def holds(ball, truth, slack=Fraction(1, 10**150)):
    found = reals.ends(ball)
    if found is None:
        return True
    return (
        not mp.isnan(truth)
        and found.lo <= (value := oracle.exact(truth)) + abs(value) * slack
        and value - abs(value) * slack <= found.hi
    )


@settings(max_examples=400)
@given(BACKENDS, st.sampled_from(list(PRIMITIVES)), rationals, rationals, SCALES, st.integers(2, 200))
def test_functions_enclose_on_wide_and_thin_balls(backend, name, a, b, scale, bits):
    lo, hi = sorted((a * scale, b * scale))
    with backend.precision(bits):
        wide, thin = backend.apply(name, backend.between(lo, hi)), backend.apply(name, backend.exact(lo))
    for point in (lo, (2 * lo + hi) / 3, hi):
        assert holds(wide, oracle.evaluate(build.apply(name, X), [point], 200)[0])
    assert holds(thin, oracle.evaluate(build.apply(name, X), [lo], 200)[0])


@settings(max_examples=200)
@given(BACKENDS, st.fractions(-4, 4, max_denominator=3), rationals, rationals, st.integers(2, 200))
def test_powers_enclose(backend, q, a, b, bits):
    with backend.precision(bits):
        found = backend.power(backend.between(min(a, b), max(a, b)), q)
    for point in {a, b, min(max(Fraction(0), min(a, b)), max(a, b))}:
        assert holds(found, oracle.evaluate(build.power(X, q), [point], 200)[0])


@pytest.mark.parametrize("name", sorted(set(PRIMITIVES) - {"step", "relu"}))
@pytest.mark.parametrize("x", ["1e-60", "0.3", "7", "11.5", "40", "-0.3", "-40"])
def test_mpmath_is_as_sharp_as_its_precision(name, x):
    backend, point = reals.mpmath_reals(), abs(Fraction(x)) if name == "log" else Fraction(x)
    with backend.precision(120):
        ball = backend.apply(name, backend.exact(point))
    assert holds(ball, oracle.evaluate(build.apply(name, X), [point], 200)[0])
    assert reals.ends(ball).width <= abs(reals.ends(ball).lo) / 2**100


@pytest.mark.parametrize("backend", [reals.arb_reals(), reals.mpmath_reals()], ids=["arb", "mpmath"])
def test_a_ball_that_reaches_a_kink_is_not_smooth(backend):
    across, zero = backend.between(Fraction(-1), Fraction(1)), backend.exact(0)
    assert backend.apply("relu", across).is_finite() and backend.power(zero, Fraction(1, 2)).is_zero()
    assert not backend.apply("relu", zero, smooth=True).is_finite()
    assert not backend.power(zero, Fraction(1, 2), smooth=True).is_finite()
    assert not backend.apply("step", zero).is_finite()
    assert not backend.power(backend.nan, Fraction(0)).is_finite()


@settings(max_examples=150)
@given(BACKENDS, graphs(), rationals, st.integers(8, 200))
def test_series_enclose_exact_derivatives(backend, f, point, bits):
    with backend.precision(bits):
        (found,) = series.expand(f, backend.exact(point), 3, backend)
        scaled = found and [c * factorial for c, factorial in zip(found, (1, 1, 2, 6), strict=True)]
    for ball in scaled or ():
        (truth,) = oracle.evaluate(f, [point], 300)
        assert holds(ball, truth) or abs(truth) < 1e-200
        f = calculus.partial(f, 1, 0)


@pytest.mark.parametrize("backend", [reals.arb_reals(), reals.mpmath_reals()], ids=["arb", "mpmath"])
def test_zero_times_undefined_stays_undefined(backend):
    undefined = build.apply("log", X)
    dense = build.matmul(build.const([0, 1]), build.concat([undefined, X]), (1, 2, 1))
    for f in (build.mul(0, undefined), dense, build.power(undefined, 0), build.where(undefined, 1, 1)):
        assert series.expand(f, backend.exact(-1), 2, backend) == [None]


@settings(max_examples=300)
@given(graphs(), rationals, rationals)
def test_the_true_sign_is_among_the_possible_ones(f, a, b):
    box = (Interval(min(a, b), max(a, b)),)
    (possible,) = signs_on(f, box, False)[f]
    for point in {a, b, min(max(Fraction(0), box[0].lo), box[0].hi)}:
        (truth,) = oracle.evaluate(f, [point], 100)
        flag = signs.TROUBLE if mp.isnan(truth) else signs.flags(*np.array([truth < 0, truth == 0, truth > 0]))
        assert possible & flag


@pytest.mark.parametrize("width, order", [(3, 4), (3, 70), (51, 30)])
def test_a_dense_layer_keeps_every_coefficient_of_series_of_unequal_length(width, order):
    backend, degrees = reals.arb_reals(), [k * order // (width - 1) for k in range(width)]
    matrix = np.random.default_rng(0).integers(1, 9, (width, width))
    layer = build.matmul(build.const(matrix), build.concat(build.power(X, n) for n in degrees), (width, width, 1))
    found = series.expand(layer, backend.exact(0), order + 9, backend)
    expected = matrix @ np.equal.outer(degrees, range(order + 10))
    assert [[reals.ends(c) for c in row] for row in found] == [[(n, n) for n in row] for row in expected.tolist()]
