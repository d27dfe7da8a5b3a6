"""Searches for evidence. They are not trusted."""
