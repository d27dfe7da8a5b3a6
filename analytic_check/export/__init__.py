"""Certificates and proofs, written for other tools."""
