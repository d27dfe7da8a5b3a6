"""Every float64 operation encloses what Arb computes, at ordinary, saturated and extreme arguments."""

import operator
from fractions import Fraction

import numpy as np
import pytest

from analytic_check.backends.float64 import Float64
from analytic_check.backends.float_balls import Balls
from analytic_check.backends.precise import Precise
from analytic_check.backends.reals import arb_reals
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor
from analytic_check.theories.taylor.jets import Jets

ARB = arb_reals()
FAST, SLOW = Float64(smooth=False), Precise(ARB, smooth=False)
EXPONENTS = [Fraction(q) for q in ("0", "2", "3", "8", "101", "-1", "-2", "-3", "1/2", "-1/2", "3/2", "1/3", "-7/5")]
SPECIAL = [0, 5e-324, 2.0**-1022, 2.0**-400, 1 / 740, 1 / 64, 0.75, 1, 1.5, np.pi, 7, 17, 20, 300, 709, 710, 1.7e308]


@pytest.fixture(autouse=True)
def precise_and_quiet():
    with ARB.precision(2300), np.errstate(all="ignore"):
        yield


def numbers(rng, count=600):
    scales = [rng.uniform(-reach, reach, count // 6) for reach in (0.004, 1, 5, 40, 800)]
    extreme = rng.uniform(-1, 1, count // 6) * 2.0 ** rng.integers(-1074, 1024, count // 6)
    special = np.array(SPECIAL, dtype=float)
    return rng.permutation(np.concatenate([*scales, extreme, special, -special, np.nextafter(special, 9)]))


def balls(rng, mid):
    return Balls(mid, np.abs(mid) * 2.0 ** rng.integers(-60, 2, mid.shape) * rng.integers(0, 2, mid.shape))


def member(rng, a):
    """Exact numbers in the balls, most of them at an end."""
    return SLOW.floats(a.mid) + SLOW.floats(a.radii()) * SLOW.floats(np.clip(rng.uniform(-3, 3, a.shape), -1, 1))


def assert_encloses(found, truth):
    assert found.shape == truth.shape == found.radii().shape
    known = FAST.finite(found)
    assert known.any()
    lows, highs = FAST.bounds(found)
    for mid, rad, lo, hi, value in zip(
        *(a[known] for a in (found.mid, found.radii(), lows, highs, truth)), strict=True
    ):
        assert value.is_finite()
        assert not (abs(value - float(mid)) > float(rad) or value < float(lo) or value > float(hi)), (mid, rad)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("name", PRIMITIVES)
def test_functions_enclose_the_true_value(name, wide):
    rng = np.random.default_rng(1)
    a = balls(rng, numbers(rng)) if wide else Balls(numbers(rng))
    x = member(rng, a)
    with ARB.precision(200):
        assert_encloses(FAST.apply(name, a), SLOW.apply(name, x))


@pytest.mark.parametrize("name", sorted(set(PRIMITIVES) - {"step"}))
def test_functions_are_accurate(name):
    y = FAST.apply(name, Balls(np.linspace(0.01, 6, 500)))
    assert (y.radii() <= 3e-15 * np.maximum(np.abs(y.mid), 1)).all()


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("exponent", EXPONENTS, ids=str)
def test_powers_enclose_the_true_value(exponent, wide):
    rng = np.random.default_rng(2)
    a = balls(rng, numbers(rng)) if wide else Balls(numbers(rng))
    x = member(rng, a)
    with ARB.precision(200):
        assert_encloses(FAST.power(a, exponent), SLOW.power(x, exponent))


@pytest.mark.parametrize("exact", [(0, 0), (0, 1), (1, 0), (1, 1)])
@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.matmul])
def test_ring_operations_enclose_the_true_value(operation, exact):
    rng = np.random.default_rng(3)
    for shape in ((150, 2, 2), (24, 24)):
        mids = [numbers(rng)[: np.prod(shape)].reshape(shape) for _ in range(2)]
        a, b = (Balls(mid) if flag else balls(rng, mid) for mid, flag in zip(mids, exact, strict=True))
        assert_encloses(operation(a, b), operation(member(rng, a), member(rng, b)))


def test_sums_and_products_that_cancel_are_enclosed():
    rng = np.random.default_rng(4)
    half = rng.normal(size=(20, 200)) * 10.0 ** rng.integers(-8, 8, (20, 200))
    a, ones = Balls(np.hstack([half, -half * (1 + 2.0**-50)])), np.ones((400, 1))
    assert_encloses(a.sum(1), member(rng, a).sum(1))
    assert_encloses(a @ Balls(ones), member(rng, a) @ SLOW.floats(ones))


def test_hulls_ends_and_choices_enclose_their_arguments():
    rng = np.random.default_rng(5)
    a, b, c = (balls(rng, numbers(rng)) for _ in range(3))
    x, y, z = (member(rng, part) for part in (a, b, c))
    assert_encloses(FAST.hull(a, b), x)
    assert_encloses(FAST.hull(a, b), y)
    assert_encloses(FAST.hull(FAST.lower(a), FAST.upper(a)), x)
    assert_encloses(FAST.where(c, a, b), SLOW.where(z, x, y))
    for bound, value in ((FAST.magnitude(a), abs(x)), (FAST.larger(a, b), x), (FAST.larger(a, b), y)):
        assert not (SLOW.signs(SLOW.floats(bound.mid) - value) < 0).any()


def test_constants_are_enclosed():
    tensor = Tensor([Fraction(1, 3), Fraction(1, 10**400), Fraction(10**400), Fraction(2**60 + 1)])
    assert_encloses(FAST.const(tensor), SLOW.const(tensor))
    assert FAST.finite(FAST.const(tensor)).tolist() == [[True, True, False, True]]
    assert_encloses(FAST.pi(), SLOW.pi())


@pytest.mark.parametrize("mid, rad", [(np.nan, 0), (np.inf, None), (-np.inf, None), (1, np.inf), (1, np.nan)])
def test_an_undefined_element_stays_undefined(mid, rad):
    bad = Balls(np.full((2, 2), float(mid)), None if rad is None else np.full((2, 2), float(rad)))
    zero = FAST.floats(np.zeros((2, 2)))
    results = [FAST.apply(name, bad) for name in PRIMITIVES] + [FAST.power(bad, q) for q in EXPONENTS]
    for operation in (operator.add, operator.sub, operator.mul, operator.matmul, FAST.hull, FAST.larger, FAST.smaller):
        results += [operation(bad, zero), operation(zero, bad)]
    results += [bad.sum(0), FAST.where(bad, zero, zero), FAST.lower(bad), FAST.upper(bad), FAST.magnitude(bad)]
    for result in results:
        assert not FAST.finite(result).any() and not FAST.signs(result).any()


def test_a_kink_is_not_smooth():
    smooth, across = Float64(smooth=True), Balls(np.array([0.0, 1.0, 3.0]), np.array([0.0, 1.0, 1.0]))
    for y in (smooth.apply("relu", across), smooth.power(across, Fraction(1, 2)), smooth.where(across, across, across)):
        assert smooth.finite(y).tolist() == [False, False, True]
    assert FAST.finite(FAST.power(across, Fraction(1, 2))).all()


@pytest.mark.parametrize("name", PRIMITIVES)
def test_jets_enclose_the_true_coefficients(name):
    rng = np.random.default_rng(6)
    a = balls(rng, rng.uniform(-4, 4, (30, 1)))
    fast, slow = Jets(Float64(smooth=True), 4), Jets(Precise(ARB, smooth=True), 4)
    found, truth = fast.apply(name, fast.variable(a)), slow.apply(name, slow.variable(member(rng, a)))
    analytic = FAST.finite(found[0])
    for coefficient, true in zip(found, truth, strict=True):
        assert_encloses(coefficient[analytic], true[analytic])
