"""Taylor coefficients to a wanted number of digits."""
