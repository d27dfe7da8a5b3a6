"""The rules that make every verdict. They check evidence, and never search for it."""
