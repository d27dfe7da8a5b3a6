"""Whether a function is analytic or defined, and where it is not."""
