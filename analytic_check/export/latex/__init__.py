"""A proof as LaTeX, in parts that a paper can input."""
