"""Each field of each primitive's record, against mpmath."""

import random
from fractions import Fraction
from types import SimpleNamespace

import mpmath as mp
import oracle
import pytest

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.primitives import PRIMITIVES, Entire

MPMATH = SimpleNamespace(number=oracle.number, magnitude=abs, apply=lambda name, t: getattr(mp, name)(t))
each_primitive = pytest.mark.parametrize("name", PRIMITIVES)


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(60):
        yield


def function(name):
    return oracle.FUNCTIONS.get(name) or getattr(mp, name)


def arguments(name, count):
    """Seeded, of many sizes, rising, in the domain and never 0."""
    generator = random.Random(name)
    sizes = [mp.mpf(2) ** generator.uniform(-6, 3) for _ in range(count)]
    return sorted(sizes if PRIMITIVES[name].positive_only else sizes + [-size for size in sizes])


def sign(value):
    return "" if mp.isnan(value) else "-0+"[int(mp.sign(value)) + 1]


@each_primitive
def test_range_direction_and_value(name):
    record, f = PRIMITIVES[name], function(name)
    values = [f(t) for t in arguments(name, 100)]
    assert record.range[0] <= oracle.exact(min(values)) and oracle.exact(max(values)) <= record.range[1]
    assert record.direction == (values == sorted(values)) - (values == sorted(values, reverse=True))
    at, under, over = record.value
    assert under <= oracle.exact(f(mp.mpf(at))) <= over


@each_primitive
def test_the_limits_lie_in_the_range(name):
    lo, hi = PRIMITIVES[name].range
    for t in (mp.mpf(10) ** 4, mp.mpf(10) ** -9, -(mp.mpf(10) ** 4)):
        value = function(name)(t)
        assert mp.isnan(value) or lo <= oracle.exact(value) <= hi


@each_primitive
def test_signs_domain_and_kink(name):
    record, f = PRIMITIVES[name], function(name)
    sizes = [abs(t) for t in arguments(name, 100)]
    for side, allowed in zip((-1, 0, 1), record.signs, strict=True):
        assert {sign(f(side * t)) for t in sizes} <= (set(allowed) or {""})
    assert record.positive_only == mp.isnan(f(mp.mpf(-1)))
    assert all(sign(f(s * t)) == sign(s * t) for t in sizes if t <= record.keeps_sign_within for s in (1, -1))
    is_zero_on_the_left = all(f(-t) == 0 for t in sizes)
    assert (record.kink == "corner") == (is_zero_on_the_left and all(f(t) == t for t in [*sizes, mp.mpf(0)]))
    assert (record.kink == "jump") == (is_zero_on_the_left and all(f(t) == 1 for t in sizes) and mp.isnan(f(0)))


@each_primitive
def test_first_and_fifth_derivatives(name):
    record, f = PRIMITIVES[name], function(name)
    slope = record.derivative(build, build.inputs(1))
    for t in arguments(name, 12):
        assert abs(oracle.evaluate(slope, [t])[0] - mp.diff(f, t)) < 1e-40
        fifth = mp.diff(f, t, 5)
        if record.fifth_derivative is None:
            assert abs(fifth - f(t)) < 1e-40
        else:
            assert abs(fifth) * (t**5 if record.positive_only else 1) - record.fifth_derivative < 1e-40


@each_primitive
def test_taylor_coefficients_obey_the_continuation(name):
    known = PRIMITIVES[name].continuation
    for c in arguments(name, 4):
        sizes = [abs(a) for a in mp.taylor(function(name), c, 12)]
        if isinstance(known, Entire):
            for d in map(oracle.number, (Fraction(1, 100), 1, 3)):
                assert sum(a * d**k for k, a in enumerate(sizes) if k > 1) <= known.tail(MPMATH, c, d)
        else:
            distance = mp.hypot(c, oracle.number(known.height) * (mp.pi if known.in_pi else 1))
            for k in range(2, len(sizes)):
                assert sizes[k] - oracle.number(known.factor) * distance ** (known.power + 1 - k) < 1e-30


def test_a_node_refuses_an_unknown_function():
    with pytest.raises(InputError, match="malformed"):
        Node("apply", (build.inputs(1),), "gamma")
