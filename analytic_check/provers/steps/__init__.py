"""The kinds of claim that only proof folders use."""
