"""Each side condition of the rules on open intervals, against a false goal."""

import math
from fractions import Fraction

import pytest
from shorthand import between, f

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain
from analytic_check.network import build
from analytic_check.numbers import REALS, Interval
from analytic_check.search.lemma.intervals import IntervalSearch
from analytic_check.theories.lemma import DEFINED, NEGATIVE, POSITIVE, UNDEFINED, ZERO, Atom, Entails, intervals
from analytic_check.theories.lemma.intervals import Approach, SignBetween


def sign(text, signs, lo=None, hi=None):
    return SignBetween(f(text), signs, lo and f(lo), hi and f(hi))


def left_open(step):
    """The premises about an interval that the search does not prove."""
    return [p for p in step.premises if isinstance(p, SignBetween) and not IntervalSearch().prove(p)]


def expanded(goal, end, unit, start, length=4):
    approach = Approach(end and f(end), Fraction(unit), Fraction(start))
    return intervals.by_expansion(goal, approach, length, 128, AUTO, Simplifier())


def test_an_expansion_proves_a_tail_and_a_touch():
    assert not left_open(expanded(sign("exp(x) - x^5", POSITIVE, "40"), None, 1, 40))
    assert not left_open(expanded(sign("sin(x)/x - 1", NEGATIVE, "0", "1/4"), "0", 1, 4))


@pytest.mark.parametrize(
    ("goal", "end", "unit", "start"),
    [
        (sign("exp(x) - x^5", POSITIVE, "4"), None, 1, 4),  # the lower terms still count
        (sign("x", POSITIVE, None, "-4"), None, 1, 4),  # the other infinity
        (sign("x", POSITIVE), None, 1, 4),  # both ends infinite
        (sign("x", POSITIVE, "-1/4", "0"), "0", 1, 4),  # the other side
        (sign("x", POSITIVE, "-1", "1/4"), "0", 1, 4),  # another end
        (sign("x", ZERO, "0", "1"), "0", 0, 4),  # no way at all
        (sign("x - 1", POSITIVE, "1/2"), None, 1, Fraction(1, 2)),
        (sign("x - 1", POSITIVE, "-4"), None, 1, -4),
        (sign("log(log(x))", POSITIVE, "2"), None, 1, 2),
        (sign("0*log(-x)", DEFINED, "4"), None, 1, 4),
        (sign("sqrt(x - 5)", DEFINED, "4"), None, 1, 4),
        (sign("1/sin(x)", DEFINED, "4"), None, 1, 4),
        (sign("1/(x - x)", DEFINED, "4"), None, 1, 4),
        (sign("sin(x) + 1/2", POSITIVE, "4"), None, 1, 4),
        (sign("relu(sin(x))", ZERO, "4"), None, 1, 4),
        (sign("sign(sin(x))", POSITIVE, "4"), None, 1, 4),
        (sign("tanh(x*sin(x))", POSITIVE, "4"), None, 1, 4),
        (sign("exp(x*sin(x)) - 1/100", POSITIVE, "4"), None, 1, 4),
        (sign("1/relu(-x)", DEFINED, "4"), None, 1, 4),
        (sign("sin(x) - x + x^3/6 - x^5/120", ZERO, "0", "1/4"), "0", 1, 4),  # a remainder is not 0
        (sign("log(sin(pi))", DEFINED), None, 1, 1),
        (sign("exp(1e-60) - 1", ZERO), None, 1, 1),
    ],
)
def test_an_expansion_refuses(goal, end, unit, start):
    with pytest.raises(NotProved):
        expanded(goal, end, unit, start)


@pytest.mark.parametrize(
    "step",
    [
        lambda: expanded(sign("x - 2", POSITIVE, "1"), None, 1, 4),
        lambda: expanded(sign("x + 2", NEGATIVE, None, "-1"), None, -1, 4),
        lambda: expanded(sign("sin(x)", POSITIVE, "0", "4"), "0", 1, 4),
        lambda: expanded(sign("sin(x)", POSITIVE, "-1", "pi"), "pi", -1, 4),
        lambda: intervals.by_splitting(sign("x^2", POSITIVE), [f("0")]),
        lambda: intervals.by_splitting(sign("x", POSITIVE | UNDEFINED), [f("log(0)")]),
        lambda: intervals.by_enclosing(sign("x", POSITIVE, "-1", "2"), Fraction(1), Fraction(2)),
        lambda: intervals.by_enclosing(sign("3 - x", POSITIVE, "1", "pi"), Fraction(1), Fraction(2)),
        lambda: intervals.by_monotonicity(sign("x - 1", POSITIVE, "0"), True, POSITIVE),
        lambda: intervals.by_monotonicity(sign("x", POSITIVE, None, "0"), False, POSITIVE),
        lambda: intervals.by_monotonicity(sign("x - sign(x)", POSITIVE, "0"), True, POSITIVE),  # a jump at the end
        lambda: intervals.by_monotonicity(sign("x - 2 - 2*sign(x - 1)", POSITIVE, "0"), True, POSITIVE),
        lambda: intervals.by_continuation(sign("relu(x)", ZERO), between(-2, -1)),
        lambda: intervals.by_continuation(sign("(x^2)^1.5 - x^3", ZERO), between(1, 2)),
        lambda: intervals.by_continuation(sign("relu(x)", ZERO, "0"), between(-2, -1)),
        lambda: intervals.by_continuation(sign("relu(-x)", ZERO, None, "0"), between(1, 2)),
        lambda: intervals.by_continuation(sign("0*log(x)", ZERO, None, "0"), between(-2, -1)),
        lambda: intervals.by_period(sign("cos(x)", POSITIVE), f("1")),
        lambda: intervals.by_period(sign("cos(x) + 1/2 + 0*sin(x/3)", POSITIVE), f("0")),
        lambda: intervals.by_factors(sign("x", POSITIVE), [(f("exp(x)"), 1, POSITIVE)]),
        lambda: intervals.by_factors(sign("x", POSITIVE), [(f("x"), 1, POSITIVE)]),
        lambda: intervals.by_undefined_part(sign("sqrt(x)", UNDEFINED), f("sqrt(x)")),
        lambda: intervals.by_undefined_part(sign("sqrt(-x^2)", UNDEFINED), f("sqrt(-x^2)")),
        lambda: intervals.by_undefined_part(sign("1/x", UNDEFINED, None, "0"), f("1/x")),
    ],
)
def test_a_false_goal_leaves_a_false_premise(step):
    assert left_open(step())


_GUARDED = build.where(f("x"), f("log(x)"), 1)


@pytest.mark.parametrize(
    "step",
    [
        lambda: sign("x", POSITIVE, "x"),
        lambda: SignBetween(build.element(build.inputs(2), 0), POSITIVE),
        lambda: SignBetween(build.weight("w", ()), POSITIVE),
        lambda: intervals.by_splitting(sign("x", ZERO), [f("x")]),
        lambda: intervals.by_intersection(sign("x^2", POSITIVE), DEFINED, ZERO | POSITIVE),
        lambda: intervals.by_enclosing(sign("x", POSITIVE), Fraction(1), None),
        lambda: intervals.by_enclosing(sign("x", NEGATIVE), None, Fraction(-1)),
        lambda: intervals.by_monotonicity(sign("x", POSITIVE), True, POSITIVE),
        lambda: intervals.by_monotonicity(sign("0*x", POSITIVE, "0"), True, ZERO | POSITIVE),
        lambda: intervals.by_monotonicity(sign("x - 1", NEGATIVE | POSITIVE, "0"), True, NEGATIVE | POSITIVE),
        lambda: intervals.by_continuation(sign("x", ZERO), between(0, 0)),
        lambda: intervals.by_continuation(sign("x - x", POSITIVE), between(0, 1)),
        lambda: intervals.by_period(sign("10 + sin(x) - x", POSITIVE), f("2*pi")),
        lambda: intervals.by_factors(sign("x^2", POSITIVE), [(f("x"), 2, DEFINED)]),
        lambda: intervals.by_factors(sign("x^3", ZERO | POSITIVE), [(f("x"), 3, DEFINED)]),
        lambda: intervals.by_undefined_part(sign("log(x)", POSITIVE, None, "0"), f("log(x)")),
        lambda: intervals.by_undefined_part(sign("x", UNDEFINED, None, "0"), f("log(x)")),
        lambda: intervals.by_undefined_part(sign(_GUARDED, UNDEFINED, None, "0"), f("log(x)")),
    ],
)
def test_a_side_condition_refuses(step):
    with pytest.raises(NotProved):
        step()


def test_pieces_leave_out_no_point_and_no_other_input():
    u, v = (build.element(build.inputs(2), i) for i in range(2))
    goal = Entails(Domain((Interval(Fraction(0), math.inf), REALS)), (Atom(v, POSITIVE),), Atom(u, POSITIVE))
    # The reasons are the conclusion, the assumption and the lower end. At u = 0 none holds.
    assert left_open(intervals.by_pieces(goal, 0, [f("0")], [2, 2, 0]))
    assert left_open(intervals.by_pieces(goal, 0, [f("0")], [2, 0, 0]))
    for axis, points, reasons in ((0, [f("0")], [2, 1, 0]), (0, [f("0")], [2, 0]), (1, [], [0]), (0, [], [])):
        with pytest.raises(NotProved):
            intervals.by_pieces(goal, axis, points, reasons)
