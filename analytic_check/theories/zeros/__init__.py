"""Counting the zeros of a function of one input."""
