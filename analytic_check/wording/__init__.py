"""Numbers, names, formulas and subjects in words. A referee reads these, so they are trusted."""
