"""The rules on domains with infinite ends or with hypotheses."""

from fractions import Fraction
from math import inf

import pytest
from inequality_proofs import algebra_suffices, replay
from shorthand import f

from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Hypothesis, Nonnegative, Vanishes
from analytic_check.numbers import Interval
from analytic_check.theories.inequalities import exact, rules

ZERO, ONE = Fraction(0), Fraction(1)
LINE, HALF_LINE, BOX = (Interval(-inf, inf),), (Interval(ZERO, inf),), (Interval(-ONE, ONE),)
RANGES = {"by": "ranges", "facts": [], "cases": []}
RISING = {"by": "monotonicity", "axis": 0, "rising": True, "defined": {}, "slope": RANGES, "face": RANGES}
CONVEX = {"by": "convexity", "at": ["0"], "analytic": {}, "pivots": RANGES, "flat": {"cuts": []}, "value": RANGES}


@pytest.mark.parametrize(
    "true, false, box, proof",
    [
        ("1 - tanh(x)", "0.999 - tanh(x)", LINE, RANGES),
        ("x^2 - 2*x + 1", "x^2 - 2*x + 0.999", LINE, {"by": "algebra", "cuts": []}),
        ("x - tanh(x)", "tanh(x) - x", HALF_LINE, RISING),
        ("exp(x) - 1 - x", "exp(x) - 1.001 - x", LINE, CONVEX),
    ],
)
def test_a_lemma_reaches_an_infinite_end(true, false, box, proof):
    replay(f(true), box, proof)
    with pytest.raises(NotProved):
        replay(f(false), box, proof)


def test_the_algebra_keeps_the_finite_end_of_a_half_line():
    assert algebra_suffices(f("x^3 + x"), HALF_LINE) and not algebra_suffices(f("x^3 + x"), LINE)


@pytest.mark.parametrize(
    "rule, box, choices",
    [
        (rules.by_monotonicity, LINE, (0, True)),
        (rules.by_monotonicity, HALF_LINE, (0, False)),
        (rules.by_monotonicity, BOX, (-1, True)),
        (rules.by_zeros, HALF_LINE, ((), ONE)),
        (rules.by_zeros, BOX, ((), 3 * ONE)),
        (rules.by_convexity, BOX, ((ZERO, ZERO),)),
    ],
)
def test_a_rule_refuses_a_place_that_the_box_lacks(rule, box, choices):
    with pytest.raises(NotProved):
        rule(Nonnegative(f("x - 2"), Domain(box)), *choices)


def test_a_hypothesis_narrows_a_range_but_is_not_assumed_along_a_segment():
    goal = Nonnegative(f("tanh(x)"), Domain(BOX, (Hypothesis(f("x"), 0, 0, inf),)))
    assert not exact.by_ranges(goal, AUTO).premises
    for step in (rules.by_monotonicity(goal, 0, True), rules.by_convexity(goal, (ZERO,))):
        assert not any(premise.domain.hypotheses for premise in step.premises)


def test_an_end_that_would_be_rounded_is_refused():
    with pytest.raises(NotProved):
        exact.by_ranges(Nonnegative(f("x + 1 - 1e-30 - 1"), Domain((Interval(0.0, 1.0),))), AUTO)


def test_what_the_algebra_takes_away_is_a_premise():
    step = exact.by_normal_form(Nonnegative(f("x - 2"), Domain(BOX)), (), AUTO, 1000, lambda p, _: p)
    assert any(isinstance(premise, Vanishes) for premise in step.premises)
