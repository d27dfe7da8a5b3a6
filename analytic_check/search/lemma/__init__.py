"""Deciding lemmas."""
