"""Ways to run a graph. Each has one invariant: its result encloses, or equals, the true value."""
