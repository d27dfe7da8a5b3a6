"""Exact algebra: normal forms, and proofs that they are zero."""
