"""The mpmath back end holds what Arb computes at a far higher precision, however long the operands are."""

import operator
from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from analytic_check.backends import reals
from analytic_check.network.primitives import PRIMITIVES

ARB, MPMATH = reals.arb_reals(), reals.mpmath_reals()
BITS = st.integers(2, 130)
# Round numbers with a few stray bits far below them, which is where mpmath takes its shortcuts.
ANCHORS = st.sampled_from([Fraction(n, 4) for n in (0, 1, 2, 3, 4, 8, 100, -1, -2, -4)])
STRAY_BITS = st.lists(st.tuples(st.sampled_from([-1, 1]), st.integers(1, 700)), max_size=3)
LONG = st.builds(
    lambda anchor, bits: anchor + sum(Fraction(sign, 2**place) for sign, place in bits), ANCHORS, STRAY_BITS
)


def assert_agree(compute, bits):
    with MPMATH.precision(bits):
        found = reals.ends(compute(MPMATH))
    with ARB.precision(6000):
        truth = reals.ends(compute(ARB))
    assert found is None or (truth is not None and found.lo <= truth.hi and truth.lo <= found.hi)


@settings(max_examples=1500)
@given(st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]), LONG, LONG, BITS)
@example(operator.add, 1 - Fraction(1, 2**300), Fraction(1, 2**150) + Fraction(1, 2**500), 96)
def test_operations(operation, a, b, bits):
    assert_agree(lambda backend: operation(backend.exact(a), backend.exact(b)), bits)


@pytest.mark.parametrize("name", PRIMITIVES)
@settings(max_examples=150)
@given(LONG, BITS)
@example(Fraction(1, 4) + Fraction(1, 2**200), 96)
@example(Fraction(1, 4) + Fraction(1, 2**5000), 96)
def test_functions(name, x, bits):
    assert_agree(lambda backend: backend.apply(name, backend.exact(x)), bits)


@settings(max_examples=400)
@given(st.fractions(-5, 5, max_denominator=3), LONG, BITS)
@example(Fraction(1, 3), Fraction(1, 4) + Fraction(1, 2**200), 96)
def test_powers(exponent, x, bits):
    assert_agree(lambda backend: backend.power(backend.exact(x), exponent), bits)


@settings(max_examples=400)
@given(LONG, LONG, BITS)
def test_comparisons(a, b, bits):
    with MPMATH.precision(bits):
        x, y = MPMATH.exact(a), MPMATH.exact(b)
        assert (x > y, x >= y, x < y, x <= y) == (a > b, a >= b, a < b, a <= b)
        assert reals.ends(x.union(y)) == (min(a, b), max(a, b))


def test_long_operands_that_cancel_lose_nothing():
    tiny = Fraction(1, 2**500)
    with MPMATH.precision(64):
        assert reals.ends(MPMATH.exact(1 + tiny) - 1) == (tiny, tiny)
        assert MPMATH.apply("log", MPMATH.exact(1 + tiny)) > 0
