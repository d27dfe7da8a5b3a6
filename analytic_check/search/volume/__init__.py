"""The share of a box on which the violation is small."""
