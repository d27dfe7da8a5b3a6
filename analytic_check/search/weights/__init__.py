"""Claims about formulas in the weights."""
