"""Isolating the zeros of a function of one input."""
