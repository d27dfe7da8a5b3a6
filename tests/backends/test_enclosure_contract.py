"""What `Enclosures` promises, for each of its three kinds."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest

from analytic_check.backends.choice import Arithmetic
from analytic_check.network import build
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.numbers import Interval
from analytic_check.theories.covers.spans import Spans

X, SLACK = build.inputs(1), Fraction(1, 10**6)
RANGES = [(1, 2), (-3, -1), (-1, 2), (-2, 1), (0, 0), (3, 3), (-3, -3), (2, 7)]
EXPONENTS = [Fraction(q) for q in ("-3", "-2", "-1/2", "-1/3", "0", "1/3", "1/2", "3/2", "2", "3")]
OPERATIONS = [("apply", name) for name in PRIMITIVES] + [("power", q) for q in EXPONENTS]


@pytest.fixture(params=["auto", "arb", "mpmath"])
def arithmetic(request):
    return Arithmetic(request.param)


@pytest.fixture
def e(arithmetic):
    with arithmetic.at(53) as enclosures:
        yield enclosures


def ball(e, lo, hi):
    return e.boxes([(Interval(Fraction(lo), Fraction(hi)),)])


def span(e, lo, hi):
    return Spans(e).of(e.number(lo), e.number(hi))


def unknown(e):
    return e.floats(np.full((1, 1), np.nan))


def is_about(e, a, lo, hi):
    (found,) = e.ends(a)
    return lo - SLACK <= found.lo <= lo and hi <= found.hi <= hi + SLACK


def test_ends_and_sizes_are_on_the_safe_side(e):
    a, b = ball(e, -3, 1), ball(e, 0, 2)
    for at_least, value in ((e.upper(a), 1), (-e.lower(a), 3), (e.magnitude(a), 3), (e.norm(a, 1), 3)):
        assert value - 1e-14 <= e.ends(at_least)[0].lo and value <= e.ends(at_least)[0].hi <= value + SLACK
    for first, second in ((a, b), (b, a)):
        assert 2 <= e.ends(e.larger(first, second))[0].lo <= 2 + SLACK
        assert 3 <= e.ends(-e.smaller(first, second))[0].lo <= 3 + SLACK
        assert is_about(e, e.hull(first, second), -3, 2)
    assert is_about(e, e.larger(e.number(1), e.number(1)), 1, 1)
    lo, hi = e.bounds(a)
    assert -3.001 < lo <= -3 and 1 <= hi < 1.001


@pytest.mark.parametrize("x", [Fraction(1, 10), Fraction(1, 3), Fraction(1, 10**400), Fraction(10**400)], ids=range(4))
def test_float_bounds_hold_what_no_float_equals(e, x):
    for value in (x, -x):
        lo, hi = e.bounds(e.number(value))
        assert lo.item() < value < hi.item()


def test_signs_are_certain(e):
    balls = e.concatenate([ball(e, lo, hi) for lo, hi in ((1, 2), (-2, -1), (0, 0), (-1, 2), (-2, 1))])
    assert e.signs(balls).tolist() == [[1, -1, 0, 0, 0]]
    assert e.nonnegative(balls).tolist() == [[True, False, True, False, False]]


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_ball_that_is_not_finite_says_nothing(e, value):
    bad, one = e.floats(np.full((1, 1), value)), e.number(1)
    results = [bad, e.lower(bad), e.upper(bad), e.magnitude(bad), e.middle(bad), e.where(bad, one, one)]
    results += [operation(*pair) for operation in (e.larger, e.hull) for pair in ((bad, one), (one, bad))]
    results += [e.apply(name, bad) for name in PRIMITIVES] + [e.power(bad, q) for q in EXPONENTS]
    for result in results:
        assert not (e.finite(result) or e.signs(result) or e.nonnegative(result))
        assert e.ends(result) == [None] and e.bounds(result) == (-math.inf, math.inf)


def test_only_forgets_exactly_what_is_masked(e):
    assert e.finite(e.only(np.array([[True, False]]), e.floats(np.ones((1, 2))))).tolist() == [[True, False]]


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("lo, hi", [*RANGES[:5], (None, None)])
def test_where_holds_each_branch_that_may_be_taken(arithmetic, smooth, lo, hi):
    with arithmetic.at(53, smooth) as e:
        condition = (unknown(e), Spans(e).of(unknown(e))) if lo is None else (ball(e, lo, hi), span(e, lo, hi))
        for first, second in (((1, 2), (5, 6)), ((5, 6), (1, 2))):
            of_balls = e.where(condition[0], ball(e, *first), ball(e, *second))
            of_spans = Spans(e).where(condition[1], span(e, *first), span(e, *second)).ball()
            for found in (of_balls, of_spans):
                if lo is None or (smooth and lo <= 0 <= hi):
                    assert not e.finite(found)
                else:
                    assert is_about(e, found, *(first if lo > 0 else second if hi <= 0 else (1, 6)))


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("kind, detail", OPERATIONS, ids=str)
def test_a_function_is_finite_exactly_on_its_domain_and_holds_its_values(arithmetic, smooth, kind, detail):
    f = build.apply(detail, X) if kind == "apply" else build.power(X, detail)
    has_kink = detail == "relu" or (kind == "power" and detail.denominator > 1)
    with arithmetic.at(53, smooth) as e:
        for lo, hi in RANGES:
            values = [oracle.evaluate(f, [x], 200)[0] for x in range(lo, hi + 1)]
            for interpreter, a in ((e, ball(e, lo, hi)), (Spans(e), span(e, lo, hi))):
                y = interpreter.apply(detail, a) if kind == "apply" else interpreter.power(a, detail)
                (found,) = e.ends(y if interpreter is e else e.hull(e.lower(y.lo), e.upper(y.hi)))
                if any(map(mp.isnan, values)) or (smooth and has_kink and lo <= 0 <= hi):
                    assert found is None
                else:
                    low, high = (found.lo, found.hi) if interpreter is e else (end.item() for end in y.bounds())
                    assert all(low <= oracle.exact(value) <= high for value in values)


def test_a_span_has_a_sign_only_if_both_ends_do(e):
    for lo, hi in [*RANGES, (0, 1), (-1, 0)]:
        a = span(e, lo, hi)
        assert a.signs() == (lo > 0) - (hi < 0)
        assert a.at_least(0) == (lo >= 0) and a.at_most(0) == (hi <= 0)
        assert (
            a.at_least(lo - SLACK) and a.at_most(hi + SLACK) and not (a.at_least(lo + SLACK) or a.at_most(hi - SLACK))
        )
    for a in (Spans(e).of(e.number(1), unknown(e)), Spans(e).of(unknown(e), e.number(-1))):
        assert not (a.finite() or a.signs() or a.at_least(0) or a.at_most(0))
        assert a.bounds() == (-math.inf, math.inf)


def test_a_span_with_wide_ends_reaches_their_far_sides(e):
    a = Spans(e).of(ball(e, -2, -1), ball(e, 1, 3))
    assert is_about(e, a.exact().ball(), -2, 3) and is_about(e, (-a).ball(), -3, 2)
    narrowed = a.meet(ball(e, -1, 0), ball(e, 0, 2))
    assert is_about(e, narrowed.ball(), -1, 2) and narrowed.at_most(3) and not narrowed.at_most(1)
    assert is_about(e, a.meet(ball(e, -9, 0), unknown(e)).ball(), -2, 3)


def test_sums_and_products_of_spans_end_at_their_extremes(e):
    spans, ranges = Spans(e), [(1, 2), (-3, -1), (-1, 2)]
    for first in ranges:
        for second in ranges:
            a, b = span(e, *first), span(e, *second)
            products = [x * y for x in first for y in second]
            for found, lo, hi in (
                (spans.add(a, b), first[0] + second[0], first[1] + second[1]),
                (spans.mul(a, b), min(products), max(products)),
                (spans.gather([a, b], np.array([1])), *second),
            ):
                assert found.bounds()[0] == pytest.approx(lo) and found.bounds()[1] == pytest.approx(hi)
            lo, hi = spans.matmul(a, b, (1, 1, 1)).bounds()
            assert lo <= min(products) and max(products) <= hi


@pytest.mark.parametrize("weights", [(1, 2), (1, -2)])
@pytest.mark.parametrize("ranges", [((1, 2), (-3, -1)), ((1, 2), (3, 5)), ((-2, -1), (-5, -3)), ((-1, 2), (-1, 1))])
def test_a_dense_layer_on_spans_ends_at_its_extremes(e, weights, ranges):
    spans = Spans(e)
    a, w = spans.of(*(e.points([end]) for end in zip(*ranges, strict=True))), spans.of(e.points([weights]))
    values = [weights[0] * x + weights[1] * y for x in ranges[0] for y in ranges[1]]
    for found in (spans.matmul(a, w, (1, 2, 1)), spans.matmul(w, a, (1, 2, 1))):
        assert found.bounds()[0] == pytest.approx(min(values)) and found.bounds()[1] == pytest.approx(max(values))


def test_one_element_of_known_sign_gives_no_sign_to_another(e):
    spans = Spans(e)
    a = spans.of(e.points([[1, -2, -1]]), e.points([[2, -1, 1]]))
    lo, hi = spans.mul(a, span(e, 1, 1)).bounds()
    assert (lo <= [1, -2, -1]).all() and (hi >= [2, -1, 1]).all()
