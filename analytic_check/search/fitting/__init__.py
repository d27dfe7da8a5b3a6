"""Exact interpolants of data, and what they do with a constraint."""
