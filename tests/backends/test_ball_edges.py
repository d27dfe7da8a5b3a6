"""Single balls at the edges: of a domain, of a branch, of the precision and of the range of numbers."""

import math
import operator
from fractions import Fraction
from types import SimpleNamespace

import mpmath as mp
import oracle
import pytest
from mpmath.libmp import libmpi

from analytic_check import limits
from analytic_check.backends import mp_interval, reals
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.precise import float_below
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.numbers import Interval

MP, X = reals.mpmath_reals(), build.inputs(1)
on_both = pytest.mark.parametrize("backend", [reals.arb_reals(), MP], ids=["arb", "mpmath"])


def span(lo, hi):
    return MP.between(Fraction(lo), Fraction(hi))


def truth(name, x):
    return oracle.exact(oracle.evaluate(build.apply(name, X), [x], 150)[0])


@pytest.mark.parametrize(
    "a, b, greater, at_least",
    [((2, 3), (0, 1), True, True), ((1, 3), (0, 1), False, True), ((1, 3), (0, 2), False, False)],
)
def test_a_comparison_is_true_only_when_it_is_certain(a, b, greater, at_least):
    a, b = span(*a), span(*b)
    assert (a > b, b < a, a >= b, b <= a) == (greater, greater, at_least, at_least)
    for compare in (operator.gt, operator.ge, operator.lt, operator.le):
        assert compare(a, MP.nan) is compare(MP.nan, a) is False


def test_no_information_stays_no_information():
    results = [-MP.nan, abs(MP.nan), MP.nan**2]
    for name in ("lower", "upper", "mid", "rad", "exp", "log", "log1p", "sqrt", "sin", "cos", "atan", "tanh", "erfc"):
        results.append(getattr(MP.nan, name)())
    for operation in (operator.add, operator.sub, operator.mul, operator.truediv, mp_interval.MpInterval.union):
        results += [operation(MP.nan, span(1, 2)), operation(span(1, 2), MP.nan)]
    assert not any(result.is_finite() for result in results)
    assert math.isnan(float(MP.nan))


@pytest.mark.parametrize("lo, hi", [(0, 1), (-1, 0), (-1, 1), (0, 0)])
def test_an_interval_that_reaches_zero_has_no_inverse_and_no_logarithm(lo, hi):
    x = span(lo, hi)
    assert not any(y.is_finite() for y in (1 / x, x**-1, x**-2, x.log(), (x - 1).log1p()))
    assert x.sqrt().is_finite() == (lo == 0)
    assert reals.ends(x**0) == (1, 1)


def test_a_float_does_not_mix_with_an_interval():
    with pytest.raises(TypeError):
        span(0, 1) + 0.1


def test_the_radius_reaches_both_ends():
    assert reals.ends(span(1, 4).rad()) == (1.5, 1.5)
    # The midpoint is rounded, so one end is farther from it than the other.
    for x in (span(Fraction(1, 2**200), 1), span(-1, -Fraction(1, 2**200))):
        mid, (lo, hi) = reals.ends(x.mid()).lo, reals.ends(x)
        assert reals.ends(x.rad()).lo >= max(hi - mid, mid - lo)


def test_a_wrong_last_bit_in_mpmath_does_no_harm(monkeypatch):
    monkeypatch.setattr(libmpi, "mpi_atan", lambda ends, bits: ends)
    with MP.precision(40):
        lo, hi = reals.ends(MP.exact(1).atan())
    assert lo < 1 < hi


@pytest.mark.parametrize("name", ["log1p", "tanh"])
@pytest.mark.parametrize("x", [Fraction(sign, 2**k) for sign in (1, -1) for k in (1, 19, 20, 21, 60)], ids=str)
def test_tiny_arguments_keep_their_remainder(name, x):
    with MP.precision(20), mp.workdps(100):
        found = reals.ends(getattr(MP.exact(x), name)())
        assert found.holds(oracle.exact(getattr(mp, name)(oracle.number(x))))
        assert found.width < abs(x) / 2**16


@pytest.mark.parametrize("bits", [3, 8, 24])
def test_erfc_keeps_the_tails_of_its_series(bits):
    with MP.precision(bits):
        for x in (Fraction(k, 4) for k in range(-6, 26)):
            assert reals.ends(MP.exact(x).erfc()).holds(truth("erfc", x))
        assert reals.ends(span(0, 1).erfc()).covers(Interval(truth("erfc", 1), Fraction(1)))


def test_huge_arguments_give_wide_answers():
    huge = MP.exact(2**1000)
    assert not huge.exp().is_finite() and not huge.union(-huge).exp().is_finite()
    assert (-huge).exp() >= 0 and not (-huge).exp() > 0 and (-huge).exp().upper() > 0
    assert reals.ends(huge.sin()) == reals.ends(huge.cos()) == (-1, 1)


@on_both
@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_function_holds_its_values_at_both_ends(backend, name):
    for lo, hi in [(1, 2), (-3, -1), (-1, 2), (-2, 1), (1, 1 + Fraction(1, 2**30))]:
        with backend.precision(80):
            found = reals.ends(backend.apply(name, backend.between(Fraction(lo), Fraction(hi))))
        if (name == "log" and lo < 0) or (name == "step" and lo < 0 < hi):
            assert found is None
        else:
            assert found.holds(truth(name, lo)) and found.holds(truth(name, hi))
    assert not backend.apply(name, backend.nan).is_finite()


@on_both
@pytest.mark.parametrize("q", ["-3", "-2", "-1/2", "0", "1/3", "1/2", "3/2", "2", "3"])
def test_a_power_is_finite_exactly_on_its_domain(backend, q):
    q = Fraction(q)
    for lo, hi in [(1, 2), (-2, -1), (-1, 2), (-2, 1), (0, 0)]:
        points = (lo, hi, 0) if lo < 0 < hi else (lo, hi)
        values = [oracle.evaluate(build.power(X, q), [x], 100)[0] for x in points]
        with backend.precision(80):
            found = reals.ends(backend.power(backend.between(Fraction(lo), Fraction(hi)), q))
        assert found is None if any(map(mp.isnan, values)) else all(found.holds(oracle.exact(y)) for y in values)


@on_both
@pytest.mark.parametrize("sign", [1, -1])
def test_ends_beyond_what_can_be_written_are_rounded_outwards(backend, sign):
    huge = 2 ** (3 * limits.DECIMAL_EXPONENT + 10)
    tiny = Fraction(sign, huge)
    assert reals.ends(backend.exact(sign * huge)) is None
    assert reals.ends(backend.exact(sign * huge).union(backend.exact(0))) is None
    found = reals.ends(backend.exact(tiny))
    assert found.holds(tiny) and 0 in found and found.width < 1e-300


@pytest.mark.parametrize("value", [Fraction(sign * n) for sign in (1, -1) for n in (0, 1, Fraction(1, 10), 10**400)])
def test_the_float_below_is_the_largest_one(value):
    below = float_below(value)
    assert below <= value < math.nextafter(below, math.inf)


@pytest.mark.parametrize("name, excess", [("log1p", Fraction(3, 2**62)), ("tanh", Fraction(3, 2**92))])
def test_a_tiny_argument_just_above_a_short_number_keeps_its_upper_end(name, excess):
    x = Fraction(1, 2**30) + excess
    with MP.precision(20), mp.workdps(100):
        assert reals.ends(getattr(MP.exact(x), name)()).holds(oracle.exact(getattr(mp, name)(oracle.number(x))))


@pytest.mark.parametrize("x", [1, 2, 3, 4, 5, 9])
def test_the_tails_of_erfc_are_bounded_without_help_from_rounding(x, monkeypatch):
    # The first reading of the precision decides where the series stops. All the arithmetic then has 300 bits.
    readings, point = iter([8]), MP.exact(x)
    monkeypatch.setattr(mp_interval, "_bits", SimpleNamespace(get=lambda: next(readings, 300), set=id, reset=id))
    assert reals.ends(mp_interval._erfc(point)).holds(truth("erfc", x))


def test_the_radius_reaches_the_lower_end_when_the_midpoint_is_rounded_up():
    x = span(1 - Fraction(1, 2**200), 1)
    assert reals.ends(x.rad()).lo >= reals.ends(x.mid()).lo - reals.ends(x).lo > 0


def test_an_arithmetic_has_one_of_three_names():
    with pytest.raises(InputError, match="one of"):
        Arithmetic("float")
