"""Whether constraints hold, for the stored weights or for all."""
