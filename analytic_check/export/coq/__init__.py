"""Claims as Coq theorems, with proofs that use nothing of our kernel."""
