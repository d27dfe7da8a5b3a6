"""Proofs that a function is not negative."""
