"""A batch in which one element is unlike the others: what holds for some must not be taken for all."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from analytic_check import budget
from analytic_check.backends import float_functions, reals
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.backends.float_balls import Balls
from analytic_check.elaborate import zero_test
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.ranges import Range, Ranges
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.numbers import Interval
from analytic_check.theories.covers.rational_signs import rational_signs
from analytic_check.theories.inequalities.sign_test import SignTest
from analytic_check.theories.taylor import discs, series

ARB, X, HALF = reals.arb_reals(), build.inputs(1), Fraction(1, 2)


def test_a_wide_ball_is_not_treated_like_the_thin_one_beside_it():
    with AUTO.at(53) as e:
        assert e.bounds(e.apply("exp", Balls(np.zeros(2), np.array([0.0, 1.0]))))[1][1] >= np.e
        assert np.array(e.bounds(Balls(np.array([1, np.nan])))).tolist() == [[1, -np.inf], [1, np.inf]]


def test_a_table_fills_in_a_new_column_beside_a_known_one():
    table = float_functions._TaylorTable(lambda t: t.exp(), -1, 1)
    table(np.zeros(1))
    assert table(np.array([0.0, 1.0])).mid == pytest.approx([1, np.e])


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_products_of_matrices_for_each_kind_of_batch(arithmetic):
    rng = np.random.default_rng(0)
    with Arithmetic(arithmetic).at(53) as e:
        for (p, q, r), m, n in product([(2, 3, 1), (2, 3, 2), (6, 6, 6)], (1, 2), (1, 2)):
            a, b = rng.integers(-3, 4, (m, p, q)) * 1.0, rng.integers(-3, 4, (n, q, r)) * 1.0
            found = e.matmul(e.floats(a.reshape(m, -1)), e.floats(b.reshape(n, -1)), (p, q, r))
            assert e.approximate(found).tolist() == (a @ b).reshape(-1, p * r).tolist()


@pytest.mark.parametrize("arithmetic, size", [*product(["auto", "arb", "mpmath"], [2, 7]), ("arb", 70)])
def test_an_undefined_entry_spoils_its_row_or_column_even_against_zeros(arithmetic, size):
    spoilt, zeros = np.ones((size, size)), np.zeros((size, size))
    spoilt[0, 0] = np.nan
    with Arithmetic(arithmetic).at(53) as e:
        assert not e.finite(e.dot(e.floats(spoilt), e.floats(zeros)))[0].any()
        assert not e.finite(e.dot(e.floats(zeros), e.floats(spoilt)))[:, 0].any()


def test_a_constant_beside_a_moving_element_does_not_freeze_it():
    pair = build.concat([2, X])
    with AUTO.at(64) as e:
        assert [float(c) for c in series.expand(pair, ARB.exact(3), 1, ARB)[1]] == [3, 1]
        for f in (build.power(build.add(pair, 1), -1), build.div(build.sqrt(2), build.sub(build.power(X, 0), X))):
            assert discs.analytic_within(f, [HALF, Fraction(2)], e).tolist() == [True, False]


@pytest.mark.parametrize("side", [(-2, 0), (0, 2)])
def test_the_end_of_a_range_at_zero_is_no_range_of_its_own(side):
    with ARB.precision(64):
        found = Ranges(ARB).power(Range.of(*side), Fraction(-1))
    assert found.hi[0] < 0 if side[0] else found.lo[0] > 0


def test_exact_signs_need_every_slope_and_know_no_power_zero():
    x = build.inputs(2)
    long = build.mul(2**3997, build.power(build.element(x, 0), 8))  # only its slope is too long
    box = (Interval(Fraction(0), Fraction(1)), Interval(Fraction(-1), Fraction(1)))
    for f in (build.add(long, build.element(x, 1)), build.sub(build.element(x, 1), build.power(x, 0))):
        up, _ = rational_signs(walk(build.sqrt(f)), [box]).get(f, (np.zeros(1), None))
        assert not up.any()


@pytest.fixture
def algebra():
    with ARB.precision(64):
        yield Algebra(ARB)


def test_a_common_factor_with_one_atom_that_may_vanish_brings_no_pole(algebra):
    x, y = algebra.symbol(), algebra.symbol()
    for p in (algebra.pi * x + algebra.pi * y, x * algebra.exp(y) + y * algebra.exp(y), x * y * (x + y)):
        assert algebra.is_total(algebra.factor(p)[2])


def test_one_odd_or_fractional_power_among_others_decides(algebra):
    x, y = algebra.symbol(), algebra.symbol()
    test = SignTest(algebra, {max(x.atoms()): (0, 4)})
    root = algebra.power(x, HALF)
    assert not any(map(test.holds, (y * y * y + 1, y * algebra.pi, -x * x, 1 - root, 1 - root + x * Fraction(1, 8))))
    assert not test.holds(1 - algebra.power(algebra.relu(y), HALF))
    ramp = algebra.relu(y)
    assert not zero_test.is_zero(algebra, algebra.power(ramp, -1) * (ramp - y) * 2 + ramp - ramp * ramp)


def test_a_long_step_looks_at_the_clock(algebra, monkeypatch):
    looks = []
    monkeypatch.setattr(budget, "tick", lambda: looks.append(1))
    algebra.steps_left = 1000
    algebra.spend(100)
    assert looks
