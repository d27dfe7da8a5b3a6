"""One package for each theory: its propositions, its rules, and the meaning and words of its claims."""
