"""Showing that a function is not negative."""
