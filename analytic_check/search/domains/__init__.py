"""Questions with exact or infinite ends, hypotheses or logic."""
