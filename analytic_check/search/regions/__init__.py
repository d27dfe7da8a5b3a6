"""Walking the activation regions of a piecewise network."""
