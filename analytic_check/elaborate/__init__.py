"""From stored evidence to calls of rules. It is not trusted: it may choose, backtrack and retry."""
