"""Linear systems in exact rationals, as arrays of Fractions."""

from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check.errors import require


def least_norm(b: np.ndarray, r: np.ndarray) -> np.ndarray:
    """The least Z for which B Z = R holds in a largest set of independent rows."""
    from flint import fmpq, fmpq_mat

    def matrix(a: np.ndarray) -> Any:
        return fmpq_mat(*a.shape, [fmpq(*Fraction(entry).as_integer_ratio()) for entry in a.ravel().tolist()])

    echelon, rank = matrix(b.T).rref()
    require(rank, "the matrix is zero")
    rows = [next(j for j, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
    kept = matrix(b[rows])
    solved = kept.transpose() * (kept * kept.transpose()).solve(matrix(r[rows]))
    return np.array([[Fraction(int(v.p), int(v.q)) for v in row] for row in solved.tolist()], dtype=object)
