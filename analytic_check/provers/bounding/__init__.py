"""The largest violation."""
