"""Subdividing a box."""
