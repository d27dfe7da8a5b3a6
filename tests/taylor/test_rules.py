"""Each hypothesis of the rules for Taylor series is needed."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest
from shorthand import between, f

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Zero
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import ORIGIN, HasSeries, at_origin, rules, series
from analytic_check.theories.taylor.rules import HasRadius

X, HALF, ONE = build.inputs(1), Fraction(1, 2), between(1, 1)
H = f("1/(1 - x)")
KNOWN = HasSeries(H, (between(0, 2),))


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def claim(h, ends, bits=64, **changes):
    statement = {"at": ["0"], "direction": ["1"], "order": len(ends) - 1, "digits": 5, "verdict": "analytic"}
    statement |= {"coefficients": [{"lo": lo, "hi": hi} for lo, hi in ends], "entire": False, "radius": "1/2"}
    return certify(Problem.of_function(h, 1), "taylor", statement | changes, {"bits": bits, "radius_bits": 64})


@pytest.mark.parametrize(
    "changes", [{"radius": "2"}, {"radius": "-1"}, {"entire": True}, {"entire": True, "radius": None}]
)
def test_a_radius_that_was_shown_does_not_vouch_for_another(changes):
    assert claim(H, [("1", "1")]).meaning == (HasSeries(H, (ONE,), HALF),)
    with refused("radius|entire"):
        claim(H, [("1", "1")], **changes)


def test_every_coefficient_has_its_digits():
    with refused("digits"):
        claim(X, [("0", "0"), ("1/2", "2")])


def test_a_series_cannot_demand_endless_work():
    with pytest.raises((NotProved, InputError), match="work for a series"):
        claim(f("sin(x)"), [("0", "0")] * (limits.ORDER + 1), limits.BITS)


def test_all_the_parts_are_left_to_prove():
    parts = KNOWN, at_origin(H, [(0, Fraction(1))]), HasRadius(H, 1)
    assert rules.by_parts(HasSeries(H, (ONE,), HALF), parts).premises == parts


@pytest.mark.parametrize(
    "goal, parts",
    [
        (HasSeries(f("1/x"), ()), [HasRadius(f("1/x"), 1), at_origin(f("1/x"), [])]),
        (HasSeries(f("1/x"), ()), [KNOWN]),
        (HasSeries(H, (ORIGIN,)), [KNOWN]),
        (HasSeries(H, (between(0, 2), ORIGIN)), [KNOWN]),
        (HasSeries(H, (ORIGIN,)), [KNOWN, at_origin(H, [(0, Fraction(1))])]),
        (HasSeries(H, (ORIGIN,)), [KNOWN, at_origin(X, [(0, Fraction(0))])]),
        (HasSeries(H, (ORIGIN,)), [KNOWN, replace(at_origin(H, [(0, Fraction(0))]), near=between(2, 3))]),
        (HasSeries(H, (ORIGIN,)), [KNOWN, replace(at_origin(H, [(0, Fraction(0))]), pinned=H)]),
        (HasSeries(H, (), 2), [KNOWN, HasRadius(H, 1)]),
        (HasSeries(H, (), 2), [KNOWN, HasRadius(X, math.inf)]),
    ],
)
def test_parts_show_no_more_than_they_say(goal, parts):
    with refused("not shown"):
        rules.by_parts(goal, parts)


@pytest.mark.parametrize("h, order", [(f("abs(x)"), 0), (f("1/x"), -1), (build.concat([X, f("1/x")]), 0)])
def test_a_singular_function_has_no_series(h, order):
    with refused("analytic|one element"):
        rules.by_series(h, order, 64, AUTO)


@pytest.mark.parametrize("parity, start, orders", [(None, 2, [2, 3, 4]), (0, 1, [2, 4]), (1, 0, [1, 3])])
def test_a_symmetry_settles_only_its_own_orders(parity, start, orders):
    assert rules.by_symmetry(H, 4, parity, start, HALF).conclusion == at_origin(H, [(k, 0) for k in orders])


def test_a_symmetry_needs_its_identity_around_the_point():
    odd_part = build.add(H, build.mul(-1, f("1/(1 - (-x))")))
    assert rules.by_symmetry(H, 4, 1, 0, HALF).premises == (Zero(odd_part, Domain((between(-HALF, HALF),))),)
    for choices in [(None, 0, Fraction(0)), (None, -1, HALF), (2, 0, HALF)]:
        with refused("around the point|negative|parity"):
            rules.by_symmetry(X, 4, *choices)


def test_a_constant_beside_a_moving_element_does_not_freeze_it():
    pair = build.concat([2, X])
    with AUTO.at(64):
        assert [float(c) for c in series.expand(pair, AUTO.reals.exact(3), 1, AUTO.reals)[1]] == [3, 1]
    for h in (build.power(build.add(pair, 1), -1), build.div(build.sqrt(2), build.sub(build.power(X, 0), X))):
        assert rules.by_discs(h, [HALF, Fraction(2)], 64, AUTO).conclusion == HasRadius(h, HALF)
