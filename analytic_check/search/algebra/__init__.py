"""Identities, and other forms of a function."""
