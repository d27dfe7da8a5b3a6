"""Showing that a function is not negative."""

from analytic_check.theories.inequalities.claim import SIGNS
from analytic_check.theories.inequalities.exact import ranges_on
from analytic_check.theories.inequalities.rules import (
    by_convexity,
    by_monotonicity,
    by_scaled_shift,
    by_shift,
    on_only_axis,
    rise,
)
from analytic_check.theories.inequalities.shares import is_shares
