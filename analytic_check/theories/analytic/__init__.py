"""Where a function is not analytic, or not defined."""

from analytic_check.theories.analytic.singularity import Part, hull, inside, is_used, on_line, sign_at
