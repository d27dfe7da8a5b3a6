"""Proof folders: steps, their dependencies, and statuses computed by replay."""
