"""Where a function is not analytic, or not defined."""
