"""Short ways to write the arguments of the kernel's lemmas."""

from fractions import Fraction

from analytic_check.kernel.fields import Field
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression


def f(text):
    return read_expression(text, inputs=1)[0] if isinstance(text, str) else text


def between(lo, hi):
    return Interval(Fraction(lo), Fraction(hi))


def field(value):
    return Field(value, "evidence")
