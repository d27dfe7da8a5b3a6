"""Each term of a float64 radius, on arguments where no other term covers for it. The truth is exact or from Arb."""

import math
import operator
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from analytic_check.backends import float_balls, float_functions, reals
from analytic_check.backends.float64 import Float64
from analytic_check.backends.float_balls import Balls
from analytic_check.errors import Disturbed

ARB, FAST = reals.arb_reals(), Float64(smooth=False)
exactly = np.frompyfunc(Fraction, 1, 1)


@pytest.fixture(autouse=True)
def precise_and_quiet():
    with ARB.precision(200), np.errstate(all="ignore"):
        yield


def corners(a):
    return [exactly(a.mid) + side * exactly(a.radii()) for side in ((0,) if a.rad is None else (-1, 1))]


def assert_holds(found, values):
    assert (abs(values - exactly(found.mid)) <= exactly(found.radii())).all()


def sample(rng, shape, mid, rad):
    return Balls(rng.uniform(1, 2, shape) * mid, None if rad is None else rng.uniform(1, 2, shape) * rad)


# Sizes of midpoint and radius: exact, negative, all radius, both, and so small that products underflow.
KINDS = [(1, None), (-1, None), (0, 1), (-1, 1), (1e-200, None), (0, 1e-200)]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.matmul])
def test_ring_operations_hold_every_corner(operation):
    rng = np.random.default_rng(0)
    for kinds in product(KINDS, repeat=2):
        a, b = (sample(rng, (3, 3), *kind) for kind in kinds)
        for x, y in product(corners(a), corners(b)):
            assert_holds(operation(a, b), operation(x, y))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axis", [0, 1])
def test_sums_and_norms_hold_every_corner(kind, axis):
    a = sample(np.random.default_rng(1), (9, 9), *kind)
    for x in corners(a):
        assert_holds(a.sum(axis), x.sum(axis))
        assert (exactly(a.norm(axis)) >= abs(x).sum(axis)).all()


def test_a_long_sum_allows_for_a_rounding_in_every_step():
    column = np.full((200, 2), 2.0**-53)
    column[0] = 1
    assert_holds(Balls(column).sum(0), exactly(column).sum(0))
    assert_holds(Balls(0 * column, column).sum(0), exactly(column).sum(0))
    assert (exactly(Balls(column).norm(0)) >= exactly(column).sum(0)).all()


@pytest.mark.parametrize("kind", [*KINDS, (1, 1e-20), (-1, 1e-20), (1e-20, 1)])
def test_ends_and_magnitudes_are_rounded_outwards(kind):
    a = sample(np.random.default_rng(2), 30, *kind)
    lo, hi = map(exactly, a.ends())
    for x in corners(a):
        assert ((lo <= x) & (x <= hi) & (abs(x) <= exactly(a.magnitude()))).all()


def test_a_ball_between_two_numbers_holds_both():
    rng = np.random.default_rng(3)
    lo, hi = np.sort(rng.normal(size=(2, 200)) * 10.0 ** rng.integers(-3, 3, (2, 200)), axis=0)
    for end in (lo, hi):
        assert_holds(Balls.between(lo, hi), exactly(end))


@pytest.mark.parametrize("value", [Fraction(1, 3), Fraction(-1, 3), Fraction(1, 10**400), 2**60 + 1])
def test_a_rounded_number_is_in_its_ball(value):
    assert_holds(Balls.around(value), value)


def test_the_growth_of_rounding_errors_is_at_least_the_classical_gamma():
    for terms in (1, 1000, 2**31):
        share = Fraction(terms, 2**53)
        assert float_balls._growth(terms) >= share / (1 - share)
    assert float_balls._growth(2**50) == np.inf


def assert_function_holds(found, function, points):
    for mid, rad, x in zip(found.mid.tolist(), found.radii().tolist(), points, strict=True):
        assert abs(function(x) - mid) <= rad, x


@pytest.mark.parametrize("name", ["exp", "sigmoid", "softplus", "tanh", "atan", "erfc", "sin", "cos"])
@pytest.mark.parametrize("radius", [None, 2.0**-30, 2.0**-10])
def test_a_function_holds_both_ends_of_a_thin_ball(name, radius):
    rng = np.random.default_rng(4)
    mid = np.concatenate([rng.uniform(-reach, reach, 25) for reach in (0.01, 1, 12)] + [[0, -400, 400, 1e-310]])
    a = Balls(mid, radius and np.full(mid.shape, radius))
    with ARB.precision(1500):
        for x in corners(a):
            assert_function_holds(FAST.apply(name, a), lambda t: ARB.apply(name, ARB.exact(t)), x)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_a_wave_holds_its_crests_and_its_far_values(name):
    mid = np.arange(-8, 9) * (np.pi / 2)
    for shift, radius in ((0, 0.1), (0.09, 0.1), (-0.09, 0.1), (0, 2), (0.7, 0.1)):
        a = Balls(mid + shift, np.full(mid.shape, float(radius)))
        for x in (*corners(a), exactly(mid if abs(shift) < radius else a.mid)):
            assert_function_holds(FAST.apply(name, a), lambda t: ARB.apply(name, ARB.exact(t)), x)
    far = 3.0 ** np.arange(5, 45)
    assert_function_holds(FAST.apply(name, Balls(far)), lambda t: ARB.apply(name, ARB.exact(t)), far.tolist())


@pytest.mark.parametrize("q", ["-1", "1/2", "-1/2", "1/3", "-7/5"])
def test_a_root_or_an_inverse_is_rounded(q):
    rng, q = np.random.default_rng(5), Fraction(q)
    x = np.concatenate([rng.uniform(1, 4, 300), 10.0 ** rng.uniform(-50, 50, 30)])
    assert_function_holds(FAST.power(Balls(x), q), lambda t: ARB.power(ARB.exact(t), q), x.tolist())


@pytest.mark.parametrize("degree", [1, 9])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_taylor_table_allows_for_rounding_and_for_its_remainder(degree, sign):
    class Table(float_functions._TaylorTable):
        _DEGREE = degree

    x = np.random.default_rng(6).uniform(-0.1, 0.1, 150)
    for function in (lambda t: sign * t.exp() / 3, lambda t: sign * t.sin() / 3, lambda t: sign * (40 * t).exp()):
        assert_function_holds(Table(function, -1, 1)(x), lambda t, f=function: f(ARB.exact(t)), x.tolist())


def test_constants_hold_their_values_and_a_wide_one_is_refused():
    for found, value in ((float_functions.pi(), ARB.pi()), (float_functions._enclosed(-ARB.pi()), -ARB.pi())):
        assert abs(value - found.mid.item()) <= found.rad.item()
    with pytest.raises(ArithmeticError):
        float_functions._enclosed(ARB.between(Fraction(1), Fraction(2)))


def test_the_logarithm_knows_only_positive_normal_numbers():
    x = np.array([-1, 0, 5e-324, np.inf, np.nan, 2.0**-1022, 1])
    assert FAST.finite(float_functions.log(x)).tolist() == [False] * 5 + [True] * 2


def test_a_product_of_matrices_allows_for_underflow_and_for_the_rounding_of_its_radius():
    rng = np.random.default_rng(7)
    pairs = [(sample(rng, (3, 3), 1e-310, None), sample(rng, (3, 3), 1e300, None))]
    pairs += [(sample(rng, (40, 1), mid, 1), sample(rng, (1, 40), 1, 1)) for mid in (0, 1e-17)]
    column = np.full((3000, 1), 2.0**-53)
    column[0] = 1
    pairs.append((Balls(0 * column.T, column.T), Balls(np.ones((3000, 1)))))
    for a, b in pairs:
        assert_holds(a @ b, corners(a)[-1] @ corners(b)[-1])


def test_a_sum_of_balls_without_width_is_still_rounded():
    a = sample(np.random.default_rng(8), (9, 9), 1, 0)
    assert_holds(a.sum(0), exactly(a.mid).sum(0))


@pytest.mark.parametrize("side", [1, -1])
def test_a_ball_with_one_end_beyond_the_floats_is_not_finite(side):
    a = Balls(np.array([side * 1.5e308]), np.array([1e308]))
    assert FAST.bounds(a) == (-np.inf, np.inf) and not FAST.finite(FAST.apply("tanh", a))


def test_a_wave_holds_a_crest_just_inside_either_end():
    for name, crest in (("sin", np.pi / 2), ("cos", np.pi), ("cos", 0)):
        for shift in (-0.45, 0.45):
            lo, hi = FAST.apply(name, Balls(np.array([crest + shift]), np.array([0.5]))).ends()
            assert lo <= getattr(np, name)(crest) <= hi
    lo, hi = FAST.apply("sin", Balls(np.array([0.0]), np.array([0.1]))).ends()
    assert lo > -0.11 and hi < 0.11


def test_the_slope_of_exp_is_largest_at_the_far_end_of_a_thin_ball():
    # Only the ball's inflation pays for the second order, once the rounding of the value is small beside it.
    a = Balls(np.array([0.0]), np.array([2.0**-30]))
    assert FAST.apply("exp", a).rad.item() >= 1.0001 * 2.0**-30


def test_tanh_keeps_a_radius_where_it_underflows():
    x = np.array([5e-324, 1e-320])
    assert (float_functions.tanh(x).rad > 0).all()


def test_a_taylor_table_reaches_both_ends_of_its_range():
    table = float_functions._TaylorTable(lambda t: t.exp(), -1, 1)
    assert_function_holds(table(np.array([-1.0, 1.0])), lambda t: ARB.exact(t).exp(), [-1, 1])


@pytest.mark.parametrize("rounding", [math.floor, math.ceil, round])
def test_only_rounding_to_nearest_counts_as_ieee(rounding, monkeypatch):
    class Rounded(float):
        def __add__(self, other):
            return rounding((Fraction(self) + Fraction(other)) * 2**52) / 2**52

    monkeypatch.setattr(float_balls, "np", SimpleNamespace(float64=Rounded, errstate=np.errstate))
    assert float_balls.is_ieee() == (rounding is round)


def test_a_table_charges_each_rounding_of_horners_rule_and_of_its_own_errors():
    *_, fixed, growing = float_functions._SIN._column(Fraction(0))
    assert fixed > 0 and growing >= 3 * float_balls.UNIT
    assert float_functions._COS._column(Fraction(0))[-2] > 2 * float_balls.UNIT


def test_a_constant_that_reaches_too_far_below_its_float_is_refused():
    unit = Fraction(float_balls.UNIT)
    with pytest.raises(ArithmeticError):
        float_functions._enclosed(ARB.between(1 - unit * 13 / 10, 1 + unit / 2))


def test_a_table_refuses_a_series_that_was_cut_short():
    def cut_on_wide_balls(t):
        return type(t)(t.coeffs(), prec=t.prec if t[0].is_exact() else 2)

    with pytest.raises(Disturbed):
        float_functions._TaylorTable(cut_on_wide_balls, -1, 1)(np.zeros(1))
