"""Formulas in a network's weights."""
