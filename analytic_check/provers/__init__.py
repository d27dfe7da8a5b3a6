"""Untrusted searches for the evidence that the kernel checks."""
