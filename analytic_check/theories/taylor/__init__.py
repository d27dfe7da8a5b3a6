"""Taylor coefficients, and the radius of convergence."""
