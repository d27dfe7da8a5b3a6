"""The three answers of an audit, and their reasons."""
