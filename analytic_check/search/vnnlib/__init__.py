"""Deciding the properties of the verification competition."""
