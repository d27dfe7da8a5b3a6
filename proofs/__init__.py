"""The proofs that ship with the package."""
