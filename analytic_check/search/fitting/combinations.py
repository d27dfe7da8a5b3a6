"""Equations that are combinations of others for all weights, as at x and -x for an odd network."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import numbers
from analytic_check.kernel import Json, point_json
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.fitting.dependencies import dependencies, random_weights
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, relations

_MOST_EQUATIONS, _MOST_TERMS = 400, 12


@dataclass(frozen=True)
class Combination:
    """The first equation's residual is `constant` plus a combination of the others' residuals."""

    equations: list[int]
    constant: Fraction
    evidence: Json


def find_combinations(fit: Fit, equations: np.ndarray) -> Iterator[Combination]:
    if len(equations) > _MOST_EQUATIONS:
        return
    random = np.random.default_rng(0)
    draws = [random_weights(fit, random, draw % 2 == 0) for draw in range(2 * len(equations) + 20)]
    samples = np.array([[1, *fit.residuals(Plain(), weights)[0, equations]] for weights in draws])
    samples = samples[np.isfinite(samples).all(axis=1)]
    samples[np.abs(samples) < 1e-14] = 0
    for index, shares in dependencies(samples).items() if len(samples) > len(equations) + 1 else ():
        constant = shares.pop(0, Fraction(0))
        used, coefficients = [int(equations[j - 1]) for j in (index, *shares)], list(shares.values())
        if len(used) > _MOST_TERMS:
            continue
        identity = find_identity(relations.combined_residuals(fit, used, coefficients, constant), fit.box, fit.tensors)
        if identity is not None:
            evidence = {"equations": used, "coefficients": point_json(coefficients), "identity": identity}
            yield Combination(used, constant, {**evidence, "constant": numbers.to_text(constant)})
