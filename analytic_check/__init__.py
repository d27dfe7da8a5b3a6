"""Certified answers on whether a neural network satisfies a constraint exactly."""
