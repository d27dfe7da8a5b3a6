"""Shares of a box, and the regions of piecewise networks."""
