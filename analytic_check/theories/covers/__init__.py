"""Subdividing a box, with tight enclosures on its cells."""
