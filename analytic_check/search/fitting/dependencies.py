"""Guessing exact linear dependencies from floating-point samples. Exact algebra then proves them or not."""

from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.search.plain import Plain
from analytic_check.search.sampling import float_ends
from analytic_check.theories.fitting import Fit

_DEPENDENT = 1e-11


def random_weights(fit: Fit, random: np.random.Generator, near_stored: bool) -> np.ndarray:
    """Of shape (1, size), and of each tensor's usual magnitude."""
    stored = fit.stored(Plain())
    scales = [np.full(part.shape, np.sqrt(np.mean(part**2)) + 0.05) for part in fit.split(stored).values()]
    noise = np.hstack(scales) * random.standard_normal(stored.shape)
    return stored + noise / 8 if near_stored else noise


def at_random(root: Node, fit: Fit, draws: int, points: int) -> np.ndarray:
    """The root's finite values at so many inputs in the data's range, for each of so many draws of the weights."""
    random = np.random.default_rng(0)
    lo, hi = float_ends(fit.box)
    blocks = []
    for draw in range(draws):
        x = lo + np.where(hi > lo, hi - lo, 1) * random.random((points, len(lo)))
        values = run(root, Plain(), {fit.problem.x: x, **fit.split(random_weights(fit, random, draw % 2 == 0))})
        blocks.append(np.broadcast_to(values, (points, root.size)))
    samples = np.vstack(blocks)
    return samples[np.isfinite(samples).all(axis=1)]


def dependencies(samples: np.ndarray) -> dict[int, dict[int, Fraction]]:
    """Each column that is a rational combination of earlier independent ones, with its non-zero coefficients."""
    samples = samples / np.maximum(np.abs(samples).max(axis=1, keepdims=True), 1)
    lengths = np.linalg.norm(samples, axis=0)
    units = samples / np.where(lengths > 0, lengths, 1)
    directions, found = np.zeros(units.shape[::-1]), {}
    independent: list[int] = []
    for index, column in enumerate(units.T):
        budget.tick()
        basis = directions[: len(independent)]
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis
        if np.linalg.norm(rest) > _DEPENDENT:
            directions[len(independent)] = rest / np.linalg.norm(rest)
            independent.append(index)
            continue
        shares = np.linalg.lstsq(units[:, independent], column, rcond=None)[0]
        pairs = zip(independent, shares, strict=True)
        found[index] = {j: _rational(share * lengths[index] / lengths[j]) for j, share in pairs if abs(share) > 1e-10}
    return found


def _rational(value: float) -> Fraction:
    simple = Fraction(value).limit_denominator(10**4)
    # Anything else is most likely made of float32 constants.
    return simple if abs(simple - value) <= 1e-10 * abs(value) else Fraction(round(value * 2**36), 2**36)
