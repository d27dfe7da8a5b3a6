"""Finding the weights for which h is identically zero."""
