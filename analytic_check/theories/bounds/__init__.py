"""The largest violation on a box."""
