"""The largest violation on a box."""

from analytic_check.theories.bounds.forms import with_safe_roots
from analytic_check.theories.bounds.lower import at_points
from analytic_check.theories.bounds.upper import Bounded, Scale, Violation, by_cell_bounds, by_no_shortfall, measured
