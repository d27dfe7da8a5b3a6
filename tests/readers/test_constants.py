"""Exact constants and infinite ends in points, ranges and boxes, and the functions that have names."""

import math
from fractions import Fraction

import mpmath
import pytest
import sympy as sp

from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Field, sides_json
from analytic_check.kernel.constants import read_side
from analytic_check.readers.constants import approximately, read_exact, read_exact_box, read_exact_point
from analytic_check.readers.expressions import read_expression
from analytic_check.wording.formulas import expression_text
from analytic_check.wording.numerals import box_words


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("0:2*pi", "[0, 2*pi]^2"),
        ("-inf:inf", "(-inf, inf)^2"),
        ("(1+pi)/(2):oo, 0:max(1, log(3))", "[(1 + pi)/2, inf) x [0, 1 + relu(log(3) - 1)]"),
        ([(0, math.inf), (-sp.oo, sp.sqrt(2))], "[0, inf) x (-inf, sqrt(2)]"),
        (sp.Interval(sp.E, sp.oo), "[e, inf)^2"),
        ({"lower": [-math.inf, 0], "upper": "pi"}, "(-inf, pi] x [0, pi]"),
        ("2^-1:2^3", "[0.5, 8]^2"),
    ],
)
def test_a_box_is_read_stated_and_shown(given, words):
    box = read_exact_box(given, 2)
    stated = sides_json(box)
    assert box_words(stated) == words
    assert tuple(read_side(Field(side, "side")) for side in stated) == box


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("pi:3", "write 3:pi"),
        ("inf:0", "reversed"),
        ("inf:inf", "-inf:inf"),
        ("0:log(0)", "undefined"),
        ("0:x", "unknown name"),
        ((0, math.nan), "finite"),
        ((0, sp.I), "not supported"),
        (sp.Interval.open(0, sp.oo), "closed"),
    ],
)
def test_a_bad_range_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        read_exact_box(given, 1)


def test_a_point_is_finite():
    assert read_exact_point("1/3, atan2(1, 1)")[0] == Fraction(1, 3)
    with pytest.raises(InputError, match="only the end of a range"):
        read_exact_point("0,inf")


@pytest.mark.parametrize("side", [["inf", "inf"], ["0", "-inf"], ["1", "0"], ["0", [{"op": "input", "size": 1}]]])
def test_a_statement_cannot_hold_a_bad_side(side):
    with pytest.raises(NotProved):
        read_side(Field(side, "side"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((f"{name}(0.3)", getattr(mpmath, name)(0.3)) for name in ("sec", "csc", "cot", "sech", "csch", "coth")),
        *((f"{name}(-0.3)", getattr(math, name)(-0.3)) for name in ("asin", "acos", "asinh", "atanh", "log1p")),
        *((f"atan2({y}, {x})", math.atan2(y, x)) for y, x in ((1, 2), (1, -2), (-1, -2), (0, -2), (0, 2), (-3, 0))),
        ("acosh(2)", math.acosh(2)),
        ("elu(-1, 2)", 2 * math.expm1(-1)),
        ("celu(-1, 2)", 2 * math.expm1(-0.5)),
        ("selu(-1)", -1.1113307378125625),
        ("leaky_relu(-2) + prelu(-1, 0.5)", -0.52),
        ("hardtanh(-3) + clip(5, 0, 2) + relu6(7)", 7),
        ("hardsigmoid(1) + hardswish(-1)", 1 / 3),
        ("softsign(-3) + sign(-2) + heaviside(0)", -1.25),
        ("softshrink(-2) + hardshrink(0.4) + hardshrink(-3) + thresholded_relu(1) + thresholded_relu(2)", -2.5),
        ("log_softmax([0, 0])[0]", -math.log(2)),
    ],
)
def test_the_value_of_a_function(text, value):
    assert float(approximately(read_exact(text))) == pytest.approx(float(value), abs=1e-14)


@pytest.mark.parametrize("text", ["asin(2*x)", "acos(x)", "atan2(x, 1 + x)", "elu(x) - selu(x)", "hardswish(sech(x))"])
def test_a_function_is_shown_by_its_name(text):
    assert expression_text(read_expression(text)[0]) == text
