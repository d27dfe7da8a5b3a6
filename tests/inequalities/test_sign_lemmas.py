"""The two lemmas that compute signs, against balls at points."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st
from inequality_proofs import algebra_suffices
from random_graphs import graphs, rationals

from analytic_check.backends.choice import AUTO
from analytic_check.kernel import Domain
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.numbers import Interval
from analytic_check.theories.inequalities import ranges_on

sides = st.lists(rationals, min_size=2, max_size=2).map(lambda ends: Interval(*sorted(ends)))


def values_on(g, side):
    points = [[side.lo + side.width * Fraction(k, 12)] for k in range(13)] + [[Fraction(0)]] * side.holds(Fraction(0))
    with AUTO.at(256) as balls:
        return list(filter(None, balls.ends(run(g, balls, {build.inputs(1): balls.points(points)}))))


@settings(max_examples=150)
@given(graphs(), sides)
def test_a_range_holds_every_value(g, side):
    (lo,), (hi,) = ranges_on(g, Domain((side,)), AUTO)[g]
    assert lo <= hi
    assert all(lo <= value.hi and value.lo <= hi for value in values_on(g, side))


@settings(max_examples=100)
@given(graphs(), sides)
def test_the_algebra_proves_no_sign_that_a_value_contradicts(g, side):
    for goal in (g, build.neg(g), build.sub(g, 1), build.sub(1, g), build.sub(g, build.inputs(1))):
        if any(value.hi < 0 for value in values_on(goal, side)):
            assert not algebra_suffices(goal, (side,))
