"""Linear systems in exact rationals."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check.errors import require


def fraction(value: Any) -> Fraction:
    """Of flint's rational."""
    return Fraction(int(value.p), int(value.q))


def solution(columns: Sequence[Mapping], target: Mapping, guesses: Sequence[Fraction]) -> list[Fraction] | None:
    """Weights with which the sparse columns add up to the target. A column that earlier ones span keeps its guess."""
    from flint import fmpq, fmpq_mat

    system = [{row: fmpq(c.numerator, c.denominator) for row, c in column.items()} for column in (*columns, target)]
    weights, rows = list(guesses), sorted(set().union(*system))
    if not rows:
        return weights
    echelon, rank = fmpq_mat([[column.get(row, 0) for column in system] for row in rows]).rref()
    for *entries, right in echelon.tolist()[:rank]:
        if not (used := [k for k, entry in enumerate(entries) if entry]):
            return None
        pivot, *free = used
        weights[pivot] = fraction(right) - sum(fraction(entries[k]) * weights[k] for k in free)
    return weights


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
    return np.array([list(map(fraction, row)) for row in solved.tolist()], dtype=object)
