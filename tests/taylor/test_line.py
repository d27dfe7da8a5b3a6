"""The line of a statement, and the meaning of so many digits."""

import pytest
from shorthand import between, field

from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import is_narrow, read_line

LINE = {"at": ["0"], "direction": ["1"]}


def test_a_line_is_about_one_residual_and_steps_that_fit():
    with pytest.raises(NotProved, match="more than one residual"):
        read_line(Problem.of_function(build.concat([build.inputs(1)] * 2), 1), field(LINE))
    stored = Problem.of_function(build.total(build.weight("w", (2,), build.const([1, 2]))), 1)
    with pytest.raises(NotProved, match="fits no tensor"):
        read_line(stored, field({**LINE, "weight_direction": {"w": ["1"]}}))


@pytest.mark.parametrize("lo, hi", [("-1/10", "1/10"), (0, "1/10"), ("-1/10", 0), (10, 11)])
def test_one_digit_is_a_tenth(lo, hi):
    assert is_narrow(between(lo, hi), 1)


@pytest.mark.parametrize("lo, hi", [("-1/9", 0), (0, "1/9"), (9, 10), (-10, -9)])
def test_digits_count_from_the_end_that_is_worse(lo, hi):
    assert not is_narrow(between(lo, hi), 1)
