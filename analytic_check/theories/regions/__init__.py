"""The activation regions of a piecewise network."""
