"""The exact computation graph, and the transformations that keep its meaning."""
