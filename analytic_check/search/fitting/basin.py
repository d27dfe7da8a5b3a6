"""Finding a ball of starts from which gradient descent converges beside a certified interpolant."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import numbers
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Claim
from analytic_check.theories.fitting import interpolant_of, step_matrices

_RADII = [Fraction(1, 10**digits) for digits in range(2, 13)]


def prove_basin(interpolant: Claim, learnability: Claim, step: Fraction) -> list[Claim]:
    """The basin's claim, after those that it builds on."""
    problem, found = interpolant.problem, learnability.statement
    point = interpolant_of(interpolant)
    require(found["verdict"] != "enforced", "the architecture enforces the constraint, wherever a run goes")
    require(interpolant.statement["dimension"] is not None, "the Jacobian does not have full rank at the interpolant")
    with AUTO.at(FLOAT_BITS, smooth=True) as balls:
        matrices = step_matrices(point, step, Fraction(0), balls)
        norm, factor = (Fraction(float(np.linalg.norm(balls.approximate(matrix), 2))) for matrix in matrices)
    require(factor < 1, f"the step is too long: it must be below about {numbers.brief(2 / norm**2, 3)}")
    # Half of the gap to 1 is left for the width of the enclosures.
    s, q = numbers.round_up(norm * Fraction(21, 20), 2), 1 - numbers.round_down((1 - factor) / 2, 1)

    learned = found["verdict"] == "learned"
    earlier = [interpolant, learnability] if learned else [interpolant]
    evidence = {"bits": FLOAT_BITS, "jacobian_norm": numbers.to_text(s), "contraction": numbers.to_text(q)}
    if not learned:
        evidence["witness"] = learnability.evidence["witness"]["x"]

    def claim_for(radius: Fraction) -> Claim:
        start = numbers.round_down(radius / (1 + step * s * s / (1 - q)), 1)
        figures = {key: numbers.to_text(v) for key, v in (("step", step), ("radius", radius), ("start", start))}
        statement = {"box": found["box"], **figures, "verdict": "learned" if learned else "violated"}
        return certify(problem, "basin", statement, evidence, earlier)

    for radius in _RADII[:-1]:
        with suppress(NotProved):
            claim_for(radius)
            # Halving leaves room for another arithmetic's rounding.
            return [*earlier, claim_for(radius / 2)]
    return [*earlier, claim_for(_RADII[-1])]
