"""Lemmas, and other inequalities on unbounded or curved domains."""
