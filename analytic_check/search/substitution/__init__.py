"""Branch and bound with backward substitution."""
