"""Functions of one input: zeros and Taylor series."""
